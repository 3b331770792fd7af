"""The pictures of docs/one-puzzle.md say what a journal does."""

import runpy
from xml.etree.ElementTree import fromstring

import society
from society.terminal.text import money
from tests.support import EXAMPLES, STORED

DRAW = runpy.run_path(str(EXAMPLES / "one_puzzle.py"))


def texts(name, record):
    return [each.text for each in fromstring(DRAW[name](record).text()) if each.text]


def test_the_pictures_show_the_journals_program_attempts_and_payments():
    record = next(each for each in society.replay(STORED / "arc-finished-1").rounds() if each.score == 1)
    [lot] = record.lots
    assert {money(each.amount) for each in lot.payments} <= set(texts("payments", record))
    assert set(record.seats) <= set(texts("overview", record))
    assert sum(text.startswith("Attempt") for text in texts("bids", record)) == len(lot.attempts)
    assert f"Demonstration {len(record.puzzle.demonstrations)}" in texts("puzzle", record)
    grids = {text: guess.grid for each in lot.openings.values() for guess, text in each.guesses_with_programs()}
    assert grids[texts("program", record)[1]] == lot.answer


def test_the_auctions_picture_has_every_sale():
    record = society.replay(STORED / "auction-1/run").round(1)
    sales = [f"{sale.work:,}" for step in record.auction for sale in step.sales]
    assert [text for text in texts("auction", record) if text.replace(",", "").isdigit()] == sales != []

"""What the page says of real runs, against their journals and summaries."""

import shutil
import sqlite3
from contextlib import closing

import pytest

import society
from society.terminal.text import money
from tests.dashboard.pages import FITS_THE_WINDOW, check_society, figure, show, shown
from tests.dashboard.runs import market_tasks, roster
from tests.support import EXAMPLES, STORED


@pytest.fixture(scope="module")
def blind(tmp_path_factory):
    """`meek` alone on the market's tasks, in a folder of the same name."""
    folder = tmp_path_factory.mktemp("blind")
    return society.run(market_tasks(), society=roster(folder, "meek"), blind=True, out=folder / "second" / "run")


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """The paper's society and rules, with a bounty in NEAR; and its page."""
    folder = tmp_path_factory.mktemp("paper")
    ended = society.run(
        "synthetic", society="paper", rules="paper", bounty="0.01 NEAR", limit=10, out=folder / "run"
    )
    return ended, exported(ended, folder)


def exported(run, folder, **options):
    return society.export(run, format="html", out=folder / "run.html", **options).as_uri()


def payments(page):
    return [row.split("\t")[:2] for row in page.locator("tbody tr").all_inner_texts()]


def test_an_ended_run_shows_its_whole_totals_with_the_held_out_tasks(page, serve, market):
    address = serve("dashboard", market.folder).address
    show(page, address, "round/1")
    page.click("nav >> text=Society")
    check_society(page, market.summary)
    assert (figure(page, "held-out"), figure(page, "outranked")) == ("33.3%", "8")
    assert "the charts leave out the 3 held-out tasks" in (text := page.inner_text("main"))
    assert "The calibration error is the mean gap" in text
    assert page.locator("tr", has_text="loud").inner_text().split() == ["loud", "2", "4", "(1", "held", "out)"]

    show(page, address, "society/15")
    assert figure(page, "tasks") == "13"
    page.click("text=See the whole run's totals")
    check_society(page, market.summary)


def test_an_outranked_bid_a_shadow_and_a_partly_solved_task(page, market, tmp_path):
    address, replay = exported(market, tmp_path), society.replay(market)
    show(page, address, "round/6")
    [lot] = replay.round(6).lots
    assert page.inner_text("main .badge") == "missed"
    assert "Attempt 2: wrong size, 2×7 instead of 3×7" in page.inner_text("main")
    assert "5% sure, not chosen: right" in page.inner_text("[data-agent='meek']")
    assert "a shadow: scored, but not ranked" in page.inner_text("[data-agent='sure']")
    assert payments(page) == [[paid.agent, money(paid.amount)] for paid in lot.payments]

    posted, after = lot.seats["loud"], lot.ended.reputations["loud"]
    assert posted != after
    assert f"reputation {posted} when posted, {after} after this round" in page.inner_text("[data-agent='loud']")
    assert "No steps: only the programs of the roster's built-in agents" in page.inner_text("[data-agent='loud']")
    page.click("text=The society after this round")
    shown(page, "society/6")
    assert page.inner_text("[data-agent='loud'] [data-fact='reputation']") == str(after)

    show(page, address, "round/3")
    assert page.inner_text("main .badge") == "partly solved"
    assert "Attempt 1: right" in page.locator(".card", has_text="Test 1 of 2").inner_text()
    assert "right" not in page.locator(".card", has_text="Test 2 of 2").inner_text()
    show(page, address, "tasks/outranked")
    links = [link.get_attribute("href") for link in page.locator(".thumbnails a").all()]
    assert links == [f"#/round/{number}" for number in (2, *range(6, 13))]


def test_a_blind_run_is_scored_and_pays_nobody(page, blind, tmp_path):
    address = exported(blind, tmp_path)
    show(page, address, "round/2")
    assert page.inner_text("main .badge") == "solved"
    assert "Nobody was paid or slashed. The run is blind" in page.inner_text("main")
    show(page, address, "society/16")
    check_society(page, blind.summary)
    assert "The run is blind" in page.locator(".card", has_text="Earnings").inner_text()


def test_a_comparison_counts_held_out_tasks_and_gives_a_verdict(page, serve, market, blind):
    show(page, serve("dashboard", market.folder, "--beside", blind.folder).address, "experiments")
    page.wait_for_selector("text=They differ on 12 tasks, of which 3 are held out and not listed")
    assert page.locator("[data-figure='beside'] details").count() == 9
    text = figure(page, "beside")
    assert "first/run − second/run" in text
    assert "28.1% against 78.1% on the 16 tasks" in text
    assert "second/run is better: the whole interval is below 0" in text
    assert "The bracket is the 95% interval" in text


def test_a_run_beside_itself_and_beside_a_spoiled_journal(page, serve, market, tmp_path):
    show(page, exported(market, tmp_path, beside=market.folder), "experiments")
    assert "they scored alike on every task" in figure(page, "beside")
    assert "0.0 to 0.0" not in figure(page, "beside")

    spoiled = shutil.copy(market.folder / "journal.db", tmp_path / "spoiled.db")
    with closing(sqlite3.connect(spoiled)) as database, database:
        database.execute("UPDATE events SET body = body || ' ' WHERE round = 12")
    show(page, serve("dashboard", market.folder, "--beside", spoiled).address, "experiments")
    page.wait_for_selector("text=not compared, because the journal of spoiled.db fails its checks")
    assert "points" not in figure(page, "beside")


def test_hires_under_the_papers_rules_are_paid_in_near(page, paper):
    ended, address = paper
    record, lot = next(
        (record, lot)
        for record in society.replay(ended).rounds()
        for lot in record.lots
        if any(paid.reason == "help" for paid in lot.payments)
    )
    show(page, address, f"round/{record.number}")
    assert payments(page) == [[paid.agent, money(paid.amount)] for paid in lot.payments]
    assert all(amount.endswith(" NEAR") for _, amount in payments(page))
    for agent, hire in lot.hires.items():
        price = money(lot.openings[agent].call.bid.price).removeprefix("+")
        assert f"price {price} · hired {hire.helper} for a share" in page.inner_text(f"[data-agent='{agent}']")
    show(page, address, "society/10")
    check_society(page, ended.summary)


def test_a_long_caption_of_a_step_is_shown_whole(page, paper):
    show(page, paper[1], "round/1")
    code = page.locator(".steps code:visible").first
    code.evaluate("(code, text) => code.append(text)", "unpicked(objects(input, 'pieces'), 'largest'), " * 8)
    for width in (1200, 360):
        page.set_viewport_size({"width": width, "height": 700})
        assert code.evaluate("code => code.clientHeight > 100 && code.scrollHeight == code.clientHeight")
        assert page.evaluate(FITS_THE_WINDOW)


def test_the_cores_bid_says_why_it_has_no_steps(page, kernels, tmp_path):
    ended = society.run(EXAMPLES / "tasks" / "recolour.json", society="core", budget="fast", out=tmp_path / "run")
    show(page, exported(ended, tmp_path), "round/1")
    assert "is a network, which drew the grid" in page.inner_text("[data-agent='core']")


def test_a_round_shows_who_bought_what_and_why_its_auction_ended(page, tmp_path):
    page.goto(f"{exported(STORED / 'auction-1/run', tmp_path)}#/round/1")
    shown(page, "round/1")
    rows = [row.split() for row in page.locator("tbody tr").all_inner_texts()]
    assert ["0", "quick", "15,000", "opening", "12.5", "0%"] in rows
    assert ["1", "quick", "30,000", "1,666.7", "12.5", "0%"] in rows
    assert "The auction ended because the budget was spent." in page.inner_text("main")


def test_an_evolution_shows_its_family_tree_and_only_the_living_have_cards(page, tmp_path):
    address = exported(STORED / "economy-1/unbroken.run", tmp_path)
    for view, living, last in (
        ("society/8", ["rich", "rich.1"], "died in 5"),
        ("society/1", ["rich", "idle", "rich.1"], "526K"),
    ):
        show(page, address, view)
        assert [card.get_attribute("data-agent") for card in page.locator("[data-agent]").all()] == living
        tree = page.locator("tr:has([data-descendant])").all_inner_texts()
        assert [row.split("\t")[0] for row in tree] == ["rich", "└ rich.1", "idle"] and last in tree[-1]

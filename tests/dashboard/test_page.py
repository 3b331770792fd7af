"""The page in a browser, served and exported, against the journal."""

import psutil
import pytest

import society
from dsl.pictures import PALETTE
from society.results.calibration import binned, claims_in, expected_error
from society.terminal.text import money
from tests.browser import FIREFOX
from tests.dashboard.pages import COLOUR_AT, FITS_THE_WINDOW, check_society, figure, show, shown
from tests.journals import SECRET_ID, saved, varied_run
from tests.support import STORED, flip_tasks_file, wait_until

VIEWS = ("round/2", "round/4", "society/5", "tasks", "experiments")


@pytest.fixture(params=["served", "exported"])
def address(request, run_dir, serve, tmp_path):
    other = saved(varied_run(rounds=2, rules="paper"), tmp_path / "other")
    if request.param == "served":
        return serve("dashboard", run_dir, "--beside", other).address
    return society.export(run_dir, format="html", out=tmp_path / "run.html", beside=other).as_uri()


def test_a_round_shows_its_grids_bids_and_payments(page, address, run_dir):
    show(page, address, "round/3")
    [lot] = society.replay(run_dir).round(3).lots
    attempt = page.locator("figure", has_text="Attempt 2: 3 cells wrong").locator("canvas").first
    for y, row in enumerate(lot.attempts[1].rows()):
        for x, colour in enumerate(row):
            assert attempt.evaluate(COLOUR_AT, [y, x, 3, 0.1]) == PALETTE[colour]
            is_crossed = attempt.evaluate(COLOUR_AT, [y, x, 3, 0.48]) == "#ffffff"
            assert is_crossed == (colour != lot.answer.rows()[y][x])
    assert "10% sure, not chosen: right" in page.inner_text("[data-agent='constructor']")
    assert f"Rank {1000 * lot.seats['constructor']:,}" in page.inner_text("[data-agent='constructor']")
    rows = [row.split("\t") for row in page.locator("tbody tr").all_inner_texts()]
    assert [row[:2] for row in rows] == [[paid.agent, money(paid.amount)] for paid in lot.payments]
    assert rows[0][2] == "slashed for its confidence in a wrong grid"
    show(page, address, "round/2")
    assert "hired constructor for a share" in page.inner_text("[data-agent='a']")

    plain = page.locator("canvas").first.evaluate("canvas => canvas.toDataURL()")
    page.keyboard.press("d")
    page.wait_for_selector("text=A white frame")
    assert page.locator("canvas").first.evaluate("canvas => canvas.toDataURL()") != plain


def test_a_contrast_of_another_measure_is_not_called_points(page, run_dir, tmp_path):
    protocols = [str(STORED / "measures-1/mine.toml")]
    show(
        page,
        society.export(run_dir, format="html", out=tmp_path / "a.html", protocols=protocols).as_uri(),
        "experiments",
    )
    pay, spread, _, rivals, idle, _ = page.locator("[data-protocol='mine'] .contrast").all_inner_texts()
    assert "+250,000 (+250,000 to +250,000) clears" in pay
    assert "concentration: 0.5 against 1; expected lower" in spread
    assert ["points" in each for each in (pay, spread, rivals, idle)] == [False, False, True, False]


def test_keys_buttons_and_the_scrubber_move_through_the_rounds(page, address):
    show(page, address, "round/1")
    for key, number in [("ArrowRight", 2), ("End", 5), ("ArrowLeft", 4), ("Home", 1), ("Shift+ArrowRight", 5)]:
        page.keyboard.press(key)
        shown(page, f"round/{number}")
        page.wait_for_function(f"() => location.hash == '#/round/{number}'")
    page.click("#back")
    shown(page, "round/4")
    page.locator("#scrubber").fill("2")
    shown(page, "round/2")
    page.select_option("header select", "10")
    page.click("#play")
    shown(page, "round/5")
    page.wait_for_selector("#play:text-is('Play')")
    page.select_option("header select", "0.5")
    page.click("#play")
    page.wait_for_selector("#play:text-is('Pause')")
    page.keyboard.press("Space")
    page.wait_for_selector("#play:text-is('Play')")
    assert int(page.input_value("#number")) < 5


def test_tasks_are_filtered_and_experiments_listed(page, address):
    groups = {"all": [1, 2, 3, 5], "solved": [1, 2], "missed": [3, 5], "alone": [2, 3], "outranked": [3]}
    for name, rounds in groups.items():
        show(page, address, f"tasks/{name}")
        page.wait_for_selector(f"[aria-current][href='#/tasks/{name}']")
        page.wait_for_function(f"() => document.querySelectorAll('.thumbnails canvas').length == {2 * len(rounds)}")
        links = page.locator(".thumbnails a").all()
        assert [link.get_attribute("href") for link in links] == [f"#/round/{number}" for number in rounds]
    show(page, address, "experiments")
    assert "+5.3 points (+2.7 to +8.3) clears" in page.inner_text("[data-protocol='hiring']")
    assert "100.0% against 100.0% on the 2 tasks" in page.inner_text("[data-figure='beside']")


def test_every_view_keeps_text_as_text_hides_held_out_tasks_and_fits_a_phone(page, address):
    page.set_viewport_size({"width": 360, "height": 700})
    for view in VIEWS:
        show(page, address, view)
        assert page.evaluate("!window.hacked && !document.querySelector('img')")
        assert page.evaluate(FITS_THE_WINDOW)
        assert "secret" not in page.content()
        assert "\x1b" not in (text := page.inner_text("main"))
        assert ('<img src=x onerror="window.hacked=1">\\u001b[31m\\u202e' in text) == (
            view in ("round/2", "society/5", "tasks")
        )


@pytest.mark.skipif(bool(FIREFOX), reason="Playwright cannot set a stock Firefox's colour scheme")
def test_the_page_takes_the_systems_theme(page, run_dir, tmp_path):
    show(page, society.export(run_dir, format="html", out=tmp_path / "run.html").as_uri(), "tasks")
    papers = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        papers.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(papers) == 2


def test_the_society_view_adds_up_to_the_journal(page, run_dir, tmp_path):
    replay = society.replay(run_dir)
    sealed = society.export(run_dir, format="html", out=tmp_path / "sealed.html")
    show(page, sealed.as_uri(), "society/5")
    check_society(page, replay.summary())
    assert (figure(page, "pass@2"), figure(page, "held-out")) == ("60.0%", "100.0%")
    show(page, sealed.as_uri(), "society/4")
    assert (figure(page, "pass@2"), figure(page, "tasks")) == ("66.7%", "3")
    assert "leaves out 1 held-out task" in page.inner_text("main")
    assert SECRET_ID not in sealed.read_text()

    address = society.export(run_dir, format="html", out=tmp_path / "open.html", unseal=True).as_uri()
    show(page, address, "society/5")
    check_society(page, replay.summary())
    claims = [claim for record in replay.rounds(True) for claim in claims_in(record) if claim.agent == "a"]
    error = page.inner_text("[data-agent='a'] [data-fact='calibration error']")
    assert error == f"{expected_error(binned(claims)):.3f}"
    assert "mirror in 3 rounds" in page.text_content("[data-agent='a']")
    show(page, address, "society/3")
    assert figure(page, "pass@2") == "66.7%"
    show(page, address, "round/4")
    assert SECRET_ID in page.inner_text("h2")


def test_two_runs_show_where_they_differ(page, run_dir, tmp_path):
    other = saved(varied_run(rules="paper"), tmp_path / "other")
    show(
        page,
        society.export(run_dir, format="html", out=tmp_path / "both.html", beside=other).as_uri(),
        "experiments",
    )
    assert "60.0% against 80.0% on the 5 tasks" in page.inner_text("[data-figure='beside']")
    assert "-20.0 points These are too few tasks for an interval" in " ".join(figure(page, "beside").split())
    page.click("text=task-3: other did better")
    page.wait_for_selector("details[open] >> text=Attempt 2: right")


def test_the_page_follows_a_live_run_to_its_end(page, serve, start, tmp_path):
    out, tasks = tmp_path / "live", flip_tasks_file(tmp_path, 6)
    run = serve("run", tasks, "--society", "geo", "--out", out, "--wait-for", 1, "--dashboard")
    page.goto(run.address)
    page.wait_for_selector("text=This round has not settled yet")
    assert page.inner_text("#status") == "live"
    children = psutil.Process(run.process.pid).children()
    start("attach", out, "--name", "guest", "--upbringing", "geo")
    page.wait_for_selector("#status:text-is('complete')")
    page.click("nav >> text=Society")
    assert run.wait() == 0
    check_society(page, society.replay(out).summary())
    assert "family" in page.text_content("[data-agent='guest'] details")
    wait_until(lambda: not any(child.is_running() for child in children))
    (alone := tmp_path / "copy.db").write_bytes((out / "journal.db").read_bytes())
    assert society.replay(alone).verify().payments
    page.wait_for_selector("#alert >> text=server does not answer")
    assert page.inner_text("#status") == "complete"

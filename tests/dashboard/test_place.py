"""The reader's place and choices outlast moving about and reloading."""

import pytest

import society
from tests.dashboard.pages import check_society, show, shown


@pytest.fixture(scope="module")
def address(market, tmp_path_factory):
    return society.export(market, format="html", out=tmp_path_factory.mktemp("page") / "run.html").as_uri()


def test_each_view_keeps_its_place_in_the_address(page, address):
    show(page, address, "round/12")
    page.click("nav >> text=Tasks")
    page.click("text=Bid correctly but outranked")
    page.wait_for_selector("[aria-current][href='#/tasks/outranked']")
    page.reload()
    page.click("nav >> text=Round")
    shown(page, "round/12")
    page.reload()
    shown(page, "round/12")
    page.click("nav >> text=Tasks")
    page.wait_for_selector("[aria-current][href='#/tasks/outranked']")


def test_back_from_a_round_leads_to_the_same_totals_and_scroll(page, address, market):
    page.goto(f"{address}#/society")
    (link := page.locator("td a[href='#/round/4']").first).scroll_into_view_if_needed()
    page.wait_for_function("() => scrollY > 0 && history.state?.scroll == scrollY")
    scroll = page.evaluate("scrollY")
    link.click()
    shown(page, "round/4")
    page.keyboard.press("ArrowRight")
    shown(page, "round/5")
    page.evaluate("history.back()")
    check_society(page, market.summary)
    page.wait_for_function(f"() => scrollY == {scroll}")


def test_digits_leave_programs_open_and_are_remembered_with_the_theme(page, address):
    def look():
        return page.evaluate(
            "[getComputedStyle(document.body).backgroundColor, document.querySelector('canvas').toDataURL()]"
        )

    show(page, address, "round/2")
    page.click("[data-agent='meek'] summary")
    before = look()
    page.click("text=Digits")
    page.click("text=Theme")
    assert page.is_visible("[data-agent='meek'] pre")
    chosen = look()
    assert all(old != new for old, new in zip(before, chosen, strict=True))
    page.reload()
    shown(page, "round/2")
    assert look() == chosen


def test_space_presses_the_button_that_has_the_focus(page, address):
    show(page, address, "round/5")
    page.focus("#back")
    page.keyboard.press("Space")
    shown(page, "round/4")
    assert page.inner_text("#play") == "Play"

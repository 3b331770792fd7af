"""The playground never loses a drawing, and its answer is always to the task above it."""

import json
import signal
from urllib.parse import urlsplit

import pytest

import society
from dsl.pictures import PALETTE
from society.dashboard.uploads import MAX_UPLOAD_BYTES
from tests.browser import FIREFOX
from tests.dashboard.pages import COLOUR_AT, show, shown
from tests.support import flip_task, task_json, write_json

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
SAMPLE_INPUT = [[1, 0, 0], [1, 1, 0], [0, 0, 2]]


@pytest.fixture
def dashboard(serve, run_dir):
    return serve("dashboard", run_dir, "--society", "geo")


def drawn(page):
    with page.expect_download() as download:
        page.click("button:text-is('Download this task')")
    return json.loads(download.value.path().read_text())


def first_input(page):
    return drawn(page)["train"][0]["input"]


def cell(page, y, x):
    """Its middle, in the first grid."""
    box = page.locator(".cells canvas").first.bounding_box()
    side = box["width"] / int(page.locator("[aria-label=columns]").first.input_value())
    return box["x"] + (x + 0.5) * side, box["y"] + (y + 0.5) * side


def resize(page, rows, columns):
    for label, side in (("rows", rows), ("columns", columns)):
        page.locator(f"[aria-label={label}]").first.press("ControlOrMeta+a")
        page.keyboard.type(str(side))


def upload(page, file):
    page.set_input_files("[type=file]", file)


def test_an_answer_stands_only_under_its_own_task(page, dashboard, tmp_path):
    show(page, dashboard.address, "playground")
    page.click("[aria-label='colour 4']")
    page.locator(".cells canvas:visible").last.click(position={"x": 5, "y": 5})
    assert drawn(page)["test"] == [{"input": [[4, 6, 8], [0, 0, 8], [7, 0, 8]]}]
    page.click("text=Ask the society")
    page.wait_for_selector("#outcome .steps >> text=flip_h(input)")
    attempt = page.locator("#outcome figure", has_text="Attempt 1").locator("canvas").first
    assert attempt.evaluate(COLOUR_AT, [0, 2, 3, 0.5]) == PALETTE[4]

    (file := tmp_path / "mine.json").write_text(json.dumps(mine := task_json(flip_task(9, tests=2))), "utf-16")
    upload(page, file)
    page.wait_for_selector("#outcome >> text=The task has changed")
    page.click("text=Ask the society")
    page.wait_for_selector("#outcome .badge:text-is('solved')")
    page.reload()
    page.wait_for_selector("#outcome .badge:text-is('solved')")
    assert drawn(page) == mine

    page.keyboard.press("0")
    page.locator(".cells canvas").first.click()
    assert "solved" not in page.inner_text("#outcome")
    page.reload()
    page.wait_for_selector("#outcome >> text=The task has changed")
    page.click("button:text-is('Undo')")
    assert page.inner_text("#outcome .badge") == "solved"
    dashboard.process.send_signal(signal.SIGINT)
    assert dashboard.wait() == 0


def test_a_copied_round_keeps_its_edits_and_outlasts_the_server(page, dashboard, serve, run_dir):
    show(page, dashboard.address, "round/1")
    page.click("text=Edit in the playground")
    shown(page, "playground")
    page.keyboard.press("0")
    page.mouse.click(*cell(page, 0, 0))
    edited = society.replay(run_dir).round(1).puzzle.demonstrations[0][0].rows()
    edited[0][0] = 0
    page.keyboard.press("d")
    assert first_input(page) == edited
    page.reload()
    assert first_input(page) == edited

    page.click("text=Ask the society")
    page.wait_for_selector("text=The society is at work")
    dashboard.process.kill()
    page.wait_for_selector("text=The server stopped answering before the society did")
    page.click("nav >> text=Society")
    page.click("nav >> text=Playground")
    assert first_input(page) == edited
    assert "at work" not in page.inner_text("main")
    page.wait_for_selector("#alert >> text=server does not answer")

    serve("dashboard", run_dir, "--society", "geo", "--port", urlsplit(dashboard.address).port)
    page.wait_for_selector("#alert", state="hidden")
    page.wait_for_selector("text=The server stopped answering", state="detached")
    assert page.is_enabled("text=Ask the society")
    page.click("button:text-is('Undo')")
    page.click("button:text-is('Undo')")
    assert first_input(page) == SAMPLE_INPUT


def test_pairs_and_whole_tasks_can_be_taken_back(page, dashboard):
    show(page, dashboard.address, "playground")
    page.click("text=Add a demonstration")
    three = drawn(page)
    # Through WebDriver BiDi, Playwright can only send Firefox single clicks.
    page.locator("text=Remove").first.click(click_count=1 if FIREFOX else 2)
    assert drawn(page)["train"] == three["train"][1:]
    page.click("text=New task")
    blank = [[0] * 3] * 3
    assert drawn(page) == {"train": [{"input": blank, "output": blank}], "test": [{"input": blank}]}
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    assert drawn(page) == three
    page.keyboard.press("Control+Shift+z")
    assert drawn(page)["train"] == three["train"][1:]


def test_sizes_are_typed_and_stepped_without_losing_cells_focus_or_clicks(page, dashboard):
    show(page, dashboard.address, "playground")
    rows = page.locator("[aria-label=rows]").first
    rows.press("ControlOrMeta+a")
    rows.press("Backspace")
    assert (first_input(page), rows.input_value()) == (SAMPLE_INPUT, "3")
    resize(page, 1, 1)
    assert first_input(page) == [[1]]
    resize(page, 3, 3)
    assert first_input(page) == SAMPLE_INPUT

    rows.press("ControlOrMeta+a")
    for key in ("5", "Tab", "6"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.ariaLabel") == "columns"
    assert page.inner_text(".swatch[aria-pressed=true]") == "1"
    page.click("text=Add a test")
    grown = [[*row, 0, 0, 0] for row in SAMPLE_INPUT] + [[0] * 6] * 2
    assert (first_input(page), len(drawn(page)["test"])) == (grown, 2)

    box = rows.bounding_box()
    for _ in range(2):
        page.mouse.move(box["x"] + box["width"] - 12, box["y"] + box["height"] / 4, steps=2)
        page.mouse.down()
        page.mouse.up()
    assert rows.bounding_box() == box
    # On a busy machine a press lasts long enough to repeat.
    assert (added := int(rows.input_value()) - 5) >= 2
    assert first_input(page) == grown + [[0] * 6] * added
    resize(page, 99, 6)
    assert (len(first_input(page)), rows.input_value()) == (30, "30")


def test_cells_are_painted_by_a_quick_drag_and_by_keyboard(page, dashboard):
    show(page, dashboard.address, "playground")
    page.click("text=New task")
    resize(page, 2, 12)
    page.mouse.move(*cell(page, 0, 1))
    page.mouse.down()
    page.mouse.move(*cell(page, 0, 10))
    page.mouse.up()
    assert first_input(page) == [[0, *[1] * 10, 0], [0] * 12]
    page.click("button:text-is('Undo')")
    assert first_input(page) == [[0] * 12] * 2

    page.locator("[aria-label=columns]").first.focus()
    for key in ("Tab", "7", "ArrowDown", "Space", "ArrowLeft", "ArrowLeft", "3", "Shift+ArrowLeft"):
        page.keyboard.press(key)
    assert page.locator(".cells").first.text_content() == "row 2, column 8: colour 3"
    assert first_input(page) == [[0] * 12, [*[0] * 7, 3, 3, 0, 7, 0]]


def test_on_a_phone_a_swipe_scrolls_a_tap_paints_and_the_palette_stays_in_sight(phone, dashboard):
    def swipe(start, end):
        """Slowly, so that the page stops where the finger does."""
        for step in range(11):
            x, y = (a + (b - a) * step / 10 for a, b in zip(start, end, strict=True))
            kind = "touchMove" if step else "touchStart"
            touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        phone.wait_for_timeout(200)
        touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def painted():
        return {(y, x) for y, row in enumerate(first_input(phone)) for x, colour in enumerate(row) if colour}

    touches = phone.context.new_cdp_session(phone)
    show(phone, dashboard.address, "playground")
    phone.click("text=New task")
    resize(phone, 30, 30)
    swipe(cell(phone, 10, 5), cell(phone, 0, 5))
    phone.wait_for_function("() => scrollY > 100")
    assert phone.evaluate("document.documentElement.scrollWidth") == 360
    for swatch in phone.locator(".swatch").all():
        box = swatch.bounding_box()
        assert box["y"] >= 0 and box["y"] + box["height"] <= 700 and box["x"] + box["width"] <= 360
    phone.touchscreen.tap(*cell(phone, 4, 2))
    assert painted() == {(4, 2)}
    phone.tap("text=Paint by dragging")
    assert 0 < cell(phone, 1, 8)[1] < cell(phone, 5, 8)[1] < phone.locator(".tools").bounding_box()["y"]
    swipe(cell(phone, 1, 8), cell(phone, 5, 8))
    assert painted() == {(4, 2), *((y, 8) for y in range(1, 6))}


def test_one_task_of_many_is_chosen_and_each_refusal_says_what_to_do(page, dashboard, tmp_path):
    show(page, dashboard.address, "playground")
    page.wait_for_selector("[aria-label=budget]")
    tasks = {f"task-{number}": task_json(flip_task(number)) for number in range(3)}
    upload(page, write_json(tmp_path / "mine_challenges.json", tasks))
    page.wait_for_selector("text=mine_challenges.json holds 3 tasks")
    page.select_option("[aria-label=task]", "task-1")
    page.click("text=Use this task")
    assert drawn(page) == tasks["task-1"]

    rows = [json.dumps({"id": name, **task}) for name, task in tasks.items() if name != "task-1"]
    (file := tmp_path / "rows.jsonl").write_text("\n".join(rows))
    upload(page, file)
    page.wait_for_selector("text=rows.jsonl holds 2 tasks")
    assert page.locator("[aria-label=task] option").all_inner_texts() == ["task-0", "task-2"]

    bad_colour = json.dumps({"train": [{"input": [[11]], "output": [[1]]}], "test": [{}]}).encode()
    for name, content, *said in [
        ("shot.png", PNG, "not a JSON file", "Draw the task here"),
        ("shot.json", PNG, "not a JSON file", "Draw the task here"),
        ("latin.json", '{"é": 1}'.encode("latin-1"), "save the file as UTF-8"),
        ("colour.json", bad_colour, "demonstration 1 input: row 1, column 1: 11 is not a colour", "Mend the file"),
        ("huge.json", b" " * (MAX_UPLOAD_BYTES + 1), "at most 16 MB", "in a file of its own"),
    ]:
        (file := tmp_path / name).write_bytes(content)
        upload(page, file)
        refusal = page.inner_text(f"[role=alert]:has-text('{name}: ')")
        assert all(words in refusal for words in said)
        assert ("UTF-8" in refusal) == (name == "latin.json")
    assert drawn(page) == tasks["task-1"]

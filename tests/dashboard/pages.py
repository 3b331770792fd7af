"""Reading the page."""

from society.terminal.text import money, percent

COLOUR_AT = """(canvas, [y, x, rows, across]) => {
  const cell = canvas.height / rows;
  const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  pen.drawImage(canvas, 0, 0);
  const pixel = pen.getImageData((x + across) * cell, (y + 0.48) * cell, 1, 1).data;
  return "#" + [...pixel].slice(0, 3).map((part) => part.toString(16).padStart(2, "0")).join("");
}"""
FITS_THE_WINDOW = "document.documentElement.scrollWidth <= document.documentElement.clientWidth"


def show(page, address, view):
    page.goto(f"{address}#/{view}")
    page.wait_for_selector("#status:text-is('complete')")
    shown(page, view if view.startswith(("round", "society")) else view.partition("/")[0])


def shown(page, view):
    page.wait_for_selector(f"main[data-shows='{view}']")


def figure(page, name):
    return page.inner_text(f"[data-figure='{name}']")


def check_society(page, summary):
    """The Society view says what the terminal's closing table does."""
    page.wait_for_selector(f"[data-figure='cost']:text-is('{summary.cpu_seconds_per_task:.3f}')")
    page.wait_for_selector(f"[data-figure='tasks']:text-is('{summary.tasks:,}')")
    assert figure(page, "pass@2") == percent(summary.pass_at_2)
    assert page.inner_text("#total") == f"pass@2 {percent(summary.pass_at_2)} on {summary.tasks:,} tasks"
    for agent in summary.agents:
        figures = {"pass@2": percent(agent.pass_at_2), "solved alone": f"{agent.solved_alone:,}"}
        figures |= {} if agent.shadow else {"earned": money(agent.earned), "reputation": f"{agent.reputation:,}"}
        for name, text in (figures | {"parameters": f"{agent.parameters:,}"}).items():
            assert page.inner_text(f"[data-agent='{agent.name}'] [data-fact='{name}']") == text

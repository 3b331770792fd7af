"""A round's auction: who bought what, and why it ended."""

from typing import Any

from rich.console import RenderableType
from rich.text import Text

from broker.reports.records import RoundRecord
from protocols.values import UNIT_BPS
from society.terminal.text import table

_ENDINGS = {
    "sure": "an agent was sure, and no offer reached the reserve",
    "hopeless": "no believed agent was sure, but no offer reached the reserve",
    "spent": "the budget was spent",
    "deadline": "its deadline passed",
}
_PRICES = "Prices are in points of the task's score for a million units of work."
# A price is in millionths of a task, and a point is a hundredth.
_PRICE_OF_A_POINT = 10_000


def auction_json(record: RoundRecord) -> dict[str, Any] | None:
    """`sureness` is the highest believed claim as a step was sold, or as the auction ended."""
    if not record.auction:
        return None
    opening, last = record.auction[0], record.auction[-1]
    sales = [
        {
            "step": number,
            "agent": sale.agent,
            "work": sale.work,
            "offered": None if sale.offered is None else sale.offered / _PRICE_OF_A_POINT,
            "price": sale.price / _PRICE_OF_A_POINT,
            "sureness": step.sureness_bps / UNIT_BPS,
        }
        for number, step in enumerate(record.auction)
        for sale in step.sales
    ]
    return {
        "reserve": opening.sales[0].price / _PRICE_OF_A_POINT,
        "sales": sales,
        "bought": {sale.agent: record.bought(sale.agent) for sale in opening.sales},
        "sureness": last.sureness_bps / UNIT_BPS,
        "ending": last.ending,
        "why": f"The auction ended because {_ENDINGS[last.ending or '']}.",
    }


def auction_story(record: RoundRecord) -> list[RenderableType]:
    if not (told := auction_json(record)):
        return []
    sales = table(">step", "buyer", ">work", ">offered", ">price", ">surest claim")
    for sale in told["sales"]:
        offered = "opening" if sale["offered"] is None else f"{sale['offered']:,.1f}"
        figures = f"{sale['work']:,}", offered, f"{sale['price']:,.1f}", f"{sale['sureness']:.0%}"
        sales.add_row(str(sale["step"]), sale["agent"], *figures)
    totals = "; ".join(f"{agent} {work:,}" for agent, work in told["bought"].items())
    ending = f"{told['why']} The surest believed claim was {told['sureness']:.0%}."
    prices = f"{_PRICES} The reserve was {told['reserve']:,.1f}."
    return ["", Text("The auction of work", "bold"), sales, "", *map(Text, (prices, f"Bought: {totals}.", ending))]

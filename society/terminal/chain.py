"""A market on NEAR, as `society chain status` tells it."""

from typing import Any

from rich.console import Group, RenderableType

from chain.near.costs import in_near
from society.terminal.text import counted, plain, table


def market_tables(status: dict[str, Any]) -> RenderableType:
    accounts = table("account", ">balance", ">reputation", ">storage deposit")
    for each in status["accounts"]:
        reputation = str(each["agent"]["reputation"]) if each["agent"] else "-"
        balance, storage = (in_near(int(amount)) for amount in (each["balance"], each["storage"]["total"]))
        accounts.add_row(plain(each["name"]), balance, reputation, storage)
    code = "" if status["is_shipped_code"] else "; its code is not the one that ships with this version"
    escrow, treasury = (in_near(int(status[key])) for key in ("escrow", "treasury"))
    return Group(
        plain(f"{status['contract']} on {status['chain']}, with the rules {status['rules']}{code}"),
        Group("", accounts, "") if status["accounts"] else Group(),
        f"{counted(len(status['lots']), 'open lot')}, with {escrow} in escrow; {treasury} in the treasury",
        f"A block takes {status['block_seconds']:.2f} s",
    )

"""Text for terminals. Ids, programs and errors come from users, and must not act as escapes or markup."""

import json
import logging
import sys
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

from rich.console import Console
from rich.table import Table

from chain.near.costs import NEAR

_PIPED_WIDTH = 160
_LEAST_IN_NEAR = 10**15


def plain(text: object) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def tell(line: str) -> None:
    """One line on standard error. A closed terminal must not keep a run from ending in order."""
    with suppress(OSError):
        print(plain(line), file=sys.stderr, flush=True)


class _Telling(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def tell_waits() -> None:
    """Shows what a command waits for on a chain."""
    waits = logging.getLogger("chain.near")
    waits.handlers, waits.propagate = [_Telling()], False
    waits.setLevel(logging.INFO)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def console(stderr: bool = False) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, width=width, markup=False, highlight=False, emoji=False)


def table(*headers: str) -> Table:
    """A header that starts with `>` is set to the right, as numbers are."""
    result = Table(box=None, pad_edge=False, padding=(0, 1), header_style="bold")
    for header in headers:
        justify: Any = "right" if header.startswith(">") else "left"
        result.add_column(header.removeprefix(">"), justify=justify, overflow="fold")
    return result


def percent(rate: float | None) -> str:
    return "-" if rate is None else f"{100 * rate:.1f}%"


def figure(value: float | None, sign: str = "") -> str:
    """A number of any size: whole from 1,000, and to four digits below that. A `sign` of "+" is always shown."""
    if value is None:
        return "-"
    return f"{value:{sign},.0f}" if 1000 <= abs(value) < _LEAST_IN_NEAR else f"{value:{sign}.4g}"


def money(amount: int) -> str:
    if abs(amount) >= _LEAST_IN_NEAR:
        return f"{Decimal(f'{amount / NEAR:.4g}'):+f} NEAR"
    return f"{amount:+,}" if amount else "0"


def varied_words(varied: Mapping[str, object]) -> str:
    """What a sweep's row changes in its agents. The numbers of its rules are in their name."""
    changes = {
        key.replace(".args.", ".", 1): value for key, value in varied.items() if not key.startswith("rules.")
    }
    return plain(" ".join(f"{key}={value}" for key, value in changes.items()))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

"""Budgets and time limits, from what a user types to seconds."""

import math
import re

from dsl.inputs import InputError, brief

BUDGETS = {"fast": 0.5, "standard": 3.0, "deep": 15.0}
# A unit is about a microsecond. The rest of the second is for the bus, the broker and a busy machine.
WORK_PER_SECOND = 800_000
_MAX_BUDGET_SECONDS = 86_400
_MAX_TIME_LIMIT_SECONDS = 1000 * 3600
_DURATION = re.compile(r"(?:{0} ?h)? ?(?:{0} ?m(?:in)?)? ?(?:{0} ?s)?".format(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)"))


def budget_seconds(budget: str | float) -> float:
    try:
        seconds = BUDGETS.get(str(budget)) or float(budget)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= _MAX_BUDGET_SECONDS:
        choices = f"{', '.join(BUDGETS)} or seconds above 0, up to {_MAX_BUDGET_SECONDS}"
        raise InputError(f"the budget is {choices}; not {budget}")
    return seconds


def duration_seconds(duration: str | float) -> float:
    text = str(duration).strip().lower()
    found = _DURATION.fullmatch(text + "s" * text.replace(".", "").isdigit())
    parts = zip(found.groups(), (3600, 60, 1), strict=True) if found else ()
    if not 1 <= (seconds := sum(float(count or 0) * unit for count, unit in parts)) <= _MAX_TIME_LIMIT_SECONDS:
        raise InputError(f"the time limit is like 90s, 45m or 11h30m, from 1s to 1000h; not {brief(duration)}")
    return seconds

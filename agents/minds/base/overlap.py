"""What a process needs before it has several paused searches at once."""

from contextlib import nullcontext
from functools import cached_property


def let_searches_overlap() -> None:
    """Takes away the lock of `cached_property`, which Python itself does from 3.12 on.

    In 3.11 all the instances of a class share it. A search that paused while working out such a property would
    hold it, and the next search would wait for ever. A plug-in's search may have such properties too.
    """
    cached_property.lock = property(lambda _: nullcontext(), lambda *_: None)  # type: ignore[attr-defined]

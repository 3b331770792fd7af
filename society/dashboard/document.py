"""The page as one HTML document, with its style and scripts inside, and with a whole run if it is exported."""

import base64
import gzip
import json
import secrets
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from string import Template

from dsl.inputs import InputError
from dsl.pictures import PALETTE
from protocols.codec import to_json
from society.dashboard.site import Site
from society.terminal.round_json import round_json

_PAGE = Path(__file__).with_name("page")
# Larger chunks pack better, and smaller ones open sooner. Not measured.
_ROUNDS_A_CHUNK = 50


def served_page() -> str:
    return _document("'self'", "")


def exported_page(site: Site) -> str:
    """Rounds are in packed chunks, which the page opens only when it shows them."""
    for follower in site.followers:
        follower.catch_up()
        if problem := follower.overview["problem"]:
            raise InputError(f"{follower.replay.journal}: {problem}")
    state, experiments = site.state(), site.experiments()
    # A file cannot know what became of a run that was still going.
    state |= {"state": state["status"], "running": False}
    blocks = [_data("state", state), _data("experiments", experiments)]
    rounds = (
        (record.number, [round_json(record), site.stepper.of_round(record, state["minds"])])
        for record in site.run.replay.rounds(site.run.unseal)
        if record.number <= len(state["briefs"])
    )
    blocks += _chunks(0, rounds)
    differing = sorted(each["rounds"][1] for each in (experiments["beside"] or {}).get("differing", ()))
    blocks += _chunks(1, ((number, [site.round(number, 1)]) for number in differing))
    return _document("'none'", "\n".join(blocks))


def _chunks(run: int, rounds: Iterator[tuple[int, object]]) -> Iterator[str]:
    while chunk := dict(islice(rounds, _ROUNDS_A_CHUNK)):
        packed = _base64(gzip.compress(to_json(chunk).encode(), mtime=0))
        yield f'<script type="text/plain" data-run="{run}" data-last="{max(chunk)}">{packed}</script>'


def _data(name: str, value: object) -> str:
    """With no `<` inside, nothing in it can end the element. Being ASCII, it holds no terminal escape either."""
    text = json.dumps(json.loads(to_json(value)), separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>'


def _document(connect: str, data: str) -> str:
    modules = {
        path.stem: f"data:text/javascript;base64,{_base64(path.read_bytes())}"
        for path in sorted(_PAGE.glob("*.js"))
    }
    return Template((_PAGE / "index.html").read_text("utf-8")).substitute(
        nonce=secrets.token_urlsafe(),
        connect=connect,
        style=(_PAGE / "style.css").read_text("utf-8"),
        imports=json.dumps({"imports": modules}),
        data=_data("palette", PALETTE) + data,
    )


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()

"""A saved society: `society.json`, and the files that it names in `files/`.

Each of those is named for the hash of its content, which serves twice. Damage is found before any agent starts. And
saving is atomic: new files take no old one's place, `society.json` is then replaced in one step, and only after
that are the files removed that it no longer names.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import field, structs

from agents.minds.skills.library import Library
from agents.spec import NAMED_OFFERS
from dsl.inputs import InputError, brief, checked, inside, read_json
from protocols.codec import to_plain
from protocols.storage import make_folder, remove_drafts, write_atomically
from protocols.values import Record
from society.population.member import Member

VERSION = 1
MANIFEST = "society.json"
_FILES = "files"
_FILE_NAME = re.compile(r"([0-9a-f]{32})\.(safetensors|json)")


class Manifest(Record, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The members' weights and offers, and the `skills`, are names in `files/`.

    `home` leads from this folder to where the paths of the user's own agents and `plugins` start. `roster` has the
    keys at the top of a roster file. `rounds` is how long the evolution that saved it had gone on.
    """

    version: int = VERSION
    rounds: int = 0
    roster: dict[str, Any] = field(default_factory=dict)
    home: str = "."
    skills: str = ""
    members: tuple[Member, ...]


@dataclass(frozen=True)
class SavedSociety:
    """As read and checked. Its members' weights are absolute paths, and their offers start from `home`."""

    roster: dict[str, Any]
    home: Path
    members: tuple[Member, ...]
    library: Library | None


def read_society(folder: Path) -> SavedSociety:
    """Raises `InputError`, which names the file at fault."""
    if not (folder / MANIFEST).is_file():
        is_its_run = folder.suffix == ".run" and (folder.with_suffix("") / MANIFEST).is_file()
        advice = f"; this evolution saved its society in {folder.with_suffix('')}" if is_its_run else ""
        raise InputError(f"not a saved society, since it has no {MANIFEST}{advice}")
    with inside(MANIFEST):
        content = read_json(folder / MANIFEST)
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise InputError(f"its format has version {version}, and this arc-society reads only up to {VERSION}")
        if version != VERSION:
            raise InputError("its version must be a whole number from 1")
        manifest = checked(content, Manifest)
    folder = folder.resolve()
    home = (folder / manifest.home).resolve()
    files = {name: _checked_file(folder, name) for name in _names(manifest)}
    members = (
        _with_files(member, lambda name: str(files[name]), lambda name: os.path.relpath(files[name], home))
        for member in manifest.members
    )
    library = Library.read(files[manifest.skills]) if manifest.skills else None
    return SavedSociety(manifest.roster, home, tuple(members), library)


class SocietyWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        make_folder(folder / _FILES)

    def add(self, content: bytes, suffix: str = ".safetensors") -> str:
        """Returns the name by which a manifest knows it."""
        name = _hash(content) + suffix
        if not (path := self._folder / _FILES / name).exists():
            write_atomically(path, content)
        return name

    def commit(self, manifest: Manifest) -> None:
        content = to_plain(manifest)
        for written, member in zip(content["members"], manifest.members, strict=True):
            usual = to_plain(type(member.agent)(""))
            written["agent"] = {key: value for key, value in written["agent"].items() if value != usual[key]}
        write_atomically(self._folder / MANIFEST, json.dumps(content, indent=1).encode() + b"\n")
        names = _names(manifest)
        for file in (self._folder / _FILES).iterdir():
            if _FILE_NAME.fullmatch(file.name) and file.name not in names:
                file.unlink()
        for place in (self._folder, self._folder / _FILES):
            remove_drafts(place)


def _names(manifest: Manifest) -> list[str]:
    names: Iterable[object] = (
        name for each in manifest.members for name in ((each.upbringing or {}).get("weights"), each.agent.offers)
    )
    return sorted({str(name) for name in (*names, manifest.skills) if name and name not in NAMED_OFFERS})


def _with_files(member: Member, weights: Callable[[str], str], offers: Callable[[str], str]) -> Member:
    agent, upbringing = member.agent, member.upbringing
    if agent.offers not in ("", *NAMED_OFFERS):
        agent = structs.replace(agent, offers=offers(agent.offers))
    if upbringing and upbringing.get("weights"):
        upbringing = upbringing | {"weights": weights(upbringing["weights"])}
    return Member(agent, upbringing, member.parent)


def _checked_file(folder: Path, name: str) -> Path:
    if not (parts := _FILE_NAME.fullmatch(name)):
        raise InputError(f"{MANIFEST}: {brief(name)} is not the name of one of its files")
    with inside(f"{_FILES}/{name}"):
        if not (path := folder / _FILES / name).is_file():
            raise InputError("it is missing")
        try:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"it cannot be read: {error.strerror}") from None
        if not digest.startswith(parts[1]):
            raise InputError("it is damaged, since its content no longer has the hash in its name")
    return path


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]

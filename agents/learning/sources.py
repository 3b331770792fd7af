"""Hashes of the code, which tell whether something was made by the code that is running now."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from protocols.version import ROOT


def source_digest(packages: Iterable[str], root: Path = ROOT) -> str:
    """Of the text of every module in these top-level packages, whatever its name and folder."""
    files = {path for package in packages for path in (root / package).rglob("*.py")} - _others_files(root)
    hashes = sorted(hashlib.sha256(path.read_text("utf-8").encode()).digest() for path in files)
    return hashlib.sha256(b"".join(hashes)).hexdigest()


@cache
def _others_files(root: Path) -> frozenset[Path]:
    """openai-agents installs into our folder `agents`, and is no part of this code."""
    others = distributions(name="openai-agents", path=[str(root)])
    return frozenset(root / file for other in others for file in other.files or ())

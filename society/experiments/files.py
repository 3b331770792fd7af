"""Where a protocol, its frozen hashes, its runs and its result are kept."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from dsl.inputs import InputError, checked, inside, read_json
from protocols.storage import write_atomically

T = TypeVar("T")

SHIPPED = Path(__file__).with_name("shipped")

Status = Literal["draft", "frozen", "scored"]


@dataclass(frozen=True)
class Files:
    """`frozen` holds the fingerprint under which the runs are made."""

    frozen: Path
    runs: Path
    result: Path

    @classmethod
    def beside(cls, protocol: Path) -> "Files":
        return cls(*(protocol.with_suffix(suffix) for suffix in (".frozen.json", ".runs", ".result.json")))

    @classmethod
    def of_rerun(cls, folder: Path) -> "Files":
        return cls(folder / "fingerprint.json", folder / "runs", folder / "result.json")

    @property
    def plot(self) -> Path:
        return self.result.with_suffix(".svg")

    @property
    def status(self) -> Status:
        return "scored" if self.result.exists() else "frozen" if self.frozen.exists() else "draft"


def shipped_protocols() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}


def find_protocol(name: str) -> Path:
    path = shipped_protocols().get(name, Path(name))
    if not path.is_file():
        raise InputError(f"{name}: no such file, and not a shipped protocol ({', '.join(shipped_protocols())})")
    return path


def files_of(name: str) -> Files:
    """Of a protocol, or of a rerun's folder."""
    is_rerun = name not in shipped_protocols() and Files.of_rerun(Path(name)).frozen.exists()
    return Files.of_rerun(Path(name)) if is_rerun else Files.beside(find_protocol(name))


def read_record(path: Path, kind: type[T]) -> T:
    with inside(path):
        return checked(read_json(path), kind)


def write_record(path: Path, record: object) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(record), indent=2) + b"\n")

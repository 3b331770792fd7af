"""What an agent keeps on disk, so that after a crash it bids and learns as if there had been none."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from agents.packing import packed_grid, unpacked_grid, unpacked_puzzle
from agents.runtime.bidding import Sealed
from agents.solver import Candidate, Lesson, Solution
from protocols.codec import MalformedError, from_msgpack, to_msgpack
from protocols.grids import PackedGrid, PackedPuzzle
from protocols.messages import RoundOpened, RoundSettled
from protocols.storage import write_atomically
from protocols.values import Record, clip

R = TypeVar("R")

_LENGTH_BYTES = 4
# The file's size, against how often it is rewritten. Not measured.
_BIDS_BETWEEN_TIDYINGS = 1000


class _Attempt(Record, frozen=True):
    """Each candidate is a grid, a confidence and a program."""

    puzzle: PackedPuzzle
    candidates: tuple[tuple[tuple[PackedGrid, float, str], ...], ...]
    trace: bytes = b""


class _Bid(Record, frozen=True):
    sealed: Sealed
    attempt: _Attempt | None


class _Lesson(Record, frozen=True):
    """It serves the rounds `after` this one."""

    round: int
    after: int
    attempt: _Attempt
    answers: tuple[PackedGrid | None, ...]


class _Memo(Record, frozen=True):
    round: int
    text: bytes


class _Records(Generic[R]):
    """A file that grows by one record at a time. One that a crash cut short was never acted on, and is dropped."""

    def __init__(self, path: Path, kind: type[R]) -> None:
        self._path = path
        self._kind = kind

    def open(self) -> list[R]:
        data, start, records = self._path.read_bytes() if self._path.exists() else b"", 0, []
        # A power cut can leave zeros where the last records were.
        with suppress(MalformedError):
            while (end := (body := start + _LENGTH_BYTES) + int.from_bytes(data[start:body])) <= len(data):
                records.append(from_msgpack(data[body:end], self._kind))
                start = end
        self._path.touch(0o600)
        self._file = self._path.open("ab")
        self._file.truncate(start)
        return records

    def add(self, record: R) -> None:
        self._file.write(_framed(record))
        self._file.flush()

    def replace(self, records: Iterable[R]) -> None:
        self.close()
        write_atomically(self._path, b"".join(map(_framed, records)), private=True)
        self._file = self._path.open("ab")

    def close(self) -> None:
        self._file.close()


class StateStore:
    def __init__(self, folder: Path) -> None:
        self._bid_file, self._lesson_file = _Records(folder / "bids", _Bid), _Records(folder / "lessons", _Lesson)
        self._bids = {bid.sealed.commit.round: bid for bid in self._bid_file.open()}
        self._untaught = self._lesson_file.open()
        self._last_lesson = self._untaught[-1].round if self._untaught else 0
        self._untidy = len(self._bids)
        self._memo_file = _Records(folder / "memos", _Memo)
        self._old_memos = {memo.round: memo.text for memo in self._memo_file.open()}

    def sealed(self, number: int) -> Sealed | None:
        return self._bids[number].sealed if number in self._bids else None

    def keep(self, opened: RoundOpened, sealed: Sealed, solution: Solution | None) -> None:
        """The `solution` is for the lesson that the round will give. Without `--learn`, only its trace is."""
        if solution and not opened.learn:
            solution = Solution(((),) * len(opened.lots), trace=solution.trace) if solution.trace else None
        attempt = _attempt(opened.puzzle, solution) if solution else None
        self._bids[opened.round] = bid = _Bid(sealed, attempt)
        self._bid_file.add(bid)
        self._untidy += 1

    def note(self, number: int, memo: bytes) -> None:
        self._memo_file.add(_Memo(number, memo))

    def settle(self, settled: RoundSettled, last_opened: int) -> None:
        bid = self._bids.get(settled.round)
        if bid and bid.attempt and settled.round > self._last_lesson:
            self._untaught.append(lesson := _Lesson(settled.round, last_opened, bid.attempt, settled.answers))
            self._lesson_file.add(lesson)
        self._bids = {number: each for number, each in self._bids.items() if number > settled.round}
        if self._untidy >= _BIDS_BETWEEN_TIDYINGS:
            self._bid_file.replace(self._bids.values())
            self._untidy = 0

    def take_lessons(self, number: int) -> tuple[Lesson, ...]:
        """Those for this round that the solver of this process has not been given."""
        due = [lesson for lesson in self._untaught if lesson.after < number]
        del self._untaught[: len(due)]
        return tuple(map(_unpacked, due))

    def take_memos(self, number: int) -> tuple[bytes, ...]:
        """Those of earlier rounds, from before this store was opened."""
        return tuple(self._old_memos.pop(earlier) for earlier in sorted(self._old_memos) if earlier < number)

    def close(self) -> None:
        self._memo_file.close()
        self._bid_file.close()
        self._lesson_file.close()


def _framed(record: object) -> bytes:
    data = to_msgpack(record)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def _attempt(puzzle: PackedPuzzle, solution: Solution) -> _Attempt:
    lots = (
        tuple((packed_grid(each.grid), float(each.confidence), clip(each.program)) for each in lot)
        for lot in solution.candidates
    )
    return _Attempt(puzzle, tuple(lots), solution.trace)


def _unpacked(lesson: _Lesson) -> Lesson:
    lots = (
        tuple(Candidate(unpacked_grid(each[0]), *each[1:]) for each in lot) for lot in lesson.attempt.candidates
    )
    answers = tuple(None if answer is None else unpacked_grid(answer) for answer in lesson.answers)
    solution = Solution(tuple(lots), trace=lesson.attempt.trace)
    return Lesson(unpacked_puzzle(lesson.attempt.puzzle), solution, answers)

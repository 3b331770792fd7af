"""Growing a skill library from a run's journal, and showing what its skills do."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import reduce
from pathlib import Path

from agents.minds.skills.book import SkillBook
from agents.minds.skills.library import EMPTY_LIBRARY, Library, SolvedTask
from agents.packing import packed_grid, unpacked_grid
from broker.journal.replay import Replay
from broker.reports.records import RoundRecord
from dsl.inputs import InputError, inside
from dsl.kernels import prepare_all
from dsl.language.expression import INPUT
from dsl.named_sets import NOT_TO_LEARN
from dsl.programs.parsing import parse_program
from dsl.programs.running import run_program
from dsl.programs.stages import followed_by, stages, without_skills
from dsl.skills.parsing import parse_skill
from dsl.skills.skill import Skill
from protocols.grids import PackedGrid
from protocols.storage import write_atomically


def grow_library(path: Path, replay: Replay) -> Library:
    """Adds what the run's own minds solved, but for held-out tasks. A file that is not there is made."""
    started, minds = replay.started(), replay.history().minds()
    records = [
        SolvedTask(record.task_id, program, record.puzzle.demonstrations)
        for record in replay.rounds()
        if record.task_id not in NOT_TO_LEARN
        for program in sorted(_unrefuted(record, minds, started.settings.blind), key=lambda text: (len(text), text))
    ]
    prepare_all()
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        # Runs that end together take turns. The file is replaced, so the lock is on its folder.
        stack.callback(os.close, folder := os.open(path.parent, os.O_RDONLY))
        fcntl.flock(folder, fcntl.LOCK_EX)
        library = Library.read(path) if path.exists() else EMPTY_LIBRARY
        with inside(path):
            book = SkillBook(library)
        for record in records:
            book.add(record)
        write_atomically(path, (library := book.library()).as_bytes())
    return library


def example(library: Library, skill: Skill) -> tuple[PackedGrid, PackedGrid]:
    """A grid that the skill was given in the first task that used it, and what it made of that."""
    solved, steps = library.solved[skill.uses[0].task], parse_skill(skill, skill.uses[0].arguments)
    with inside(f"solved task {solved.task}"):
        parts, count = stages(without_skills(parse_program(solved.program))), len(stages(steps))
        prepare_all()
        for start in range(len(parts)):
            if reduce(followed_by, parts[start : start + count]) is steps:
                first = reduce(followed_by, parts[:start], INPUT)
                before = run_program(first, unpacked_grid(solved.demonstrations[0][0]))
                if before is not None and (after := run_program(steps, before)) is not None:
                    return packed_grid(before), packed_grid(after)
    raise InputError(f"skill {skill.name}: it does not replay on task {solved.task}")


def _unrefuted(record: RoundRecord, minds: set[str], blind: bool) -> Iterator[str]:
    """Programs that gave the answer or, where the market had none, the first attempt."""
    for lot in record.lots:
        trusted = lot.attempts[:1] if blind or lot.answer is None else (lot.answer,)
        for agent in minds & lot.openings.keys():
            yield from (
                text for guess, text in lot.openings[agent].guesses_with_programs() if guess.grid in trusted
            )

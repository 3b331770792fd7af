"""A library in use: checked, and mined again whenever a solved task is added."""

from contextlib import suppress

from agents.minds.skills.library import MAX_SOLVED, Library, SolvedTask
from agents.packing import unpacked_grid
from dsl.inputs import InputError, inside
from dsl.programs.parsing import parse_program
from dsl.programs.stages import without_skills
from dsl.skills.mining import Solved, mine
from dsl.skills.parsing import parse_skill
from dsl.skills.skill import Skill


class SkillBook:
    def __init__(self, library: Library) -> None:
        for skill in library.skills:
            for arguments in dict.fromkeys(use.arguments for use in skill.uses):
                parse_skill(skill, arguments)
        self._skills: tuple[Skill, ...] | None = library.skills
        self._records = list(library.solved)
        self._known = {record.demonstrations for record in library.solved}
        self._solved = list(map(_parsed, library.solved))
        self._replayed: dict[tuple[object, ...], bool] = {}

    def add(self, record: SolvedTask) -> None:
        """Takes a task once, and only with a program that makes every demonstration."""
        if record.demonstrations in self._known or len(self._records) >= MAX_SOLVED:
            return
        with suppress(InputError):
            solved = _parsed(record)
            if solved.is_solved_by(solved.program):
                self._known.add(record.demonstrations)
                self._records.append(record)
                self._solved.append(solved)
                self._skills = None

    @property
    def skills(self) -> tuple[Skill, ...]:
        if self._skills is None:
            self._skills = mine(self._solved, self._replayed)
        return self._skills

    def library(self) -> Library:
        return Library(version=1, skills=self.skills, solved=tuple(self._records))


def _parsed(record: SolvedTask) -> Solved:
    pairs = tuple((unpacked_grid(before), unpacked_grid(after)) for before, after in record.demonstrations)
    with inside(f"solved task {record.task}"):
        return Solved(without_skills(parse_program(record.program)), pairs)

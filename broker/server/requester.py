"""The only holder of the answers.

It carries out the state machine's instructions, and answers each with an event.
"""

import hashlib
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from broker import events
from broker.machine.instructions import (
    Admit,
    Instruction,
    Note,
    OfferTask,
    OpenAnswers,
    Reach,
    Release,
    Sell,
    Submit,
)
from chain.ledger import Ledger
from dsl.task import Task
from protocols.commitments import answer_commitment
from protocols.grids import PackedGrid, PackedPuzzle
from protocols.signing import Key


class Requester:
    """`key_of` gives the public key of a child, in a run that has births."""

    def __init__(
        self,
        tasks: Sequence[Task],
        blind: bool,
        key: Key,
        ledger: Ledger,
        key_of: Callable[[str], bytes] | None = None,
    ) -> None:
        self._key_of = key_of
        self._tasks = tasks
        self._blind = blind
        self._key = key
        self.ledger = ledger

    async def carry_out(self, instruction: Instruction) -> events.Event:
        match instruction:
            case Submit(number, transaction):
                return events.Transacted(number, transaction, await self.ledger.submit(transaction))
            case Admit(agent, key):
                return events.Admitted(agent, await self.ledger.admit(agent, key))
            case Reach(height):
                return events.BlockReached(await self.ledger.reach(height))
            case OfferTask():
                return self._offer(instruction)
            case Sell(step):
                return step
            case Note(events.Born() as born):
                assert self._key_of
                return replace(born, key=self._key_of(born.agent))
            case Note(event):
                return event
            case OpenAnswers(number):
                return self._answers(number)
            case Release(number):
                return events.RoundReleased(number)

    def _offer(self, instruction: OfferTask) -> events.TaskOffered:
        task, opened = self._tasks[instruction.round - 1], self._answers(instruction.round)
        puzzle = PackedPuzzle.from_arrays(task.puzzle.demonstrations, task.puzzle.test_inputs)
        commitments = tuple(
            answer_commitment(None if self._blind else answer, salt)
            for answer, salt in zip(opened.answers, opened.salts, strict=True)
        )
        return events.TaskOffered(
            instruction.round,
            instruction.seats,
            instruction.shadows,
            task.id,
            task.held_out,
            puzzle,
            commitments,
        )

    def _answers(self, number: int) -> events.AnswersOpened:
        answers = tuple(
            None if grid is None else PackedGrid.from_array(grid) for grid in self._tasks[number - 1].answers
        )
        return events.AnswersOpened(number, answers, tuple(self._salt(number, i) for i in range(len(answers))))

    def _salt(self, number: int, test: int) -> bytes:
        # An ed25519 signature is deterministic and, unpublished, as secret as the key: nothing to store.
        return hashlib.sha256(self._key.sign(f"answer salt {number} {test}".encode())).digest()

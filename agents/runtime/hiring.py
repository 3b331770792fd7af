"""Both ends of a hire: what the hirer posts, and what the helper sends back."""

from dataclasses import replace

from agents.packing import packed_grid, packed_puzzle, unpacked_grid, unpacked_puzzle
from agents.solver import Candidate, Job, Solution, SubTask
from protocols.codec import MalformedError
from protocols.messages import MAX_PARCEL_BYTES, Deliver, HelpWanted, Hire, RoundOpened, added_costs
from protocols.parcels import Offer, Parcel, open_parcel, seal_parcel
from protocols.signing import Key
from protocols.values import UNIT_BPS, clip


def posting(opened: RoundOpened, subtask: SubTask) -> Hire:
    rivals = _sealed(subtask.rivals, opened.judges[subtask.helper]) if subtask.rivals else b""
    return Hire(
        opened.round, subtask.helper, subtask.share_bps, packed_puzzle(subtask.puzzle), subtask.work, rivals
    )


def hired_job(wanted: HelpWanted, key: Key, held_out: bool) -> Job | None:
    """None if the hirer's candidates cannot be read."""
    job = Job(unpacked_puzzle(wanted.puzzle), wanted.work, held_out)
    if not wanted.rivals:
        return job
    rivals = received(wanted.rivals, key, len(wanted.puzzle.test_inputs))
    if not rivals:
        return None
    return replace(job, rivals=tuple(tuple(each.grid for each in lot) for lot in rivals.candidates))


def delivery(wanted: HelpWanted, solution: Solution | None) -> Deliver:
    if not solution:
        return Deliver(wanted.round, wanted.hirer)
    parcel = _sealed(solution, wanted.hirer_key)
    return Deliver(wanted.round, wanted.hirer, parcel, solution.work, dict(solution.costs))


def with_spending_of(earlier: Solution, finished: Solution) -> Solution:
    """A hirer's final solution, which also counts what it spent before it hired."""
    costs = added_costs(earlier.costs, finished.costs)
    return replace(finished, work=earlier.work + finished.work, costs=costs)


def _sealed(solution: Solution, public_key: bytes) -> bytes:
    offers = tuple(tuple(map(_offer, candidates)) for candidates in solution.candidates)
    parcel = seal_parcel(Parcel(offers), public_key) if any(offers) else b""
    return parcel if len(parcel) <= MAX_PARCEL_BYTES else b""


def received(parcel: bytes, key: Key, tests: int) -> Solution | None:
    """None if the parcel holds nothing of use."""
    try:
        offers = open_parcel(parcel, key).offers
    except MalformedError:
        return None
    return Solution(tuple(tuple(map(_candidate, each)) for each in offers)) if len(offers) == tests else None


def _offer(candidate: Candidate) -> Offer:
    return Offer(packed_grid(candidate.grid), round(candidate.confidence * UNIT_BPS), clip(candidate.program))


def _candidate(offer: Offer) -> Candidate:
    return Candidate(unpacked_grid(offer.grid), offer.confidence_bps / UNIT_BPS, offer.program)

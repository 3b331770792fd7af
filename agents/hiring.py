"""Both ends of a hire: what the hirer posts, and what the helper sends back."""

from agents.bidding import HELPER_SHARE_BPS
from agents.packing import packed_grid, packed_puzzle, unpacked_grid
from agents.solver import Candidate, Solution, SubTask
from protocols.codec import MalformedError
from protocols.messages import MAX_PARCEL_BYTES, Deliver, HelpWanted, Hire
from protocols.parcels import Offer, Parcel, open_parcel, seal_parcel
from protocols.signing import Key
from protocols.values import UNIT_BPS, clip


def posting(round_number: int, subtask: SubTask) -> Hire:
    return Hire(round_number, subtask.helper, HELPER_SHARE_BPS, packed_puzzle(subtask.puzzle), subtask.work)


def delivery(wanted: HelpWanted, solution: Solution) -> Deliver:
    offers = tuple(tuple(map(_offer, candidates)) for candidates in solution.candidates)
    parcel = seal_parcel(Parcel(offers), wanted.hirer_key) if any(offers) else b""
    return Deliver(wanted.round, wanted.hirer, parcel if len(parcel) <= MAX_PARCEL_BYTES else b"")


def received(parcel: bytes, key: Key, tests: int) -> Solution | None:
    """None if the helper sent nothing of use."""
    try:
        offers = open_parcel(parcel, key).offers
    except MalformedError:
        return None
    return Solution(tuple(tuple(map(_candidate, each)) for each in offers)) if len(offers) == tests else None


def _offer(candidate: Candidate) -> Offer:
    return Offer(packed_grid(candidate.grid), round(candidate.confidence * UNIT_BPS), clip(candidate.program))


def _candidate(offer: Offer) -> Candidate:
    return Candidate(unpacked_grid(offer.grid), offer.confidence_bps / UNIT_BPS, offer.program)

"""The offers whose acknowledgements wait for their answers.

A sale is told only to its buyer, in the acknowledgement of its offer. That wakes no other agent, and a client that
knows nothing of the auction is never sent a kind of message that it cannot read. None of this need outlast the
broker: an agent sends its offer again until it is answered.
"""

from broker.machine.auction import Auction
from broker.server.bus import BusServer
from protocols.messages import Ack, WorkOffer


class WaitingOffers:
    def __init__(self, bus: BusServer) -> None:
        self._bus = bus
        # By round and agent: the route, the request's number, and the work that it had bought.
        self._waiting: dict[int, dict[str, tuple[bytes, int, int]]] = {}

    def add(self, agent: str, route: bytes, number: int, offer: WorkOffer) -> None:
        """A frame that was delayed does not take the place of a later one."""
        waiting = self._waiting.setdefault(offer.round, {})
        if agent not in waiting or number >= waiting[agent][1]:
            waiting[agent] = route, number, offer.bought

    def answer(self, round_number: int, auction: Auction) -> bool:
        """Holds the acknowledgements that are due. Returns whether there were any."""
        waiting = self._waiting.pop(round_number, {})
        due = [agent for agent, (_, _, bought) in waiting.items() if auction.has_answer(agent, bought)]
        for agent in due:
            route, number, _ = waiting.pop(agent)
            bought, sureness_bps = auction.buyers[agent].bought, auction.others_sureness_bps(agent)
            self._bus.hold(route, Ack(number, bought=bought, others_sureness_bps=sureness_bps))
        if waiting:
            self._waiting[round_number] = waiting
        return bool(due)

"""A round's auction within one process. It sells what a blind run's broker would."""

from collections.abc import Mapping
from contextlib import ExitStack, closing

from agents.offers.purchase import Buyer
from agents.solver import Job, Solution
from broker.events import AuctionTerms
from broker.machine.auction import Auction
from protocols.messages import Commit


def auctioned(job: Job, terms: AuctionTerms, buyers: Mapping[str, Buyer]) -> dict[str, Solution]:
    """Each buyer's solution, or none at all if there is nothing to sell. The job's `work` is the whole budget."""
    auction = Auction(1, job.work, terms, {name: name in terms.trusted for name in buyers})
    if not auction.opening_work:
        return {}
    with ExitStack() as stack:
        purchases = {name: stack.enter_context(closing(buyer.buy(job))) for name, buyer in buyers.items()}
        while step := auction.due():
            auction.take_step(step)
            for sale in step.sales:
                name, purchase = sale.agent, purchases[sale.agent]
                if (quote := purchase.spend(sale.work)).work:
                    auction.take_offer(name, quote.offer(1, auction.buyers[name].bought))
                else:
                    spent = purchase.solution().work
                    auction.take_commit(name, Commit(1, work=spent, sureness_bps=quote.sureness_bps))
        return {name: purchase.solution() for name, purchase in purchases.items()}

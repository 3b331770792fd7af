"""Winner takes all: the best-ranked right bid gets the whole prize, and a wrong bid above it loses its stake.

society run synthetic --society paper --rules examples/gallery/rule_set.py:WinnerTakesAll:prize_bps=8000
"""

from society import EvidenceRules, Payment


class WinnerTakesAll(EvidenceRules):
    pays_by_rank = True
    prize_bps = 10_000

    def pay(self, contest, answer, reputations):
        payments = []
        for entry in self.ranked(contest):
            if entry.bid.guesses[0].grid == answer:
                reputations[entry.agent] += self.reputation_step
                return payments + entry.paid("prize", contest.bounty * self.prize_bps // 10_000)
            reputations[entry.agent] = max(0, reputations[entry.agent] - self.reputation_step)
            payments.append(Payment(entry.agent, "wrong", -contest.stake))
        return payments

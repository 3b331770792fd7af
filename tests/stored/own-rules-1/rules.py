from society import EvidenceRules


class Consolation(EvidenceRules):
    prize_bps = 100

    def rank(self, contest, entry, guess):
        return 10_000 - guess.confidence_bps

    def pay(self, contest, answer, reputations):
        prize = contest.bounty * self.prize_bps // 10_000
        return [payment for entry in contest.entries for payment in entry.paid("prize", prize)]

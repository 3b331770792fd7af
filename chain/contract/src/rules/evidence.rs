//! A quadratic score for stating true probabilities, and a bonus that the right share.

use std::collections::BTreeMap;

use super::{Contest, Opened, Rules, change, shared_with_helper};
use crate::calls::{Payment, Reputations, require};
use crate::values::{Bid, Bytes32, UNIT_BPS};

const MAX_REPUTATION: u128 = 1000;
const REPUTATION_STEP: u128 = 60;

pub struct Evidence;

impl Rules for Evidence {
    fn starting_reputation(&self) -> u64 {
        100
    }

    fn stake(&self, bounty: u128, seats: usize) -> u128 {
        bounty / (2 * seats.max(16) as u128)
    }

    fn check(&self, bid: &Bid, _bounty: u128) {
        let guesses = &bid.guesses;
        let total: u128 = guesses.iter().map(|guess| u128::from(guess.confidence_bps)).sum();
        require((1..=2).contains(&guesses.len()), "a bid names one or two grids");
        require(guesses.len() == 1 || guesses[0].grid != guesses[1].grid, "a bid's grids differ");
        require(guesses.iter().all(|guess| guess.confidence_bps >= 1), "a confidence is at least 1");
        require(total <= UNIT_BPS, "a bid's confidences add up to at most 10000");
        require(bid.price.0 == 0, "a bid has no price");
    }

    fn grid_ranks(&self, contest: &Contest) -> BTreeMap<Bytes32, u128> {
        let mut ranks = BTreeMap::new();
        for entry in &contest.entries {
            for &(grid, bps) in &entry.bid.guesses {
                *ranks.entry(grid).or_default() += u128::from(bps) * u128::from(entry.seat_reputation);
            }
        }
        ranks
    }

    fn pay(&self, contest: &Contest, answer: Bytes32, reputations: &mut Reputations) -> Vec<Payment> {
        let right_bids = contest.entries.iter().filter(|entry| confidence_in(entry.bid, answer) > 0).count();
        let mut payments = Vec::new();
        for entry in &contest.entries {
            let right_bps = confidence_in(entry.bid, answer);
            let squares: u128 = entry.bid.guesses.iter().map(|&(_, bps)| u128::from(bps).pow(2)).sum();
            let gain = 2 * contest.stake * right_bps / UNIT_BPS;
            let loss = (contest.stake * squares).div_ceil(UNIT_BPS.pow(2));
            payments.push(Payment::new(entry.agent, "score", gain.cast_signed() - loss.cast_signed()));
            if right_bps > 0 {
                payments.extend(shared_with_helper(entry, "bonus", contest.bounty / 2 / right_bids as u128));
            }
            change(reputations, entry.agent, |reputation| next_reputation(reputation.into(), right_bps, squares));
        }
        payments
    }
}

fn confidence_in(bid: &Opened, answer: Bytes32) -> u128 {
    bid.guesses.iter().filter(|(grid, _)| *grid == answer).map(|&(_, bps)| u128::from(bps)).sum()
}

fn next_reputation(reputation: u128, right_bps: u128, squares: u128) -> u64 {
    let gain = REPUTATION_STEP * right_bps / UNIT_BPS;
    let loss = (REPUTATION_STEP * reputation * squares).div_ceil(MAX_REPUTATION * UNIT_BPS.pow(2));
    (reputation + gain).saturating_sub(loss).min(MAX_REPUTATION) as u64
}

//! The best-ranked right bid is paid its price, and wrong bids above it are slashed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Contest, Entry, Rules, change, shared_with_helper, slash};
use crate::calls::{Payment, Reputations, require};
use crate::values::{Bid, Bytes32, UNIT_BPS};

const PAPER_BOUNTY: u128 = 1_000_000;
const HELPER_REPUTATION: u64 = 20;

pub struct Paper;

impl Rules for Paper {
    fn starting_reputation(&self) -> u64 {
        1000
    }

    fn stake(&self, bounty: u128, _seats: usize) -> u128 {
        bounty / 10
    }

    fn check(&self, bid: &Bid, bounty: u128) {
        require(bid.guesses.len() == 1, "a bid names one grid");
        require(u128::from(bid.guesses[0].confidence_bps) <= UNIT_BPS, "a confidence is from 0 to 10000");
        require((1..=bounty).contains(&bid.price.0), "a price is from 1 to the bounty");
    }

    fn grid_ranks(&self, contest: &Contest) -> BTreeMap<Bytes32, u128> {
        let mut ranks = BTreeMap::new();
        for entry in &contest.entries {
            let best = ranks.entry(entry.bid.guesses[0].0).or_default();
            *best = rank(entry, contest.bounty).max(*best);
        }
        ranks
    }

    fn pay(&self, contest: &Contest, answer: Bytes32, reputations: &mut Reputations) -> Vec<Payment> {
        let mut ranked: Vec<&Entry> = contest.entries.iter().collect();
        ranked.sort_by_cached_key(|entry| Reverse(rank(entry, contest.bounty)));
        let mut payments = Vec::new();
        for entry in ranked {
            let (grid, bps) = entry.bid.guesses[0];
            if grid == answer {
                change(reputations, entry.agent, |reputation| reputation + 40 + u64::from(bps) / 200);
                if let Some(hire) = entry.hire {
                    change(reputations, &hire.helper, |reputation| reputation + HELPER_REPUTATION);
                }
                payments.extend(shared_with_helper(entry, "price", entry.bid.price.0));
                break;
            }
            payments.push(slash(entry.agent, "wrong", contest.stake, reputations));
        }
        payments
    }
}

fn rank(entry: &Entry, bounty: u128) -> u128 {
    let price = (entry.bid.price.0 * PAPER_BOUNTY / bounty).max(1);
    u128::from(entry.bid.guesses[0].1) * u128::from(entry.seat_reputation) / price
}

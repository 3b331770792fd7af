//! What a rule set decides. `chain/rules/` has the same in Python, and the two agree to the last unit.

mod evidence;
mod paper;

use std::collections::BTreeMap;

use near_sdk::json_types::U128;
use near_sdk::near;

use crate::calls::{Payment, Reputations};
use crate::values::{Bid, Bytes32, Name, UNIT_BPS};

#[near(serializers = [borsh, json])]
#[derive(Clone)]
pub struct Hire {
    pub helper: Name,
    pub share_bps: u32,
}

/// A revealed bid, with each grid's digest in place of the grid.
#[near(serializers = [borsh, json])]
#[derive(Clone)]
pub struct Opened {
    pub guesses: Vec<(Bytes32, u32)>,
    pub price: U128,
}

/// It is ranked by the reputation that its agent had when the lot was posted.
pub struct Entry<'a> {
    pub agent: &'a str,
    pub seat_reputation: u64,
    pub bid: &'a Opened,
    pub hire: Option<&'a Hire>,
}

/// Entries are in order of agent, so the order of arrival cannot matter.
pub struct Contest<'a> {
    pub bounty: u128,
    pub stake: u128,
    pub entries: Vec<Entry<'a>>,
}

pub trait Rules {
    fn starting_reputation(&self) -> u64;
    fn stake(&self, bounty: u128, seats: usize) -> u128;
    fn check(&self, bid: &Bid, bounty: u128);
    fn grid_ranks(&self, contest: &Contest) -> BTreeMap<Bytes32, u128>;
    /// Moves `reputations` in place.
    fn pay(&self, contest: &Contest, answer: Bytes32, reputations: &mut Reputations) -> Vec<Payment>;
}

#[near(serializers = [borsh, json])]
#[derive(Clone, Copy)]
#[serde(rename_all = "snake_case")]
pub enum RuleSet {
    Evidence,
    Paper,
}

impl RuleSet {
    pub fn rules(self) -> &'static dyn Rules {
        match self {
            Self::Evidence => &evidence::Evidence,
            Self::Paper => &paper::Paper,
        }
    }
}

pub fn slash(agent: &str, reason: &'static str, stake: u128, reputations: &mut Reputations) -> Payment {
    change(reputations, agent, |reputation| reputation.saturating_sub(60));
    Payment::new(agent, reason, -stake.cast_signed())
}

fn change(reputations: &mut Reputations, agent: &str, next: impl Fn(u64) -> u64) {
    reputations.insert(agent.to_owned(), next(reputations[agent]));
}

fn shared_with_helper(entry: &Entry, reason: &'static str, amount: u128) -> Vec<Payment> {
    let share = entry.hire.map_or(0, |hire| amount * u128::from(hire.share_bps) / UNIT_BPS);
    let mut payments = vec![Payment::new(entry.agent, reason, (amount - share).cast_signed())];
    payments.extend(entry.hire.map(|hire| Payment::new(&hire.helper, "help", share.cast_signed())));
    payments
}

#[cfg(test)]
mod tests {
    use super::*;

    const RIGHT: Bytes32 = Bytes32([1; 32]);

    fn settle(rules: RuleSet, bounty: u128, confidence_bps: u32, price: u128) -> (Vec<i128>, u64) {
        let (rules, bid) = (rules.rules(), Opened { guesses: vec![(RIGHT, confidence_bps)], price: U128(price) });
        let start = rules.starting_reputation();
        let entries = vec![Entry { agent: "a", seat_reputation: start, bid: &bid, hire: None }];
        let mut reputations = Reputations::from([("a".to_owned(), start)]);
        let contest = Contest { bounty, stake: rules.stake(bounty, 1), entries };
        let payments = rules.pay(&contest, RIGHT, &mut reputations);
        (payments.iter().map(|payment| payment.amount.0).collect(), reputations["a"])
    }

    #[test]
    fn the_worked_examples_hold() {
        assert_eq!(settle(RuleSet::Evidence, 3_200_000, 8000, 0), (vec![96_000, 1_600_000], 144));
        assert_eq!(settle(RuleSet::Paper, 1_000_000, 9500, 340_000), (vec![340_000], 1087));
    }

    #[test]
    fn the_largest_bounty_does_not_overflow() {
        let most = 10_i128.pow(30);
        assert_eq!(settle(RuleSet::Evidence, most.cast_unsigned(), 10_000, 0).0, [most / 32, most / 2]);
        assert_eq!(settle(RuleSet::Paper, most.cast_unsigned(), 10_000, most.cast_unsigned()).0, [most]);
    }
}

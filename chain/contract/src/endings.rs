//! A lot's end: who is paid, and the storage that is freed.

use std::cmp::Reverse;

use near_sdk::json_types::U128;
use near_sdk::{env, near};

use crate::calls::{Arguments, Outcome, Payment, Reputations, emit, require};
use crate::lots::{Lot, Seat};
use crate::rules::{Contest, Entry, slash};
use crate::storage::{BID_BYTES, HIRE_BYTES, lot_bytes};
use crate::values::{Bytes32, Grid};
use crate::{Market, MarketExt, caller, commitments};

const ATTEMPTS: usize = 2;
const TIMED_OUT: &str = "timed out";

#[near]
impl Market {
    pub fn settle(&mut self, lot: u64, answer: Option<Grid>, salt: Bytes32) -> Outcome {
        let (name, height, open, answer) = (caller(), env::block_height(), self.open_lot(lot), answer.as_ref());
        require(name == open.requester, "only the requester may settle");
        require(height <= open.settle_deadline(), "the time for settling is up");
        require(
            height > open.reveal_deadline() || unrevealed(open).next().is_none(),
            "bidders still have time to reveal",
        );
        require(
            commitments::answer(answer, &salt) == open.terms.answer_commitment,
            "the answer does not match its commitment",
        );
        let outcome = self.end(lot, "settled", answer);
        emit("settle", &name, Arguments::Answer { lot, answer, salt }, Some(&outcome));
        outcome
    }

    pub fn cancel(&mut self, lot: u64) -> Outcome {
        let (name, open) = (caller(), self.open_lot(lot));
        require(name == open.requester, "only the requester may cancel");
        require(open.seats.iter().all(|seat| seat.bid.is_none()), "a lot with bids cannot be cancelled");
        let outcome = self.end(lot, "cancelled", None);
        emit("cancel", &name, Arguments::Lot { lot }, Some(&outcome));
        outcome
    }

    pub fn timeout(&mut self, lot: u64) -> Outcome {
        let deadline = self.open_lot(lot).settle_deadline();
        require(env::block_height() > deadline, "the requester still has time to settle");
        let outcome = self.end(lot, TIMED_OUT, None);
        emit("timeout", &caller(), Arguments::Lot { lot }, Some(&outcome));
        outcome
    }
}

impl Market {
    /// With no answer the bids are ranked, and only the unrevealed ones pay.
    fn end(&mut self, number: u64, ending: &'static str, answer: Option<&Grid>) -> Outcome {
        let lot = self.lots.remove(&number).unwrap_or_else(|| env::abort());
        let (rules, contest) = (self.rules.rules(), contest(&lot));
        let mut reputations = self.reputations_at_stake(&lot, &contest);
        let mut payments: Vec<Payment> = unrevealed(&lot)
            .map(|seat| slash(&seat.agent, "unrevealed", contest.stake, &mut reputations))
            .collect();
        if let Some(answer) = answer {
            payments.extend(rules.pay(&contest, commitments::grid(number, answer), &mut reputations));
        }
        let mut ranked: Vec<_> = rules.grid_ranks(&contest).into_iter().collect();
        ranked.sort_unstable_by_key(|&(grid, rank)| (Reverse(rank), grid));
        let revealed = self.grids.remove(&number).unwrap_or_default();
        let attempts =
            ranked.iter().take(ATTEMPTS).filter_map(|(digest, _)| grid(&lot, &revealed, digest)).collect();
        // A requester who has seen the reveals must not get the bounty back by walking away.
        let is_forfeited = ending == TIMED_OUT && !contest.entries.is_empty();
        let paid: u128 = payments.iter().map(|payment| payment.amount.0.max(0).cast_unsigned()).sum();
        let refund = if is_forfeited { 0 } else { contest.bounty - paid };
        self.release(&lot, refund);
        self.treasury += contest.bounty - refund;
        for Payment { agent, amount, .. } in &payments {
            let account = self.account(agent);
            account.balance = account.balance.strict_add_signed(amount.0);
            self.treasury = self.treasury.strict_add_signed(-amount.0);
        }
        for (name, &reputation) in &reputations {
            self.account(name).agent.iter_mut().for_each(|agent| agent.reputation = reputation);
        }
        Outcome::LotEnded { lot: number, ending, attempts, payments, reputations, refund: U128(refund) }
    }

    fn reputations_at_stake(&self, lot: &Lot, contest: &Contest) -> Reputations {
        let bidders = lot.seats.iter().filter(|seat| seat.bid.is_some()).map(|seat| &seat.agent);
        let helpers = contest.entries.iter().filter_map(|entry| entry.hire).map(|hire| &hire.helper);
        bidders.chain(helpers).filter_map(|name| Some((name.clone(), self.agent(name)?.reputation))).collect()
    }

    /// Gives back the stakes, the refund and all the lot's storage.
    fn release(&mut self, lot: &Lot, refund: u128) {
        for seat in &lot.seats {
            if seat.hire.is_some() {
                self.account(&seat.agent).bytes_held -= HIRE_BYTES;
            }
            if seat.bid.is_some() {
                let account = self.account(&seat.agent);
                account.bytes_held -= BID_BYTES;
                account.balance += lot.stake.0;
            }
        }
        let requester = self.account(&lot.requester);
        requester.bytes_held -= lot_bytes(lot.seats.len());
        requester.balance += refund;
    }
}

fn contest(lot: &Lot) -> Contest<'_> {
    Contest {
        bounty: lot.terms.bounty.0,
        stake: lot.stake.0,
        entries: lot.seats.iter().filter_map(entry).collect(),
    }
}

fn entry(seat: &Seat) -> Option<Entry<'_>> {
    let bid = seat.bid.as_ref()?.opened.as_ref()?;
    Some(Entry { agent: &seat.agent, seat_reputation: seat.reputation, bid, hire: seat.hire.as_ref() })
}

fn unrevealed(lot: &Lot) -> impl Iterator<Item = &Seat> {
    lot.seats.iter().filter(|seat| seat.bid.as_ref().is_some_and(|bid| bid.opened.is_none()))
}

fn grid(lot: &Lot, revealed: &[(u8, Vec<Grid>)], digest: &Bytes32) -> Option<Grid> {
    revealed.iter().find_map(|(place, grids)| {
        let guesses = &entry(&lot.seats[usize::from(*place)])?.bid.guesses;
        Some(grids[guesses.iter().position(|(grid, _)| grid == digest)?].clone())
    })
}

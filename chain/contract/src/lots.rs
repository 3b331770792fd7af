//! A lot while it is open: posting, hiring, bidding and revealing.

#![expect(clippy::too_many_arguments, reason = "they are a call's JSON fields")]

use std::collections::BTreeSet;

use near_sdk::json_types::U128;
use near_sdk::{env, near};

use crate::calls::{Arguments, Outcome, Terms, emit, refuse, require};
use crate::rules::{Hire, Opened};
use crate::storage::{BID_BYTES, HIRE_BYTES, lot_bytes};
use crate::values::{Bid, Bytes32, Name, UNIT_BPS};
use crate::{Market, MarketExt, caller, commitments};

const MIN_BOUNTY: u128 = 10_u128.pow(6);
const MAX_BOUNTY: u128 = 10_u128.pow(30);
const MAX_PERIOD_BLOCKS: u64 = 1_000_000;
const MAX_SEATS: usize = 16;

#[near(serializers = [borsh, json])]
pub struct SealedBid {
    commitment: Bytes32,
    height: u64,
    pub opened: Option<Opened>,
}

#[near(serializers = [borsh, json])]
pub struct Seat {
    pub agent: Name,
    pub reputation: u64,
    pub hire: Option<Hire>,
    pub bid: Option<SealedBid>,
}

/// Its seats are in order of agent.
#[near(serializers = [borsh, json])]
pub struct Lot {
    pub requester: Name,
    pub terms: Terms,
    pub stake: U128,
    pub seats: Vec<Seat>,
    closed_at: Option<u64>,
}

impl Lot {
    pub fn reveal_deadline(&self) -> u64 {
        self.closed_at.unwrap_or_else(|| refuse("bids are still open")) + self.terms.reveal_blocks
    }

    pub fn settle_deadline(&self) -> u64 {
        self.reveal_deadline() + self.terms.settle_blocks
    }

    fn seat_to_bid_from(&mut self, agent: &str) -> &mut Seat {
        let seat = self.seats.iter_mut().find(|seat| seat.agent == agent);
        let seat = seat.unwrap_or_else(|| refuse("the agent has no seat on this lot"));
        require(self.closed_at.is_none() && env::block_height() <= self.terms.bid_deadline, "bids are closed");
        require(seat.bid.is_none(), "the agent has already bid");
        seat
    }
}

#[near]
impl Market {
    pub fn post_task(
        &mut self,
        lot: u64,
        bounty: U128,
        task_digest: Bytes32,
        answer_commitment: Bytes32,
        seats: Vec<Name>,
        bid_deadline: u64,
        reveal_blocks: u64,
        settle_blocks: u64,
    ) -> Outcome {
        self.post(Terms {
            lot,
            bounty,
            task_digest,
            answer_commitment,
            seats,
            bid_deadline,
            reveal_blocks,
            settle_blocks,
        })
    }

    pub fn subcontract(&mut self, lot: u64, helper: Name, share_bps: u32) {
        let name = caller();
        let is_another_agent = helper != name && self.agent(&helper).is_some();
        let seat = self.open_lot(lot).seat_to_bid_from(&name);
        require(seat.hire.is_none(), "the agent has already named its helper");
        require(is_another_agent, "a helper is another registered agent");
        require(
            (1..=UNIT_BPS / 2).contains(&share_bps.into()),
            "a helper's share is at most half, and not nothing",
        );
        seat.hire = Some(Hire { helper: helper.clone(), share_bps });
        self.account(&name).hold(HIRE_BYTES);
        emit("subcontract", &name, Arguments::Hire { lot, helper: &helper, share_bps }, None);
    }

    pub fn place_bid(&mut self, lot: u64, commitment: Bytes32) {
        let (name, open) = (caller(), self.open_lot(lot));
        open.seat_to_bid_from(&name).bid =
            Some(SealedBid { commitment, height: env::block_height(), opened: None });
        let stake = open.stake.0;
        let is_within_limit = self.agent(&name).is_some_and(|agent| stake <= agent.max_stake.0);
        require(is_within_limit, "the stake is above the agent's limit");
        self.debit(&name, stake);
        self.account(&name).hold(BID_BYTES);
        emit("place_bid", &name, Arguments::Sealed { lot, commitment }, None);
    }

    pub fn close_bids(&mut self, lot: u64) {
        let (name, height, open) = (caller(), env::block_height(), self.open_lot(lot));
        require(open.closed_at.is_none(), "bids are already closed");
        require(
            name == open.requester || height > open.terms.bid_deadline,
            "only the requester may close bids before their deadline",
        );
        open.closed_at = Some(height);
        emit("close_bids", &name, Arguments::Lot { lot }, None);
    }

    pub fn reveal_bid(&mut self, lot: u64, bid: Bid, salt: Bytes32) {
        let (name, height, rules) = (caller(), env::block_height(), self.rules.rules());
        let open = self.open_lot(lot);
        require(height <= open.reveal_deadline(), "the time for reveals is up");
        let (place, sealed) = (0..)
            .zip(&mut open.seats)
            .find(|(_, seat)| seat.agent == name)
            .and_then(|(place, seat)| Some((place, seat.bid.as_mut()?)))
            .unwrap_or_else(|| refuse("the agent has no bid on this lot"));
        require(sealed.opened.is_none(), "the bid is already revealed");
        require(height > sealed.height, "a bid is revealed in a later block than it was placed in");
        rules.check(&bid, open.terms.bounty.0);
        require(
            commitments::bid(env::current_account_id().as_str(), lot, &name, &bid, &salt) == sealed.commitment,
            "the bid does not match its commitment",
        );
        let guesses = bid.guesses.iter().map(|guess| (commitments::grid(lot, &guess.grid), guess.confidence_bps));
        sealed.opened = Some(Opened { guesses: guesses.collect(), price: bid.price });
        emit("reveal_bid", &name, Arguments::Opened { lot, bid: &bid, salt }, None);
        self.grids.entry(lot).or_default().push((place, bid.guesses.into_iter().map(|guess| guess.grid).collect()));
    }
}

impl Market {
    pub(crate) fn open_lot(&mut self, lot: u64) -> &mut Lot {
        self.lots.get_mut(&lot).unwrap_or_else(|| refuse(&format!("lot {lot} is not open")))
    }

    fn post(&mut self, terms: Terms) -> Outcome {
        let (requester, lot, bounty) = (caller(), terms.lot, terms.bounty.0);
        let bid_blocks = terms.bid_deadline.saturating_sub(env::block_height());
        let periods = [bid_blocks, terms.reveal_blocks, terms.settle_blocks];
        require(!requester.starts_with('@'), "only the market's own accounts may post");
        require(lot >= self.next_lot, &format!("lot numbers below {} are used up", self.next_lot));
        require((MIN_BOUNTY..=MAX_BOUNTY).contains(&bounty), "the bounty is out of range");
        require(
            periods.iter().all(|blocks| (1..=MAX_PERIOD_BLOCKS).contains(blocks)),
            "a deadline is out of range",
        );
        require(terms.seats.len() <= MAX_SEATS, "a lot has at most 16 seats");
        let names: BTreeSet<&Name> = terms.seats.iter().collect();
        require(names.len() == terms.seats.len(), "an agent has two seats");
        require(!names.contains(&requester), "the requester cannot have a seat");
        let seats: Vec<Seat> = names.into_iter().map(|name| self.new_seat(name)).collect();
        self.debit(&requester, bounty);
        self.account(&requester).hold(lot_bytes(seats.len()));
        let stake = U128(self.rules.rules().stake(bounty, seats.len()));
        let reputations = seats.iter().map(|seat| (seat.agent.clone(), seat.reputation)).collect();
        let outcome = Outcome::LotPosted { lot, stake, seats: reputations };
        emit("post_task", &requester, Arguments::Terms(&terms), Some(&outcome));
        self.lots.insert(lot, Lot { requester, terms, stake, seats, closed_at: None });
        self.next_lot = lot + 1;
        outcome
    }

    fn new_seat(&self, name: &str) -> Seat {
        let agent = self.agent(name).unwrap_or_else(|| refuse("a seat names an unregistered agent"));
        Seat { agent: name.to_owned(), reputation: agent.reputation, hire: None, bid: None }
    }
}

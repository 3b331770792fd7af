//! The calls of `protocols/calls.py`, their outcomes, and the NEP-297 event that each one logs.

use std::collections::BTreeMap;

use near_sdk::json_types::{I128, U128};
use near_sdk::serde::Serialize;
use near_sdk::{env, near, serde_json};

use crate::values::{Bid, Bytes32, Grid, Name};

#[near(serializers = [borsh, json])]
#[derive(Clone)]
pub struct Terms {
    pub lot: u64,
    pub bounty: U128,
    pub task_digest: Bytes32,
    pub answer_commitment: Bytes32,
    pub seats: Vec<Name>,
    pub bid_deadline: u64,
    pub reveal_blocks: u64,
    pub settle_blocks: u64,
}

#[derive(Serialize)]
#[serde(crate = "near_sdk::serde", untagged)]
pub enum Arguments<'a> {
    Limit { max_stake: U128 },
    Amount { amount: U128 },
    Terms(&'a Terms),
    Hire { lot: u64, helper: &'a str, share_bps: u32 },
    Sealed { lot: u64, commitment: Bytes32 },
    Opened { lot: u64, bid: &'a Bid, salt: Bytes32 },
    Answer { lot: u64, answer: Option<&'a Grid>, salt: Bytes32 },
    Lot { lot: u64 },
}

/// A positive amount comes out of the bounty; a negative one goes from the stake to the treasury.
#[derive(Serialize)]
#[serde(crate = "near_sdk::serde")]
pub struct Payment {
    pub agent: Name,
    pub reason: &'static str,
    pub amount: I128,
}

impl Payment {
    pub fn new(agent: &str, reason: &'static str, amount: i128) -> Self {
        Self { agent: agent.to_owned(), reason, amount: I128(amount) }
    }
}

pub type Reputations = BTreeMap<Name, u64>;

#[derive(Serialize)]
#[serde(crate = "near_sdk::serde", tag = "type", rename_all = "snake_case")]
pub enum Outcome {
    LotPosted {
        lot: u64,
        stake: U128,
        seats: Reputations,
    },
    LotEnded {
        lot: u64,
        ending: &'static str,
        attempts: Vec<Grid>,
        payments: Vec<Payment>,
        reputations: Reputations,
        refund: U128,
    },
}

#[derive(Serialize)]
#[serde(crate = "near_sdk::serde")]
struct Data<'a> {
    caller: &'a str,
    arguments: Arguments<'a>,
    outcome: Option<&'a Outcome>,
}

pub fn emit(event: &str, caller: &str, arguments: Arguments, outcome: Option<&Outcome>) {
    let data = to_json(&Data { caller, arguments, outcome });
    env::log_str(&format!(
        r#"EVENT_JSON:{{"standard":"arc_market","version":"1.0.0","event":"{event}","data":[{data}]}}"#
    ));
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_else(|_| env::abort())
}

/// The prefix tells a refusal by the market's rules, which the local ledger shares, from any other failure.
pub fn refuse(refusal: &str) -> ! {
    env::panic_str(&format!("refused: {refusal}"))
}

pub fn require(condition: bool, refusal: &str) {
    if !condition {
        refuse(refusal)
    }
}

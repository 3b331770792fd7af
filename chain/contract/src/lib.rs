//! The market of `chain/market.py`, on NEAR. It makes the same checks in the same order, in the same words.
//!
//! A panic undoes the whole call, so a refusal leaves no trace.

mod accounts;
mod calls;
mod commitments;
mod endings;
mod lots;
mod rules;
mod storage;
mod values;
mod views;

use near_sdk::store::{IterableMap, LookupMap};
use near_sdk::{AccountId, PanicOnDefault, env, near};

use accounts::Account;
use lots::Lot;
use rules::RuleSet;
use values::{Grid, Name};

#[near(contract_state)]
#[derive(PanicOnDefault)]
pub struct Market {
    rules: RuleSet,
    accounts: IterableMap<Name, Account>,
    lots: IterableMap<u64, Lot>,
    /// Each lot's revealed grids, with their seats. They lie apart from the lot, so that bids stay cheap.
    grids: LookupMap<u64, Vec<(u8, Vec<Grid>)>>,
    next_lot: u64,
    treasury: u128,
    deposited: u128,
    withdrawn: u128,
}

#[near]
impl Market {
    #[init]
    #[private]
    pub fn new(rules: RuleSet) -> Self {
        Self {
            rules,
            accounts: IterableMap::new(b"a"),
            lots: IterableMap::new(b"l"),
            grids: LookupMap::new(b"g"),
            next_lot: 0,
            treasury: 0,
            deposited: 0,
            withdrawn: 0,
        }
    }
}

fn name_of(account: &AccountId) -> Name {
    let own_part = account.as_str().strip_suffix(env::current_account_id().as_str());
    own_part.and_then(|part| part.strip_suffix('.')).map_or_else(|| format!("@{account}"), str::to_owned)
}

fn caller() -> Name {
    name_of(&env::predecessor_account_id())
}

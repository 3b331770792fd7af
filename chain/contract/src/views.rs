//! What anyone may read. Names are ASCII, and so is every view.

use near_sdk::json_types::U128;
use near_sdk::near;

use crate::accounts::{Account, Agent};
use crate::lots::Lot;
use crate::rules::RuleSet;
use crate::storage::StorageBalance;
use crate::values::Name;
use crate::{Market, MarketExt};

const MAX_PAGE: usize = 50;

#[near(serializers = [json])]
pub struct MarketView {
    version: u32,
    rules: RuleSet,
    accounts: u32,
    lots: u32,
    next_lot: u64,
    treasury: U128,
    deposited: U128,
    withdrawn: U128,
}

#[near(serializers = [json])]
pub struct AccountView {
    name: Name,
    balance: U128,
    agent: Option<Agent>,
    storage: StorageBalance,
}

#[near]
impl Market {
    pub fn get_market(&self) -> MarketView {
        MarketView {
            version: 1,
            rules: self.rules,
            accounts: self.accounts.len(),
            lots: self.lots.len(),
            next_lot: self.next_lot,
            treasury: U128(self.treasury),
            deposited: U128(self.deposited),
            withdrawn: U128(self.withdrawn),
        }
    }

    pub fn get_account(&self, name: Name) -> Option<AccountView> {
        self.accounts.get(&name).map(|account| account_view((&name, account)))
    }

    pub fn get_accounts(&self, from_index: Option<usize>, limit: Option<usize>) -> Vec<AccountView> {
        page(self.accounts.iter(), from_index, limit).map(account_view).collect()
    }

    pub fn get_lot(&self, lot: u64) -> Option<&Lot> {
        self.lots.get(&lot)
    }

    /// When a lot ends, the last one takes its index.
    pub fn get_lots(&self, from_index: Option<usize>, limit: Option<usize>) -> Vec<&Lot> {
        page(self.lots.iter(), from_index, limit).map(|(_, lot)| lot).collect()
    }
}

fn page<T>(all: impl Iterator<Item = T>, start: Option<usize>, limit: Option<usize>) -> impl Iterator<Item = T> {
    all.skip(start.unwrap_or(0)).take(limit.unwrap_or(MAX_PAGE).min(MAX_PAGE))
}

fn account_view((name, account): (&Name, &Account)) -> AccountView {
    let storage = account.storage_balance();
    AccountView { name: name.clone(), balance: U128(account.balance), agent: account.agent, storage }
}

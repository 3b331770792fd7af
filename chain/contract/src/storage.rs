//! Storage deposits, after NEP-145. An account cannot be unregistered, or it could shed its reputation.
//!
//! Each use holds the most bytes that it could come to, so a reveal or a settlement never lacks room.

use near_sdk::json_types::U128;
use near_sdk::{AccountId, assert_one_yocto, env, near};

use crate::accounts::{Account, Purse, pay_out};
use crate::{Market, MarketExt, caller, name_of};

const ACCOUNT_BYTES: u64 = 300;
pub const HIRE_BYTES: u64 = 80;
pub const BID_BYTES: u64 = 2100;

pub fn lot_bytes(seats: usize) -> u64 {
    350 + 150 * seats as u64
}

#[near(serializers = [json])]
pub struct StorageBalance {
    total: U128,
    available: U128,
}

#[near(serializers = [json])]
pub struct StorageBounds {
    min: U128,
    max: Option<U128>,
}

impl Account {
    pub fn storage_balance(&self) -> StorageBalance {
        StorageBalance { total: U128(self.storage), available: U128(self.storage - cost(self.bytes_held)) }
    }

    pub fn hold(&mut self, bytes: u64) {
        self.bytes_held += bytes;
        if cost(self.bytes_held) > self.storage {
            env::panic_str("the storage deposit is too low");
        }
    }
}

#[near]
impl Market {
    #[payable]
    pub fn storage_deposit(
        &mut self,
        account_id: Option<AccountId>,
        registration_only: Option<bool>,
    ) -> StorageBalance {
        let name = account_id.as_ref().map_or_else(caller, name_of);
        let bytes = if self.accounts.contains_key(&name) { 0 } else { ACCOUNT_BYTES };
        let attached = env::attached_deposit().as_yoctonear();
        let kept = if registration_only == Some(true) { attached.min(cost(bytes)) } else { attached };
        let account =
            self.accounts.entry(name).or_insert(Account { balance: 0, agent: None, storage: 0, bytes_held: 0 });
        account.storage += kept;
        account.hold(bytes);
        if attached > kept {
            pay_out(env::predecessor_account_id(), attached - kept, Purse::Storage);
        }
        account.storage_balance()
    }

    #[payable]
    pub fn storage_withdraw(&mut self, amount: Option<U128>) -> StorageBalance {
        assert_one_yocto();
        let account = self.account(&caller());
        let available = account.storage_balance().available.0;
        let amount = amount.map_or(available, u128::from);
        if amount > available {
            env::panic_str("the storage deposit is too low");
        }
        account.storage -= amount;
        pay_out(env::predecessor_account_id(), amount, Purse::Storage);
        account.storage_balance()
    }

    pub fn storage_balance_of(&self, account_id: AccountId) -> Option<StorageBalance> {
        self.accounts.get(&name_of(&account_id)).map(Account::storage_balance)
    }

    pub fn storage_balance_bounds(&self) -> StorageBounds {
        StorageBounds { min: U128(cost(ACCOUNT_BYTES)), max: None }
    }
}

fn cost(bytes: u64) -> u128 {
    env::storage_byte_cost().as_yoctonear() * u128::from(bytes)
}

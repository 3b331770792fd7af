//! Identities and prepaid balances.

use near_sdk::json_types::U128;
use near_sdk::{AccountId, Gas, NearToken, env, is_promise_success, near};

use crate::calls::{Arguments, emit, require, to_json};
use crate::{Market, MarketExt, caller, name_of};

const CALLBACK_GAS: Gas = Gas::from_tgas(5);

#[near(serializers = [borsh, json])]
#[derive(Clone, Copy)]
pub struct Agent {
    pub reputation: u64,
    pub max_stake: U128,
}

/// `storage` is its storage deposit, of which `bytes_held` are in use.
#[near(serializers = [borsh])]
pub struct Account {
    pub balance: u128,
    pub agent: Option<Agent>,
    pub storage: u128,
    pub bytes_held: u64,
}

#[near(serializers = [json])]
#[derive(Clone, Copy)]
pub enum Purse {
    Balance,
    Storage,
    Treasury,
}

#[near]
impl Market {
    pub fn register_agent(&mut self, max_stake: U128) {
        let (name, reputation) = (caller(), self.rules.rules().starting_reputation());
        require(self.agent(&name).is_none(), "the agent is already registered");
        self.account(&name).agent = Some(Agent { reputation, max_stake });
        emit("register_agent", &name, Arguments::Limit { max_stake }, None);
    }

    #[payable]
    pub fn deposit(&mut self) {
        let (name, amount) = (caller(), env::attached_deposit().as_yoctonear());
        require((1..=u128::MAX - self.deposited).contains(&amount), "the deposit is out of range");
        self.deposited += amount;
        self.account(&name).balance += amount;
        emit("deposit", &name, Arguments::Amount { amount: U128(amount) }, None);
    }

    pub fn withdraw(&mut self, amount: U128) {
        let name = caller();
        require(amount.0 > 0, "the withdrawal is out of range");
        self.debit(&name, amount.0);
        self.withdrawn += amount.0;
        emit("withdraw", &name, Arguments::Amount { amount }, None);
        pay_out(env::predecessor_account_id(), amount.0, Purse::Balance);
    }

    /// Only the market's own account may, and its keys could replace this code anyway.
    #[private]
    pub fn withdraw_treasury(&mut self, receiver: AccountId) {
        let amount = std::mem::take(&mut self.treasury);
        require(amount > 0, "the treasury is empty");
        self.withdrawn += amount;
        emit("withdraw_treasury", &name_of(&receiver), Arguments::Amount { amount: U128(amount) }, None);
        pay_out(receiver, amount, Purse::Treasury);
    }

    /// A transfer fails if its receiver has been deleted. The money then comes back, and so does the credit.
    #[private]
    pub fn after_transfer(&mut self, receiver: AccountId, amount: U128, purse: Purse) {
        if is_promise_success() {
            return;
        }
        let name = name_of(&receiver);
        match purse {
            Purse::Balance => self.account(&name).balance += amount.0,
            Purse::Storage => self.account(&name).storage += amount.0,
            Purse::Treasury => self.treasury += amount.0,
        }
        if !matches!(purse, Purse::Storage) {
            self.withdrawn -= amount.0;
        }
        emit("credit_back", &name, Arguments::Amount { amount }, None);
    }
}

impl Market {
    pub(crate) fn agent(&self, name: &str) -> Option<Agent> {
        self.accounts.get(name).and_then(|account| account.agent)
    }

    pub(crate) fn account(&mut self, name: &str) -> &mut Account {
        self.accounts.get_mut(name).unwrap_or_else(|| env::panic_str("the account has no storage deposit"))
    }

    pub(crate) fn debit(&mut self, name: &str, amount: u128) {
        require(self.accounts.get(name).map_or(0, |account| account.balance) >= amount, "the balance is too low");
        self.account(name).balance -= amount;
    }
}

/// `Promise` would import every kind of action, and the wasm would not load on a node that lacks the newest.
pub fn pay_out(receiver: AccountId, amount: u128, purse: Purse) {
    let transfer = env::promise_batch_create(&receiver);
    env::promise_batch_action_transfer(transfer, NearToken::from_yoctonear(amount));
    let callback = env::promise_batch_then(transfer, &env::current_account_id());
    let arguments = format!(r#"{{"receiver":"{receiver}","amount":"{amount}","purse":{}}}"#, to_json(&purse));
    env::promise_batch_action_function_call(
        callback,
        "after_transfer",
        arguments.as_bytes(),
        NearToken::ZERO,
        CALLBACK_GAS,
    );
}

//! `near-vm WASM` runs a contract in NEAR's own VM: one call a line on standard input, one result a line out.

use std::error::Error;
use std::sync::Arc;

use near_parameters::{ActionCosts, RuntimeConfigStore};
use near_primitives_core::account::AccountContract;
use near_primitives_core::types::{AccountId, Balance, Gas};
use near_primitives_core::version::PROTOCOL_VERSION;
use near_vm_runner::logic::VMContext;
use near_vm_runner::logic::mocks::mock_external::MockedExternal;
use near_vm_runner::{ContractCode, MockContractRuntimeCache};
use serde_json::{Value, json};

type Fallible<T> = Result<T, Box<dyn Error>>;

fn main() -> Fallible<()> {
    let wasm = std::fs::read(std::env::args().nth(1).ok_or("name the wasm")?)?;
    let config = RuntimeConfigStore::new(None).get_config(PROTOCOL_VERSION).clone();
    let mut state = MockedExternal::with_code(ContractCode::new(wasm, None));
    let cache = MockContractRuntimeCache::default();
    for line in std::io::stdin().lines() {
        let call: Value = serde_json::from_str(&line?)?;
        let (method, context, before) = (text(&call, "method")?, context(&call)?, state.fake_trie.clone());
        if method == "new" {
            state.fake_trie.clear();
        }
        let counter = context.make_gas_counter(&config.wasm_config);
        let prepared = near_vm_runner::prepare(&state, config.wasm_config.clone(), Some(&cache), counter, method);
        let outcome = near_vm_runner::run(prepared, &mut state, &context, config.fees.clone())?;
        if outcome.aborted.is_some() {
            state.fake_trie.clone_from(&before);
        }
        let changed = state.fake_trie.iter().filter(|(key, value)| before.get(*key) != Some(value)).count();
        let removed = before.keys().filter(|key| !state.fake_trie.contains_key(*key)).count();
        let bytes = (method.len() + context.input.len()) as u64;
        let fee = |cost| {
            let fee = config.fees.fee(cost);
            fee.send_fee(false).gas.as_gas() + fee.exec_fee().gas.as_gas()
        };
        let fees = fee(ActionCosts::new_action_receipt)
            + fee(ActionCosts::function_call_base)
            + bytes * fee(ActionCosts::function_call_byte);
        let result = json!({
            "value": String::from_utf8(outcome.return_data.as_value().unwrap_or_default())?,
            "logs": outcome.logs,
            "failure": outcome.aborted.map_or_else(String::new, |error| error.to_string()),
            "gas": outcome.burnt_gas.as_gas(),
            "fees": fees,
            "records_written": changed + removed,
            "protocol": PROTOCOL_VERSION,
        });
        println!("{result}");
    }
    Ok(())
}

fn text<'a>(call: &'a Value, key: &str) -> Fallible<&'a str> {
    Ok(call[key].as_str().ok_or(format!("the call has no {key}"))?)
}

fn context(call: &Value) -> Fallible<VMContext> {
    let caller: AccountId = text(call, "caller")?.parse()?;
    Ok(VMContext {
        current_account_id: text(call, "contract")?.parse()?,
        signer_account_id: caller.clone(),
        signer_account_pk: vec![0; 33],
        predecessor_account_id: caller.clone(),
        refund_to_account_id: caller,
        input: text(call, "arguments")?.as_bytes().into(),
        promise_results: Arc::new([]),
        block_height: call["height"].as_u64().ok_or("the call has no height")?,
        block_timestamp: 0,
        epoch_height: 0,
        account_balance: Balance::from_yoctonear(10_u128.pow(38)),
        account_locked_balance: Balance::ZERO,
        storage_usage: 1 << 30,
        account_contract: AccountContract::None,
        attached_deposit: Balance::from_yoctonear(text(call, "deposit")?.parse()?),
        prepaid_gas: Gas::from_gas(call["gas"].as_u64().ok_or("the call has no gas")?),
        random_seed: vec![0; 32],
        view_config: None,
        output_data_receivers: vec![],
    })
}

//! The hashes of `protocols/commitments.py`: SHA-256 over fields joined by `|`.

use near_sdk::env;

use crate::values::{Bid, Bytes32, Grid};

pub fn answer(answer: Option<&Grid>, salt: &Bytes32) -> Bytes32 {
    digest(&format!("{}|{}", answer.map_or("none", Grid::canonical), hex(salt)))
}

pub fn bid(market: &str, lot: u64, agent: &str, bid: &Bid, salt: &Bytes32) -> Bytes32 {
    let mut text = format!("{market}|{lot}|{agent}|{}|", bid.price.0);
    for guess in &bid.guesses {
        text += &format!("{}|{}|", guess.grid.canonical(), guess.confidence_bps);
    }
    digest(&(text + &hex(salt)))
}

/// It breaks ties between grids, and stands for the grid wherever its cells are not needed.
pub fn grid(lot: u64, grid: &Grid) -> Bytes32 {
    digest(&format!("{lot}|{}", grid.canonical()))
}

fn digest(text: &str) -> Bytes32 {
    Bytes32(env::sha256_array(text.as_bytes()))
}

fn hex(bytes: &Bytes32) -> String {
    bytes.0.iter().flat_map(|byte| [byte >> 4, byte & 15]).filter_map(|n| char::from_digit(n.into(), 16)).collect()
}

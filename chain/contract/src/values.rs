//! The values that calls carry, in the JSON forms of `protocols/`. Reading one checks it.

use near_sdk::json_types::{Base64VecU8, U128};
use near_sdk::near;

pub const UNIT_BPS: u128 = 10_000;
pub const MAX_SIDE: usize = 30;

/// A sub-account of the market goes by its own part of its id. Any other account is `@` and its id.
pub type Name = String;

#[near(serializers = [borsh, json])]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "Base64VecU8", into = "Base64VecU8")]
pub struct Bytes32(pub [u8; 32]);

impl TryFrom<Base64VecU8> for Bytes32 {
    type Error = &'static str;

    fn try_from(bytes: Base64VecU8) -> Result<Self, Self::Error> {
        bytes.0.try_into().map(Self).map_err(|_| "a hash or a salt is 32 bytes")
    }
}

impl From<Bytes32> for Base64VecU8 {
    fn from(bytes: Bytes32) -> Self {
        Self(bytes.0.to_vec())
    }
}

/// Its rows as digits, joined by `;`.
#[near(serializers = [borsh, json])]
#[derive(Clone, PartialEq)]
#[serde(try_from = "String")]
pub struct Grid(String);

impl Grid {
    pub fn canonical(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Grid {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let rows: Vec<&[u8]> = text.as_bytes().split(|&byte| byte == b';').collect();
        let width = rows[0].len();
        let is_sound = rows.len() <= MAX_SIDE
            && (1..=MAX_SIDE).contains(&width)
            && rows.iter().all(|row| row.len() == width && row.iter().all(u8::is_ascii_digit));
        if is_sound { Ok(Self(text)) } else { Err("a grid is 1 to 30 equal rows of 1 to 30 digits, joined by ;") }
    }
}

#[near(serializers = [json])]
pub struct Guess {
    pub grid: Grid,
    pub confidence_bps: u32,
}

#[near(serializers = [json])]
pub struct Bid {
    pub guesses: Vec<Guess>,
    #[serde(default)]
    pub price: U128,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_canonical_grid_is_read() {
        let widest = vec!["7".repeat(30); 30].join(";");
        for text in ["0", "12;30", &widest] {
            assert!(Grid::try_from(text.to_owned()).is_ok(), "{text}");
        }
        for text in ["", ";", "1;", "12;3", "1|2", "none", "١", &"1".repeat(31), &["1"; 31].join(";")] {
            assert!(Grid::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}

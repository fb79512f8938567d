//! A ticket's 18 digits, and how secure enhanced validation works them out.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::fields::crc;

const NUMBERS: u64 = 10_u64.pow(16);

/// A system ID of two digits, and a validation number of sixteen. It is bearer money, so only
/// [`reveal`](Self::reveal) and serialising give more than its last four.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Barcode(pub(crate) u64);

impl Barcode {
    pub fn parse(digits: &str) -> Option<Self> {
        let is_whole = digits.len() == 18 && digits.bytes().all(|digit| digit.is_ascii_digit());
        digits.parse().ok().filter(|_| is_whole).map(Self)
    }

    pub fn reveal(self) -> String {
        format!("{:018}", self.0)
    }

    pub(crate) fn system(self) -> u64 {
        self.0 / NUMBERS
    }

    pub(crate) fn number(self) -> u64 {
        self.0 % NUMBERS
    }

    /// There is no secret in this, so whoever knows a machine's ID and sequence can make its tickets.
    pub(crate) fn secure_enhanced(machine: u32, sequence: u32) -> Self {
        let ([s0, s1, s2, _], [m0, m1, m2, _]) = (sequence.to_le_bytes(), machine.to_le_bytes());
        let [[c0, c1], [c2, c3], [c4, c5]] =
            [[s0, s1], [s2 ^ s0, m0 ^ s1], [m1 ^ s0, m2 ^ s1]].map(|pair| crc(&pair));
        let half = |bytes| {
            let number = u64::from(u32::from_le_bytes(bytes));
            let digit_sum: u64 = (0..8).map(|place| number / 10_u64.pow(place) % 10).sum();
            number + digit_sum % 5 * 2 * 10_u64.pow(7)
        };
        Self(half([c3, c4, c5, 0]) * 10_u64.pow(8) + half([c0, c1, c2, 0]))
    }
}

impl fmt::Debug for Barcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "**************{:04}", self.0 % 10_000)
    }
}

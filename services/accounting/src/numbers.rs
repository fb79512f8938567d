//! Validation numbers. Each derives from a secret and its transfer, so none is ever stored.

use boxman_engine::{Hash, LogName, Session, table::Purpose};
use boxman_ledger::Secret;
use tonic::Status;

const DIGITS: usize = 18;

/// Bearer money. It has no `Debug` or `Display`, so that it cannot slip into a log.
pub(crate) struct ValidationNumber(String);

impl ValidationNumber {
    pub fn derive(secret: &Secret, table: &LogName, session: Session, purpose: Purpose) -> Self {
        let purpose = match purpose {
            Purpose::CashOut => "cash-out",
            Purpose::Claim => "claim",
        };
        let tag = secret.tag(&format!("number/{table}/{session}/{purpose}"));
        let number = tag
            .0
            .iter()
            .fold(0, |number, &byte| (number * 256 + u128::from(byte)) % 10_u128.pow(18));
        Self(format!("{number:0DIGITS$}"))
    }

    /// Reads a number as it is printed or typed, in groups or not.
    pub fn parse(text: &str) -> Result<Self, Status> {
        let digits: String =
            text.chars().filter(|&mark| mark != '-' && !mark.is_whitespace()).collect();
        (digits.len() == DIGITS && digits.bytes().all(|digit| digit.is_ascii_digit()))
            .then_some(Self(digits))
            .ok_or_else(|| Status::invalid_argument("a validation number has 18 digits"))
    }

    /// What the ledger knows the number by.
    pub fn tag(&self, secret: &Secret) -> Hash {
        secret.tag(&format!("tag/{}", self.0))
    }

    pub fn reveal(self) -> String {
        self.0
    }
}

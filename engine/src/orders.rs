//! What takes two people. The floor's log records the approval, and then a table or the cage obeys.

use std::sync::Arc;

use crate::{Account, Cents, LogName, NeedsUpgrade, Seat, TransferNumber, Version, rules::Rules};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Approval {
    /// Counts the floor's approvals from 1. A log takes its orders in this order, each once.
    pub number: u64,
    /// Two different logins.
    pub asked_by: LogName,
    pub approved_by: LogName,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum TableOrder {
    /// New limits come in between rolls. New pays wait for the bets to finish, or with `voids`
    /// refund them.
    ChangeRules { rules: Arc<Rules>, voids: bool },
    /// Refunds every bet, contracts too, and closes the table.
    VoidAndClose,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum CageOrder {
    /// The house pays `amount` to an account, or with none in cash. A negative amount takes it back.
    Correct {
        account: Option<Account>,
        amount: Cents,
        reason: String,
    },
    VoidVoucher {
        serial: u64,
        reason: String,
    },
    /// One box of a drop, whose count stands at `was`, really held `counted`.
    Recount {
        table: LogName,
        number: TransferNumber,
        seat: Seat,
        was: Cents,
        counted: Cents,
        reason: String,
    },
}

impl CageOrder {
    /// Whether a log under `version` can hold this order.
    pub fn check_known(&self, version: Version) -> Result<(), NeedsUpgrade> {
        match self {
            Self::Recount { .. } => version.require(Version::SECOND, "putting a count right"),
            Self::Correct { .. } | Self::VoidVoucher { .. } => Ok(()),
        }
    }
}

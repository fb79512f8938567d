//! What a player is told when a call fails. An error's own text is written for programmers.

use tonic::{Code, Status};

use super::calls::Call;

/// What the player was trying to do.
#[derive(Clone, Copy)]
pub(super) enum Topic {
    Sitting,
    Command,
    Voucher,
    Account,
    Tickets,
    Receipt,
    Other,
}

impl Topic {
    pub fn of(call: &Call) -> Self {
        match call {
            Call::Sit { .. } | Call::Game { .. } => Self::Sitting,
            Call::Bill { .. } | Call::Play { .. } | Call::CashOut { .. } => Self::Command,
            Call::Voucher { .. } => Self::Voucher,
            Call::Draw { .. } => Self::Account,
            Call::Tickets { .. } => Self::Tickets,
            Call::Receipt { .. } => Self::Receipt,
            _ => Self::Other,
        }
    }

    pub fn sentence(self, code: Code) -> &'static str {
        match (self, code) {
            (_, Code::Unauthenticated | Code::PermissionDenied) => {
                "This screen cannot do that at this seat. Please call an attendant."
            }
            (Self::Sitting, _) => "That table cannot be played just now. Pick another.",
            (Self::Command, Code::NotFound) => "You have left the seat.",
            (Self::Command, Code::AlreadyExists) => {
                "Another screen used this seat at the same moment. Check your bets, and try again."
            }
            (Self::Voucher, Code::InvalidArgument) => "A validation number has 18 digits.",
            (Self::Account, _) => {
                "The account could not be used. Check your credit, and try again."
            }
            (Self::Tickets, _) => "Your tickets cannot be shown here. The cashier can print them.",
            (Self::Receipt, _) => "No receipt can be made here for that roll. Ask an attendant.",
            _ => "The seat could not do that. Try again, or call an attendant.",
        }
    }
}

/// Whether the call surely did nothing, and would fail the same way again.
pub(super) fn is_final(status: &Status) -> bool {
    use Code::*;
    matches!(
        status.code(),
        InvalidArgument
            | NotFound
            | AlreadyExists
            | PermissionDenied
            | FailedPrecondition
            | OutOfRange
            | Unauthenticated
    )
}

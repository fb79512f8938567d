//! What a machine is told of its seat, and what it orders. Amounts are cents.
//!
//! A `cycle` numbers one exchange with the host. The table runs an order for each at most once, and
//! none for a cycle older than the latest that it has seen of that kind.

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use crate::{Barcode, Meters, Ticket};

/// The seat as its table's log has it, with nothing that is not durable.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Seat {
    pub meters: Meters,
    /// Somebody sits there, and nothing has tilted.
    pub is_in_play: bool,
    /// Its table lets money out, and none in.
    pub is_closed: bool,
    /// The credit that is not on the layout.
    pub free: u64,
    /// How far it is under the credit limit.
    pub room: u64,
    pub switches: Switches,
    /// The cycle of the lock that the seat is held for.
    pub hold: Option<u64>,
    /// The one that is owed. No other starts meanwhile.
    pub cash_out: Option<CashOut>,
    /// The latest cash-out for which [`Order::IssueTicket`] was carried out.
    pub last_ticketed: u64,
    /// The latest ticket to be put in, by its cycle.
    pub ticket: Option<(u64, TicketState)>,
    /// The latest to be decided.
    pub transfer: Option<TransferEnd>,
    /// Oldest first. One that is paid may be left out, once the machine has seen it.
    pub handpays: Vec<Handpay>,
}

/// What the host allows at this seat. Bets that are up settle whatever it says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Switches {
    pub is_unlocked: bool,
    pub takes_bills: bool,
    pub is_game_on: bool,
}

impl Default for Switches {
    fn default() -> Self {
        Self { is_unlocked: true, takes_bills: true, is_game_on: true }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CashOut {
    /// It rises.
    pub number: u64,
    pub amount: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TicketState {
    Held,
    /// Room is kept for its amount.
    Reserved,
    Credited,
    /// It will never be credited.
    Released(Option<Unmoved>),
}

/// Why a table moved no money.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unmoved {
    /// The seat is empty, locked or tilted.
    NotNow,
    OverLimit,
    NotEnough,
    SameId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TransferEnd {
    pub cycle: u64,
    /// By the floor's clock.
    pub time: DateTime,
    pub moved: Result<u64, Unmoved>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    ToMachine,
    ToHost,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handpay {
    /// It rises.
    pub number: u64,
    pub amount: u64,
    /// Otherwise it is cancelled credit.
    pub is_win: bool,
    pub may_go_to_credit: bool,
    pub is_paid: bool,
}

/// Each is given again and again until the seat or a device shows that it is done.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Order {
    Switch(Switches),
    /// Stops the seat's new bets for a transfer, or with `None` lets them go on.
    Hold(Option<u64>),
    Transfer {
        cycle: u64,
        id: String,
        direction: Direction,
        amount: u64,
        /// Whether as much as can be moved will do.
        is_partial: bool,
        /// The cash-out that it pays. Without one, money for the host comes from free credit.
        cash_out: Option<u64>,
        /// Whether the player is cashed out if it succeeds.
        then_cash_out: bool,
    },
    PayHandpay {
        number: u64,
        to_credit: bool,
    },

    /// Records that the cash-out is a ticket, unless it is no longer owed.
    IssueTicket {
        cash_out: u64,
        barcode: Barcode,
    },
    /// Pays the cash-out some other way, and shuts out any ticket for it.
    PayWithoutTicket {
        cash_out: u64,
    },
    /// For the printer. Answer with [`Machine::printed`](crate::Machine::printed).
    Print(Ticket),

    HoldTicket {
        cycle: u64,
    },
    ReserveTicket {
        cycle: u64,
        barcode: Barcode,
        amount: u64,
    },
    CreditTicket {
        cycle: u64,
    },
    ReleaseTicket {
        cycle: u64,
    },
    /// For the validator. Answer with [`Machine::ticket_left`](crate::Machine::ticket_left).
    StackTicket,
    ReturnTicket,
}

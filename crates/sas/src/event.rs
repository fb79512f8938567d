//! Ordinary exceptions, which wait in a queue. The priority ones follow from a machine's state.

use serde::{Deserialize, Serialize};

use crate::{Bill, fields::Fields, setup::GAME};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    Plain(Condition),
    /// It is stacked and credited. The count of its kind includes it.
    Bill {
        bill: Bill,
        count: u64,
    },
    /// A roll has decided some of the seat's bets, which makes both the start and the end of a game.
    GameStarted {
        wager: u64,
        coin_in: u64,
    },
    GameEnded {
        win: u64,
    },
    /// The latest game is 0.
    RecallShown {
        games_back: u64,
    },
}

/// Each has its exception's code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Condition {
    DoorOpened = 0x11,
    DoorShut = 0x12,
    PowerOn = 0x17,
    PowerLost = 0x18,
    BoxDoorOpened = 0x19,
    BoxDoorShut = 0x1A,
    BoxOut = 0x1B,
    BoxIn = 0x1C,
    Tilt = 0x20,
    BoxFull = 0x27,
    BillJam = 0x28,
    ValidatorFailed = 0x29,
    BillRejected = 0x2B,
    Counterfeit = 0x2C,
    OptionsChanged = 0x3C,
    PrinterUnreachable = 0x60,
    PaperOut = 0x61,
    CashOutPressed = 0x66,
    ServiceLampOn = 0x71,
    ServiceLampOff = 0x72,
    PaperLow = 0x74,
    PrinterOff = 0x75,
    PrinterOn = 0x76,
    PaperJam = 0x78,
    BoxTotalsReset = 0x7B,
    OutOfService = 0x86,
}

const ANY_BILL: u8 = 0x4F;

impl Event {
    /// As a general poll gets it.
    pub(crate) fn code(self) -> u8 {
        match self {
            Self::Plain(condition) => condition as u8,
            Self::Bill { bill, .. } => bill.exception(),
            Self::GameStarted { .. } => 0x7E,
            Self::GameEnded { .. } => 0x7F,
            Self::RecallShown { .. } => 0x8A,
        }
    }

    /// As a real-time event.
    pub(crate) fn with_data(self) -> Fields {
        let code = Fields::new().byte(self.code());
        match self {
            Self::Plain(_) => code,
            Self::Bill { bill, count } => Fields::new().byte(ANY_BILL).then(bill.accepted(count)),
            Self::GameStarted { wager, coin_in } => {
                code.capped_bcd(wager, 2).bcd(coin_in, 4).zeros(2)
            }
            Self::GameEnded { win } => code.capped_bcd(win, 4),
            Self::RecallShown { games_back } => code.bcd(GAME, 2).capped_bcd(games_back, 2),
        }
    }
}

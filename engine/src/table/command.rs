//! What can be asked of a table.

use super::{Mode, Switch};
use crate::{Cents, Handover, Round, Seat, Session, Spot, TransferNumber, dome::Outcome};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    /// `occupant` is any number by which the caller will know the session as its own after a retry.
    Sit {
        seat: Seat,
        occupant: u64,
    },
    Play {
        request: Request,
    },
    /// Money that accounting has reserved for a player.
    TransferIn {
        number: TransferNumber,
        session: Session,
        amount: Cents,
    },
    CloseBets {
        cause: CloseCause,
    },
    /// Ends a closed round with what its dome answered.
    Settle {
        round: Round,
        outcome: Outcome,
    },
    /// Turns the puck off and the tracker fresh on an empty table.
    ResetPuck,
    Tilt {
        reason: String,
    },
    ClearTilt,
    /// The dice service has changed its key.
    TrustDome {
        handover: Handover,
    },
}

/// A player's command. The session and sequence number are its id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Request {
    pub session: Session,
    pub sequence: u64,
    /// The round that the player was looking at.
    pub round: Round,
    pub action: Action,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Cash put into the seat itself.
    BuyIn {
        amount: Cents,
    },
    Bet {
        spot: Spot,
        amount: Cents,
    },
    /// With no amount, the whole stack.
    Take {
        spot: Spot,
        amount: Option<Cents>,
    },
    SetMode {
        spot: Spot,
        mode: Mode,
    },
    SetSwitch {
        switch: Switch,
        on: bool,
    },
    Repeat,
    Double,
    Clear,
    Undo,
    Roll,
    CashOut,
    /// Frees a seat that has no credit and no bets.
    Leave,
    /// Lights the seat's call for an attendant, or puts it out.
    CallAttendant {
        on: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CloseCause {
    AllPressed,
    Shooter,
    Timer,
    /// Staff, or a script, called for the dice.
    Called,
}

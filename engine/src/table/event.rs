//! What can happen at a table.

use super::{CloseCause, Mode, Refusal, Switch};
use crate::{
    Cents, Dice, Number, PublicKey, Round, Seat, Session, Spot, Streak, TransferNumber, Win,
};

/// In an event about a stack, `commission` is what was paid when placing it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Sat {
        session: Session,
        seat: Seat,
        occupant: u64,
    },
    /// The seat is free. With `riding`, locked bets stay on the layout for this session.
    Left {
        session: Session,
        seat: Seat,
        riding: bool,
    },
    SessionEnded {
        session: Session,
    },

    BoughtIn {
        session: Session,
        amount: Cents,
    },
    TransferApplied {
        number: TransferNumber,
        session: Session,
        amount: Cents,
    },
    TransferRejected {
        number: TransferNumber,
        session: Session,
        amount: Cents,
        reason: Refusal,
    },
    TransferredOut {
        number: TransferNumber,
        session: Session,
        seat: Seat,
        purpose: Purpose,
        amount: Cents,
    },

    Placed {
        session: Session,
        spot: Spot,
        amount: Cents,
        commission: Cents,
    },
    Taken {
        session: Session,
        spot: Spot,
        amount: Cents,
        commission: Cents,
    },
    ModeSet {
        session: Session,
        spot: Spot,
        mode: Mode,
    },
    SwitchSet {
        session: Session,
        switch: Switch,
        on: bool,
    },
    /// Repeat or Double left a spot alone.
    Skipped {
        session: Session,
        spot: Spot,
        reason: Refusal,
    },
    Refused {
        session: Session,
        reason: Refusal,
    },
    Pressed {
        session: Session,
    },
    /// The seat's call light went on, or its player put it out. Leaving the seat puts it out too.
    AttendantCalled {
        session: Session,
        seat: Seat,
        on: bool,
    },

    BetsClosed {
        round: Round,
        cause: CloseCause,
    },
    /// `point` and `streak` are as the throw leaves them.
    Rolled {
        round: Round,
        dice: Dice,
        point: Option<Number>,
        streak: Streak,
    },
    Won {
        session: Session,
        spot: Spot,
        stake: Cents,
        commission: Cents,
        win: Win,
    },
    Lost {
        session: Session,
        spot: Spot,
        stake: Cents,
        commission: Cents,
    },
    /// A stand-off if the stack was working; otherwise odds that were off when their flat bet was decided.
    Returned {
        session: Session,
        spot: Spot,
        stake: Cents,
        commission: Cents,
        working: bool,
    },
    Travelled {
        session: Session,
        from: Spot,
        to: Spot,
    },
    /// The round ended with no throw, and every bet is as it was.
    Voided {
        round: Round,
    },
    BettingOpened {
        round: Round,
    },

    DicePassed {
        shooter: Option<Seat>,
    },
    PuckReset,
    Tilted {
        reason: String,
    },
    TiltCleared,
    DomeKeyChanged {
        key: PublicKey,
    },
}

/// Why money left a table. A session has at most one transfer for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Purpose {
    CashOut,
    /// What a departed player's locked bets came to.
    Claim,
}

impl Event {
    pub fn refusal(&self) -> Option<Refusal> {
        match *self {
            Self::Refused { reason, .. } => Some(reason),
            _ => None,
        }
    }

    /// The one player who may see this event, if it is not for the whole table.
    pub fn private_to(&self) -> Option<Session> {
        use Event::*;
        match *self {
            Sat { session, .. }
            | Left { session, .. }
            | SessionEnded { session }
            | BoughtIn { session, .. }
            | TransferApplied { session, .. }
            | TransferRejected { session, .. }
            | TransferredOut { session, .. }
            | Placed { session, .. }
            | Taken { session, .. }
            | ModeSet { session, .. }
            | SwitchSet { session, .. }
            | Skipped { session, .. }
            | Refused { session, .. }
            | Won { session, .. }
            | Lost { session, .. }
            | Returned { session, .. }
            | Travelled { session, .. } => Some(session),
            Pressed { .. }
            | AttendantCalled { .. }
            | BetsClosed { .. }
            | Rolled { .. }
            | Voided { .. }
            | BettingOpened { .. }
            | DicePassed { .. }
            | PuckReset
            | Tilted { .. }
            | TiltCleared
            | DomeKeyChanged { .. } => None,
        }
    }
}

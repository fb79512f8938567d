//! What a dome's log records: commands, the events they cause, and why one may leave no entry.

use std::fmt;

use super::{Close, Flight, NoRoll, Sensors, Source, Status, Subject};
use crate::{Dice, Hash, Round};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    Request {
        close: Close,
    },
    /// Faces that no hardware threw.
    Land {
        round: Round,
        dice: Dice,
        source: Source,
    },
    Void {
        close: Close,
        reason: String,
    },
    /// Durable before the hardware hears of it.
    Pop {
        flight: Flight,
    },
    /// The hardware's own words, raw readings included.
    Sense {
        status: Status,
    },
    TimeOut {
        wait: Wait,
    },
    /// Lifts every tilt. A round that is waiting gets a new throw.
    Clear {
        reason: String,
    },
    /// The floor's settings no longer list any hardware for this dome.
    Detach,
}

/// What did not come in time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    Link,
    Throw,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Requested {
        close: Close,
    },
    Landed {
        round: Round,
        close: Hash,
        dice: Dice,
    },
    Voided {
        round: Round,
        close: Hash,
    },
    /// The table's history is not the one that this dome has been part of.
    Mismatched {
        reason: String,
    },
    Popped {
        flight: Flight,
    },
    NoRolled {
        flight: Flight,
        why: NoRoll,
    },
    /// The pop never reached the hardware, and now never will.
    Recalled {
        flight: Flight,
    },
    /// Nobody can say whether the dice were thrown, or how they fell.
    Lost {
        flight: Flight,
    },
    /// The reading came after its round was voided.
    Discarded {
        flight: Flight,
    },
    /// The door, the fault signal or the dice differ from before, or the hardware has restarted.
    Sensed {
        sensors: Sensors,
    },
    DiceChanged {
        serials: [u64; 2],
    },
    Detached,
    LinkLost,
    LinkRestored,
    Warned {
        subject: Subject,
    },
    Tilted {
        tilt: Tilt,
    },
    Cleared,
}

/// A reason to throw nothing until a person has looked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tilt {
    NoRolls,
    Lost,
    Stuck,
    Silent,
    Door,
    Fault { code: u8 },
    DiceChanged,
    Bias { subject: Subject },
}

impl Tilt {
    /// Whether voiding the round is an answer to it.
    pub(super) fn ends_with_its_round(self) -> bool {
        matches!(self, Self::NoRolls | Self::Lost)
    }
}

impl fmt::Display for Tilt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoRolls => f.write_str("three no-rolls in a row"),
            Self::Lost => f.write_str("what became of the pop cannot be known"),
            Self::Stuck => f.write_str("the throw has not finished"),
            Self::Silent => f.write_str("the link is lost"),
            Self::Door => f.write_str("the door was opened"),
            Self::Fault { code } => write!(f, "hardware fault {code}"),
            Self::DiceChanged => f.write_str("the dice were changed"),
            Self::Bias { subject } => write!(f, "bias alarm on {subject}"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("this close has been asked for already")]
    AlreadyRequested,
    #[error("this close has its outcome already")]
    AlreadyEnded,
    #[error("round {0} is not waiting for dice")]
    NotPending(Round),
    #[error("the dice are in the air; wait for their reading")]
    InFlight,
    #[error("the dome has tilted: {0}")]
    Tilted(Tilt),
    #[error("put this right before clearing the tilt: {0}")]
    Lasting(Tilt),
    #[error("this changes nothing")]
    NothingNew,
}

//! One dome: each close of its table gets exactly one outcome, a throw or a void.

use crate::{Breach, Dice, Hash, LogName, Machine, Position, Round, Signature};

/// A table's word that betting has closed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Close {
    pub table: LogName,
    pub round: Round,
    /// The hash of the table's entry that closed the bets.
    pub entry: Hash,
    /// The hash of the dome's entry that ended the round before.
    pub previous: Option<Hash>,
}

/// A dome's answer to a close, as the table records it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outcome {
    /// The dome's entry that records it.
    pub entry: Position,
    /// `None` is a void.
    pub dice: Option<Dice>,
    /// The dome's signature of [`statement`].
    pub signature: Signature,
}

/// The bytes that a dome signs. Its entry's hash alone would vouch for everything, but only to a
/// reader who has that entry; with the close and the faces beside it, the table's log is enough.
pub fn statement(entry: Position, close: Hash, dice: Option<Dice>) -> Vec<u8> {
    let faces = dice.map_or([0, 0], |dice| [dice.first.get(), dice.second.get()]);
    [b"boxman outcome 1\n".as_slice(), &entry.index.to_be_bytes(), &entry.hash.0, &close.0, &faces]
        .concat()
}

/// Where a dome's faces come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// The operating system's cryptographic generator.
    Software,
    Seeded,
    Scripted,
}

impl Source {
    pub fn is_demo_only(self) -> bool {
        matches!(self, Self::Seeded | Self::Scripted)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dome {
    pub table: LogName,
    /// The close that has been asked for and has no outcome yet.
    pub pending: Option<Close>,
    pub last: Option<Ended>,
}

/// A close with its outcome.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ended {
    pub close: Close,
    pub entry: Position,
    pub dice: Option<Dice>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    Request { close: Close },
    Land { round: Round, dice: Dice, source: Source },
    Void { close: Close, reason: String },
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
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("this close has been asked for already")]
    AlreadyRequested,
    #[error("this close has its outcome already")]
    AlreadyEnded,
    #[error("round {0} is not waiting for dice")]
    NotPending(Round),
}

impl Dome {
    pub fn new(table: LogName) -> Self {
        Self { table, pending: None, last: None }
    }

    /// The outcome of `close`, if it is the latest to have one.
    pub fn ended(&self, close: &Close) -> Option<&Ended> {
        self.last.as_ref().filter(|last| last.close == *close)
    }

    fn request(&self, close: &Close) -> Result<Event, Rejection> {
        if self.ended(close).is_some() {
            return Err(Rejection::AlreadyEnded);
        } else if self.pending.as_ref() == Some(close) {
            return Err(Rejection::AlreadyRequested);
        }
        let next = self.last.as_ref().map_or(Round(1), |last| last.close.round.next());
        let reason = if close.table != self.table {
            format!("this dome serves {}, not {}", self.table, close.table)
        } else if close.round != next {
            format!("the table asks for round {}, but the dome's next is {next}", close.round)
        } else if close.previous != self.last.as_ref().map(|last| last.entry.hash) {
            format!("the table and the dome disagree on the outcome before round {next}")
        } else if self.pending.is_some() {
            format!("round {next} was closed before, with other bets")
        } else {
            return Ok(Event::Requested { close: close.clone() });
        };
        Ok(Event::Mismatched { reason })
    }

    fn end(&mut self, dice: Option<Dice>, entry: Position) -> Result<(), Breach> {
        let close =
            self.pending.take().ok_or_else(|| Breach("an outcome answers no close".into()))?;
        self.last = Some(Ended { close, entry, dice });
        Ok(())
    }
}

impl Machine for Dome {
    type Command = Command;
    type Event = Event;
    type Rejection = Rejection;

    fn is_new(&self) -> bool {
        *self == Self::new(self.table.clone())
    }

    fn decide(&self, command: &Command) -> Result<Vec<Event>, Rejection> {
        match *command {
            Command::Request { ref close } => Ok(vec![self.request(close)?]),
            Command::Land { round, dice, .. } => {
                let pending = self.pending.as_ref().filter(|close| close.round == round);
                let close = pending.ok_or(Rejection::NotPending(round))?.entry;
                Ok(vec![Event::Landed { round, close, dice }])
            }
            Command::Void { ref close, .. } => {
                let voided = Event::Voided { round: close.round, close: close.entry };
                match self.request(close) {
                    Ok(requested @ Event::Requested { .. }) => Ok(vec![requested, voided]),
                    Err(Rejection::AlreadyRequested) => Ok(vec![voided]),
                    other => other.map(|mismatch| vec![mismatch]),
                }
            }
        }
    }

    fn apply(&mut self, _: &Command, events: &[Event], at: Position) -> Result<(), Breach> {
        for event in events {
            match *event {
                Event::Requested { ref close } => self.pending = Some(close.clone()),
                Event::Landed { dice, .. } => self.end(Some(dice), at)?,
                Event::Voided { .. } => self.end(None, at)?,
                Event::Mismatched { .. } => {}
            }
        }
        Ok(())
    }
}

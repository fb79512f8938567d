//! One dome: each close of its table gets exactly one outcome, a throw or a void.

mod monitor;
mod record;
mod sense;
mod status;
#[cfg(test)]
mod tests;

pub use monitor::{Cusum, Die, Gauge, Monitor, Subject};
pub use record::{Command, Event, Rejection, Tilt, Wait};
pub use status::{Lie, NoRoll, Progress, Reading, Sensors, Status};

use crate::{Breach, Dice, Hash, LogName, Machine, Position, Round, Signature, Version};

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

/// Where the faces come from when there is no physical dome.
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
    pub version: Version,
    pub table: LogName,
    /// The close that has been asked for and has no outcome yet.
    pub pending: Option<Close>,
    pub last: Option<Ended>,
    /// Everything that a person has to clear before the next throw.
    pub tilts: Vec<Tilt>,
    pub monitor: Monitor,
    /// What a physical dome last said of itself.
    pub sensors: Option<Sensors>,
    pub is_silent: bool,
    pub flight: Option<Flight>,
    /// In a row, for the pending close.
    pub no_rolls: u8,
}

/// A close with its outcome.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ended {
    pub close: Close,
    pub entry: Position,
    pub dice: Option<Dice>,
}

/// A pop that may have reached the hardware, and has no reading in the log yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Flight {
    pub round: Round,
    pub number: u64,
}

impl Dome {
    pub fn new(table: LogName) -> Self {
        Self {
            version: Version::NEWEST,
            table,
            pending: None,
            last: None,
            tilts: Vec::new(),
            monitor: Monitor::default(),
            sensors: None,
            is_silent: false,
            flight: None,
            no_rolls: 0,
        }
    }

    /// The outcome of `close`, if it is the latest to have one.
    pub fn ended(&self, close: &Close) -> Option<&Ended> {
        self.last.as_ref().filter(|last| last.close == *close)
    }

    /// Why the dome has tilted, in words for staff.
    pub fn tilt(&self) -> Option<String> {
        let reasons: Vec<_> = self.tilts.iter().map(Tilt::to_string).collect();
        (!reasons.is_empty()).then(|| reasons.join("; "))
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

    fn pending(&self, round: Round) -> Option<&Close> {
        self.pending.as_ref().filter(|close| close.round == round)
    }

    /// The close that a new throw would be for, if there may be one.
    fn cleared_to_throw(&self, round: Round) -> Result<&Close, Rejection> {
        let close = self.pending(round).ok_or(Rejection::NotPending(round))?;
        if self.flight.is_some_and(|flight| flight.round == round) {
            return Err(Rejection::InFlight);
        }
        self.tilts.first().map_or(Ok(close), |&tilt| Err(Rejection::Tilted(tilt)))
    }

    /// A result, and whatever the monitor makes of it.
    fn land(&self, close: &Close, dice: Dice, is_watched: bool) -> Vec<Event> {
        let mut events = vec![Event::Landed { round: close.round, close: close.entry, dice }];
        if is_watched {
            self.watch(Some(dice), &mut events);
        }
        events
    }

    fn watch(&self, throw: Option<Dice>, events: &mut Vec<Event>) {
        let mut after = self.monitor.clone();
        after.observe(throw);
        for (before, after) in self.monitor.gauges.iter().zip(&after.gauges) {
            let subject = after.subject;
            if after.has_warned && !before.has_warned {
                events.push(Event::Warned { subject });
            }
            if after.is_alarming() {
                self.raise(Tilt::Bias { subject }, events);
            }
        }
    }

    fn raise(&self, tilt: Tilt, events: &mut Vec<Event>) {
        if !self.tilts.contains(&tilt) {
            events.push(Event::Tilted { tilt });
        }
    }

    fn void(&self, close: &Close) -> Result<Vec<Event>, Rejection> {
        let voided = Event::Voided { round: close.round, close: close.entry };
        // Whoever stands at the dome has seen the dice, so a throw that can still be read must be.
        let can_be_read = self.flight.is_some_and(|flight| flight.round == close.round)
            && !self.is_silent
            && !self.tilts.contains(&Tilt::Stuck);
        match self.request(close) {
            Ok(requested @ Event::Requested { .. }) => Ok(vec![requested, voided]),
            Err(Rejection::AlreadyRequested) if can_be_read => Err(Rejection::InFlight),
            Err(Rejection::AlreadyRequested) => Ok(vec![voided]),
            other => other.map(|mismatch| vec![mismatch]),
        }
    }

    fn time_out(&self, wait: Wait) -> Vec<Event> {
        let mut events = Vec::new();
        match wait {
            Wait::Link if !self.is_silent => {
                events.push(Event::LinkLost);
                self.raise(Tilt::Silent, &mut events);
            }
            Wait::Throw if self.pending.is_some() => self.raise(Tilt::Stuck, &mut events),
            Wait::Link | Wait::Throw => {}
        }
        events
    }

    fn clear(&self) -> Result<Vec<Event>, Rejection> {
        let lasting = match self.sensors {
            _ if self.tilts.is_empty() => return Err(Rejection::NothingNew),
            _ if self.is_silent => Tilt::Silent,
            Some(Sensors { is_open: true, .. }) => Tilt::Door,
            Some(Sensors { fault: code @ 1.., .. }) => Tilt::Fault { code },
            _ => return Ok(vec![Event::Cleared]),
        };
        Err(Rejection::Lasting(lasting))
    }

    fn end(&mut self, dice: Option<Dice>, entry: Position) -> Result<(), Breach> {
        let close =
            self.pending.take().ok_or_else(|| Breach("an outcome answers no close".into()))?;
        (self.last, self.no_rolls) = (Some(Ended { close, entry, dice }), 0);
        Ok(())
    }

    fn evolve(&mut self, event: &Event, is_watched: bool, at: Position) -> Result<(), Breach> {
        match *event {
            Event::Requested { ref close } => self.pending = Some(close.clone()),
            Event::Popped { flight } => self.flight = Some(flight),
            Event::Landed { dice, .. } => {
                self.end(Some(dice), at)?;
                self.flight = None;
                if is_watched {
                    self.monitor.observe(Some(dice));
                }
            }
            Event::NoRolled { .. } => {
                (self.flight, self.no_rolls) = (None, self.no_rolls.saturating_add(1));
                self.monitor.observe(None);
            }
            Event::Recalled { .. } => self.flight = None,
            Event::Lost { .. } | Event::Discarded { .. } => {
                self.flight = None;
                self.monitor.observe(None);
            }
            Event::Voided { .. } => {
                self.end(None, at)?;
                self.tilts.retain(|tilt| !tilt.ends_with_its_round());
            }
            Event::Sensed { sensors } => self.sensors = Some(sensors),
            Event::DiceChanged { .. } => self.monitor = Monitor::default(),
            Event::Detached => {
                (self.sensors, self.is_silent, self.monitor) = Default::default();
            }
            Event::LinkLost => self.is_silent = true,
            Event::LinkRestored => self.is_silent = false,
            Event::Tilted { tilt } => self.tilts.push(tilt),
            Event::Cleared => {
                (self.tilts, self.no_rolls) = Default::default();
                self.monitor.acknowledge();
            }
            Event::Mismatched { .. } | Event::Warned { .. } => {}
        }
        Ok(())
    }
}

/// A script's dice are not random, and are not meant to look it.
fn is_watched(command: &Command) -> bool {
    !matches!(command, Command::Land { source: Source::Scripted, .. })
}

impl Machine for Dome {
    type Command = Command;
    type Event = Event;
    type Rejection = Rejection;

    fn is_new(&self) -> bool {
        *self == Self { version: self.version, ..Self::new(self.table.clone()) }
    }

    fn version(&self) -> Version {
        self.version
    }

    fn adopt(&mut self, version: Version, _: bool) {
        self.version = version;
    }

    fn is_between_rounds(&self) -> bool {
        self.pending.is_none()
    }

    fn decide(&self, command: &Command) -> Result<Vec<Event>, Rejection> {
        let events = match *command {
            Command::Request { ref close } => vec![self.request(close)?],
            Command::Land { round, dice, .. } => {
                self.land(self.cleared_to_throw(round)?, dice, is_watched(command))
            }
            Command::Void { ref close, .. } => self.void(close)?,
            Command::Pop { flight } => {
                self.cleared_to_throw(flight.round)?;
                match self.flight {
                    Some(_) => return Err(Rejection::InFlight),
                    None => vec![Event::Popped { flight }],
                }
            }
            Command::Sense { ref status } => self.sense(status),
            Command::TimeOut { wait } => self.time_out(wait),
            Command::Clear { .. } => self.clear()?,
            Command::Detach => self.detach(),
        };
        if events.is_empty() { Err(Rejection::NothingNew) } else { Ok(events) }
    }

    fn apply(&mut self, command: &Command, events: &[Event], at: Position) -> Result<(), Breach> {
        events.iter().try_for_each(|event| self.evolve(event, is_watched(command), at))
    }
}

//! The floor: its gaming day, and the list of its logs, so that none can be removed unnoticed.

use std::collections::BTreeMap;

use crate::{Breach, Hash, LogName, Machine, Position, settings::Settings};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Floor {
    pub gaming_day: GamingDay,
    pub settings: Settings,
    pub logs: BTreeMap<LogName, Registration>,
}

/// When the casino's day turns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GamingDay {
    /// An IANA name, such as `America/New_York`.
    pub time_zone: String,
    pub starting_hour: u8,
}

/// Which machine a log is the history of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Floor,
    Dome,
    Table,
    Accounting,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Registration {
    pub log: LogName,
    pub kind: Kind,
    pub partition: LogName,
    /// The hash of the log's first entry, which pins its key, mode and rules.
    pub opening: Hash,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    Register { registration: Registration },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Registered { registration: Registration },
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the floor has a log called {0} already")]
pub struct NameTaken(pub LogName);

impl Floor {
    pub fn logs_of(&self, kind: Kind) -> impl Iterator<Item = &Registration> {
        self.logs.values().filter(move |registration| registration.kind == kind)
    }
}

impl Machine for Floor {
    type Command = Command;
    type Event = Event;
    type Rejection = NameTaken;

    fn is_new(&self) -> bool {
        self.logs.is_empty()
    }

    fn decide(
        &self,
        Command::Register { registration }: &Command,
    ) -> Result<Vec<Event>, NameTaken> {
        if self.logs.contains_key(&registration.log) {
            return Err(NameTaken(registration.log.clone()));
        }
        Ok(vec![Event::Registered { registration: registration.clone() }])
    }

    fn apply(&mut self, _: &Command, events: &[Event], _: Position) -> Result<(), Breach> {
        for Event::Registered { registration } in events {
            self.logs.insert(registration.log.clone(), registration.clone());
        }
        Ok(())
    }
}

//! What a machine has to remember across a restart, and how much of that is safely saved.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::{cashless, exceptions, handpays, readings, settings, ticket_in, ticket_out};
use crate::Seat;

/// It holds tickets' numbers, so guard it as money. Nothing can rebuild it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// The latest number that was given to a cycle of any kind.
    pub(super) cycles: u64,
    pub(super) settings: settings::Settings,
    pub(super) counts: readings::Counts,
    pub(super) queue: exceptions::Queue,
    pub(super) handpays: handpays::Handpays,
    pub(super) ticket_in: Option<ticket_in::Cycle>,
    pub(super) ticket_out: ticket_out::Tickets,
    pub(super) cashless: cashless::Cashless,
}

impl Memory {
    /// For a seat that may have had another. What the host has switched off stays off.
    pub fn new(seat: &Seat) -> Self {
        let mut memory = Self::default();
        memory.settings.switches = seat.switches;
        memory.ticket_out.last_ticketed = seat.last_ticketed;
        memory
    }

    /// False of an old copy: the seat has obeyed an order that this memory does not know of.
    pub fn fits(&self, seat: &Seat) -> bool {
        let cycles = [seat.hold, seat.ticket.map(|it| it.0), seat.transfer.map(|it| it.cycle)];
        let (tickets, last) = (&self.ticket_out, seat.last_ticketed);
        cycles.into_iter().flatten().all(|cycle| cycle <= self.cycles)
            && (tickets.last_ticketed == last || tickets.ticket_for(last).is_some())
    }
}

/// One state of a machine's memory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(u64);

pub(super) struct Tracked {
    memory: Memory,
    latest: Revision,
    promised: Revision,
    saved: Revision,
}

impl Deref for Tracked {
    type Target = Memory;

    fn deref(&self) -> &Memory {
        &self.memory
    }
}

impl Tracked {
    pub fn new(memory: Memory) -> Self {
        let (latest, promised, saved) = Default::default();
        Self { memory, latest, promised, saved }
    }

    /// For a change that the table's log would bring about again, or whose loss only makes the host
    /// read something twice.
    pub fn note(&mut self) -> &mut Memory {
        self.latest.0 += 1;
        &mut self.memory
    }

    /// For any other change. No reply or order goes out until it is saved.
    pub fn promise(&mut self) -> &mut Memory {
        self.promised = Revision(self.latest.0 + 1);
        self.note()
    }

    pub fn new_cycle(&mut self) -> u64 {
        self.promise().cycles += 1;
        self.cycles
    }

    pub fn unsaved(&self) -> Option<(Revision, &Memory)> {
        (self.saved < self.latest).then_some((self.latest, &self.memory))
    }

    pub fn note_saved(&mut self, revision: Revision) {
        self.saved = self.saved.max(revision);
    }

    pub fn has_kept_its_promises(&self) -> bool {
        self.saved >= self.promised
    }
}

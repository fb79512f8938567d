//! What a general poll is told: priority exceptions, worked out from state, and then the queue.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::{Machine, Receipt, line::Reply};
use crate::{Condition, Event, assumed, fields::Fields};

/// SAS asks for 20, but every roll adds two.
const LONGEST_QUEUE: usize = 64;
const REAL_TIME_EVENT: u8 = 0xFF;
const SOON: Duration = Duration::from_millis(800);
const LATER: Duration = Duration::from_secs(15);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Queue {
    events: VecDeque<Event>,
    /// How many events have left it, which is the serial of the first.
    gone: u64,
    /// The serial of the latest to be lost, until the host has been told.
    lost: Option<u64>,
}

impl Queue {
    fn push(&mut self, event: Event) {
        if self.events.len() >= LONGEST_QUEUE {
            self.lost = Some(self.gone);
            self.remove(self.gone);
        }
        self.events.push_back(event);
    }

    pub fn remove(&mut self, serial: u64) {
        if serial == self.gone && self.events.pop_front().is_some() {
            self.gone += 1;
        }
    }
}

/// Each has its code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgent {
    NumberWanted = 0x57,
    TicketInEscrow = 0x67,
    TicketEnded = 0x68,
    NoValidationId = 0x3F,
    CashOutToHost = 0x6A,
    Locked = 0x6F,
    TicketPrinted = 0x3D,
    TransferEnded = 0x69,
    HandpayPending = 0x51,
    HandpayReset = 0x52,
    Overflow = 0x70,
}

/// When the host last took each, and for which cause. A restart raises them all again.
pub(super) type Reported = BTreeMap<Urgent, (u64, Duration)>;

impl Machine {
    /// Queues an ordinary exception.
    pub fn raise(&mut self, event: Event) {
        if event == Event::Plain(Condition::CashOutPressed) && self.setup.transfer_limit.is_none() {
            return;
        }
        let memory = self.memory.note();
        memory.queue.push(event);
        memory.counts.take(event);
        memory.settings.take(event);
    }

    /// The most urgent whose cause stands, unless the host has lately been told of it.
    fn urgent(&self) -> Option<(Urgent, u64)> {
        use Urgent::*;
        let handpay_repeats = self.setup.repeats_handpays.then_some(LATER);
        let standing = [
            (NumberWanted, self.cash_out_to_announce(), Some(SOON)),
            (TicketInEscrow, self.ticket_to_announce(), None),
            (TicketEnded, self.unread_ticket_end(), Some(assumed::TICKET_END_REPEATS)),
            (NoValidationId, self.lacks_validation_id().then_some(0), Some(LATER)),
            (
                CashOutToHost,
                self.cash_out_for_host().filter(|_| !self.is_transferring()),
                Some(SOON),
            ),
            (Locked, self.held_lock(), Some(Duration::from_secs(5))),
            (TicketPrinted, self.unread_ticket(), Some(LATER)),
            (TransferEnded, self.unread_transfer_end(), Some(LATER)),
            (HandpayPending, self.memory.handpays.unread(), handpay_repeats),
            (HandpayReset, self.memory.handpays.finished(), None),
            (Overflow, self.memory.queue.lost, None),
        ];
        standing.into_iter().find_map(|(urgent, cause, repeats)| {
            let is_known = self.reported.get(&urgent).is_some_and(|&(known, at)| {
                Some(known) == cause && repeats.is_none_or(|period| self.since(at) < period)
            });
            Some((urgent, cause.filter(|_| !is_known)?))
        })
    }

    pub(super) fn note_reported(&mut self, urgent: Urgent, cause: u64) {
        self.reported.insert(urgent, (cause, self.now.steady));
        match urgent {
            Urgent::HandpayReset => self.memory.note().handpays.remove(cause),
            Urgent::Overflow => _ = self.memory.note().queue.lost.take_if(|lost| *lost == cause),
            _ => {}
        }
    }

    pub(super) fn has_real_time_event(&self) -> bool {
        self.memory.settings.has_real_time_events
            && (self.urgent().is_some() || !self.memory.queue.events.is_empty())
    }

    pub(super) fn report_exception(&self) -> Reply {
        let queue = &self.memory.queue;
        let urgent = self.urgent().map(|(urgent, cause)| {
            (urgent as u8, Fields::new().byte(urgent as u8), Receipt::Urgent { urgent, cause })
        });
        let next = urgent.or_else(|| {
            let event = queue.events.front()?;
            Some((event.code(), event.with_data(), Receipt::Queued { serial: queue.gone }))
        });
        let (bytes, receipt) = match (next, self.memory.settings.has_real_time_events) {
            (Some((code, _, receipt)), false) => (vec![code], Some(receipt)),
            (Some((_, fields, receipt)), true) => {
                (fields.framed(self.setup.address, REAL_TIME_EVENT), Some(receipt))
            }
            (None, false) => (vec![0], None),
            (None, true) => (Vec::new(), None),
        };
        Reply { bytes, receipt }
    }
}

//! What the host switches on and off, and its clock.

use jiff::{SignedDuration, civil::DateTime};
use serde::{Deserialize, Serialize};

use super::{Answer, Machine};
use crate::{Bill, Event, Order, Switches, poll::Setting, setup::GAME};

const ORIGIN: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Settings {
    pub switches: Switches,
    pub has_real_time_events: bool,
    /// A bit for each bill's code.
    barred_bills: u32,
    stops_after_each_bill: bool,
    /// How far the host's clock is ahead of the floor's, in seconds. The floor's is never set.
    clock_offset: i64,
}

impl Settings {
    pub fn take(&mut self, event: Event) {
        if self.stops_after_each_bill && matches!(event, Event::Bill { .. }) {
            self.switches.takes_bills = false;
        }
    }

    pub fn stamp(&self, local: DateTime) -> Stamp {
        Stamp(local.duration_since(ORIGIN).as_secs().saturating_add(self.clock_offset))
    }
}

/// A time by the host's clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp(i64);

impl Stamp {
    pub fn time(self) -> DateTime {
        ORIGIN.saturating_add(SignedDuration::from_secs(self.0))
    }
}

impl Machine {
    /// Whether the host lets the validator take this bill now.
    pub fn takes(&self, bill: Bill) -> bool {
        let Settings { switches, barred_bills, .. } = self.memory.settings;
        switches.is_unlocked && switches.takes_bills && barred_bills >> bill.code() & 1 == 0
    }

    pub(super) fn set(&mut self, setting: Setting) -> Answer {
        let mut settings = self.memory.settings.clone();
        match setting {
            Setting::Unlocked(is_on) => settings.switches.is_unlocked = is_on,
            Setting::Bills(is_on) => settings.switches.takes_bills = is_on,
            Setting::Ignored => {}
            Setting::WhichBills { mask, stays_on } => {
                (settings.barred_bills, settings.stops_after_each_bill) = (!mask, !stays_on);
            }
            Setting::Game { game: 0 | GAME, is_on } => settings.switches.is_game_on = is_on,
            Setting::Game { .. } => return Answer::Silence,
            Setting::RealTimeEvents(is_on) => settings.has_real_time_events = is_on,
            Setting::Time(time) => {
                settings.clock_offset = 0;
                settings.clock_offset = settings.stamp(time).0 - settings.stamp(self.now.local).0;
            }
        }
        if settings != self.memory.settings {
            self.memory.promise().settings = settings;
        }
        Answer::Ack
    }

    pub(super) fn stamp(&self) -> Stamp {
        self.memory.settings.stamp(self.now.local)
    }

    pub(super) fn switch_order(&self) -> Option<Order> {
        let wanted = self.memory.settings.switches;
        (self.seat.as_ref()?.switches != wanted).then_some(Order::Switch(wanted))
    }
}

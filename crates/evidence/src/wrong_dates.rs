//! Which gaming day a state entry belongs to, on a floor that has gone back from a wrong date.

use std::{collections::BTreeMap, ops::ControlFlow};

use boxman_audit::Audit;
use boxman_engine::{
    Day, LogName, Moment,
    floor::{Floor, Kind},
    orders::TurnBack,
};
use boxman_ledger::Calendar;
use boxman_proto::v1::{self, entry::Body};

use crate::Result;

#[derive(Default)]
pub(crate) struct WrongDates {
    pub turn_backs: Vec<TurnBack>,
    /// The floor and the domes keep no day, so their states go by their times. One that a later
    /// state is earlier than had a wrong time, and takes that one's day. These are by log and index.
    days: BTreeMap<LogName, BTreeMap<u64, Day>>,
}

impl WrongDates {
    pub fn find(audit: &Audit, floor: &Floor, calendar: &Calendar) -> Result<Self> {
        let mut found = Self { turn_backs: floor.turn_backs.clone(), ..Self::default() };
        if found.turn_backs.is_empty() {
            return Ok(found);
        }
        let domes = floor.logs_of(Kind::Dome).map(|listed| listed.log.clone());
        audit.entries(&Vec::from_iter(domes.chain([LogName::floor()])), &mut |log, stored| {
            if let Some(Body::State(_)) = stored.entry.body {
                let day = calendar.day_of(Moment(stored.entry.time));
                let days = found.days.entry(log.clone()).or_default();
                days.values_mut().rev().take_while(|it| **it > day).for_each(|it| *it = day);
                days.insert(stored.entry.index, day);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(found)
    }

    pub fn day_of(&self, log: &LogName, state: &v1::Entry, calendar: &Calendar) -> Day {
        let known = self.days.get(log).and_then(|days| days.get(&state.index));
        known.copied().unwrap_or_else(|| calendar.day_of(Moment(state.time)))
    }
}

//! Days and expiry keep to the true date, unless two people confirm a wrong one. Going back undoes that.

use std::collections::{BTreeMap, BTreeSet};

use boxman_engine::{
    Day, LogName, Moment,
    cage::{DayClose, Voucher},
    floor::{Change, Event},
    orders::TurnBack,
};
use boxman_proto::v1;

use super::Model;
use crate::{
    Seen,
    failure::{Checked, require},
    plan::{self, DAY, HOUR},
};

/// A table by its cabinet, or with `None` the cage.
type Keeper = Option<usize>;

#[derive(Default)]
pub(crate) struct Dates {
    pub has_been_shut: bool,
    pub has_cage_been_slow: bool,
    pub last_closed: Option<u32>,
    /// Counting closes that were withdrawn.
    pub ever_closed: Option<u32>,
    /// The furthest wrong time that people have confirmed, by how many turn-backs came before it.
    fooled: BTreeMap<usize, Moment>,
    turn_backs: Vec<TurnBack>,
    /// How many of them each log has taken, and its gaming day.
    taken: BTreeMap<Keeper, usize>,
    days: BTreeMap<Keeper, u32>,
    /// By serial, with when each was to expire.
    expired: BTreeMap<u64, Moment>,
    /// Those printed with both the clock and the ledger's time behind, so that nothing knew the date.
    short_lived: BTreeSet<u64>,
    is_reinstating: bool,
    /// By table: the last day that it may be left out of, and the next of its own that a close needs.
    excused: BTreeMap<LogName, Day>,
    next_end: BTreeMap<LogName, Day>,
}

impl Model {
    /// Whether people have confirmed a wrong date, and not gone back from it.
    pub fn is_fooled(&self) -> bool {
        self.dates.fooled.contains_key(&self.dates.turn_backs.len())
    }

    pub fn has_last_voucher_expired(&self) -> bool {
        self.vouchers.keys().next_back().is_some_and(|last| self.dates.expired.contains_key(last))
    }

    /// Whether every log is back on the true date.
    pub fn has_true_date(&self) -> bool {
        let Dates { turn_backs, taken, days, is_reinstating, .. } = &self.dates;
        let mut keepers = (0..self.cabinets.len()).map(Some).chain([None]);
        !self.is_fooled()
            && !is_reinstating
            && keepers.all(|it| taken.get(&it).copied().unwrap_or_default() == turn_backs.len())
            && days.values().all(|&day| day <= plan::day_of(Moment(self.now.0 + HOUR)) + 1)
    }

    /// The latest time that a log has any right to go by. A clock may be some minutes fast.
    fn latest_for(&self, keeper: Keeper) -> Moment {
        let taken = self.dates.taken.get(&keeper).copied().unwrap_or_default();
        // Once a wrong date is believed, so is one within days of it.
        let wrong = self.dates.fooled.range(taken..).map(|(_, time)| time.0 + 20 * DAY);
        Moment(wrong.fold(self.now.0, i64::max) + HOUR)
    }

    pub(super) fn follow_floors_date(&mut self, entry: &v1::Entry, events: &[Event]) {
        let Dates { fooled, turn_backs, .. } = &mut self.dates;
        for event in events {
            let confirmed = match event {
                Event::TurnedBack { turn_back } => {
                    turn_backs.push(turn_back.clone());
                    turn_back.at
                }
                Event::Approved { change: Change::Date { day, .. }, .. } => {
                    Moment(i64::from(day.get()) * DAY)
                }
                &Event::ClockStepped { to, .. } if entry.actor.starts_with("staff:") => {
                    self.seen.extend((entry.time == to.0).then_some(Seen::DateConfirmed));
                    to
                }
                _ => continue,
            };
            if confirmed.0 > self.now.0 + DAY {
                let furthest = fooled.entry(turn_backs.len()).or_default();
                *furthest = confirmed.max(*furthest);
            }
        }
    }

    /// A day may be closed early.
    pub(super) fn turn_day(&mut self, keeper: Keeper, day: Day) -> Checked {
        let latest = plan::day_of(self.latest_for(keeper)) + 1;
        require!(day.get() <= latest, Calendar, "{day} is {} days early", day.get() - latest);
        self.dates.days.insert(keeper, day.get());
        Ok(())
    }

    pub(super) fn turn_back(&mut self, keeper: Keeper, turn_back: &TurnBack) -> Checked {
        let (dates, day) = (&mut self.dates, turn_back.day);
        let taken = dates.taken.entry(keeper).or_default();
        require!(
            dates.turn_backs.get(*taken) == Some(turn_back),
            Once,
            "{turn_back:?} was not due"
        );
        *taken += 1;
        dates.days.entry(keeper).and_modify(|own| *own = day.get().min(*own));
        if keeper.is_none() {
            dates.last_closed = dates.last_closed.min(Some(day.get() - 1));
            dates.next_end.retain(|_, next| *next < day);
            dates.excused.retain(|_, through| *through < day);
            dates.is_reinstating = true;
            self.seen.push(Seen::TurnedBack);
        }
        Ok(())
    }

    pub(super) fn check_life(&mut self, serial: u64, expires: Moment) -> Checked {
        if expires.0 < self.now.0 + DAY - HOUR {
            let could_not_know = self.dates.has_been_shut && self.dates.has_cage_been_slow;
            require!(could_not_know, Calendar, "voucher {serial} is printed with too short a life");
            self.dates.short_lived.insert(serial);
        }
        Ok(())
    }

    pub(super) fn expire(&mut self, &Voucher { serial, expires, .. }: &Voucher) -> Checked {
        let age = self.latest_for(None).0 - self.vouchers[&serial].issued.0;
        let is_due = age > DAY - HOUR || self.dates.short_lived.contains(&serial);
        require!(is_due, Calendar, "voucher {serial} expired early");
        self.dates.expired.insert(serial, expires);
        Ok(())
    }

    pub(super) fn reinstate(&mut self, serial: u64) -> Checked {
        require!(self.dates.expired.remove(&serial).is_some(), Once, "{serial} had not expired");
        Ok(())
    }

    pub(super) fn check_all_reinstated(&mut self) -> Checked {
        self.dates.is_reinstating = false;
        let left = self.dates.expired.iter().find(|(_, expires)| expires.0 > self.now.0 + HOUR);
        let is_wrong_again = self.latest_for(None).0 > self.now.0 + HOUR;
        require!(left.is_none() || is_wrong_again, Calendar, "voucher {left:?} was left expired");
        Ok(())
    }

    pub(super) fn excuse(&mut self, day: Day, tables: &[LogName]) {
        for table in tables {
            let through = self.dates.excused.entry(table.clone()).or_insert(day);
            *through = day.max(*through);
        }
        self.seen.push(Seen::Excused);
    }

    /// Every day of every table is in one close, and is late only by leave of two people.
    pub(super) fn close_day(&mut self, close: &DayClose) -> Checked {
        let (dates, day) = (&mut self.dates, close.day);
        let last = dates.last_closed.replace(day.get());
        require!(last.is_none_or(|last| last + 1 == day.get()), Once, "{day} is out of turn");
        dates.ever_closed = dates.ever_closed.max(Some(day.get()));
        for end in &close.tables {
            let due = dates.next_end.insert(end.table.clone(), end.day.next());
            require!(due.is_none_or(|due| due == end.day), Once, "{} skips {due:?}", end.table);
        }
        for (table, next) in &dates.next_end {
            let is_named = close.outstanding.iter().any(|it| it.table == *table);
            let is_excused = is_named && dates.excused.get(table) >= Some(&day);
            require!(*next == day.next() || is_excused, Calendar, "{day} closed without {table}");
        }
        self.seen.push(Seen::DayClosed);
        Ok(())
    }
}

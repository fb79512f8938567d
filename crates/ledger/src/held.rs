//! The ledger's own time: the host's clock, held against the latest entry of the floor's log.
//!
//! A reading that is days away from that is doubted. Time then goes on from the last one that was
//! believed, so a wrong date never enters the ledger, and the doubt outlasts a restart with no
//! record of its own. It ends when the clock is set right, or when two people have the floor's log
//! take up the new date.

use std::{sync::Arc, time::Duration};

use boxman_engine::{
    Day, Moment,
    floor::{Command, Floor},
    orders::TurnBack,
};
use boxman_proto::{Logged, v1};
use futures_util::TryStreamExt;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::{Clock, Log, Result, Transaction, journal::Journal, recovery::readable_entries};

/// The greatest gap or leap, in microseconds, that is believed without two people.
pub const LONGEST_GAP: i64 = 3 * 24 * 3_600_000_000;
/// A running ledger reads its clock every few seconds. Longer than this is a host that was
/// suspended, or a leap of the very clock that should never step, and counts as a gap.
const LONGEST_SILENCE: Duration = Duration::from_hours(1);
const REMINDER: Duration = Duration::from_mins(10);

pub(crate) fn is_far(one: Moment, other: Moment) -> bool {
    one.0.abs_diff(other.0) > LONGEST_GAP.unsigned_abs()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Reading {
    /// What entries are stamped with.
    pub now: Moment,
    /// What the host's clock says, if that is not believed.
    pub doubted: Option<Moment>,
    /// The approval of the floor's latest turn-back, as known at that time.
    pub last_turn_back: u64,
}

impl Reading {
    /// What the host's clock says.
    pub fn host(self) -> Moment {
        self.doubted.unwrap_or(self.now)
    }

    /// In doubt either time may be the true one, so whatever a player holds is judged by this.
    pub fn earliest(self) -> Moment {
        self.now.min(self.host())
    }

    /// And whatever a player is given lasts from this.
    pub fn latest(self) -> Moment {
        self.now.max(self.host())
    }
}

impl From<Reading> for v1::ClockReading {
    fn from(reading: Reading) -> Self {
        Self { ledger: reading.now.0, doubted: reading.doubted.map(|host| host.0) }
    }
}

pub(crate) struct HeldClock {
    host: Arc<dyn Clock>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// None on a floor that has no entry yet.
    last: Option<(Moment, Instant)>,
    /// When the present doubt was last logged.
    warned: Option<Instant>,
    turn_backs: Vec<TurnBack>,
}

impl HeldClock {
    pub fn new(host: Arc<dyn Clock>) -> Arc<Self> {
        Arc::new(Self { host, state: Mutex::default() })
    }

    pub fn read(&self) -> Reading {
        let mut state = self.state.lock();
        let (host, steady) = (self.host.now(), Instant::now());
        let carried = state.last.filter(|_| self.host.can_be_wrong()).map(|(last, then)| {
            let elapsed = (steady - then).min(LONGEST_SILENCE).as_micros();
            Moment(last.0.saturating_add(elapsed.try_into().unwrap_or_default()))
        });
        let held = carried.filter(|&carried| is_far(carried, host));
        // Carrying on from every reading would lose a part of a microsecond each time.
        if held.is_none() || state.last.is_some_and(|(_, then)| (steady - then).as_secs() > 0) {
            state.last = Some((held.unwrap_or(host), steady));
        }
        let last_turn_back = state.turn_backs.last().map_or(0, |last| last.approval.number);
        Reading { now: held.unwrap_or(host), doubted: held.map(|_| host), last_turn_back }
    }

    /// Takes in the time of the floor's latest entry, and the turn-backs up to it.
    pub fn follow(&self, time: Moment, turn_backs: &[TurnBack]) {
        let mut state = self.state.lock();
        (state.last, state.turn_backs) = (Some((time, Instant::now())), turn_backs.to_vec());
    }

    /// The same for the writer of the floor's log, which has to know before it writes.
    pub async fn follow_end_of(&self, journal: &dyn Journal, commits: u64) -> Result<()> {
        for sequence in (0..commits).rev() {
            let commit = journal.read(sequence).await?.try_next().await?.unwrap_or_default().1;
            if let Some(entry) = readable_entries(commit).last() {
                self.follow(Moment(entry.time), &[]);
                break;
            }
        }
        Ok(())
    }

    /// Says in the log and the metrics how things stand.
    pub fn report(&self) {
        let Reading { now, doubted, .. } = self.read();
        set_gauges(doubted.map_or(0, |host| host.0.saturating_sub(now.0)));
        let mut state = self.state.lock();
        let written = |moment: Moment| {
            let time = jiff::Timestamp::from_microsecond(moment.0);
            time.map_or("no date".into(), |time| format!("{time:.0}"))
        };
        match doubted {
            Some(host) if state.warned.is_none_or(|warned| warned.elapsed() >= REMINDER) => {
                state.warned = Some(Instant::now());
                tracing::warn!(
                    "the date is in doubt: this host's clock says {}, and the ledger has {}. Play goes on, but no day turns or closes and nothing expires. Set the clock right, or have two people confirm the date on the console's Date page",
                    written(host),
                    written(now)
                );
            }
            None if state.warned.take().is_some() => {
                tracing::info!("the date is no longer in doubt: it is {}", written(now));
            }
            _ => {}
        }
    }
}

fn set_gauges(micros: i64) {
    metrics::gauge!("boxman_date_in_doubt").set(u8::from(micros != 0));
    metrics::gauge!("boxman_clock_gap_seconds").set((micros / 1_000_000) as f64);
}

/// A host that has given its posts up has no doubt to show.
impl Drop for HeldClock {
    fn drop(&mut self) {
        if self.state.get_mut().warned.is_some() {
            set_gauges(0);
        }
    }
}

impl<M> Log<M> {
    pub fn clock(&self) -> Reading {
        self.0.site.clock.read()
    }
}

impl<M: Logged> Transaction<'_, M> {
    pub fn clock(&self) -> Reading {
        self.clock
    }

    /// The gaming day that holds `moment`.
    pub fn day_of(&self, moment: Moment) -> Day {
        self.log.site.calendar.day_of(moment)
    }

    /// Takes each of the floor's turn-backs that this log has not.
    pub(crate) fn turn_back_if_due(&mut self) {
        let due = self.last_turn_back() + 1..=self.clock.last_turn_back;
        if due.is_empty() {
            return;
        }
        self.follow_version(self.log.site.floor_version.get());
        let all = self.log.site.clock.state.lock().turn_backs.clone();
        for turn_back in all.iter().filter(|it| due.contains(&it.approval.number)) {
            if let Some(command) = M::turn_back(turn_back) {
                self.record_unasked(&command);
                self.tip.is_day_checked = false;
            }
        }
    }
}

impl Transaction<'_, Floor> {
    /// Takes up the host's date, once the caller has recorded that two people confirm it. Every
    /// other log follows when this entry is durable.
    pub fn believe_clock(&mut self, actor: &str) {
        let Some(to) = self.clock.doubted.take() else { return };
        let from = std::mem::replace(&mut self.clock.now, to);
        self.log.site.clock.follow(to, &[]);
        // It is never rejected.
        let _ = self.execute(actor, &Command::StepClock { from, to });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

    use super::*;

    const HOUR: i64 = 3_600_000_000;

    struct Wall(AtomicI64);

    impl Clock for Wall {
        fn now(&self) -> Moment {
            Moment(self.0.load(Relaxed) * HOUR)
        }

        fn can_be_wrong(&self) -> bool {
            true
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_clock_is_believed_only_within_three_days_of_the_ledger() {
        let wall = Arc::new(Wall(0.into()));
        let clock = HeldClock::new(wall.clone());
        clock.follow(Moment(1_000 * HOUR), &[]);
        // In hours: the time that passes, the floor's new entry, the wall, and the ledger's time.
        for (passed, floor, says, now) in [
            (0, None, 1_073, 1_000),
            (0, None, 927, 1_000),
            (0, None, 1_072, 1_072),
            (1, None, 9_000, 1_073),
            (1, None, 9_001, 1_074),
            (1, None, 1_075, 1_075),
            (500, None, 1_575, 1_076),
            (0, Some(1_575), 1_576, 1_576),
            (0, Some(200), 1_576, 200),
        ] {
            tokio::time::advance(Duration::from_hours(passed)).await;
            floor.into_iter().for_each(|hour| clock.follow(Moment(hour * HOUR), &[]));
            wall.0.store(says, Relaxed);
            let (reading, doubted) = (clock.read(), (says != now).then_some(Moment(says * HOUR)));
            assert_eq!((reading.now.0 / HOUR, reading.doubted), (now, doubted), "at {says}");
        }
    }
}

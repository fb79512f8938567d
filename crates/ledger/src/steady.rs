//! A clock that is slow to believe a leap of hours, so that one wrong reading ends no gaming day.
//!
//! A leap of days passes straight through, since the ledger doubts that until people have looked.

use std::time::Duration;

use boxman_engine::Moment;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::{Clock, held::is_far};

/// A step up to this size, in microseconds, is taken at once.
const SMALL_STEP: u64 = 3_600_000_000;
/// A greater one has to last this long.
const PROOF: Duration = Duration::from_secs(600);

/// Until a leap is believed, time goes on from the last reading by a clock that never steps.
pub struct SteadyClock<C> {
    clock: C,
    readings: Mutex<Readings>,
}

struct Readings {
    believed: Reading,
    /// The first reading after the leap.
    doubted: Option<Reading>,
}

#[derive(Clone, Copy)]
struct Reading(Moment, Instant);

impl Reading {
    fn carried_to(self, later: Instant) -> Moment {
        let elapsed = i64::try_from((later - self.1).as_micros()).unwrap_or(i64::MAX);
        Moment(self.0.0.saturating_add(elapsed))
    }

    fn leads_to(self, later: Self) -> bool {
        self.carried_to(later.1).0.abs_diff(later.0.0) <= SMALL_STEP
    }
}

impl<C: Clock> SteadyClock<C> {
    /// It has nothing to hold its first reading against.
    pub fn new(clock: C) -> Self {
        let believed = Reading(clock.now(), Instant::now());
        Self { clock, readings: Mutex::new(Readings { believed, doubted: None }) }
    }

    fn read(&self, steady: impl FnOnce() -> Instant) -> Moment {
        let mut readings = self.readings.lock();
        let now = Reading(self.clock.now(), steady());
        if !readings.believed.leads_to(now) {
            let carried = readings.believed.carried_to(now.1);
            let is_days = is_far(carried, now.0);
            let leap = readings.doubted.filter(|leap| leap.leads_to(now)).unwrap_or_else(|| {
                if !is_days {
                    tracing::warn!(
                        "the clock has leapt by over an hour; unless it is set right in 10 minutes, the ledger will follow it"
                    );
                }
                now
            });
            if now.1 - leap.1 < PROOF {
                readings.doubted = Some(leap);
                return if is_days { now.0 } else { carried };
            }
        }
        *readings = Readings { believed: now, doubted: None };
        now.0
    }
}

impl<C: Clock> Clock for SteadyClock<C> {
    fn now(&self) -> Moment {
        self.read(Instant::now)
    }

    fn can_be_wrong(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

    use super::*;

    const MINUTE: i64 = 60_000_000;

    struct Wall(AtomicI64);

    impl Clock for Wall {
        fn now(&self) -> Moment {
            Moment(self.0.load(Relaxed) * MINUTE)
        }
    }

    #[test]
    fn a_leap_is_believed_only_once_it_has_lasted() {
        let (clock, start) = (SteadyClock::new(Wall(0.into())), Instant::now());
        // In minutes: the time that has passed, what the wall says, and what is believed.
        for (passed, wall, believed) in [
            (1, 31, 31),
            (2, 4_000, 32),
            (3, 33, 33),
            (13, 4_011, 43),
            (22, -3_000, 52),
            (31, -2_991, 61),
            (32, -2_990, -2_990),
            (33, -2_989, -2_989),
            (34, 900_000, 900_000),
            (35, -1_000, -2_987),
        ] {
            clock.clock.0.store(wall, Relaxed);
            let now = clock.read(|| start + Duration::from_mins(passed));
            assert_eq!(now.0.div_euclid(MINUTE), believed, "after {passed} minutes");
        }
    }
}

//! The time, and when the gaming day turns.

use boxman_engine::{Moment, floor::GamingDay};
use jiff::{Timestamp, civil::Time, tz::TimeZone};

use crate::{LedgerError, Result};

/// Stamps entries. It may step either way, so nothing is ever ordered by it.
pub trait Clock: Send + Sync + 'static {
    fn now(&self) -> Moment;
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Moment {
        Moment(Timestamp::now().as_microsecond())
    }
}

/// Fails if the time zone is unknown or the hour impossible.
pub fn check_gaming_day(day: &GamingDay) -> Result<()> {
    Calendar::new(day).map(drop)
}

#[derive(Clone)]
pub(crate) struct Calendar {
    zone: TimeZone,
    start: Time,
}

impl Calendar {
    pub fn new(day: &GamingDay) -> Result<Self> {
        let unusable = |error: jiff::Error| {
            LedgerError::Setup(format!("the gaming day cannot be used: {error}"))
        };
        let hour = i8::try_from(day.starting_hour).unwrap_or(i8::MAX);
        Ok(Self {
            zone: TimeZone::get(&day.time_zone).map_err(unusable)?,
            start: Time::new(hour, 0, 0, 0).map_err(unusable)?,
        })
    }

    /// When the gaming day after the one that holds `moment` starts.
    pub fn next_day(&self, moment: Moment) -> Moment {
        let next = || {
            let now = Timestamp::from_microsecond(moment.0).ok()?;
            let today = self.zone.to_datetime(now).date();
            let starts = [today, today.tomorrow().ok()?]
                .map(|date| self.zone.to_timestamp(date.to_datetime(self.start)));
            starts.into_iter().flatten().find(|&start| start > now)
        };
        Moment(next().map_or(i64::MAX, |start| start.as_microsecond()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_day_turns_by_the_local_clock_through_daylight_saving() {
        let calendar = Calendar {
            zone: TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap(),
            start: Time::constant(6, 0, 0, 0),
        };
        let moment = |text: &str| Moment(text.parse::<Timestamp>().unwrap().as_microsecond());
        for (now, next) in [
            ("2026-03-07T10:59:59Z", "2026-03-07T11:00:00Z"),
            ("2026-03-07T11:00:00Z", "2026-03-08T10:00:00Z"),
            ("2026-10-31T10:00:00Z", "2026-11-01T11:00:00Z"),
        ] {
            assert_eq!(calendar.next_day(moment(now)), moment(next), "{now}");
        }
    }
}

//! The time, and when the gaming day turns.

use boxman_engine::{Day, Moment, floor::GamingDay};
use jiff::{Timestamp, ZonedDateTime, civil::Time, tz::TimeZone};

use crate::{LedgerError, Result};

/// Stamps entries. It may step either way, so nothing is ever ordered by it.
pub trait Clock: Send + Sync + 'static {
    fn now(&self) -> Moment;

    /// Whether the ledger holds it against its own last time. A host's clock can be wrong. One that
    /// is made up to write a history is the time by definition.
    fn can_be_wrong(&self) -> bool {
        false
    }
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Moment {
        Moment(Timestamp::now().as_microsecond())
    }

    fn can_be_wrong(&self) -> bool {
        true
    }
}

/// Fails if the time zone is unknown or the hour impossible.
pub fn check_gaming_day(day: &GamingDay) -> Result<()> {
    Calendar::new(day).map(drop)
}

#[derive(Clone)]
pub struct Calendar {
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

    /// The gaming day that holds `moment`.
    pub fn day_of(&self, moment: Moment) -> Day {
        let date = self.local(moment).date();
        let [yesterday, today] =
            [date.yesterday().unwrap_or(date), date].map(|date| Day::of(date).unwrap_or_default());
        if moment < self.start_of(today) { yesterday } else { today }
    }

    /// A starting hour that daylight saving skips comes an hour later, and one that it repeats comes once.
    pub fn start_of(&self, day: Day) -> Moment {
        let start = self.zone.to_timestamp(day.date().to_datetime(self.start));
        Moment(start.map_or(i64::MAX, |start| start.as_microsecond()))
    }

    /// When the gaming day after the one that holds `moment` starts.
    pub fn next_day(&self, moment: Moment) -> Moment {
        self.start_of(self.day_of(moment).next())
    }

    /// A moment as the casino's clocks show it.
    pub fn local(&self, moment: Moment) -> ZonedDateTime {
        let nearest = if moment.0 < 0 { Timestamp::MIN } else { Timestamp::MAX };
        Timestamp::from_microsecond(moment.0)
            .unwrap_or(nearest)
            .to_zoned_datetime(self.zone.clone())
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

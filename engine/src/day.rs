//! A gaming day, named after the date on which it starts.

use std::{fmt, str::FromStr};

use jiff::{Span, civil::Date};

use crate::{Unreadable, ids::debug_as_display};

const EPOCH: Date = Date::constant(1970, 1, 1);

/// Counted from 1970-01-01, up to the end of 9999.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Day(u32);

impl Day {
    pub const LAST: Self = Self(2_932_896);

    pub fn new(number: u32) -> Option<Self> {
        Some(Self(number)).filter(|&day| day <= Self::LAST)
    }

    pub fn of(date: Date) -> Option<Self> {
        Self::new((date - EPOCH).get_days().try_into().ok()?)
    }

    pub fn get(self) -> u32 {
        self.0
    }

    pub fn date(self) -> Date {
        EPOCH.saturating_add(Span::new().days(self.0))
    }

    #[must_use]
    pub fn next(self) -> Self {
        Self::new(self.0 + 1).unwrap_or(self)
    }

    pub fn previous(self) -> Option<Self> {
        self.0.checked_sub(1).map(Self)
    }

    /// This day and each after it, up to but not including `end`.
    pub fn until(self, end: Self) -> impl DoubleEndedIterator<Item = Self> {
        (self.0..end.0).map(Self)
    }

    #[must_use]
    pub fn first_of_month(self) -> Self {
        Self::of(self.date().first_of_month()).unwrap_or(self)
    }

    #[must_use]
    pub fn first_of_year(self) -> Self {
        Self::of(self.date().first_of_year()).unwrap_or(self)
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.date().fmt(f)
    }
}

debug_as_display!(Day);

impl FromStr for Day {
    type Err = Unreadable;

    fn from_str(text: &str) -> Result<Self, Unreadable> {
        let date = Date::strptime("%Y-%m-%d", text.trim()).ok();
        date.and_then(Self::of).ok_or_else(|| {
            Unreadable(format!("{text:.40?} is not a date; write it like 2026-12-31"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_read_and_written_as_its_date() {
        let day: Day = "2028-02-29".parse().unwrap();
        let named = [day.next(), day.first_of_month(), day.first_of_year(), Day::LAST];
        assert_eq!(format!("{named:?}"), "[2028-03-01, 2028-02-01, 2028-01-01, 9999-12-31]");
        for text in ["2027-02-29", "1969-12-31", "12/31/2026", "26-12-31", ""] {
            assert!(text.parse::<Day>().is_err(), "{text}");
        }
    }
}

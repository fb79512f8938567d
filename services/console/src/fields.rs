//! What a request's path, query or form says, read into values.

use std::str::FromStr;

use axum::{
    extract::{FromRequestParts, RawPathParams},
    http::request::Parts,
};
use boxman_engine::{Cents, Day};
use boxman_proto::v1::{self, period::Span};
use jiff::{civil::DateTime, tz::TimeZone};

use crate::failure::{Failure, Reply};

/// The path's come first, so a form cannot stand in for them.
#[derive(Clone, Default)]
pub(crate) struct Fields(Vec<(String, String)>);

impl Fields {
    pub async fn read(parts: &mut Parts, typed: &[u8]) -> Reply<Self> {
        let path = RawPathParams::from_request_parts(parts, &()).await;
        let path = path.map_err(|_| Failure::missing("There is no such page."))?;
        let path = path.iter().map(|(name, value)| (name.to_owned(), value.to_owned()));
        Ok(Self(path.chain(form_urlencoded::parse(typed).into_owned()).collect()))
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// Exactly as it was typed.
    pub fn raw(&self, name: &str) -> String {
        self.all(name).next().unwrap_or_default().to_owned()
    }

    pub fn text(&self, name: &str) -> String {
        self.raw(name).trim().to_owned()
    }

    pub fn has(&self, name: &str) -> bool {
        !self.text(name).is_empty()
    }

    /// Reads a field by `read`, unless it was left empty.
    pub fn given<T>(&self, name: &str, read: fn(&Self, &str) -> Reply<T>) -> Reply<Option<T>> {
        self.has(name).then(|| read(self, name)).transpose()
    }

    /// Long numbers are printed in groups, so they may be typed that way.
    pub fn number<T: FromStr>(&self, name: &str) -> Reply<T> {
        let typed = self.text(name);
        let number = typed.replace([' ', '-', ','], "").parse().ok();
        let number = number.filter(|_| !typed.starts_with('-'));
        number.ok_or_else(|| Failure::unusable(format!("{name}: write a whole number")))
    }

    pub fn amount(&self, name: &str) -> Reply<Cents> {
        parse(name, &self.text(name))
    }

    pub fn day(&self, name: &str) -> Reply<Day> {
        parse(name, &self.text(name))
    }

    /// A time by the clocks of `zone`, unless it was left empty.
    pub fn moment(&self, name: &str, zone: &str) -> Reply<Option<i64>> {
        let advice = || Failure::unusable(format!("{name}: write it like 2026-12-31T21:30"));
        self.has(name).then(|| moment(&self.text(name), zone).ok_or_else(advice)).transpose()
    }

    /// The value that goes with the word in a field.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Reply<T> {
        let word = self.text(name);
        choices.iter().find(|(own, _)| *own == word).map(|&(_, value)| value).ok_or_else(|| {
            let words = Vec::from_iter(choices.iter().map(|&(word, _)| word));
            Failure::unusable(format!("{name}: choose one of {}", words.join(", ")))
        })
    }

    /// Takes `7` and `Table 7` for `table-7`.
    pub fn table(&self) -> String {
        let typed = self.text("table").to_lowercase().replace(' ', "-");
        typed.parse::<u32>().map_or(typed, |number| format!("table-{number}"))
    }

    pub fn period(&self) -> Reply<v1::Period> {
        let spans = [("day", Span::Day), ("month", Span::MonthToDate), ("year", Span::YearToDate)];
        let span = if self.has("span") { self.choice("span", &spans)? } else { Span::Day };
        Ok(v1::Period { day: self.text("day"), span: span.into() })
    }

    /// These fields again, as a query.
    pub fn query(&self, names: &[&str]) -> String {
        let given = names.iter().filter(|name| self.has(name)).map(|name| (name, self.text(name)));
        form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish()
    }
}

pub(crate) fn parse<T: FromStr<Err: std::fmt::Display>>(name: &str, text: &str) -> Reply<T> {
    text.trim().parse().map_err(|why| Failure::unusable(format!("{name}: {why}")))
}

/// The end of the minute or second that was typed, by the casino's clocks. Of an hour that
/// daylight saving repeats it takes the later, so that the sessions of both are listed.
fn moment(typed: &str, zone: &str) -> Option<i64> {
    let (time, zone) = (typed.parse::<DateTime>().ok()?, TimeZone::get(zone).ok()?);
    let start = zone.to_ambiguous_timestamp(time).later().ok()?.as_microsecond();
    Some(start + if time.second() == 0 { 59_999_999 } else { 999_999 })
}

#[test]
fn a_typed_time_is_the_casinos_and_covers_its_whole_minute() {
    let end_of =
        |minute: &str| minute.parse::<jiff::Timestamp>().unwrap().as_microsecond() + 59_999_999;
    assert_eq!(moment("2026-11-01T01:30", "America/New_York"), Some(end_of("2026-11-01T06:30Z")));
    assert_eq!(moment("half past one", "UTC"), None);
}

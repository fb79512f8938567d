//! The report as one page that needs no other file.

use std::error::Error;

use askama::Template;
use boxman_charts::{Bar, Chart, Expected};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{
    Report, Verdict,
    report::{Counts, RISK},
};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    charts: Vec<(&'a Counts, String)>,
}

impl Report {
    pub fn html(&self) -> Result<String, Box<dyn Error + Send + Sync>> {
        let charted = self.counts.iter().filter(|_| self.rolls > 0);
        let charts = charted.map(|counts| (counts, chart(counts)));
        Ok(Page { report: self, charts: charts.collect() }.render()?)
    }
}

/// A bar for each count, and a whisker over the range where fair dice would leave them all.
fn chart(counts: &Counts) -> String {
    let (count, rolls) = (counts.values.len(), counts.seen.iter().sum::<u64>() as f64);
    let reach = Normal::standard().inverse_cdf(1.0 - RISK / 2.0 / count as f64);
    let bar = |((value, &seen), &chance): ((&u8, &u64), &f64)| Bar {
        name: value.to_string(),
        value: seen as f64,
        expected: Some(Expected::count(rolls, chance, reach)),
    };
    let bars: Vec<_> =
        counts.values.iter().zip(&counts.seen).zip(&counts.chances).map(bar).collect();
    let description: String =
        bars.iter().map(|bar| format!("{}: {}. ", bar.name, bar.value)).collect();
    let size = (if count > 6 { 880 } else { 430 }, 240);
    Chart { description: &description, size, label: &|count| format!("{count:.0}") }.bars(&bars)
}

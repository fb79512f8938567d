//! The report as one page that needs no other file.

use std::error::Error;

use askama::Template;
use plotters::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{
    Report, Verdict,
    report::{Counts, RISK},
};

const WITHIN: RGBColor = RGBColor(70, 115, 165);
const BEYOND: RGBColor = RGBColor(190, 50, 40);

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    charts: Vec<(&'a Counts, String)>,
}

impl Report {
    pub fn html(&self) -> Result<String, Box<dyn Error + Send + Sync>> {
        let charted = self.counts.iter().filter(|_| self.rolls > 0);
        let charts =
            charted.map(|counts| chart(counts, self.rolls as f64).map(|svg| (counts, svg)));
        Ok(Page { report: self, charts: charts.collect::<Result<_, _>>()? }.render()?)
    }
}

/// A bar for each count, and a whisker over the range where fair dice would leave them all.
fn chart(counts: &Counts, rolls: f64) -> Result<String, Box<dyn Error + Send + Sync>> {
    let bars = counts.values.len();
    let reach = Normal::standard().inverse_cdf(1.0 - RISK / 2.0 / bars as f64);
    let range = |chance: &f64| {
        let (mean, spread) = (rolls * chance, reach * (rolls * chance * (1.0 - chance)).sqrt());
        [(mean - spread).max(0.0), mean, mean + spread]
    };
    let ranges: Vec<_> = counts.chances.iter().map(range).collect();
    let seen = counts.seen.iter().map(|&seen| seen as f64);
    let top = seen.clone().chain(ranges.iter().map(|range| range[2])).fold(1.0, f64::max);

    let mut svg = String::new();
    {
        let size = (if bars > 6 { 880 } else { 430 }, 240);
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(8)
            .x_label_area_size(24)
            .y_label_area_size(56)
            .build_cartesian_2d(-0.5..bars as f64 - 0.5, 0.0..top * 1.05)?;
        let label = |at: &f64| {
            let bar =
                (0_u8..).zip(&counts.values).find(|&(bar, _)| (f64::from(bar) - at).abs() < 0.1);
            bar.map(|(_, value)| value.to_string()).unwrap_or_default()
        };
        chart
            .configure_mesh()
            .disable_mesh()
            .label_style(("sans-serif", 14))
            .x_labels(bars + 1)
            .x_label_formatter(&label)
            .y_labels(5)
            .y_label_formatter(&|count| format!("{count:.0}"))
            .draw()?;
        for (at, (seen, [low, mean, high])) in (0_u8..).map(f64::from).zip(seen.zip(ranges)) {
            let colour = if (low..=high).contains(&seen) { WITHIN } else { BEYOND };
            let bar = Rectangle::new([(at - 0.35, 0.0), (at + 0.35, seen)], colour.filled());
            chart.draw_series([bar])?;
            let across = |height| vec![(at - 0.15, height), (at + 0.15, height)];
            let whisker = [vec![(at, low), (at, high)], across(low), across(mean), across(high)];
            chart.draw_series(whisker.map(|line| PathElement::new(line, BLACK)))?;
        }
        area.present()?;
    }
    Ok(svg)
}

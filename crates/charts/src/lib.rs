//! SVG charts to put straight into a page.
//!
//! None has a `style`, so they pass a strict content security policy. Each shape has a plain colour
//! attribute and a class by which a style sheet can override it: `series-1` to `series-4`,
//! `beyond` and `band` (as `fill-…` or `stroke-…`). Text, axes and expected values are in
//! `currentColor`.

mod draw;

use draw::{BAND, BEYOND, INK, SERIES, fit};
use plotters::prelude::*;

/// What every chart has. Values that are not finite, or are absurdly large, are left out.
#[derive(Clone, Copy)]
pub struct Chart<'a> {
    /// For those who cannot see it. It is not drawn.
    pub description: &'a str,
    /// In pixels. The chart scales if a style sheet gives it another width.
    pub size: (u32, u32),
    /// Writes a value of the upright axis.
    pub label: &'a dyn Fn(f64) -> String,
}

pub struct Series<'a> {
    pub name: &'a str,
    /// In order of the first value.
    pub points: &'a [(f64, f64)],
}

/// What chance would give, and the range that it would hardly leave.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Expected {
    pub low: f64,
    pub mean: f64,
    pub high: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Observation {
    pub at: f64,
    pub actual: f64,
    pub expected: Expected,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Bar {
    pub name: String,
    pub value: f64,
    pub expected: Option<Expected>,
}

impl Expected {
    pub fn around(mean: f64, reach: f64) -> Self {
        Self { low: mean - reach, mean, high: mean + reach }
    }

    /// Of something with this `chance` in so many `trials`, to so many standard `deviations`.
    pub fn count(trials: f64, chance: f64, deviations: f64) -> Self {
        let reach = deviations * (trials * chance * (1.0 - chance)).sqrt();
        let range = Self::around(trials * chance, reach);
        Self { low: range.low.max(0.0), ..range }
    }

    fn values(self) -> [f64; 3] {
        [self.low, self.mean, self.high]
    }
}

impl Chart<'_> {
    /// Lines over time, or over anything else that `along` can write.
    pub fn lines(&self, series: &[Series<'_>], along: &dyn Fn(f64) -> String) -> String {
        let finite = |series: &Series<'_>| -> Vec<_> {
            series.points.iter().copied().filter(|&(x, y)| fit([x, y])).collect()
        };
        let lines: Vec<_> = series.iter().map(finite).collect();
        let key: Vec<_> = series.iter().map(|it| it.name).zip(SERIES.into_iter().cycle()).collect();
        let points = || lines.iter().flatten();
        let ranges = (draw::span(points().map(|it| it.0)), draw::height(points().map(|it| it.1)));
        self.draw(ranges, (6, along), if key.len() > 1 { &key } else { &[] }, |plot| {
            for (line, (_, colour)) in lines.iter().zip(&key) {
                plot.draw(&PathElement::new(line.clone(), colour.stroke_width(2)))?;
                if let [only] = line[..] {
                    plot.draw(&Circle::new(only, 3, colour.filled()))?;
                }
            }
            Ok(())
        })
    }

    /// An actual line against a theoretical one, within its confidence band.
    pub fn against_theory(
        &self,
        observations: &[Observation],
        along: &dyn Fn(f64) -> String,
    ) -> String {
        let heights = |it: &Observation| it.expected.values().into_iter().chain([it.actual]);
        let seen: Vec<_> =
            observations.iter().filter(|it| fit(heights(it).chain([it.at]))).collect();
        let line = |height: fn(&Observation) -> f64| seen.iter().map(move |it| (it.at, height(it)));
        let ranges = (
            draw::span(seen.iter().map(|it| it.at)),
            draw::height(seen.iter().copied().flat_map(heights)),
        );
        let key = [("Actual", SERIES[0]), ("Theoretical", INK), ("Range of chance", BAND)];
        self.draw(ranges, (6, along), &key, |plot| {
            let outline = line(|it| it.expected.low).chain(line(|it| it.expected.high).rev());
            plot.draw(&Polygon::new(Vec::from_iter(outline), BAND.mix(0.3).filled()))?;
            plot.draw(&PathElement::new(Vec::from_iter(line(|it| it.expected.mean)), INK))?;
            let actual = Vec::from_iter(line(|it| it.actual));
            plot.draw(&PathElement::new(actual, SERIES[0].stroke_width(2)))
        })
    }

    /// Bars, each with a whisker over what was expected. One that ends outside it is `beyond`.
    pub fn bars(&self, bars: &[Bar]) -> String {
        let heights = |bar: &Bar| {
            Vec::from_iter(bar.expected.into_iter().flat_map(Expected::values).chain([bar.value]))
        };
        let placed = || (0_u32..).map(f64::from).zip(bars);
        let name = |at: f64| {
            let bar = placed().find(|(place, _)| (place - at).abs() < 0.01);
            bar.map(|(_, bar)| bar.name.clone()).unwrap_or_default()
        };
        let drawn = || placed().filter(|(_, bar)| fit(heights(bar)));
        let ranges = (
            -0.5..bars.len().max(1) as f64 - 0.5,
            draw::height(drawn().flat_map(|(_, bar)| heights(bar))),
        );
        let widest = bars.iter().map(|bar| bar.name.chars().count()).max().unwrap_or(0);
        let room = self.size.0.saturating_sub(70) as usize / (widest * 7 + 6);
        self.draw(ranges, ((bars.len() + 1).min(room).max(2), &name), &[], |plot| {
            for (at, &Bar { value, expected, .. }) in drawn() {
                let is_beyond = expected
                    .is_some_and(|it| it.low < it.high && !(it.low..=it.high).contains(&value));
                let colour = if is_beyond { BEYOND } else { SERIES[0] };
                plot.draw(&Rectangle::new(
                    [(at - 0.35, 0.0), (at + 0.35, value)],
                    colour.filled(),
                ))?;
                let Some(Expected { low, mean, high }) = expected else { continue };
                let across = |height, reach| vec![(at - reach, height), (at + reach, height)];
                let upright = vec![(at, low), (at, high)];
                for line in [upright, across(low, 0.1), across(mean, 0.25), across(high, 0.1)] {
                    plot.draw(&PathElement::new(line, INK))?;
                }
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHART: Chart<'_> =
        Chart { description: "a \"b\" <c>", size: (400, 200), label: &|value| format!("{value}") };

    fn every_kind(values: &[f64]) -> [String; 3] {
        let points: Vec<_> = values.iter().map(|&value| (value, value)).collect();
        let expected = Expected::around(1.0, 1.0);
        let seen = values.iter().map(|&at| Observation { at, actual: at, expected });
        let bar = |&value: &f64| Bar { name: "<x>".into(), value, expected: Some(expected) };
        let series = ["<x>", "y"].map(|name| Series { name, points: &points });
        [
            CHART.lines(&series, CHART.label),
            CHART.against_theory(&Vec::from_iter(seen), CHART.label),
            CHART.bars(&Vec::from_iter(values.iter().map(bar))),
        ]
    }

    #[test]
    fn any_values_give_a_chart_with_no_style_and_no_markup_from_its_data() {
        let odd = [f64::NAN, f64::INFINITY, f64::MAX, f64::MIN, 1e-300];
        for values in [&[][..], &[0.0], &[1e18, 1e18 + 128.0], &[-3.0, 1.0, 4.0], &odd] {
            for svg in every_kind(values) {
                assert!(svg.starts_with("<svg") && svg.contains("a &quot;b&quot; &lt;c>"), "{svg}");
                assert!(!svg.contains(" style=") && !svg.contains("<x>"), "{svg}");
            }
        }
    }

    #[test]
    fn only_a_bar_outside_its_whisker_is_marked() {
        let [.., bars] = every_kind(&[0.5, 2.0, 2.1]);
        let count = |class| bars.matches(class).count();
        assert_eq!((count("fill-series-1"), count("fill-beyond")), (2, 1));
    }
}

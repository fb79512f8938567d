//! The frame that every chart shares: axes, key and colours.

use std::{io, ops::Range};

use plotters::{
    coord::types::RangedCoordf64,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use crate::Chart;

pub(crate) const SERIES: [RGBColor; 4] = [
    RGBColor(70, 115, 165),
    RGBColor(205, 135, 30),
    RGBColor(60, 145, 110),
    RGBColor(140, 100, 170),
];
pub(crate) const BEYOND: RGBColor = RGBColor(190, 50, 40);
pub(crate) const BAND: RGBColor = RGBColor(150, 165, 180);
pub(crate) const INK: RGBColor = BLACK;

const FONT: (&str, u32) = ("sans-serif", 15);
/// Beyond this, plotters' own arithmetic overflows.
const LARGEST: f64 = 1e30;

type Plot<'a> = DrawingArea<SVGBackend<'a>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

pub(crate) fn fit(values: impl IntoIterator<Item = f64>) -> bool {
    values.into_iter().all(|value| value.abs() <= LARGEST)
}

/// From the least to the greatest, and always wide enough to be divided into ticks.
pub(crate) fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let ends = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = ends.unwrap_or_default();
    let least = (low.abs() * 1e-9).max(1e-6);
    if high - low < least { low..low + least.max(1.0) } else { low..high }
}

/// A span that takes in zero, with some room to spare.
pub(crate) fn height(values: impl Iterator<Item = f64>) -> Range<f64> {
    let Range { start, end } = span(values.chain([0.0]));
    start * 1.05..end * 1.05
}

impl Chart<'_> {
    pub(crate) fn draw(
        &self,
        (across, upright): (Range<f64>, Range<f64>),
        (ticks, along): (usize, &dyn Fn(f64) -> String),
        key: &[(&str, RGBColor)],
        shapes: impl FnOnce(&Plot<'_>) -> Drawn,
    ) -> String {
        let mut svg = String::new();
        let draw = |svg| -> Drawn {
            let area = SVGBackend::with_string(svg, self.size).into_drawing_area();
            let widths = [upright.start, upright.end].map(|end| (self.label)(end.round()).len());
            let mut chart = ChartBuilder::on(&area)
                .margin(6)
                .margin_top(if key.is_empty() { 10 } else { 30 })
                .margin_right(24)
                .x_label_area_size(22)
                .y_label_area_size(20 + pixels(widths[0].max(widths[1]).clamp(4, 16)))
                .build_cartesian_2d(across, upright)?;
            chart
                .configure_mesh()
                .disable_x_mesh()
                .max_light_lines(0)
                .bold_line_style(INK.mix(0.12))
                .axis_style(INK.mix(0.5))
                .label_style(FONT)
                .x_labels(ticks)
                .x_label_formatter(&|&at| along(at))
                .y_labels(6)
                // Adding zero turns a negative zero into a plain one.
                .y_label_formatter(&|&value| (self.label)(value + 0.0))
                .draw()?;
            shapes(chart.plotting_area())?;
            let mut left = 60;
            let style = TextStyle::from(FONT).pos(Pos::new(HPos::Left, VPos::Center));
            for &(name, colour) in key {
                area.draw(&Rectangle::new([(left, 9), (left + 14, 15)], colour.filled()))?;
                area.draw_text(name, &style, (left + 20, 12))?;
                left += 40 + pixels(name.chars().count());
            }
            area.present()
        };
        // Drawing into a string has no way to fail.
        let _ = draw(&mut svg);
        self.classed(svg)
    }

    fn classed(&self, mut svg: String) -> String {
        let names = ["series-1", "series-2", "series-3", "series-4", "beyond", "band"];
        for paint in ["fill", "stroke"] {
            let attribute = |RGBColor(r, g, b)| format!("{paint}=\"#{r:02X}{g:02X}{b:02X}\"");
            for (name, colour) in names.iter().zip(SERIES.into_iter().chain([BEYOND, BAND])) {
                let plain = attribute(colour);
                svg = svg.replace(&plain, &format!("class=\"{paint}-{name}\" {plain}"));
            }
            svg = svg.replace(&attribute(INK), &format!("{paint}=\"currentColor\""));
        }
        let said =
            self.description.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
        svg.replacen("<svg", &format!("<svg class=\"chart\" role=\"img\" aria-label=\"{said}\""), 1)
    }
}

/// About how wide so many letters are.
fn pixels(letters: usize) -> i32 {
    i32::try_from(letters.min(100)).unwrap_or(0) * 7
}

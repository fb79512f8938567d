//! How the floor, or one table, has done over a period.

use std::collections::BTreeMap;

use askama::Template;
use boxman_charts::{Bar, Chart, Expected, Observation};
use boxman_engine::{Dice, Spot};
use boxman_ledger::Calendar;
use boxman_proto::{
    Wire,
    v1::{self, charts::Point, get_report_request::Kind, period::Span},
};

use super::felt::family;
use crate::{
    failure::Reply,
    fields::Fields,
    frame::Frame,
    report::Sheet,
    show::{Figure, Words, dollars, group},
    visit::Visit,
};

const FIGURES: [&str; 6] =
    ["Rolls", "Coin in", "Drop", "Win", "Hold on coin in", "Theoretical hold"];
const MINUTE: i64 = 60_000_000;
const SHORTEST_STEP: i64 = MINUTE / 4;
const MOST_STEPS: i64 = 96;
const WIDE: (u32, u32) = (1000, 280);
const HALF: (u32, u32) = (540, 240);
/// Standard deviations that hold 95% of one figure, and 99% of eleven at once.
const BAND: f64 = 1.96;
const WHISKER: f64 = 3.32;

#[derive(Template)]
#[template(path = "charts.html")]
struct Page<'a> {
    frame: Frame,
    fields: &'a Fields,
    sheet: Sheet<'a>,
    /// Each has a title, a caption and its SVG. The first is wide.
    charts: Vec<(&'static str, String, String)>,
    /// Each family of bets, with its coin in and its share in per cent.
    mix: Vec<(&'static str, i64, f64)>,
}

fn money(cents: f64) -> String {
    dollars(&format!("{:.0}", (cents / 100.0).round() + 0.0))
}

fn count(count: f64) -> String {
    if count.fract() == 0.0 { group(&format!("{count:.0}")) } else { String::new() }
}

/// Equal steps of time, those in which nothing happened too, or a quiet night would look busy.
struct Steps {
    length: i64,
    points: Vec<Point>,
}

impl Steps {
    fn of(sparse: &[Point], span: Span) -> Option<Self> {
        let (first, last) = (sparse.first()?.time, sparse.last()?.time);
        let mut length = if span == Span::Day { SHORTEST_STEP } else { 24 * 60 * MINUTE };
        let is_too_short = |length: i64| {
            let are_longer =
                sparse.len() > 2 && sparse.iter().all(|it| it.time % (2 * length) == 0);
            are_longer || (last - first) / length >= MOST_STEPS
        };
        while span == Span::Day && length < 12 * 60 * MINUTE && is_too_short(length) {
            length *= 2;
        }
        // Daylight saving moves the start of a day by an hour.
        let slack = if span == Span::Day { 0 } else { length / 2 };
        let (mut points, mut rest) = (Vec::<Point>::new(), sparse.iter().peekable());
        while rest.peek().is_some() {
            let (time, seats_taken) =
                points.last().map_or((first, 0), |it| (it.time + length, it.seats_taken));
            let mut sum = Point { time, seats_taken, ..Point::default() };
            while let Some(part) = rest.next_if(|part| part.time + slack < time + length) {
                (sum.coin_in, sum.win) = (sum.coin_in + part.coin_in, sum.win + part.win);
                sum.theoretical_win += part.theoretical_win;
                (sum.variance, sum.seats_taken) = (sum.variance + part.variance, part.seats_taken);
            }
            points.push(sum);
        }
        Some(Self { length, points })
    }

    fn name(&self) -> String {
        match self.length / MINUTE {
            0 => format!("{} seconds", self.length * 60 / MINUTE),
            1 => "minute".into(),
            1440 => "gaming day".into(),
            minutes => format!("{minutes} minutes"),
        }
    }
}

fn against_theory(steps: &Steps, along: &dyn Fn(f64) -> String) -> String {
    let sums = steps.points.iter().scan((0, 0, 0.0), |(win, theory, variance), point| {
        (*win, *theory) = (*win + point.win, *theory + point.theoretical_win);
        *variance += point.variance;
        let expected = Expected::around(*theory as f64, BAND * f64::sqrt(*variance));
        Some(Observation { at: (point.time + steps.length) as f64, actual: *win as f64, expected })
    });
    let nothing = Expected::around(0.0, 0.0);
    let start = steps.points.first().map(|it| it.time as f64);
    let start = start.map(|at| Observation { at, actual: 0.0, expected: nothing });
    let sums = Vec::from_iter(start.into_iter().chain(sums));
    let description = sums.last().map_or(String::new(), |end| {
        let [win, low, high] = [end.actual, end.expected.low, end.expected.high].map(money);
        format!("The house has won {win}. Chance allows from {low} to {high}.")
    });
    Chart { description: &description, size: WIDE, label: &money }.against_theory(&sums, along)
}

/// Bars for the outcomes of so many trials, each with its name, count and chance.
fn frequencies(trials: u64, outcomes: impl Iterator<Item = (u8, (u64, f64))>) -> String {
    let bars = Vec::from_iter(outcomes.map(|(name, (seen, chance))| Bar {
        name: name.to_string(),
        value: seen as f64,
        expected: Some(Expected::count(trials as f64, chance, WHISKER)),
    }));
    let description =
        String::from_iter(bars.iter().map(|it| format!("{}: {}. ", it.name, it.value)));
    Chart { description: &description, size: HALF, label: &count }.bars(&bars)
}

fn dice(tally: &[u64]) -> [String; 2] {
    let [mut faces, mut totals] = [const { BTreeMap::<u8, (u64, f64)>::new() }; 2];
    let add = |sum: &mut (u64, f64), seen, chance| *sum = (sum.0 + seen, sum.1 + chance);
    for (dice, &seen) in Dice::all().zip(tally) {
        add(totals.entry(dice.total().get()).or_default(), seen, 1.0 / 36.0);
        for face in [dice.first, dice.second] {
            add(faces.entry(face.get()).or_default(), seen, 1.0 / 72.0);
        }
    }
    let rolls: u64 = tally.iter().sum();
    [frequencies(2 * rolls, faces.into_iter()), frequencies(rolls, totals.into_iter())]
}

fn draw(
    figures: &v1::Charts,
    calendar: &Calendar,
    span: Span,
) -> Vec<(&'static str, String, String)> {
    let Some(steps) = Steps::of(&figures.points, span) else { return Vec::new() };
    let pattern = match span {
        Span::Day if steps.length < MINUTE && steps.points.len() < 24 => "%H:%M:%S",
        Span::Day => "%H:%M",
        _ => "%b %-d",
    };
    // After the clocks go back, a step of 24 hours starts an hour before its gaming day.
    let margin = if span == Span::Day { 0 } else { 60 * MINUTE };
    #[expect(clippy::cast_possible_truncation, reason = "it was made from an i64")]
    let along = |time: f64| (time as i64 + margin).written(calendar, pattern);
    let bars = |what: &str, label: fn(f64) -> String, height: fn(&Point) -> f64| {
        let bar =
            |it: &Point| Bar { value: height(it), name: along(it.time as f64), expected: None };
        let bars = Vec::from_iter(steps.points.iter().map(bar));
        let most = bars.iter().map(|bar| bar.value).fold(0.0, f64::max);
        let description = format!("{what}, by time: at most {}.", label(most));
        Chart { description: &description, size: HALF, label: &label }.bars(&bars)
    };
    let ([faces, totals], step) = (dice(&figures.tally), steps.name());
    let whiskers = "Fair dice leave all the bars within their whiskers about 99 times in 100.";
    vec![
        (
            "Actual against theoretical win",
            "Both are running totals. Luck alone stays inside the band 19 times in 20.".into(),
            against_theory(&steps, &along),
        ),
        (
            "Coin in",
            format!("The bets decided in each {step}."),
            bars("Coin in", money, |it| it.coin_in as f64),
        ),
        (
            "Occupancy",
            format!("The seats taken at the end of each {step}."),
            bars("Seats taken", count, |it| it.seats_taken as f64),
        ),
        ("Dice faces", whiskers.into(), faces),
        ("Dice totals", whiskers.into(), totals),
    ]
}

fn mix(bets: &[v1::charts::Bet]) -> Vec<(&'static str, i64, f64)> {
    let mut families = BTreeMap::<_, i64>::new();
    for bet in bets {
        *families.entry(Spot::from_wire(bet.spot).map_or("Other", family)).or_default() +=
            bet.coin_in;
    }
    let all = families.values().sum::<i64>().max(1) as f64;
    let shares = families.into_iter().map(|(name, sum)| (name, sum, sum as f64 * 100.0 / all));
    let mut shares = Vec::from_iter(shares);
    shares.sort_by_key(|&(_, sum, _)| -sum);
    shares
}

pub async fn page(visit: Visit) -> Reply {
    let (fields, mut period, table) = (&visit.fields, visit.fields.period()?, visit.fields.table());
    let performance = visit.report(Kind::Performance, period.clone(), &table).await?;
    period.day.clone_from(&performance.last_day);
    let title =
        if table.is_empty() { "Charts".into() } else { format!("Charts of {}", table.title()) };
    let (frame, span) = (Frame::new(&visit, title).await?, period.span());
    let request = v1::GetChartsRequest { period: Some(period), table };
    let figures = visit.reports().get_charts(request).await?.into_inner();
    let (charts, mix) = (draw(&figures, &frame.calendar, span), mix(&figures.bets));
    visit.show(&Page { frame, fields, sheet: Sheet(&performance), charts, mix })
}

#[test]
fn a_quiet_spell_has_no_coin_in_and_keeps_its_seats() {
    let point = |(minute, coin_in, seats_taken)| Point {
        time: minute * MINUTE,
        coin_in,
        seats_taken,
        ..Point::default()
    };
    let steps = Steps::of(&[(0, 5, 1), (2, 7, 3), (8, 9, 0)].map(point), Span::Day).unwrap();
    assert_eq!(steps.name(), "2 minutes");
    assert_eq!(steps.points, [(0, 5, 1), (2, 7, 3), (4, 0, 3), (6, 0, 3), (8, 9, 0)].map(point));

    let over_a_short_day = [(0, 5, 1), (1380, 7, 3)].map(point);
    let steps = Steps::of(&over_a_short_day, Span::MonthToDate).unwrap();
    assert_eq!(steps.points, [(0, 5, 1), (1440, 7, 3)].map(point));
}

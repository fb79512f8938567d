//! A day's play over time, in a bounded number of points that grow longer as the day does.

use boxman_engine::Moment;
use boxman_proto::cache::{Point, Series};

const SHORTEST_MICROS: i64 = 15_000_000;
const MOST_POINTS: usize = 96;

pub(crate) fn add_point(sum: &mut Point, part: &Point) {
    sum.coin_in += part.coin_in;
    sum.win += part.win;
    sum.theoretical_win += part.theoretical_win;
    sum.variance += part.variance;
    sum.rolls += part.rolls;
    sum.arrivals += part.arrivals;
}

/// The day as one point, whose arrivals are the seats taken at its end.
pub(crate) fn whole(series: &Series) -> Point {
    let mut point = Point { arrivals: series.seats_at_start, ..Point::default() };
    series.points.values().for_each(|part| add_point(&mut point, part));
    point
}

/// Each point with the time at which it starts.
pub(crate) fn starts(series: &Series) -> impl Iterator<Item = (Moment, &Point)> {
    let start = |place: i64| Moment((place << series.doublings) * SHORTEST_MICROS);
    series.points.iter().map(move |(&place, point)| (start(place), point))
}

pub(super) fn record(series: &mut Series, time: Moment, point: &Point) {
    let place = (time.0 / SHORTEST_MICROS) >> series.doublings;
    add_point(series.points.entry(place).or_default(), point);
    while series.points.len() > MOST_POINTS {
        double(series);
    }
}

pub(crate) fn merge(sum: &mut Series, part: &Series) {
    while sum.doublings < part.doublings {
        double(sum);
    }
    sum.seats_at_start += part.seats_at_start;
    starts(part).for_each(|(time, point)| record(sum, time, point));
}

fn double(series: &mut Series) {
    series.doublings += 1;
    for (place, point) in std::mem::take(&mut series.points) {
        add_point(series.points.entry(place >> 1).or_default(), &point);
    }
}

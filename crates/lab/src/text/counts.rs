//! Telling a table of counts from a log of rolls, since the one must not be tested as the other.

use std::collections::BTreeSet;

use boxman_engine::Unreadable;

use super::{cell::Cell, rows::Row};

/// One for each throw of two dice, and a sum.
const MOST_ROWS: usize = 37;
const NAMES: [&str; 6] = ["count", "freq", "tally", "times", "observed", "occurr"];

pub(super) fn refuse(body: &[&Row<'_>], header: Option<&Row<'_>>) -> Result<(), Unreadable> {
    if body.len() > MOST_ROWS || !(runs_down(body, header) || runs_across(body)) {
        return Ok(());
    }
    let why = "it holds counts, and the tests need the rolls themselves, in the order that they were thrown";
    Err(Unreadable(why.into()))
}

fn is_every_face_or_total(values: &[u64]) -> bool {
    values.iter().copied().eq(1..=6) || values.iter().copied().eq(2..=12)
}

/// Too large to be totals, and not all throws written as `34`.
fn are_large(cells: &[Cell<'_>]) -> bool {
    let large = cells.iter().filter(|cell| cell.number() > Some(12));
    large.count() * 2 > cells.len() && cells.iter().any(|cell| cell.dice().is_none())
}

fn runs_down(body: &[&Row<'_>], header: Option<&Row<'_>>) -> bool {
    let column = |place| Vec::from_iter(body.iter().map(|row| row.cell(place)));
    let numbers = |place| Vec::from_iter(column(place).iter().filter_map(Cell::number));
    let is_tally = |(place, name): (usize, &Cell<'_>)| {
        let outcomes =
            body.iter().map(|row| Vec::from_iter((0..place).map(|it| row.cell(it).text)));
        let is_numbering =
            numbers(place).array_windows().all(|&[one, next]| one.checked_add(1) == Some(next));
        NAMES.iter().any(|it| name.text.to_lowercase().contains(it))
            && !is_numbering
            && BTreeSet::from_iter(outcomes).len() == body.len()
    };
    header.is_some_and(|header| header.cells.iter().enumerate().take(4).any(is_tally))
        || (is_every_face_or_total(&numbers(0)) && are_large(&column(1)) && numbers(2).is_empty())
}

fn runs_across(body: &[&Row<'_>]) -> bool {
    let [top, counts] = body else { return false };
    is_every_face_or_total(&Vec::from_iter(top.cells.iter().filter_map(Cell::number)))
        && are_large(&counts.cells)
}

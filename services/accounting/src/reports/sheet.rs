//! A report's section: columns, rows that pass a search, and totals.

use boxman_engine::{Cents, par::Theory};
use boxman_proto::v1::report::{Column, Row, Section, column::Kind};
use rust_decimal::{Decimal, RoundingStrategy::MidpointAwayFromZero};

const MOST_ROWS: usize = 5000;

/// A report's sections, and its notes.
pub(super) type Made = (Vec<Section>, Vec<String>);

/// A row of cells, each as it displays.
macro_rules! cells {
    ($($cell:expr),+ $(,)?) => { vec![$($cell.to_string()),+] };
}
pub(super) use cells;

#[derive(Default)]
pub(super) struct Filter {
    search: String,
    skip: usize,
}

impl Filter {
    pub fn new(search: &str, skip: u64) -> Self {
        Self { search: search.trim().to_lowercase(), skip: skip.try_into().unwrap_or(usize::MAX) }
    }

    fn passes(&self, row: &Row) -> bool {
        self.search.is_empty()
            || row.cells.iter().any(|cell| cell.to_lowercase().contains(&self.search))
    }
}

pub(super) fn plain(cells: Vec<String>) -> Row {
    Row { cells, flagged: false }
}

/// A column whose name starts with `$` is money, with `#` a count and with `%` a percentage.
fn column(name: &str) -> Column {
    let (kind, name) = match name.split_at_checked(1) {
        Some(("$", name)) => (Kind::Money, name),
        Some(("#", name)) => (Kind::Count, name),
        Some(("%", name)) => (Kind::Percent, name),
        _ => (Kind::Text, name),
    };
    Column { name: name.to_owned(), kind: kind.into() }
}

/// One page of the rows that pass the filter.
pub(super) fn section(
    title: &str,
    columns: &[&str],
    rows: impl IntoIterator<Item = Row>,
    filter: &Filter,
) -> Section {
    let mut rows = rows.into_iter().filter(|row| filter.passes(row)).skip(filter.skip);
    Section {
        title: title.to_owned(),
        columns: columns.iter().map(|name| column(name)).collect(),
        rows: rows.by_ref().take(MOST_ROWS).collect(),
        total: None,
        has_more: rows.next().is_some(),
    }
}

/// The same, with each column of money or counts added up if this page has every row.
pub(super) fn totalled(
    title: &str,
    columns: &[&str],
    rows: impl IntoIterator<Item = Row>,
    filter: &Filter,
) -> Section {
    let section = section(title, columns, rows, filter);
    let sum = |(place, column): (usize, &Column)| {
        let cells =
            section.rows.iter().filter_map(|row| row.cells.get(place)?.parse::<Decimal>().ok());
        match column.kind() {
            _ if place == 0 => "Total".to_owned(),
            Kind::Money => match cells.sum::<Decimal>() {
                sum if sum.scale() < 2 => format!("{sum:.2}"),
                sum => sum.to_string(),
            },
            Kind::Count => cells.sum::<Decimal>().to_string(),
            _ => String::new(),
        }
    };
    let is_whole = filter.skip == 0 && !section.has_more;
    Section {
        total: is_whole.then(|| plain(section.columns.iter().enumerate().map(sum).collect())),
        ..section
    }
}

/// Halves go away from zero.
pub(super) fn two_places(value: Decimal) -> Decimal {
    let mut rounded = value.round_dp_with_strategy(2, MidpointAwayFromZero);
    rounded.rescale(2);
    rounded.set_sign_positive(rounded.is_sign_positive() || rounded.is_zero());
    rounded
}

pub(super) fn dollars(amount: Cents) -> Decimal {
    Decimal::new(amount.get(), 2)
}

/// Theoretical win, unrounded.
pub(super) fn theory_dollars(parts: i64) -> Decimal {
    Decimal::from(parts) / Decimal::from(Theory::PARTS * 100)
}

/// Empty where there is nothing to divide by.
pub(super) fn percent(part: Decimal, whole: Cents) -> String {
    let share = (part * Decimal::ONE_HUNDRED).checked_div(dollars(whole));
    share.map(|share| two_places(share).to_string()).unwrap_or_default()
}

pub(super) fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Who acted.
pub(super) fn by(row: &boxman_proto::cache::Row) -> &str {
    row.actor.strip_prefix("staff:").unwrap_or(&row.actor)
}

/// An amount in the first of two columns if it came in, and in the second if it went out.
pub(super) fn in_and_out(amount: Cents) -> [String; 2] {
    [amount, -amount].map(|side| or_blank(side.is_positive().then_some(side)))
}

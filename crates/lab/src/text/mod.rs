//! Logs of rolls as people keep them. Whatever is not read as a roll is an error or is named in a
//! note; only comments and blank lines go unmentioned.

mod cell;
mod columns;
mod counts;
mod headers;
mod json;
mod lines;
mod lists;
mod rows;
#[cfg(test)]
mod tests;

use boxman_engine::Unreadable;
use cell::Cell;
use lines::Line;

use crate::{Format, Rolls, Sample};

/// How many lines a message names.
const NAMED: usize = 10;

/// What a log's layout says is a roll, before any value has been checked.
struct Found<'a> {
    cells: Vec<Cell<'a>>,
    format: Option<Format>,
    /// The lines with titles, headers or labels.
    passed_over: Vec<usize>,
    /// Which columns were read, if that is not plain.
    columns: Option<String>,
}

/// `columns` are the one or two that hold the rolls, by header or by number. With none, the log shows.
pub fn read_log(
    text: &str,
    format: Option<Format>,
    columns: &[String],
) -> Result<Sample, Unreadable> {
    let Some(values) = json::parse(text) else {
        return read_lines(text, format, columns).map_err(|error| coloured(text).unwrap_or(error));
    };
    // Bare lists of numbers are read like any other bracketed lists.
    json::read(&values, format, columns).unwrap_or_else(|| {
        read_lines(text, format, &[])
            .map_err(|error| if text.contains('{') { json::no_rolls() } else { error })
    })
}

/// A terminal's colour codes hold brackets and digits, and so give errors that mislead.
fn coloured(text: &str) -> Option<Unreadable> {
    let line = text.lines().position(|line| line.contains("\x1b["))? + 1;
    Some(Unreadable(format!(
        "line {line} has a terminal's colour codes; save the log without colour"
    )))
}

fn read_lines(
    text: &str,
    format: Option<Format>,
    columns: &[String],
) -> Result<Sample, Unreadable> {
    let (lines, delimiter) = lines::split(text);
    let lists = if columns.is_empty() { lists::read(&lines, format) } else { None };
    let Found { cells, format, passed_over, columns } =
        lists.unwrap_or_else(|| rows::read(&lines, delimiter, format, columns))?;

    let rolls = match format.map_or_else(|| detect(&cells), Ok)? {
        Format::Faces => Rolls::Faces(values(&cells, Cell::dice, "two faces from 1 to 6")?),
        Format::Totals => Rolls::Totals(values(&cells, Cell::total, "a total from 2 to 12")?),
        Format::Die => Rolls::Die(values(&cells, Cell::face, "a face from 1 to 6")?),
    };
    let mut notes = Vec::new();
    if !passed_over.is_empty() {
        notes.push(format!("Lines with text that was passed over: {}.", listed(&passed_over)));
    }
    let inside = Vec::from_iter(lines.iter().flat_map(Line::later_numbers));
    if !inside.is_empty() {
        notes.push(format!("Lines that go on with a quoted cell: {}.", listed(&inside)));
    }
    notes.extend(columns.map(|columns| format!("Columns that were read: {columns}.")));
    Ok(Sample { rolls, notes })
}

/// The format that explains the most values, so that a wrong one is reported and not read anew.
fn detect(cells: &[Cell<'_>]) -> Result<Format, Unreadable> {
    let fitting = |format| cells.iter().filter(|cell| cell.fits(format)).count();
    let counts = Format::ALL.map(|format| (format, fitting(format)));
    let most = counts.iter().map(|&(_, count)| count).max().unwrap_or(0);
    let best: Vec<_> = counts.iter().filter(|&&(_, count)| count == most).map(|it| it.0).collect();
    match *best.as_slice() {
        [one, other] => Err(Unreadable(format!(
            "its values could be read in two ways; give --format {} or --format {}",
            one.name(),
            other.name()
        ))),
        _ => Ok(best[0]),
    }
}

fn values<'a, T>(
    cells: &[Cell<'a>],
    read: fn(&Cell<'a>) -> Option<T>,
    expected: &str,
) -> Result<Vec<T>, Unreadable> {
    if let Some(values) = cells.iter().map(read).collect() {
        return Ok(values);
    }
    let mut wrong = cells.iter().filter(|cell| read(cell).is_none());
    let describe = |Cell { line, text }: &Cell| {
        format!("line {line}: \"{:.40}\" is not {expected}\n", text.escape_debug().to_string())
    };
    let named: String = wrong.by_ref().take(NAMED).map(describe).collect();
    let more = match wrong.count() {
        0 => String::new(),
        count => format!("and {count} more\n"),
    };
    Err(Unreadable(format!(
        "{named}{more}Correct each, or start its line with # to leave it out. \
         If the log is of another kind, give --format."
    )))
}

fn listed(numbers: &[usize]) -> String {
    let named: Vec<_> = numbers.iter().take(NAMED).map(usize::to_string).collect();
    match numbers.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

//! Logs of rolls as people keep them. Whatever is not read as a roll is an error or is named in a
//! note; only comments and blank lines go unmentioned.

mod cell;
mod columns;
mod lists;
mod rows;
#[cfg(test)]
mod tests;

use boxman_engine::Unreadable;
use cell::Cell;

use crate::{Format, Rolls, Sample};

/// How many lines a message names.
const NAMED: usize = 10;

/// After a `#`, these are a spreadsheet's failures and no comment.
const SHEET_ERRORS: [&str; 7] = ["N/A", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?", "NULL!"];

struct Line<'a> {
    number: usize,
    text: &'a str,
}

/// What a log's layout says is a roll, before any value has been checked.
struct Found<'a> {
    cells: Vec<Cell<'a>>,
    format: Option<Format>,
    /// The lines with titles, headers or labels.
    passed_over: Vec<usize>,
    /// The columns that were read, if there are others.
    columns: Option<Vec<usize>>,
}

pub fn read_log(text: &str, format: Option<Format>) -> Result<Sample, Unreadable> {
    let lines =
        (1..).zip(text.lines()).map(|(number, text)| Line { number, text: uncommented(text) });
    let lines: Vec<_> = lines.filter(|line| line.text.contains(|it| !is_ruling(it))).collect();
    let Found { cells, format, passed_over, columns } =
        lists::read(&lines, format).unwrap_or_else(|| rows::read(&lines, format))?;

    let rolls = match format.map_or_else(|| detect(&cells), Ok)? {
        Format::Faces => Rolls::Faces(values(&cells, Cell::dice, "two faces from 1 to 6")?),
        Format::Totals => Rolls::Totals(values(&cells, Cell::total, "a total from 2 to 12")?),
        Format::Die => Rolls::Die(values(&cells, Cell::face, "a face from 1 to 6")?),
    };
    let mut notes = Vec::new();
    if !passed_over.is_empty() {
        notes.push(format!("Lines with text that was passed over: {}.", listed(&passed_over)));
    }
    if let Some(columns) = columns {
        let places: Vec<_> = columns.iter().map(|column| column + 1).collect();
        notes.push(format!("Columns that were read: {}.", listed(&places)));
    }
    Ok(Sample { rolls, notes })
}

/// A `#` before a digit or a delimiter is a number sign, as in `Roll #12` or a header's `#,`.
fn uncommented(line: &str) -> &str {
    let is_comment = |&(at, _): &(usize, &str)| {
        let (before, after) = (&line[..at], &line[at + 1..]);
        let is_number_sign =
            after.starts_with(|it: char| it.is_ascii_digit() || ",;\t".contains(it));
        let is_apart = before.ends_with(char::is_whitespace) && !is_number_sign;
        (is_apart || before.trim().is_empty())
            && !SHEET_ERRORS.iter().any(|error| after.starts_with(error))
    };
    let starts = line.match_indices('#').chain(line.match_indices("//"));
    &line[..starts.filter(is_comment).map(|(at, _)| at).min().unwrap_or(line.len())]
}

/// What empty rows, code fences and the rules under headers are made of.
fn is_ruling(character: char) -> bool {
    character.is_whitespace() || ",;|-=_+:`\"\u{1a}".contains(character)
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

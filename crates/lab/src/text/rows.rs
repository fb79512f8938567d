//! Logs with a row for each roll, or a run of rolls on each line.

use boxman_engine::Unreadable;

use super::{
    Found, Line,
    cell::{Cell, DASHES},
    columns::{self, Layout},
    counts, headers, lines,
};
use crate::Format;

/// Words that stand where a roll should be, and so are never a title.
const STAND_INS: &str = "one two three four five six seven eight nine ten eleven twelve \
    nan n/a na null none inf -inf infinity error missing";

pub(super) struct Row<'a> {
    line: usize,
    pub cells: Vec<Cell<'a>>,
}

impl<'a> Row<'a> {
    fn split(&Line { number: line, text }: &Line<'a>, delimiter: Option<u8>) -> Self {
        let mut cells: Vec<_> = match delimiter {
            None => words(line, text),
            Some(delimiter) if text.contains('"') => {
                let (record, _) = lines::record(text, delimiter).unwrap_or_default();
                record.iter().map(|field| Cell::new(line, field).into_owned()).collect()
            }
            Some(delimiter) => {
                text.split(char::from(delimiter)).map(|it| Cell::new(line, it)).collect()
            }
        };
        while cells.pop_if(|cell| cell.text.is_empty()).is_some() {}
        // `Shooter 2: 7, 5` has no delimiter after its label.
        if let Some((label, value)) = cells.first().and_then(|cell| cell.text.rsplit_once(": ")) {
            let parts = [label, value].map(|text| Cell::new(line, text).into_owned());
            if parts[1].is_value() {
                cells.splice(..1, parts);
            }
        }
        Self { line, cells }
    }

    pub fn cell(&self, column: usize) -> Cell<'a> {
        self.cells.get(column).cloned().unwrap_or_else(|| Cell::new(self.line, ""))
    }

    fn filled(&self) -> impl Iterator<Item = &Cell<'a>> {
        self.cells.iter().filter(|cell| !cell.text.is_empty())
    }

    fn starts_with_word(&self) -> bool {
        self.filled().next().is_some_and(Cell::has_word)
    }

    fn has_values(&self) -> bool {
        self.cells.iter().any(Cell::is_value)
    }

    /// Whether it is text, and not a roll gone wrong. `column` is the first that holds rolls.
    fn is_title(&self, column: usize, is_at_top: bool, is_delimited: bool) -> bool {
        let first = self.filled().next().map(|cell| cell.text.to_lowercase()).unwrap_or_default();
        let is_long = first.chars().filter(|it| it.is_alphabetic()).count() >= 3;
        let stands_in = first.starts_with('#') || STAND_INS.split(' ').any(|word| word == first);
        let is_prose = match self.filled().count() {
            1 => first.contains([' ', ':']),
            _ => !is_delimited,
        };
        let is_heading = !self.has_values() && self.cells.iter().any(Cell::has_word);
        let is_roll = stands_in && (self.has_values() || self.filled().count() == 1);
        !(is_roll || self.cell(column).is_value())
            && if is_at_top { is_long || is_heading } else { is_long && is_prose }
    }
}

/// `3 - 4` stays one word.
fn words(line: usize, text: &str) -> Vec<Cell<'_>> {
    let (mut cells, mut is_joining) = (Vec::<Cell>::new(), false);
    for word in text.split_whitespace() {
        let is_dash = word.strip_prefix(DASHES) == Some("");
        match cells.last_mut() {
            Some(last) if is_joining || (is_dash && last.face().is_some()) => {
                last.text.to_mut().push_str(word);
                is_joining = is_dash;
            }
            _ => cells.push(Cell::new(line, word)),
        }
    }
    cells
}

pub(super) fn read<'a>(
    lines: &[Line<'a>],
    delimiter: Option<u8>,
    format: Option<Format>,
    asked: &[String],
) -> Result<Found<'a>, Unreadable> {
    let rows = lines.iter().map(|line| Row::split(line, delimiter));
    let rows: Vec<_> = rows.filter(|row| !row.cells.is_empty()).collect();

    // In a log whose rows start with a value, one that starts with a word says nothing of columns.
    let valued = || rows.iter().filter(|row| row.has_values());
    let is_labelled =
        valued().filter(|row| row.starts_with_word()).count() * 3 > valued().count() * 2;
    let body: Vec<_> = valued().filter(|row| is_labelled || !row.starts_with_word()).collect();
    let Some(top) = body.first().map(|row| row.line) else {
        return Err(Unreadable("it holds no rolls".into()));
    };
    let above = || rows.iter().filter(|row| row.line < top && row.cells.len() > 1).rev();
    let header = above().find(|row| delimiter.is_some() && !row.has_values()).or(above().next());
    let (layout, format) = if asked.is_empty() {
        counts::refuse(&body, header)?;
        columns::choose(&body, header, delimiter.is_some(), format)?
    } else {
        headers::find(asked, &body, header, format)?
    };

    let mut found = Found { cells: Vec::new(), format, passed_over: Vec::new(), columns: None };
    let width = body.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    if width > layout.columns().len() || !layout.columns().is_sorted() {
        found.columns =
            Some(headers::describe(layout.columns(), header.filter(|it| it.cells.len() >= width)));
    }
    let texts = |row: &Row<'a>| row.cells.iter().map(|it| it.text.clone()).collect::<Vec<_>>();
    let mut titles = Vec::new();
    for row in &rows {
        let is_at_top = found.cells.is_empty();
        let is_under_header = delimiter.is_some() && header.is_some_and(|it| it.line < row.line);
        let is_roll = (is_under_header || (is_labelled && !is_at_top))
            && layout.columns().iter().any(|&column| row.cell(column).is_value());
        if (!is_roll && row.is_title(layout.columns()[0], is_at_top, delimiter.is_some()))
            || (!row.has_values() && titles.contains(&texts(row)))
        {
            titles.extend(is_at_top.then(|| texts(row)));
            found.passed_over.push(row.line);
        } else {
            found.cells.extend(take(row, &layout)?);
        }
    }
    Ok(found)
}

fn take<'a>(row: &Row<'a>, layout: &Layout) -> Result<Vec<Cell<'a>>, Unreadable> {
    let next = row.cell(layout.columns().iter().max().map_or(0, |last| last + 1));
    match *layout {
        Layout::Run(ref columns) => {
            let cells = row.cells.iter().skip(columns[0]).filter(|cell| !cell.text.is_empty());
            Ok(cells.cloned().collect())
        }
        Layout::One { is_last: true, .. } | Layout::Two { is_last: true, .. }
            if next.is_value() =>
        {
            let extra = next.text;
            Err(Unreadable(format!("line {}: {extra:?} is one value too many", row.line)))
        }
        Layout::One { columns: [column], .. } => Ok(vec![row.cell(column)]),
        Layout::Two { columns: [first, second], .. } => {
            Ok(vec![row.cell(first).joined(&row.cell(second))])
        }
    }
}

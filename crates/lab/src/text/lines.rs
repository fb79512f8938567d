//! A log's lines without their comments, and what its cells are split by.

use csv::StringRecord;

/// A comma comes last, since beside any other it is a decimal mark or part of a remark.
const DELIMITERS: [u8; 4] = *b"\t;|,";

/// After a `#`, these are a spreadsheet's failures and no comment.
const SHEET_ERRORS: [&str; 7] = ["N/A", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?", "NULL!"];

/// One line, or several that a quoted cell holds together.
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn later_numbers(&self) -> impl Iterator<Item = usize> {
        (self.number + 1..).take(self.text.matches('\n').count())
    }
}

pub(super) fn split(text: &str) -> (Vec<Line<'_>>, Option<u8>) {
    let delimiter = delimiter(&lines(text, None));
    (lines(text, delimiter), delimiter)
}

fn lines(mut rest: &str, delimiter: Option<u8>) -> Vec<Line<'_>> {
    let (mut lines, mut number) = (Vec::new(), 1);
    while !rest.is_empty() {
        let first = rest.split('\n').next().unwrap_or(rest);
        let is_open = uncommented(first).matches('"').count() % 2 == 1;
        let whole =
            delimiter.filter(|_| is_open).and_then(|delimiter| long_record(rest, delimiter));
        let line = Line { number, text: whole.unwrap_or_else(|| uncommented(first)) };
        number += 1 + line.later_numbers().count();
        rest = rest.get(whole.unwrap_or(first).len() + 1..).unwrap_or_default();
        lines.extend(line.text.contains(|it| !is_ruling(it)).then_some(line));
    }
    lines
}

/// The first record of a text, and how many bytes it takes.
pub(super) fn record(text: &str, delimiter: u8) -> Option<(StringRecord, usize)> {
    let (mut builder, mut record) = (csv::ReaderBuilder::new(), StringRecord::new());
    builder.delimiter(delimiter).has_headers(false).buffer_capacity(256);
    let mut reader = builder.from_reader(text.as_bytes());
    reader.read_record(&mut record).ok()?;
    Some((record, reader.position().byte().try_into().ok()?))
}

/// `None` unless each cell with a line break is properly closed: a stray quote must swallow no rolls.
fn long_record(text: &str, delimiter: u8) -> Option<&str> {
    let (record, length) = record(text, delimiter)?;
    let whole = text.get(..length)?.trim_end_matches('\n');
    let is_closed = |cell: &str| whole.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
    (whole.contains('\n') && record.iter().filter(|cell| cell.contains('\n')).all(is_closed))
        .then_some(whole)
}

fn delimiter(lines: &[Line<'_>]) -> Option<u8> {
    let has_digit = |text: &&str| text.contains(|it: char| it.is_ascii_digit());
    let texts: Vec<_> = lines.iter().map(|line| line.text).filter(has_digit).collect();
    let with = |delimiter: u8| {
        let has_it =
            |text: &&&str| text.split('"').step_by(2).any(|it| it.contains(char::from(delimiter)));
        texts.iter().filter(has_it).count()
    };
    DELIMITERS.into_iter().find(|&delimiter| with(delimiter) * 2 >= texts.len().max(1))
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
    let last_quote = line.rfind('"').unwrap_or(0);
    let (mut quotes, mut counted) = (0, 0);
    let mut is_quoted = |at: usize| {
        quotes += line[std::mem::replace(&mut counted, at)..at].matches('"').count();
        quotes % 2 == 1 && at < last_quote
    };
    let starts = line
        .match_indices(['#', '/'])
        .filter(|&(at, mark)| mark == "#" || line[at..].starts_with("//"));
    &line[..starts
        .filter(is_comment)
        .map(|(at, _)| at)
        .find(|&at| !is_quoted(at))
        .unwrap_or(line.len())]
}

/// What empty rows, code fences and the rules under headers are made of.
fn is_ruling(character: char) -> bool {
    character.is_whitespace() || ",;|-=_+:`\"\u{1a}".contains(character)
}

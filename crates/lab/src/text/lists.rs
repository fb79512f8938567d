//! Logs of bracketed lists, such as `Shooter 2: [6, 8, 11, 7]`. A list may run over several lines.

use boxman_engine::Unreadable;

use super::{Found, Line, cell::Cell};
use crate::Format;

const OPENING: [char; 2] = ['[', '('];
const CLOSING: [char; 2] = [']', ')'];

fn cells(line: usize, text: &str) -> impl Iterator<Item = Cell<'_>> {
    let words = text.split(|it: char| it.is_whitespace() || ",;".contains(it));
    words.map(move |word| Cell::new(line, word)).filter(|cell| !cell.text.is_empty())
}

#[derive(Default)]
struct Scan<'a> {
    /// A line of bare values among the lists is one more.
    lists: Vec<Vec<Cell<'a>>>,
    open: Vec<usize>,
    bracketed: usize,
    bare: usize,
    outside: Vec<usize>,
}

impl<'a> Scan<'a> {
    fn line(&mut self, &Line { number, text }: &Line<'a>) {
        let starts_with_value = cells(number, text).next().is_some_and(|cell| cell.is_value());
        if self.open.is_empty() && !text.contains(OPENING) && starts_with_value {
            self.lists.push(cells(number, text).collect());
            self.bare += 1;
            return;
        }
        let mut rest = text;
        for piece in text.split_inclusive(|it| OPENING.contains(&it) || CLOSING.contains(&it)) {
            rest = &rest[piece.len()..];
            let found: Vec<_> =
                cells(number, piece.trim_end_matches(OPENING).trim_end_matches(CLOSING)).collect();
            match self.lists.last_mut() {
                Some(list) if !self.open.is_empty() => {
                    self.bracketed += found.iter().filter(|cell| cell.is_value()).count();
                    list.extend(found);
                }
                _ if found.is_empty() || self.outside.last() == Some(&number) => {}
                _ => self.outside.push(number),
            }
            // A remark in round brackets is part of a title or a label.
            let is_remark =
                || rest.split(CLOSING).next().unwrap_or(rest).contains(char::is_alphabetic);
            if piece.ends_with('[') || (piece.ends_with('(') && !is_remark()) {
                self.open.push(number);
                self.lists.push(Vec::new());
            } else if piece.ends_with(CLOSING) {
                self.open.pop();
            }
        }
    }
}

/// `None` if the rolls are not in lists, whatever other brackets the log has.
pub(super) fn read<'a>(
    lines: &[Line<'a>],
    format: Option<Format>,
) -> Option<Result<Found<'a>, Unreadable>> {
    lines.iter().find(|line| line.text.contains(OPENING))?;
    let mut scan = Scan::default();
    lines.iter().for_each(|line| scan.line(line));
    let Scan { mut lists, open, bracketed, bare, outside } = scan;
    if bracketed <= bare || bracketed < outside.len() / 2 {
        return None;
    } else if let Some(line) = open.first() {
        return Some(Err(Unreadable(format!("line {line}: this list is never closed"))));
    }
    lists.retain(|list| !list.is_empty());

    let are_faces =
        |list: &&Vec<Cell>| list.len() == 2 && list.iter().all(|it| it.fits(Format::Die));
    let are_throws = format.is_none_or(|format| format == Format::Faces)
        && lists.iter().filter(are_faces).count() * 3 >= lists.len() * 2;
    let cells = lists.into_iter().flat_map(|list| match list.as_slice() {
        [first, second] if are_throws => vec![first.joined(second)],
        _ => list,
    });
    let format = are_throws.then_some(Format::Faces).or(format);
    Some(Ok(Found { cells: cells.collect(), format, passed_over: outside, columns: None }))
}

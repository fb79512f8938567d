//! Columns by their names: those that were asked for, and which die is the first.

use boxman_engine::Unreadable;

use super::{NAMED, columns::Layout, rows::Row};
use crate::Format;

fn name(place: usize, header: Option<&Row<'_>>) -> Option<String> {
    let name = header?.cell(place).text.replace(char::is_control, " ");
    (!name.is_empty()).then(|| format!("{name:.40}"))
}

/// Such as `2 (red), 3 (white)`.
pub(super) fn describe(places: &[usize], header: Option<&Row<'_>>) -> String {
    let describe = |&place: &usize| match name(place, header) {
        Some(name) => format!("{} ({name})", place + 1),
        None => (place + 1).to_string(),
    };
    let more = if places.len() > NAMED { " and more" } else { "" };
    Vec::from_iter(places.iter().take(NAMED).map(describe)).join(", ") + more
}

/// What can be typed for a column, with no quotes round it.
pub(super) fn handle(place: usize, header: Option<&Row<'_>>) -> String {
    let name = name(place, header).filter(|name| name.chars().all(char::is_alphanumeric));
    name.unwrap_or_else(|| (place + 1).to_string())
}

/// Which die a name stands for, counted from 1: `die2`, `Die B`, `second`.
pub(super) fn die_number(name: &str) -> Option<u8> {
    let name = name.to_lowercase();
    let word = |word| match word {
        "first" | "one" | "a" | "diea" | "dieone" | "firstdie" => Some(1),
        "second" | "two" | "b" | "dieb" | "dietwo" | "seconddie" => Some(2),
        _ => None,
    };
    let number = name.split(|it: char| !it.is_ascii_digit()).find_map(|digits| digits.parse().ok());
    name.split(|it: char| !it.is_alphabetic()).find_map(word).or(number)
}

pub(super) fn in_order(mut dice: [usize; 2], header: Option<&Row<'_>>) -> [usize; 2] {
    if let [Some(left), Some(right)] = dice.map(|place| die_number(&name(place, header)?))
        && left > right
    {
        dice.reverse();
    }
    dice
}

/// A header's name comes before a column's number.
pub(super) fn find(
    asked: &[String],
    body: &[&Row<'_>],
    header: Option<&Row<'_>>,
    format: Option<Format>,
) -> Result<(Layout, Option<Format>), Unreadable> {
    let all = Vec::from_iter(0..body.iter().map(|row| row.cells.len()).max().unwrap_or(0));
    let place = |asked: &String| {
        let wanted = asked.trim().to_lowercase();
        let is_named =
            |&place: &usize| header.is_some_and(|it| it.cell(place).text.to_lowercase() == wanted);
        let numbered =
            || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|it| all.contains(it));
        all.iter().copied().find(is_named).or_else(numbered).ok_or_else(|| {
            Unreadable(format!(
                "it has no column {asked:?}; its columns are {}",
                describe(&all, header)
            ))
        })
    };
    match asked.iter().map(place).collect::<Result<Vec<_>, _>>()?[..] {
        [only] => Ok((Layout::One { columns: [only], is_last: false }, format)),
        [first, second] if first != second && format.is_none_or(|it| it == Format::Faces) => {
            Ok((Layout::Two { columns: [first, second], is_last: false }, Some(Format::Faces)))
        }
        _ => Err(Unreadable(
            "--columns takes one column of any format, or two different ones with a die in each"
                .into(),
        )),
    }
}

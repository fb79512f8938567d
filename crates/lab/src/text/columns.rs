//! Which columns hold the rolls. The values decide; a header breaks a tie, and says which die is which.

use boxman_engine::Unreadable;

use super::{cell::Cell, headers, rows::Row};
use crate::Format;

/// Where the rolls are in a row. With `is_last`, no column of values follows, so a value that does
/// is a mistake.
pub(super) enum Layout {
    One {
        columns: [usize; 1],
        is_last: bool,
    },
    Two {
        columns: [usize; 2],
        is_last: bool,
    },
    /// Every cell from the first of these on is a roll.
    Run(Vec<usize>),
}

impl Layout {
    pub fn columns(&self) -> &[usize] {
        match self {
            Self::One { columns, .. } => columns,
            Self::Two { columns, .. } => columns,
            Self::Run(columns) => columns,
        }
    }
}

struct Column<'r, 'a> {
    place: usize,
    name: String,
    cells: Vec<&'r Cell<'a>>,
}

impl Column<'_, '_> {
    fn share(&self, is_so: impl Fn(&Cell<'_>) -> bool) -> f64 {
        self.cells.iter().filter(|cell| is_so(cell)).count() as f64 / self.cells.len() as f64
    }

    /// Two in five totals would pass for a face, so it takes more than that.
    fn holds(&self, format: Format) -> bool {
        self.share(|cell| cell.fits(format)) >= 0.6
    }

    /// How often a value is the one above it plus `step`.
    fn steps_by(&self, step: u64) -> f64 {
        let is_step = |[above, cell]: &&[&Cell; 2]| {
            cell.number()
                .is_some_and(|it| above.number().map(|it| it.saturating_add(step)) == Some(it))
        };
        self.cells.array_windows().filter(is_step).count() as f64 / (self.cells.len() - 1) as f64
    }

    /// A roll's number. In a few rows, beside one other column, it could as well be a die.
    fn is_counter(&self, columns: usize) -> bool {
        let could_be = |format| self.share(|cell| cell.fits(format)) == 1.0;
        match self.steps_by(1) {
            1.0 => self.cells.len() > 2 && (columns > 2 || !could_be(Format::Die)),
            steps => steps >= 0.8 && !Format::ALL.into_iter().any(could_be),
        }
    }

    /// The number of a table, a session or a shooter.
    fn is_steady(&self) -> bool {
        self.cells.len() > 3 && self.steps_by(0) >= 0.7
    }

    fn is_named(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name.contains(name))
    }
}

type Columns<'c, 'r, 'a> = Vec<&'c Column<'r, 'a>>;

/// Leaves out what `is_kept` rejects, if there are too many and enough would remain.
fn narrow(columns: &mut Columns<'_, '_, '_>, wanted: usize, is_kept: impl Fn(&Column) -> bool) {
    if columns.iter().filter(|column| is_kept(column)).count() >= wanted {
        columns.retain(|column| is_kept(column));
    }
}

/// Also gives the format, if it was given or the layout settles it.
pub(super) fn choose(
    body: &[&Row<'_>],
    header: Option<&Row<'_>>,
    is_delimited: bool,
    format: Option<Format>,
) -> Result<(Layout, Option<Format>), Unreadable> {
    let all = gather(body, header);
    let mut columns: Columns = all.iter().filter(|it| it.cells.len() * 2 >= body.len()).collect();
    let (count, last) = (columns.len(), columns.last().map_or(0, |column| column.place));
    narrow(&mut columns, 1, |column| !column.is_counter(count));
    // Among words, a title cannot be told from a header, except by its length.
    let is_headed = header.is_some_and(|header| {
        let width = body.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        if is_delimited {
            header.cells.len() > last
        } else {
            header.cells.len() == width && width < 6
        }
    });
    let is_last =
        |place| place == last && header.is_none_or(|it| !is_headed || it.cells.len() <= last + 1);

    if format.is_none_or(|format| format == Format::Faces)
        && let Some(columns @ [_, second]) = two_dice(&columns, is_headed || format.is_some())
    {
        let columns = headers::in_order(columns, header.filter(|_| is_headed));
        return Ok((Layout::Two { columns, is_last: is_last(second) }, Some(Format::Faces)));
    }
    let formats = || Format::ALL.into_iter().filter(|&it| format.is_none_or(|given| given == it));
    let is_ragged = all.iter().any(|column| column.place > last);
    if let [first, rest @ ..] = columns.as_slice()
        && !is_headed
        && (is_ragged || !rest.is_empty())
        && formats().any(|format| columns.iter().all(|column| column.holds(format)))
    {
        // A grid of faces could be one die, or two dice side by side.
        if format.is_none() && columns.iter().all(|column| column.holds(Format::Die)) {
            return Err(several(&columns, None));
        }
        let places = all.iter().map(|column| column.place).filter(|&place| place >= first.place);
        return Ok((Layout::Run(places.collect()), format));
    }

    narrow(&mut columns, 1, |column| formats().any(|format| column.holds(format)));
    narrow(&mut columns, 1, |column| !column.is_steady());
    narrow(&mut columns, 1, |column| format.is_none() && column.holds(Format::Faces));
    narrow(&mut columns, 1, |column| column.is_named(&["total", "sum", "result", "die", "dice"]));
    narrow(&mut columns, 1, |column| column.is_named(&["roll", "throw", "face"]));
    match *columns.as_slice() {
        [] => Err(Unreadable("no column of it holds rolls".into())),
        [&Column { place, .. }] => {
            Ok((Layout::One { columns: [place], is_last: is_last(place) }, format))
        }
        _ => Err(several(&columns, header.filter(|_| is_headed))),
    }
}

/// The columns in which most of what is written has the shape of a value.
fn gather<'r, 'a>(body: &[&'r Row<'a>], header: Option<&Row<'_>>) -> Vec<Column<'r, 'a>> {
    let mut all = Vec::<Column>::new();
    for (place, cell) in body.iter().flat_map(|row| row.cells.iter().enumerate()) {
        if place == all.len() {
            let name = header.map(|header| header.cell(place).text.to_lowercase());
            all.push(Column { place, name: name.unwrap_or_default(), cells: Vec::new() });
        }
        all[place].cells.extend((!cell.text.is_empty()).then_some(cell));
    }
    all.retain(|column| column.share(|cell| cell.is_value()) >= 0.5);
    all
}

/// With `has_extras`, other columns of numbers are to be expected, and cast no doubt.
fn two_dice(columns: &Columns<'_, '_, '_>, has_extras: bool) -> Option<[usize; 2]> {
    let mut dice: Columns = columns.iter().copied().filter(|it| it.holds(Format::Die)).collect();
    let add_up = |first: &Column, second: &Column, sum: &Column| {
        let rows = first.cells.iter().zip(&second.cells).zip(&sum.cells);
        let is_sum = |((first, second), sum): &((&&Cell, &&Cell), &&Cell)| {
            first.number().zip(second.number()).and_then(|(a, b)| a.checked_add(b)) == sum.number()
        };
        rows.filter(is_sum).count() * 3 >= sum.cells.len() * 2
    };
    narrow(&mut dice, 2, |column| column.is_named(&["die", "dice", "face", "d1", "d2"]));
    narrow(&mut dice, 2, |column| !column.is_steady());
    match (dice.as_slice(), columns.as_slice()) {
        ([first, second, sum], _) if add_up(first, second, sum) => {
            Some([first.place, second.place])
        }
        ([first, second], _) => {
            let mut others =
                columns.iter().filter(|it| ![first.place, second.place].contains(&it.place));
            let is_rival = |other: &&Column| {
                other.holds(Format::Totals) && !other.is_steady() && !add_up(first, second, other)
            };
            (has_extras || !others.any(is_rival)).then_some([first.place, second.place])
        }
        // The other column may be a die with impossible values, which must not pass for totals.
        ([die], [first, second]) if !die.is_steady() => {
            let is_apart = |it: &&Column| it.holds(Format::Faces) || it.is_named(&["total", "sum"]);
            (!columns.iter().any(is_apart)).then_some([first.place, second.place])
        }
        _ => None,
    }
}

fn several(columns: &Columns<'_, '_, '_>, header: Option<&Row<'_>>) -> Unreadable {
    let places = Vec::from_iter(columns.iter().map(|column| column.place));
    let example =
        Vec::from_iter(places.iter().take(2).map(|&place| headers::handle(place, header)));
    // With no header, they may all be rolls of one kind.
    let or = if header.is_some() { "" } else { ", or give --format to read them all" };
    Unreadable(format!(
        "columns {} could all hold rolls; choose one, or the two dice, as in --columns {}{or}",
        headers::describe(&places, header),
        example.join(",")
    ))
}

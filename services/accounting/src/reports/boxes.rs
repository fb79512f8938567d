//! Each time that a validator reported its box out, and which drop that box went with.

use std::collections::BTreeMap;

use boxman_proto::{
    cache::row::Kind,
    v1::report::{Row, Section},
};

use super::{
    scope::Scope,
    sheet::{Filter, cells, section},
};
use crate::books::BoxEvent;

/// A seat takes no bill from when its box is pulled until its tilt is cleared. So a drop in between
/// has that box's meter exactly, and with none the box was away with cash in it.
pub(super) fn taken_out(scope: &Scope, filter: &Filter) -> Section {
    let (from, until) = (scope.start_of(scope.first), scope.start_of(scope.last.next()));
    let (mut rows, mut waiting) = (Vec::<Row>::new(), BTreeMap::new());
    for row in scope.projections.events(from, until).filter(|row| scope.has(&row.table)) {
        let Some(Kind::Event(event)) = &row.kind else { continue };
        let Some(event) = BoxEvent::of(&event.text) else { continue };
        let out: &mut BTreeMap<u32, usize> = waiting.entry(row.table.clone()).or_default();
        let (ended, how) = match event {
            BoxEvent::TakenOut { seat } => {
                out.insert(seat, rows.len());
                let cells = cells![scope.time(row.time), row.table, seat, "", "No drop yet"];
                rows.push(Row { cells, flagged: true });
                continue;
            }
            BoxEvent::Dropped { number } => {
                (Vec::from_iter(std::mem::take(out).into_values()), Some(number))
            }
            BoxEvent::Cleared { seat } => (Vec::from_iter(out.remove(&seat)), None),
        };
        for place in ended {
            let end = match how {
                Some(number) => cells![number, "Went to be counted"],
                None => cells!["", "Back in service with no drop"],
            };
            rows[place].cells.splice(3.., end);
            rows[place].flagged = how.is_none();
        }
    }
    section("Boxes taken out", &["Time", "Table", "Seat", "Drop", "Then"], rows, filter)
}

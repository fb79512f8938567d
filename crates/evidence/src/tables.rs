//! Following tables through their entries, as recovery does.

use std::{collections::BTreeMap, ops::ControlFlow};

use boxman_audit::{Audit, unreadable};
use boxman_engine::{LogName, Machine, Moment, floor::Kind, table::Table};
use boxman_ledger::{Charter, decode_decision};
use boxman_proto::{
    Malformed, Record,
    v1::{self, entry::Body},
};
use boxman_recall::Entry;

use crate::{Result, unusable};

/// Is shown each of a table's decisions, with the table as it was before.
pub type TableVisit<'a> = dyn FnMut(&Table, Entry<'_>) -> ControlFlow<()> + 'a;

/// Whether a table is to be taken from this state: its first, or one that upgrades it.
fn starts_anew(state: &v1::State, table: Option<&Table>) -> Result<bool, Malformed> {
    let charter = Charter::of(state)?;
    Ok(charter.kind == Kind::Table && table.is_none_or(|table| table.version != charter.version))
}

/// Gives the table as it was where `visit` stopped, or else at its end.
pub fn follow_table(
    audit: &Audit,
    name: &str,
    visit: &mut TableVisit<'_>,
) -> Result<(LogName, Table)> {
    let name: LogName = name.parse().map_err(|error| unusable(format!("{error}")))?;
    let mut tables = follow_tables(audit, std::slice::from_ref(&name), &mut |_, table, entry| {
        visit(table, entry)
    })?;
    tables.pop_first().ok_or_else(|| unusable(format!("{name} is not a table")))
}

/// `visit` must leave the table as it finds it.
pub(crate) fn follow_tables(
    audit: &Audit,
    logs: &[LogName],
    visit: &mut dyn FnMut(&LogName, &mut Table, Entry<'_>) -> ControlFlow<()>,
) -> Result<BTreeMap<LogName, Table>> {
    let mut tables = BTreeMap::new();
    audit.entries(logs, &mut |log, stored| {
        let mut step = || {
            match (&stored.entry.body, tables.get_mut(log)) {
                (Some(Body::State(state)), table) if starts_anew(state, table.as_deref())? => {
                    tables.insert(log.clone(), Table::decode(&state.machine)?);
                }
                (Some(Body::Decision(decision)), Some(table)) => {
                    let (command, events) = decode_decision::<Table>(decision)?;
                    let (at, time) = (stored.position(), Moment(stored.entry.time));
                    let (actor, command, events) = (&*stored.entry.actor, &command, &*events);
                    let entry = Entry { index: at.index, time, actor, command, events };
                    if visit(log, table, entry).is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                    table.apply(command, events, at).map_err(|breach| Malformed(breach.0))?;
                }
                _ => {}
            }
            Ok(ControlFlow::Continue(()))
        };
        step().map_err(|why: Malformed| unreadable(stored, why))
    })?;
    Ok(tables)
}

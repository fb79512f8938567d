//! Reading entries in order, for the commands that show them and do not judge them.

use std::{collections::BTreeMap, ops::ControlFlow};

use boxman_engine::{
    Hash, LogName, Machine, Moment,
    floor::{Floor, Kind},
    table::Table,
};
use boxman_ledger::{Charter, LedgerError, Stored, decode_decision};
use boxman_proto::{
    Malformed, Record,
    v1::{self, entry::Body},
};
use boxman_recall::Entry;

use crate::{Audit, Result};

/// Is shown each of a table's decisions, with the table as it was before.
pub type TableVisit<'a> = dyn FnMut(&Table, Entry<'_>) -> ControlFlow<()> + 'a;

fn unreadable(stored: &Stored, why: impl std::fmt::Display) -> LedgerError {
    let (index, log) = (stored.entry.index, &stored.entry.log);
    let why = crate::report::printable(&why);
    LedgerError::Setup(format!(
        "entry {index} of {log} cannot be read: {why}; `boxman audit` says more"
    ))
}

/// Whether a table is to be taken from this state: its first, or one that upgrades it.
fn starts_anew(state: &v1::State, table: Option<&Table>) -> Result<bool, Malformed> {
    let charter = Charter::of(state)?;
    Ok(charter.kind == Kind::Table && table.is_none_or(|table| table.version != charter.version))
}

impl Audit {
    /// The entries of these logs, or with none named of all, each log's in its own order.
    ///
    /// It checks the links between them, and nothing else.
    pub fn entries(
        &self,
        logs: &[LogName],
        visit: &mut dyn FnMut(&LogName, &Stored) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let is_wanted = |log: &LogName| logs.is_empty() || logs.contains(log);
        let mut lasts = BTreeMap::<LogName, (u64, Hash)>::new();
        for source in self.sources.values() {
            // A log is checkpointed before it takes its first command.
            let listed = source.checkpoints.as_ref().ok().filter(|listed| !listed.is_empty());
            let is_elsewhere = match source.exported() {
                Some(exported) => !is_wanted(&exported.log),
                None => listed.is_some_and(|listed| !listed.keys().any(is_wanted)),
            };
            for commit in source.commits().take_while(|_| !is_elsewhere) {
                for (log, stored) in commit?.into_iter().filter(|(log, _)| is_wanted(log)) {
                    let last = lasts.insert(log.clone(), (stored.entry.index, stored.hash));
                    if last.is_some_and(|(index, hash)| {
                        stored.entry.index.checked_sub(1) != Some(index)
                            || stored.entry.previous != hash.0[..]
                    }) {
                        return Err(unreadable(&stored, "it does not follow the entry before"));
                    }
                    if visit(&log, &stored)?.is_break() {
                        return Ok(());
                    }
                }
            }
        }
        match logs.iter().find(|log| !lasts.contains_key(*log)) {
            Some(log) => Err(LedgerError::Setup(format!("there is no log called {log}"))),
            None => Ok(()),
        }
    }

    /// The floor as its log leaves it.
    pub fn last_floor(&self) -> Result<Floor> {
        let mut floor = None::<Floor>;
        self.entries(&[LogName::floor()], &mut |_, stored| {
            let mut step = || match (&stored.entry.body, &mut floor) {
                (Some(Body::State(state)), floor) => {
                    Floor::decode(&state.machine).map(|state| *floor = Some(state))
                }
                (Some(Body::Decision(decision)), Some(floor)) => {
                    let (command, events) = decode_decision::<Floor>(decision)?;
                    floor.apply(&command, &events, stored.position()).map_err(|it| Malformed(it.0))
                }
                _ => Err(Malformed("it cannot stand here".into())),
            };
            step().map(ControlFlow::Continue).map_err(|why| unreadable(stored, why))
        })?;
        floor.ok_or_else(|| LedgerError::Setup("the floor's own log is missing".into()))
    }

    /// Gives the table as it was where `visit` stopped, or else at its end.
    pub fn follow_table(&self, name: &str, visit: &mut TableVisit<'_>) -> Result<(LogName, Table)> {
        let name: LogName = name.parse().map_err(|error| LedgerError::Setup(format!("{error}")))?;
        let mut tables = self
            .follow_tables(std::slice::from_ref(&name), &mut |_, table, entry| {
                visit(table, entry)
            })?;
        tables.pop_first().ok_or_else(|| LedgerError::Setup(format!("{name} is not a table")))
    }

    /// Applies the recorded events, as recovery does. `visit` must leave the table as it finds it.
    pub(crate) fn follow_tables(
        &self,
        logs: &[LogName],
        visit: &mut dyn FnMut(&LogName, &mut Table, Entry<'_>) -> ControlFlow<()>,
    ) -> Result<BTreeMap<LogName, Table>> {
        let mut tables = BTreeMap::new();
        self.entries(logs, &mut |log, stored| {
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
}

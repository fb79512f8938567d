//! Reading entries in order, for the commands that show them and do not judge them.

use std::{collections::BTreeMap, ops::ControlFlow};

use boxman_engine::{Hash, LogName, Machine, floor::Floor};
use boxman_proto::{Malformed, Record, v1::entry::Body};
use boxman_tlog::{Stored, decode_decision};

use crate::{Audit, Error, Result};

/// For a reader who cannot get past this entry.
pub fn unreadable(stored: &Stored, why: impl std::fmt::Display) -> Error {
    let (index, log) = (stored.entry.index, &stored.entry.log);
    let why = crate::report::printable(&why);
    Error::Unusable(format!(
        "entry {index} of {log} cannot be read: {why}; `boxman audit` says more"
    ))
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
            Some(log) => Err(Error::Unusable(format!("there is no log called {log}"))),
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
        floor.ok_or_else(|| Error::Unusable("the floor's own log is missing".into()))
    }
}

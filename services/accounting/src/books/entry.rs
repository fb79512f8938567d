//! An entry as the books read it, and the rows that they file under it.

use std::collections::BTreeMap;

use boxman_engine::{
    Account, LogName, Moment, Position,
    cage::{self, Cage},
    dome,
    floor::{self, Kind},
    table::{self, Table},
};
use boxman_ledger::{LONGEST_GAP, Secret, Stored, decode_decision, decode_events};
use boxman_proto::{
    Malformed, Record, Wire,
    cache::{Row, row},
    v1::{self, entry},
};
use prost::{Message, bytes::Bytes};

use crate::projections::{Batch, List};

pub(crate) struct Entry {
    pub log: LogName,
    pub at: Position,
    pub time: Moment,
    pub actor: String,
    pub body: Body,
}

pub(crate) enum Body {
    TableState(Box<Table>),
    Table(Vec<table::Event>),
    CageState(Box<Cage>),
    Cage(Box<cage::Command>, Vec<cage::Event>),
    Dome(Vec<dome::Event>),
    Floor(Vec<floor::Event>),
    Upgrade(floor::Upgrade),
    /// No entry: a writer has taken the partition over. Its epoch stands for the index.
    Takeover,
}

impl Entry {
    pub fn read_commit(
        kind: Kind,
        partition: &LogName,
        commit: Bytes,
        entries: &mut Vec<Self>,
    ) -> Result<(), Malformed> {
        let commit = v1::Commit::decode(commit)?;
        entries.extend(commit.takeover.filter(|_| kind != Kind::Floor).map(|takeover| Self {
            log: partition.clone(),
            at: Position { index: commit.epoch, ..Position::default() },
            time: Moment(takeover.time),
            actor: "ledger".into(),
            body: Body::Takeover,
        }));
        for stored in commit.entries {
            let stored = Stored::decode(stored)?;
            let (at, v1::Entry { log, time, actor, body, .. }) = (stored.position(), stored.entry);
            if let Some(body) = Body::read(kind, &actor, body)? {
                entries.push(Self {
                    log: Wire::from_wire(log)?,
                    at,
                    time: Moment(time),
                    actor,
                    body,
                });
            }
        }
        Ok(())
    }
}

impl Body {
    fn read(kind: Kind, actor: &str, body: Option<entry::Body>) -> Result<Option<Self>, Malformed> {
        use entry::Body::{Decision, State};
        Ok(Some(match (kind, body) {
            (Kind::Table, Some(State(state))) => {
                Self::TableState(Box::new(Record::decode(&state.machine)?))
            }
            (Kind::Table, Some(Decision(decision))) => Self::Table(decode_events(&decision)?),
            (Kind::Accounting, Some(State(state))) => {
                Self::CageState(Box::new(Record::decode(&state.machine)?))
            }
            (Kind::Accounting, Some(Decision(decision))) => {
                let (command, events) = decode_decision::<Cage>(&decision)?;
                Self::Cage(Box::new(command), events)
            }
            (Kind::Dome, Some(Decision(decision))) => Self::Dome(decode_events(&decision)?),
            (Kind::Floor, Some(Decision(decision))) => Self::Floor(decode_events(&decision)?),
            // The ledger records every other state by itself.
            (Kind::Floor, Some(State(state))) if actor != "ledger" => {
                return Ok(floor::Floor::decode(&state.machine)?.upgrades.pop().map(Self::Upgrade));
            }
            _ => return Ok(None),
        }))
    }
}

/// The entry being booked.
pub(super) struct Page<'a> {
    pub entry: &'a Entry,
    pub secret: &'a Secret,
    pub batch: &'a mut Batch,
    filed: &'a mut BTreeMap<String, i64>,
    rows: u32,
}

impl<'a> Page<'a> {
    pub fn new(
        entry: &'a Entry,
        secret: &'a Secret,
        filed: &'a mut BTreeMap<String, i64>,
        batch: &'a mut Batch,
    ) -> Self {
        Self { entry, secret, batch, filed, rows: 0 }
    }

    pub fn file(&mut self, list: List, day: u32, table: &str, kind: row::Kind) {
        let (filed, row) = self.row(table, kind);
        self.batch.row(list, day, filed, self.rows, &row);
    }

    /// Files it with every account's, and in that account's own statement.
    pub fn file_for(&mut self, account: Account, day: u32, table: &str, kind: row::Kind) {
        let (filed, row) = self.row(table, kind);
        self.batch.row(List::Accounts, day, filed, self.rows, &row);
        self.batch.statement(account, day, filed, self.rows, &row);
    }

    pub fn file_event(&mut self, table: &str, event: row::Event) {
        let (filed, row) = self.row(table, row::Kind::Event(event));
        self.batch.event(filed, self.rows, &row);
    }

    /// Rows of different logs can only be merged by time. Filing none before its log's last keeps
    /// each log's own in the order of their entries, unless the clock was days ahead.
    fn row(&mut self, table: &str, kind: row::Kind) -> (i64, Row) {
        let Entry { log, at, time, actor, .. } = self.entry;
        let filed = self.filed.entry(log.to_string()).or_default();
        *filed =
            if filed.saturating_sub(time.0) > LONGEST_GAP { time.0 } else { time.0.max(*filed) };
        self.rows += 1;
        let (log, actor, table) = (log.to_string(), actor.clone(), table.to_owned());
        (*filed, Row { log, index: at.index, time: time.0, actor, table, kind: Some(kind) })
    }
}

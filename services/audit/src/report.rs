//! What an audit found.

use std::fmt::{self, Display};

use boxman_engine::{Cents, LogName};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Report {
    pub ok: bool,
    pub entries: u64,
    pub rolls: u64,
    /// By log, and within a log by index, so the first is the first difference.
    pub findings: Vec<Finding>,
    /// Findings beyond the first thousand are only counted.
    pub more_findings: u64,
    pub floor: Option<String>,
    pub mode: Option<String>,
    pub logs: usize,
    pub commands: u64,
    pub signatures_verified: u64,
    /// Entries written since their log's last checkpoint. A clean stop leaves none.
    pub entries_not_checkpointed: u64,
    /// Entries written while a cluster's ends were being read. They are replayed, but another log need not confirm them yet.
    pub entries_in_flight: u64,
    pub money: Money,
    /// Dollars to four decimals, since both count parts of a cent. They are part of the house win.
    pub commission_meter: String,
    pub rounding_meter: String,
}

/// The floor's money as the replay has it. `drop` equals the next five together.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub struct Money {
    pub drop: Cents,
    pub house_win: Cents,
    pub credits: Cents,
    pub stakes: Cents,
    pub vouchers: Cents,
    pub in_transit: Cents,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// The files: checksums, commits and epochs.
    Journal,
    Chain,
    Checkpoint,
    /// A command decided again.
    Replay,
    /// A recorded state against the replayed one.
    State,
    Signature,
    /// A dome's outcomes against its table's rolls.
    Dice,
    Transfer,
    /// The logs against the floor's list of them.
    Registry,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub check: Check,
    /// The log, or the partition where bytes cannot be traced to a log.
    pub log: String,
    pub index: Option<u64>,
    pub message: String,
    pub recorded: Option<String>,
    pub expected: Option<String>,
}

impl Finding {
    pub(crate) fn new(
        check: Check,
        log: &LogName,
        index: impl Into<Option<u64>>,
        message: impl Display,
    ) -> Self {
        Self {
            check,
            log: log.to_string(),
            index: index.into(),
            message: message.to_string(),
            recorded: None,
            expected: None,
        }
    }

    pub(crate) fn values(self, recorded: impl Display, expected: impl Display) -> Self {
        Self { recorded: Some(recorded.to_string()), expected: Some(expected.to_string()), ..self }
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.log)?;
        if let Some(index) = self.index {
            write!(f, ", entry {index}")?;
        }
        write!(f, ": {}", self.message)?;
        if let (Some(recorded), Some(expected)) = (&self.recorded, &self.expected) {
            write!(f, "\n  recorded: {recorded}\n  expected: {expected}")?;
        }
        Ok(())
    }
}

/// A list that cannot outgrow memory, however bad the ledger.
#[derive(Default)]
pub(crate) struct Findings {
    pub kept: Vec<Finding>,
    pub more: u64,
}

impl Findings {
    const KEPT: usize = 1000;

    pub fn push(&mut self, finding: Finding) {
        if self.kept.len() < Self::KEPT {
            self.kept.push(finding);
        } else {
            self.more += 1;
        }
    }

    pub fn append(&mut self, other: Self) {
        other.kept.into_iter().for_each(|finding| self.push(finding));
        self.more += other.more;
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }
}

/// A value for a finding, or the word for its absence.
pub(crate) fn or_nothing(value: Option<impl fmt::Debug>) -> String {
    value.map_or_else(|| "nothing".to_owned(), |value| format!("{value:?}"))
}

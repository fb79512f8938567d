//! History that was lost, and that two people have agreed to go on without.

use std::fmt;

use super::{Decision, Event, Floor, Rejection};
use crate::{Hash, LogName, Moment, Session};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap {
    pub asked_by: LogName,
    pub approved_by: LogName,
    pub at: Moment,
    pub reason: String,
    pub logs: Vec<KeptLog>,
}

/// What is left of one log.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KeptLog {
    pub log: LogName,
    pub kept: u64,
    /// The checkpoints known to have been signed that the log no longer extends.
    pub abandoned: Vec<Abandoned>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Abandoned {
    pub size: u64,
    pub root: Hash,
}

impl Gap {
    pub fn kept_log(&self, log: &LogName) -> Option<&KeptLog> {
        self.logs.iter().find(|kept_log| kept_log.log == *log)
    }

    pub fn abandons(&self, log: &LogName, size: u64, root: Hash) -> bool {
        self.kept_log(log)
            .is_some_and(|kept_log| kept_log.abandoned.contains(&Abandoned { size, root }))
    }

    /// At least this many signed entries are gone.
    pub fn entries_lost(&self) -> u64 {
        let lost = |kept_log: &KeptLog| {
            let longest = kept_log.abandoned.iter().map(|checkpoint| checkpoint.size).max();
            longest.unwrap_or(0).saturating_sub(kept_log.kept)
        };
        self.logs.iter().map(lost).fold(0, u64::saturating_add)
    }

    /// A number that no lost session can have had, since a table seats under one player a second.
    /// Vouchers and tokens derive from their session's, so reusing one would make twins.
    pub fn fresh_session(&self) -> Session {
        Session(self.at.0.max(0).unsigned_abs() / 1_000_000)
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { asked_by, approved_by, reason, .. } = self;
        write!(f, "{asked_by} and {approved_by} recorded a gap in history, of ")?;
        match self.entries_lost() {
            0 => write!(f, "unknown length: {reason}"),
            lost => write!(f, "at least {lost} signed entries: {reason}"),
        }
    }
}

impl Floor {
    pub(super) fn record_gap(&self, gap: Gap) -> Decision {
        self.allow_pair(&gap.asked_by, &gap.approved_by)?;
        if !(1..=500).contains(&gap.reason.trim().len()) {
            return Err(Rejection::Unusable("reason: give one, of at most 500 letters".into()));
        }
        Ok(vec![Event::GapRecorded { gap }])
    }
}

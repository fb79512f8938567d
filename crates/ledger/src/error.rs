//! Why the ledger cannot go on. None of these is a game's refusal.

use std::path::PathBuf;

use boxman_engine::LogName;
use boxman_tlog::Newer;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LedgerError {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: String },
    #[error("{} is damaged at byte {offset}: {why}; nothing was cut off, so restore the file from a backup", path.display())]
    Damaged { path: PathBuf, offset: u64, why: String },
    #[error("commit {sequence} of {partition} cannot be used: {why}")]
    Unusable { partition: LogName, sequence: u64, why: String },
    #[error(transparent)]
    Newer(#[from] Newer),
    /// Serving from a shortened log could bring back known dice and spent vouchers.
    #[error(
        "{log} stays shut, because history is missing: {why}; put it back as it was, or have two people record the gap with `boxman record-gap`"
    )]
    Behind { log: LogName, why: String },
    #[error("{0}")]
    Setup(String),
    /// Something that the ledger depends on does not answer just now.
    #[error("{0}")]
    Unavailable(String),
    #[error("another writer has filled commit {0} of this journal")]
    Fenced(u64),
    #[error("{log} has stopped: {why}")]
    Halted { log: LogName, why: String },
    #[error("{log} has {size} entries, so it cannot be read from {from}")]
    BeyondEnd { log: LogName, size: u64, from: u64 },
    #[error("the ledger has too much waiting to be written; try again shortly")]
    Overloaded,
    #[error("the ledger is closed")]
    Closed,
}

impl From<LedgerError> for tonic::Status {
    fn from(error: LedgerError) -> Self {
        let code = match error {
            LedgerError::Overloaded => tonic::Code::ResourceExhausted,
            LedgerError::BeyondEnd { .. } => tonic::Code::OutOfRange,
            LedgerError::Halted { .. } => tonic::Code::FailedPrecondition,
            _ => tonic::Code::Unavailable,
        };
        Self::new(code, error.to_string())
    }
}

//! Append-only, hash-chained logs over a durable journal. Knows nothing of craps.
//!
//! A [`Ledger`] opens a data folder. Each role's [`Logs`] lie in a few partitions, and a partition
//! writes the entries of all its logs to one [`journal::Journal`] in group commits. A [`Log`] runs
//! one machine, and shows nothing until it is durable.

pub mod checkpoint;
pub mod jetstream;
pub mod journal;
pub mod proof;
pub mod simulated;

mod archive;
mod attestation;
mod cache;
mod chain;
mod clock;
mod cut;
mod disk;
mod error;
mod excerpt;
mod folder;
mod follow;
mod keys;
mod ledger;
mod log;
mod logs;
mod partition;
mod private;
mod recovery;
mod registry;
mod steady;
mod store;
#[cfg(test)]
mod tests;
mod tree;
mod writer;

pub use archive::Archive;
pub use attestation::{Attestation, AttestationError};
pub use cache::{Cache, Order};
pub use chain::{Charter, FloorId, Head, Mode, Stored, bookmark, decode_decision, decode_events};
pub use clock::{Calendar, Clock, SystemClock, check_gaming_day};
pub use cut::{Cut, End};
pub use disk::{Access, create_folder, replace as write_file};
pub use error::LedgerError;
pub use folder::{Folder, all_partitions, partitions_of};
pub use keys::{Key, Keys, Secret, SecretName, key_after, random, verify};
pub use ledger::{Backend, Ledger, Options, Share};
pub use log::{Log, Transaction};
pub use logs::{Logs, register};
pub use private::Private;
pub use registry::Registry;
pub use steady::SteadyClock;
pub use tree::{Frontier, leaf_hash};
pub use writer::Undurable;

/// The version of the files and records that this build writes. It reads this and all before.
pub const FORMAT_VERSION: u32 = 1;

/// A log records its whole state at least this often, in entries.
pub const STATE_INTERVAL: u64 = 100_000;

type Result<T, E = LedgerError> = std::result::Result<T, E>;

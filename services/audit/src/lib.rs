//! The audit: it decides every recorded command again and names each difference.
//!
//! It needs only the ledger and the engine, never writes, and keeps a fixed amount of memory for
//! each log however long that log is.

mod facts;
mod floor;
mod log;
mod pairs;
mod partition;
mod replay;
mod report;

use std::{collections::BTreeMap, path::Path};

use boxman_engine::LogName;
use boxman_ledger::{Folder, LedgerError, all_partitions, checkpoint, jetstream::Cluster};
use futures_util::future::join_all;
pub use report::{Check, Finding, Money, Report};

use crate::partition::{Journal, Source};

/// How many of a dome's signatures are verified.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signatures {
    /// The last and a sample. Each covers the dome's whole chain so far, so no throw escapes.
    Enough,
    Every,
}

/// A data folder as it was at one instant, ready to be replayed.
pub struct Audit {
    sources: BTreeMap<LogName, Source>,
}

impl Audit {
    /// The floor may be running.
    pub fn of(path: &Path) -> Result<Self, LedgerError> {
        let folder = Folder::existing(path)?;
        let partitions = folder.partitions()?;
        // Checkpoints are read first, so that none can be newer than the cut.
        let checkpoints: Vec<_> =
            partitions.iter().map(|name| checkpoint::load(&folder.checkpoints(name))).collect();
        let sources = folder.cut(&partitions).into_iter().zip(checkpoints).map(
            |((name, end), checkpoints)| {
                (
                    name.clone(),
                    Source {
                        journal: Journal::Files(folder.journal(&name)),
                        name,
                        end,
                        checkpoints,
                    },
                )
            },
        );
        Ok(Self { sources: sources.collect() })
    }

    /// A running cluster. Its [`run`](Self::run) must be off the runtime's own threads.
    pub async fn of_cluster(cluster: &Cluster) -> Result<Self, LedgerError> {
        let partitions = all_partitions();
        let checkpoints =
            join_all(partitions.iter().map(|partition| cluster.checkpoints(partition))).await;
        let cut = cluster.cut(&partitions).await?;
        let sources = partitions.into_iter().zip(checkpoints).map(|(name, checkpoints)| {
            let journal =
                Journal::Remote(cluster.journal(&name), tokio::runtime::Handle::current());
            (name.clone(), Source { end: Ok(cut[&name]), name, journal, checkpoints })
        });
        Ok(Self { sources: sources.collect() })
    }

    /// How many times [`run`](Self::run) will report progress.
    pub fn commits(&self) -> u64 {
        self.sources
            .values()
            .filter_map(|source| source.end.as_ref().ok())
            .map(|end| end.commits)
            .sum()
    }

    /// Fails only if the folder cannot be judged at all. Whatever is wrong in it is a finding.
    pub fn run(
        &self,
        signatures: Signatures,
        progress: &(dyn Fn() + Sync),
    ) -> Result<Report, LedgerError> {
        let partitions = std::thread::scope(|scope| {
            let threads: Vec<_> = self
                .sources
                .values()
                .map(|source| scope.spawn(move || source.audit(signatures, progress)))
                .collect();
            let joined = threads.into_iter().map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            joined.collect::<Result<Vec<_>, _>>()
        })?;
        let mut floor = floor::Audited::join(partitions);
        if floor.logs.is_empty() && floor.findings.is_empty() {
            return Err(LedgerError::Setup("the folder holds no ledger entries yet".into()));
        }
        floor.check_registry();
        pairs::check(&mut floor, &self.sources);
        Ok(floor.report())
    }
}

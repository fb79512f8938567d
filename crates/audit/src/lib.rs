//! The audit: it decides every recorded command again and names each difference.
//!
//! It needs only the ledger and the engine, never writes to what it reads, and keeps a fixed amount
//! of memory for each log however long that log is. The same reading gives exports, checkpoints for
//! outsiders, backups and listings.

mod all_logs;
mod backup;
mod ends;
mod export;
mod facts;
mod html;
mod listing;
mod log;
mod money;
mod outside;
mod pairs;
mod partition;
mod replay;
mod report;
mod source;
mod summary;
mod survey;
mod walk;
mod what_if;

use std::{collections::BTreeMap, path::Path};

use boxman_engine::LogName;
use boxman_ledger::{
    Access, Attestation, Folder, LedgerError, all_partitions, checkpoint, jetstream::Cluster,
};
pub use export::{Days, Scope, Written};
use futures_util::future::join_all;
pub use html::Page;
pub use listing::{Listing, timestamp};
pub use money::Money;
pub use report::{Check, Finding, Origin, Report, counted, printable};
pub use survey::compare;
pub use what_if::{Difference, SessionDifference, WhatIf};

use crate::{
    outside::Outside,
    source::{Journal, Source, each_at_once},
};

type Result<T, E = LedgerError> = std::result::Result<T, E>;

/// How many of a dome's signatures are verified.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signatures {
    /// The last and a sample. Each covers the dome's whole chain so far, so no throw escapes.
    Enough,
    Every,
}

/// A ledger as it was at one instant, ready to be read.
pub struct Audit {
    sources: BTreeMap<LogName, Source>,
    origin: Origin,
    scope: Scope,
    is_running: bool,
    outside: Outside,
    /// The handovers and proofs that came with a partial export.
    attached: Attestation,
    /// What was found wrong on opening it.
    strays: Vec<Finding>,
}

impl Audit {
    fn new(sources: BTreeMap<LogName, Source>, origin: Origin, scope: Scope) -> Self {
        let (is_running, outside, attached, strays) = Default::default();
        Self { sources, origin, scope, is_running, outside, attached, strays }
    }

    /// An export, or a data folder whose floor may be running.
    pub fn of(path: &Path) -> Result<Self> {
        if path.join(export::MANIFEST).symlink_metadata().is_ok() {
            return export::open(path);
        } else if path.is_dir() && !path.join("journal").is_dir() {
            return Err(LedgerError::Setup(format!(
                "{} is not a Boxman data folder or export: it has no journal/ and no {}",
                path.display(),
                export::MANIFEST
            )));
        }
        let folder = Folder::existing(path)?;
        let partitions = folder.partitions()?;
        // Checkpoints are read first, so that none can be newer than the cut.
        let checkpoints: Vec<_> =
            partitions.iter().map(|name| checkpoint::load(&folder.checkpoints(name))).collect();
        let source = |((name, end), checkpoints): ((LogName, _), _)| {
            let journal = Journal::Files(folder.clone());
            (name.clone(), Source { journal, name, end, checkpoints })
        };
        let sources = folder.cut(&partitions).into_iter().zip(checkpoints).map(source).collect();
        let audit = Self::new(sources, Origin::Folder, Scope::default());
        Ok(Self { is_running: folder.is_in_use(), ..audit })
    }

    /// A running cluster. It must be read off the runtime's own threads.
    pub async fn of_cluster(cluster: &Cluster) -> Result<Self> {
        let partitions = all_partitions();
        let checkpoints =
            join_all(partitions.iter().map(|partition| cluster.checkpoints(partition))).await;
        let cut = cluster.cut(&partitions).await?;
        let sources = partitions.into_iter().zip(checkpoints).map(|(name, checkpoints)| {
            let journal = Journal::Remote(cluster.clone(), tokio::runtime::Handle::current());
            (name.clone(), Source { end: Ok(cut[&name]), name, journal, checkpoints })
        });
        let audit = Self::new(sources.collect(), Origin::Cluster, Scope::default());
        Ok(Self { is_running: true, ..audit })
    }

    /// Every log must be signed by one of these keys, or by one that it was handed over to.
    #[must_use]
    pub fn trusting(mut self, keys: Option<Attestation>) -> Self {
        self.outside.trusted = keys;
        self
    }

    /// Every one of these checkpoints must be of a log's first entries.
    #[must_use]
    pub fn since(mut self, held: Attestation) -> Self {
        self.outside.held = held;
        self
    }

    /// How many times [`run`](Self::run) will report progress.
    pub fn commits(&self) -> u64 {
        let ends = self.sources.values().filter_map(|source| source.end.as_ref().ok());
        ends.fold(0, |sum, end| end.commits.saturating_add(sum))
    }

    /// Fails only if the ledger cannot be judged at all. Whatever is wrong in it is a finding.
    pub fn run(&self, signatures: Signatures, progress: &(dyn Fn() + Sync)) -> Result<Report> {
        let audit = |source: &Source| source.audit(self, signatures, progress);
        let mut floor = all_logs::Audited::join(each_at_once(self.sources.values(), audit)?);
        if floor.logs.is_empty() && floor.findings.is_empty() {
            return Err(LedgerError::Setup("there are no ledger entries here yet".into()));
        }
        self.strays.iter().for_each(|finding| floor.findings.push(finding.clone()));
        floor.check_registry(self);
        pairs::check(&mut floor, self);
        outside::check(self, &mut floor);
        Ok(floor.report(self))
    }
}

/// Makes a folder to write into, which must hold nothing yet.
fn create_empty(path: &Path, access: Access) -> Result<()> {
    boxman_ledger::create_folder(path, access)?;
    let mut names = path.read_dir().into_iter().flatten().flatten();
    if names.any(|name| name.file_name() != "lost+found") {
        let why = format!("{} is not empty; choose a new folder", path.display());
        return Err(LedgerError::Setup(why));
    }
    Ok(())
}

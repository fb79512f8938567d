//! Where entries come from: a journal's files, a cluster's stream, or one log of an export.

use std::sync::atomic::{AtomicUsize, Ordering};

use boxman_engine::LogName;
use boxman_ledger::{
    Charter, End, Folder, LedgerError, Stored,
    checkpoint::{self, Checkpoints},
    jetstream::Cluster,
    journal::Reader,
};
use boxman_proto::v1;
use bytes::Bytes;
use futures_util::StreamExt;
use prost::Message;

use crate::{Result, export::Exported};

pub(crate) enum Journal {
    Files(Folder),
    Remote(Cluster, tokio::runtime::Handle),
    /// Each of its entries counts as a commit.
    Export(Box<Exported>),
}

pub(crate) struct Source {
    /// A partition's, or in an export a log's.
    pub name: LogName,
    pub journal: Journal,
    /// With an error here, reading goes on until it meets the same damage.
    pub end: Result<End>,
    pub checkpoints: Result<Checkpoints>,
}

pub(crate) type Commit = Vec<(LogName, Stored)>;
type Reading<'a, T> = Box<dyn Iterator<Item = Result<T>> + 'a>;

impl Source {
    pub fn end(&self) -> End {
        self.end.clone().unwrap_or(End::exactly(u64::MAX))
    }

    pub fn exported(&self) -> Option<&Exported> {
        match &self.journal {
            Journal::Export(exported) => Some(exported),
            _ => None,
        }
    }

    pub fn partition(&self) -> &LogName {
        self.exported().map_or(&self.name, |exported| &exported.partition)
    }

    /// As they are now, which may be later than the end.
    pub fn fresh_checkpoints(&self) -> Result<Checkpoints> {
        match &self.journal {
            Journal::Files(folder) => checkpoint::load(&folder.checkpoints(&self.name)),
            Journal::Remote(cluster, runtime) => runtime.block_on(cluster.checkpoints(&self.name)),
            Journal::Export(_) => self.checkpoints.clone(),
        }
    }

    /// Each commit's entries, up to the end. Nothing after an error is to be read.
    pub fn commits(&self) -> impl Iterator<Item = Result<Commit>> {
        (0..self.end().commits).zip(self.endless()).map(|(_, commit)| commit)
    }

    /// Ask it only for commits that are known to be durable.
    pub fn endless(&self) -> Reading<'_, Commit> {
        if let Some(exported) = self.exported() {
            let entries = exported.entries().map(|stored| Ok(vec![(self.name.clone(), stored?)]));
            return Box::new(entries.map(|commit| commit.and_then(of_known_versions)));
        }
        let (mut epoch, mut last) = (0_u64, self.name.clone());
        Box::new((0..).zip(self.stored()).map(move |(sequence, commit)| {
            let unusable =
                |why: String| LedgerError::Unusable { partition: self.name.clone(), sequence, why };
            let commit =
                v1::Commit::decode(commit?).map_err(|error| unusable(error.to_string()))?;
            epoch += u64::from(commit.takeover.is_some());
            if commit.epoch != epoch {
                return Err(unusable(format!(
                    "it was written in epoch {}, but the partition is in {epoch}",
                    commit.epoch
                )));
            }
            let mut entries = Vec::with_capacity(commit.entries.len());
            for bytes in commit.entries {
                let stored = Stored::decode(bytes).map_err(|error| unusable(error.0))?;
                if stored.entry.log != last.as_str() {
                    last =
                        stored.entry.log.parse().map_err(|error| unusable(format!("{error}")))?;
                }
                entries.push((last.clone(), stored));
            }
            of_known_versions(entries)
        }))
    }

    /// The commits as their journal holds them. An export has none.
    pub fn stored(&self) -> Reading<'_, Bytes> {
        match &self.journal {
            Journal::Files(folder) => {
                let mut reader = Reader::open(&folder.journal(&self.name), 0);
                let next = move || reader.as_mut().map_err(|error| error.clone())?.expect_commit();
                Box::new(std::iter::repeat_with(next))
            }
            Journal::Remote(cluster, runtime) => {
                let mut commits = cluster.journal(&self.name).follow(0);
                let next = move || runtime.block_on(commits.next());
                Box::new(
                    std::iter::repeat_with(next).map(|it| it.unwrap_or(Err(LedgerError::Closed))),
                )
            }
            Journal::Export(_) => Box::new(std::iter::empty()),
        }
    }
}

fn of_known_versions(commit: Commit) -> Result<Commit> {
    commit.iter().try_for_each(|(_, stored)| Charter::check_version(&stored.entry))?;
    Ok(commit)
}

/// Works through the sources on several threads, and gives the results in the sources' order.
pub(crate) fn each_at_once<'a, T: Send>(
    sources: impl IntoIterator<Item = &'a Source>,
    work: impl Fn(&'a Source) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (sources, next) = (Vec::from_iter(sources), AtomicUsize::new(0));
    // A cluster's partitions mostly wait, so they get a thread each on any machine.
    let threads = std::thread::available_parallelism().map_or(1, usize::from).max(8);
    let turns = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        places.map_while(|place| Some((place, work(sources.get(place)?)))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..threads.min(sources.len())).map(|_| scope.spawn(turns)).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.flat_map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    results.sort_by_key(|&(place, _)| place);
    results.into_iter().map(|(_, result)| result).collect()
}

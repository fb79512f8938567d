//! Where entries come from: a partition's journal, or one log of an export.

use std::sync::atomic::{AtomicUsize, Ordering};

use boxman_engine::LogName;
use boxman_proto::v1;
use boxman_tlog::{Charter, Stored, checkpoint::Checkpoints};
use bytes::Bytes;
use prost::Message;

use crate::{Error, Result, export::Exported};

pub type Commit = Vec<(LogName, Stored)>;
pub type Reading<'a, T> = Box<dyn Iterator<Item = Result<T>> + 'a>;

/// One partition, wherever it is kept.
pub trait Journal: Send + Sync {
    /// Its commits from the first. It is asked only for those that are known to be durable.
    fn commits(&self) -> Reading<'_, Bytes>;

    /// As they are now.
    fn checkpoints(&self) -> Result<Checkpoints>;
}

/// How many commits are to be read. Those past `settled` may mention what another journal does not show yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    pub settled: u64,
    pub commits: u64,
}

impl Extent {
    pub(crate) fn exactly(commits: u64) -> Self {
        Self { settled: commits, commits }
    }
}

pub(crate) enum Content {
    Journal(Box<dyn Journal>),
    /// Each of its entries counts as a commit.
    Export(Box<Exported>),
}

pub struct Source {
    /// A partition's, or in an export a log's.
    pub name: LogName,
    pub(crate) content: Content,
    /// With an error here, reading goes on until it meets the same damage.
    pub end: Result<Extent>,
    pub checkpoints: Result<Checkpoints>,
}

impl Source {
    /// `checkpoints` have to be read before `end` is, so that none can be newer.
    pub fn new(
        name: LogName,
        journal: impl Journal + 'static,
        checkpoints: Result<Checkpoints>,
        end: Result<Extent>,
    ) -> Self {
        Self { name, content: Content::Journal(Box::new(journal)), end, checkpoints }
    }

    pub fn end(&self) -> Extent {
        self.end.clone().unwrap_or(Extent::exactly(u64::MAX))
    }

    pub(crate) fn exported(&self) -> Option<&Exported> {
        match &self.content {
            Content::Export(exported) => Some(exported),
            Content::Journal(_) => None,
        }
    }

    pub fn partition(&self) -> &LogName {
        self.exported().map_or(&self.name, |exported| &exported.partition)
    }

    /// As they are now, which may be later than the end.
    pub fn fresh_checkpoints(&self) -> Result<Checkpoints> {
        match &self.content {
            Content::Journal(journal) => journal.checkpoints(),
            Content::Export(_) => self.checkpoints.clone(),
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
            let unusable = |why: String| {
                Error::Unusable(format!("commit {sequence} of {} cannot be used: {why}", self.name))
            };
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
        match &self.content {
            Content::Journal(journal) => journal.commits(),
            Content::Export(_) => Box::new(std::iter::empty()),
        }
    }
}

fn of_known_versions(commit: Commit) -> Result<Commit> {
    commit.iter().try_for_each(|(_, stored)| Charter::check_version(&stored.entry))?;
    Ok(commit)
}

/// Works through the sources on several threads, and gives the results in the sources' order.
pub fn each_at_once<'a, T: Send, E: Send>(
    sources: impl IntoIterator<Item = &'a Source>,
    work: impl Fn(&'a Source) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    if cfg!(target_family = "wasm") {
        return sources.into_iter().map(work).collect();
    }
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

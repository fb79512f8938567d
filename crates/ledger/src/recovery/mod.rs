//! Bringing a partition's logs back, from the cache if it agrees with the journal and else without.
//!
//! Recovery writes nothing and decides nothing: it only applies recorded events.

mod log;

use std::{collections::BTreeMap, sync::Arc};

use boxman_engine::{LogName, floor::Gap};
use boxman_proto::{
    Logged,
    cache::{LogSnapshot, PartitionSnapshot},
    v1::{self, entry::Body},
};
use bytes::Bytes;
use futures_util::TryStreamExt;
use prost::Message;

use self::log::Rebuilding;
pub(crate) use self::log::note_version;
use crate::{
    Cache, Charter, LedgerError, Result, Stored, bookmark,
    checkpoint::Checkpoints,
    journal::Journal,
    log::Restored,
    partition::Snapshots,
    snapshot::{Pace, log_key, partition_key},
};

pub(crate) struct Recovered<M> {
    pub name: LogName,
    pub journal: Arc<dyn Journal>,
    pub checkpoints: Checkpoints,
    pub logs: BTreeMap<LogName, Restored<M>>,
    pub commits: u64,
    pub epoch: u64,
    /// How much of the journal has been read.
    pub bytes: u64,
    /// What the cache held when recovery began, which a takeover need not write again.
    pub snapshots: Snapshots,
    last_commit: Bytes,
}

impl<M: Logged> Recovered<M> {
    /// The logs as they are, for the cache, so that the next recovery has only newer commits to read.
    pub fn snapshot(&mut self) -> Vec<(String, Vec<u8>)> {
        let Some(last) = self.commits.checked_sub(1) else { return Vec::new() };
        let sizes =
            self.logs.iter().map(|(name, log)| (name.to_string(), log.head.size())).collect();
        let snapshot = PartitionSnapshot {
            resume_from: self.commits,
            covered: Some(bookmark(last, &self.last_commit)),
            sizes,
        };
        let logs = self.logs.iter_mut().flat_map(|(name, log)| log.cache_entries(name));
        logs.chain([(partition_key(&self.name), snapshot.encode_to_vec())]).collect()
    }

    /// Takes in later commits. Their links are checked now, and their checkpoints at a takeover.
    pub async fn read_on(self) -> Result<Self> {
        let Self {
            name,
            journal,
            checkpoints,
            logs,
            commits,
            epoch,
            bytes,
            last_commit,
            snapshots,
        } = self;
        if journal.end().await? < commits {
            return Err(LedgerError::Behind { log: name, why: "its journal has shrunk".into() });
        }
        let logs = logs.into_iter().map(|(name, log)| (name, Rebuilding::from(log))).collect();
        let fresh = Replay::new(&name, &checkpoints, None);
        let mut replay = Replay { logs, commits, epoch, bytes, last_commit, ..fresh };
        replay.take_from(&*journal, commits).await?;
        Ok(replay.finish(journal, snapshots))
    }
}

/// Whatever does not parse is passed over here, and reported by whoever comes to apply it.
pub(crate) fn readable_entries(commit: Bytes) -> impl Iterator<Item = v1::Entry> {
    let entries = v1::Commit::decode(commit).unwrap_or_default().entries;
    entries.into_iter().filter_map(|stored| v1::Entry::decode(stored).ok())
}

pub(crate) fn state_entries(commit: Bytes) -> impl Iterator<Item = v1::Entry> {
    readable_entries(commit).filter(|entry| matches!(entry.body, Some(Body::State(_))))
}

pub(crate) async fn recover<M: Logged>(
    name: LogName,
    journal: Arc<dyn Journal>,
    cache: &Cache,
    checkpoints: Checkpoints,
    gap: Option<&Gap>,
) -> Result<Recovered<M>> {
    let replay = || Replay::new(&name, &checkpoints, gap);
    let (replay, snapshots) = match replay().after_snapshot(&*journal, cache).await {
        Some(resumed) => resumed,
        None => (replay().whole(&*journal).await?, Snapshots::none_in(cache.clone())),
    };
    Ok(replay.finish(journal, snapshots))
}

struct Replay<'a, M> {
    name: &'a LogName,
    checkpoints: &'a Checkpoints,
    /// The latest. A log that is just as it left it needs no checkpoint.
    gap: Option<&'a Gap>,
    logs: BTreeMap<LogName, Rebuilding<M>>,
    commits: u64,
    epoch: u64,
    bytes: u64,
    last_commit: Bytes,
}

impl<'a, M: Logged> Replay<'a, M> {
    fn new(name: &'a LogName, checkpoints: &'a Checkpoints, gap: Option<&'a Gap>) -> Self {
        let (logs, commits, epoch, bytes, last_commit) = Default::default();
        Self { name, checkpoints, gap, logs, commits, epoch, bytes, last_commit }
    }

    fn finish(self, journal: Arc<dyn Journal>, snapshots: Snapshots) -> Recovered<M> {
        let Self { name, checkpoints, logs, commits, epoch, bytes, last_commit, .. } = self;
        let logs = logs.into_iter().filter_map(|(name, log)| Some((name, log.finish()?))).collect();
        let (name, checkpoints) = (name.clone(), checkpoints.clone());
        Recovered {
            name,
            journal,
            checkpoints,
            logs,
            commits,
            epoch,
            bytes,
            snapshots,
            last_commit,
        }
    }

    /// `None` on any doubt. A real fault will show again, with its message, in the whole replay.
    async fn after_snapshot(
        mut self,
        journal: &dyn Journal,
        cache: &Cache,
    ) -> Option<(Self, Snapshots)> {
        let PartitionSnapshot { resume_from, covered, sizes } =
            cache.get(&partition_key(self.name))?;
        let mut stored = 0;
        for (name, &size) in &sizes {
            let snapshot =
                cache.get::<LogSnapshot>(&log_key(name)).filter(|log| log.size == size)?;
            stored += snapshot.encoded_len() as u64;
            let mut log = Rebuilding::from_snapshot(snapshot)?;
            log.note_root(self.checkpoints, name);
            self.logs.insert(name.parse().ok()?, log);
        }
        let covered = covered?;
        let mut commits =
            journal.read(resume_from.min(covered.commits.checked_sub(1)?)).await.ok()?;
        let mut is_this_history = false;
        while let Some((sequence, commit)) = commits.try_next().await.ok()? {
            is_this_history |=
                sequence + 1 == covered.commits && bookmark(sequence, &commit) == covered;
            self.take_commit(sequence, commit).ok()?;
        }
        let pace = Pace::after_recovery(stored, self.bytes);
        let snapshots = Snapshots { cache: cache.clone(), sizes, pace };
        (is_this_history && self.check_checkpoints().is_ok()).then_some((self, snapshots))
    }

    async fn whole(mut self, journal: &dyn Journal) -> Result<Self> {
        let mut commits = journal.read(0).await?;
        while let Some((_, commit)) = commits.try_next().await? {
            for entry in state_entries(commit) {
                if let Ok(name) = entry.log.parse() {
                    self.logs.insert(name, Rebuilding::starting_at(entry.index));
                }
            }
        }
        self.take_from(journal, 0).await?;
        self.check_checkpoints()?;
        Ok(self)
    }

    async fn take_from(&mut self, journal: &dyn Journal, first: u64) -> Result<()> {
        let mut commits = journal.read(first).await?;
        while let Some((sequence, commit)) = commits.try_next().await? {
            self.take_commit(sequence, commit)?;
        }
        Ok(())
    }

    fn take_commit(&mut self, sequence: u64, commit: Bytes) -> Result<()> {
        let unusable =
            |why: String| LedgerError::Unusable { partition: self.name.clone(), sequence, why };
        (self.bytes, self.last_commit) = (self.bytes + commit.len() as u64, commit.clone());
        let commit = v1::Commit::decode(commit).map_err(|error| unusable(error.to_string()))?;
        (self.commits, self.epoch) = (sequence + 1, commit.epoch);
        for stored in commit.entries {
            let stored = Stored::decode(stored).map_err(|error| unusable(error.0))?;
            let v1::Entry { log: name, index, .. } = &stored.entry;
            Charter::check_version(&stored.entry)?;
            let name = name.parse().map_err(|error| unusable(format!("{error}")))?;
            let log = self.logs.entry(name).or_insert_with(|| Rebuilding::starting_at(0));
            if *index >= log.known {
                log.take(&stored, sequence).map_err(|why| {
                    unusable(format!("entry {index} of {}: {why}", stored.entry.log))
                })?;
                log.note_root(self.checkpoints, &stored.entry.log);
            }
        }
        Ok(())
    }

    fn check_checkpoints(&self) -> Result<()> {
        let behind = |log: &LogName, why| Err(LedgerError::Behind { log: log.clone(), why });
        for (name, checkpoint) in self.checkpoints {
            let signed = checkpoint.size;
            let Some(log) = self.logs.get(name).filter(|log| log.head.size() >= signed) else {
                let size = self.logs.get(name).map_or(0, |log| log.head.size());
                return behind(
                    name,
                    format!("it has {size} entries, and its checkpoint covers {signed}"),
                );
            };
            match log.at_checkpoint {
                // A snapshot that agrees with the journal is later evidence than this checkpoint.
                None if log.known > signed => {}
                Some((_, charter)) if !checkpoint.is_signed_for(&charter) => {
                    return behind(name, "its checkpoint is not signed by its key".into());
                }
                Some((root, _)) if root == checkpoint.root => {}
                _ => {
                    return behind(
                        name,
                        format!("its first {signed} entries are not those of its checkpoint"),
                    );
                }
            }
        }
        // A log is checkpointed before it takes its first command.
        let is_unchecked = |&(name, log): &(&LogName, &Rebuilding<M>)| {
            let kept = self.gap.and_then(|gap| Some(gap.kept_log(name)?.kept));
            log.head.size() > 1
                && !self.checkpoints.contains_key(name)
                && kept != Some(log.head.size())
        };
        match self.logs.iter().find(is_unchecked) {
            Some((name, _)) => behind(
                name,
                "it has no checkpoint to be checked against, as after a restore".into(),
            ),
            None => Ok(()),
        }
    }
}

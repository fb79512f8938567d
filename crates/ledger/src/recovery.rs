//! Bringing a partition's logs back, from the cache if it agrees with the journal and else without.
//!
//! Recovery writes nothing and decides nothing: it only applies recorded events.

use std::{collections::BTreeMap, sync::Arc};

use boxman_engine::{Hash, LogName, Moment, Version, floor::Gap};
use boxman_proto::{
    Logged, Malformed,
    cache::{LogSnapshot, PartitionSnapshot},
    read,
    v1::{self, entry::Body},
};
use bytes::Bytes;
use futures_util::TryStreamExt;
use prost::Message;

use crate::{
    Cache, Charter, Frontier, Head, LedgerError, Result, Stored, bookmark, checkpoint::Checkpoints,
    decode_decision, follow::LANDMARK_INTERVAL, journal::Journal, log::Restored,
};

pub(crate) fn partition_key(partition: &LogName) -> String {
    format!("partition/{partition}")
}

pub(crate) fn log_key(log: &str) -> String {
    format!("log/{log}")
}

/// Takes in the version of the state entry at `index`.
pub(crate) fn note_version(upgrades: &mut BTreeMap<u32, u64>, version: Version, index: u64) {
    if version > Version::FIRST {
        upgrades.entry(version.get()).or_insert(index);
    }
}

pub(crate) struct Recovered<M> {
    pub name: LogName,
    pub journal: Arc<dyn Journal>,
    pub checkpoints: Checkpoints,
    pub logs: BTreeMap<LogName, Restored<M>>,
    pub commits: u64,
    pub epoch: u64,
    last_commit: Bytes,
}

impl<M: Logged> Recovered<M> {
    /// Saves the logs as they are, so that the next recovery has only newer commits to read.
    pub fn snapshot(&mut self, cache: &Cache) {
        let Some(last) = self.commits.checked_sub(1) else { return };
        let sizes =
            self.logs.iter().map(|(name, log)| (name.to_string(), log.head.size())).collect();
        let snapshot = PartitionSnapshot {
            resume_from: self.commits,
            covered: Some(bookmark(last, &self.last_commit)),
            sizes,
        };
        let logs = self.logs.iter_mut().flat_map(|(name, log)| log.cache_entries(name));
        cache.put(logs.chain([(partition_key(&self.name), snapshot.encode_to_vec())]));
    }
}

pub(crate) async fn recover<M: Logged>(
    name: LogName,
    journal: Arc<dyn Journal>,
    cache: &Cache,
    checkpoints: Checkpoints,
    gap: Option<&Gap>,
) -> Result<Recovered<M>> {
    let replay = || Replay {
        name: &name,
        checkpoints: &checkpoints,
        gap,
        logs: BTreeMap::new(),
        commits: 0,
        epoch: 0,
        last_commit: Bytes::new(),
    };
    let Replay { logs, commits, epoch, last_commit, .. } =
        match replay().after_snapshot(&*journal, cache).await {
            Some(resumed) => resumed,
            None => replay().whole(&*journal).await?,
        };
    let logs = logs.into_iter().filter_map(|(name, log)| Some((name, log.finish()?))).collect();
    Ok(Recovered { name, journal, checkpoints, logs, commits, epoch, last_commit })
}

struct Replay<'a, M> {
    name: &'a LogName,
    checkpoints: &'a Checkpoints,
    /// The latest. A log that is just as it left it needs no checkpoint.
    gap: Option<&'a Gap>,
    logs: BTreeMap<LogName, Rebuilding<M>>,
    commits: u64,
    epoch: u64,
    last_commit: Bytes,
}

struct Rebuilding<M> {
    head: Head,
    /// Entries below this are in the snapshot already.
    known: u64,
    /// The state entry that the machine starts from. Earlier entries only have their links checked.
    start: u64,
    machine: Option<M>,
    charter: Option<Charter>,
    opening: Hash,
    last_state: (u64, Moment),
    upgrades: BTreeMap<u32, u64>,
    landmarks: BTreeMap<u64, u64>,
    /// The tree's root and the charter when the log had the size of its checkpoint.
    at_checkpoint: Option<(Hash, Charter)>,
}

impl<M: Logged> Replay<'_, M> {
    /// `None` on any doubt. A real fault will show again, with its message, in the whole replay.
    async fn after_snapshot(mut self, journal: &dyn Journal, cache: &Cache) -> Option<Self> {
        let PartitionSnapshot { resume_from, covered, sizes } =
            cache.get(&partition_key(self.name))?;
        for (name, size) in sizes {
            let snapshot =
                cache.get::<LogSnapshot>(&log_key(&name)).filter(|log| log.size == size)?;
            let mut log = Rebuilding::from_snapshot(snapshot)?;
            log.note_root(self.checkpoints, &name);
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
        (is_this_history && self.check_checkpoints().is_ok()).then_some(self)
    }

    async fn whole(mut self, journal: &dyn Journal) -> Result<Self> {
        let mut commits = journal.read(0).await?;
        while let Some((_, commit)) = commits.try_next().await? {
            self.note_state_entries(commit);
        }
        let mut commits = journal.read(0).await?;
        while let Some((sequence, commit)) = commits.try_next().await? {
            self.take_commit(sequence, commit)?;
        }
        self.check_checkpoints()?;
        Ok(self)
    }

    /// Whatever does not parse is passed over here, and reported by the pass that follows.
    fn note_state_entries(&mut self, commit: Bytes) {
        let entries = v1::Commit::decode(commit).unwrap_or_default().entries;
        for entry in entries.into_iter().filter_map(|stored| v1::Entry::decode(stored).ok()) {
            if let (Some(Body::State(_)), Ok(name)) = (&entry.body, entry.log.parse()) {
                self.logs.insert(name, Rebuilding::starting_at(entry.index));
            }
        }
    }

    fn take_commit(&mut self, sequence: u64, commit: Bytes) -> Result<()> {
        let unusable =
            |why: String| LedgerError::Unusable { partition: self.name.clone(), sequence, why };
        self.last_commit = commit.clone();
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

impl<M: Logged> Rebuilding<M> {
    fn starting_at(start: u64) -> Self {
        Self {
            head: Head::default(),
            known: 0,
            start,
            machine: None,
            charter: None,
            opening: Hash::default(),
            last_state: Default::default(),
            upgrades: BTreeMap::new(),
            landmarks: BTreeMap::new(),
            at_checkpoint: None,
        }
    }

    fn from_snapshot(snapshot: LogSnapshot) -> Option<Self> {
        let state = snapshot.later_state.or(snapshot.state)?;
        let tree = Frontier::new(snapshot.size, read("frontier", state.frontier.clone()).ok()?)?;
        Some(Self {
            head: Head { tree, last: Some(read("last_hash", snapshot.last_hash).ok()?) },
            known: snapshot.size,
            charter: Some(Charter::of(&state).ok()?),
            machine: Some(M::decode(&state.machine).ok()?),
            opening: read("opening_hash", snapshot.opening_hash).ok()?,
            last_state: (snapshot.last_state_index, Moment(snapshot.last_state_time)),
            upgrades: snapshot.upgrades,
            ..Self::starting_at(0)
        })
    }

    fn take(&mut self, stored: &Stored, sequence: u64) -> Result<(), Malformed> {
        let entry = &stored.entry;
        if !self.head.is_followed_by(entry) {
            return Err(Malformed(format!(
                "it does not follow the {} entries before it",
                self.head.size()
            )));
        }
        match (&entry.body, &mut self.machine) {
            (Some(Body::State(state)), machine) => {
                let charter = Charter::of(state)?;
                let is_upgrade =
                    self.charter.replace(charter).is_some_and(|it| it.version != charter.version);
                note_version(&mut self.upgrades, charter.version, entry.index);
                self.last_state = (entry.index, Moment(entry.time));
                if (machine.is_none() || is_upgrade) && entry.index >= self.start {
                    *machine = Some(M::decode(&state.machine)?);
                }
            }
            (Some(Body::Decision(decision)), Some(machine)) => {
                let (command, events) = decode_decision::<M>(decision)?;
                machine
                    .apply(&command, &events, stored.position())
                    .map_err(|breach| Malformed(breach.0))?;
            }
            (Some(Body::Decision(_)), None) if entry.index > 0 => {}
            _ => {
                return Err(Malformed(
                    "it is not a kind of entry that this version knows here".into(),
                ));
            }
        }
        if entry.index == 0 {
            self.opening = stored.hash;
        }
        if entry.index.is_multiple_of(LANDMARK_INTERVAL) {
            self.landmarks.insert(entry.index, sequence);
        }
        self.head.push(stored.hash);
        Ok(())
    }

    fn note_root(&mut self, checkpoints: &Checkpoints, name: &str) {
        if checkpoints.get(name).is_some_and(|checkpoint| checkpoint.size == self.head.size()) {
            self.at_checkpoint = self.charter.map(|charter| (self.head.tree.root(), charter));
        }
    }

    /// Always `Some` after a replay without error, since every log begins with a state entry.
    fn finish(self) -> Option<Restored<M>> {
        let Self { head, machine, charter, opening, last_state, upgrades, landmarks, .. } = self;
        Some(Restored {
            charter: charter?,
            opening,
            head,
            machine: machine?,
            last_state,
            upgrades,
            landmarks,
        })
    }
}

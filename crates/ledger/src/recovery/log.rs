//! One log, as its snapshot and its entries bring it back.

use std::collections::BTreeMap;

use boxman_engine::{Hash, Moment, Version};
use boxman_proto::{Logged, Malformed, cache::LogSnapshot, read, v1::entry::Body};

use crate::{
    Charter, Frontier, Head, Stored, checkpoint::Checkpoints, decode_decision,
    follow::LANDMARK_INTERVAL, log::Restored,
};

/// Takes in the version of the state entry at `index`.
pub(crate) fn note_version(upgrades: &mut BTreeMap<u32, u64>, version: Version, index: u64) {
    if version > Version::FIRST {
        upgrades.entry(version.get()).or_insert(index);
    }
}

pub(super) struct Rebuilding<M> {
    pub head: Head,
    /// Entries below this are in the snapshot already.
    pub known: u64,
    /// The state entry that the machine starts from. Earlier entries only have their links checked.
    start: u64,
    machine: Option<M>,
    charter: Option<Charter>,
    opening: Hash,
    last_state: (u64, Moment),
    upgrades: BTreeMap<u32, u64>,
    landmarks: BTreeMap<u64, u64>,
    /// The tree's root and the charter when the log had the size of its checkpoint.
    pub at_checkpoint: Option<(Hash, Charter)>,
}

impl<M: Logged> From<Restored<M>> for Rebuilding<M> {
    fn from(log: Restored<M>) -> Self {
        let Restored { charter, opening, head, machine, last_state, upgrades, landmarks } = log;
        let (charter, machine, blank) = (Some(charter), Some(machine), Self::starting_at(0));
        Self { head, machine, charter, opening, last_state, upgrades, landmarks, ..blank }
    }
}

impl<M: Logged> Rebuilding<M> {
    pub fn starting_at(start: u64) -> Self {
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

    pub fn from_snapshot(snapshot: LogSnapshot) -> Option<Self> {
        let state = snapshot.state?;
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

    pub fn take(&mut self, stored: &Stored, sequence: u64) -> Result<(), Malformed> {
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

    pub fn note_root(&mut self, checkpoints: &Checkpoints, name: &str) {
        if checkpoints.get(name).is_some_and(|checkpoint| checkpoint.size == self.head.size()) {
            self.at_checkpoint = self.charter.map(|charter| (self.head.tree.root(), charter));
        }
    }

    /// Always `Some` after a replay without error, since every log begins with a state entry.
    pub fn finish(self) -> Option<Restored<M>> {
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

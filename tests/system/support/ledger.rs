//! Reading a stopped floor's ledger, and rewriting it as a forger would.

use std::{fs, path::Path};

use boxman_audit::{Report, Signatures};
use boxman_engine::{LogName, Position};
use boxman_ledger::{
    Charter, Folder, Head, Stored,
    checkpoint::{self, Checkpoint},
    decode_decision,
    journal::{FileJournal, Journal, Reader},
    leaf_hash,
};
use boxman_proto::{
    Logged, Record,
    v1::{self, entry::Body},
};
use bytes::Bytes;
use prost::Message;

pub fn audit(folder: &Path) -> Report {
    boxman_evidence::open(folder).unwrap().run(Signatures::Enough, &|| {}).unwrap()
}

/// One partition's stored entries, in order.
pub struct Partition {
    folder: Folder,
    name: LogName,
    pub entries: Vec<Bytes>,
}

impl Partition {
    /// The partition that holds `log`.
    pub fn of(folder: &Path, log: &str) -> Self {
        let folder = Folder::existing(folder).unwrap();
        let holds =
            |name: &LogName| checkpoint::load(&folder.checkpoints(name)).unwrap().contains_key(log);
        let name = folder.partitions().unwrap().into_iter().find(holds).unwrap();
        let end = folder.cut(std::slice::from_ref(&name)).remove(&name).unwrap().unwrap().commits;
        let mut reader = Reader::open(&folder.journal(&name), 0).unwrap();
        let entries = (0..end)
            .flat_map(|_| v1::Commit::decode(reader.expect_commit().unwrap()).unwrap().entries)
            .collect();
        Self { folder, name, entries }
    }

    fn stored(&self, log: &str) -> impl Iterator<Item = (usize, Stored)> {
        let all = self.entries.iter().map(|bytes| Stored::decode(bytes.clone()).unwrap());
        all.enumerate().filter(move |(_, stored)| stored.entry.log == log)
    }

    /// Each of a log's decisions, with its index.
    pub fn decisions<M: Logged>(&self, log: &str) -> Vec<(u64, M::Command, Vec<M::Event>)> {
        let decision = |(_, Stored { entry, .. })| {
            let Some(Body::Decision(decision)) = entry.body else { return None };
            decode_decision::<M>(&decision)
                .map(|(command, events)| Some((entry.index, command, events)))
                .unwrap()
        };
        self.stored(log).filter_map(decision).collect()
    }

    /// Rebuilds a log so that it is consistent in itself: each command is decided again after
    /// `before` has had it, `after` has the events, and the chain and state entries follow suit.
    pub fn forge<M: Logged>(
        &mut self,
        log: &str,
        mut before: impl FnMut(u64, &mut M, &mut M::Command),
        mut after: impl FnMut(u64, &mut Vec<M::Event>),
    ) {
        let (mut head, mut machine) = (Head::default(), None::<M>);
        for (place, Stored { mut entry, .. }) in self.stored(log).collect::<Vec<_>>() {
            let mut decided = None;
            entry.index = head.size();
            entry.previous = Bytes::copy_from_slice(head.previous());
            match entry.body.as_mut().unwrap() {
                Body::State(state) => {
                    let machine = machine.get_or_insert_with(|| M::decode(&state.machine).unwrap());
                    let charter = Charter::of(state).unwrap();
                    if charter.version > machine.version() {
                        machine.adopt(charter.version, charter.is_live());
                    }
                    *state = charter.state(&head, machine);
                }
                Body::Decision(decision) => {
                    let (machine, (mut command, recorded)) =
                        (machine.as_mut().unwrap(), decode_decision::<M>(decision).unwrap());
                    before(entry.index, machine, &mut command);
                    let mut events = machine.decide(&command).unwrap_or(recorded);
                    after(entry.index, &mut events);
                    *decision = v1::Decision {
                        command: command.encode(),
                        events: events.iter().map(Record::encode).collect(),
                    };
                    decided = Some((command, events));
                }
            }
            self.entries[place] = entry.encode_to_vec().into();
            head.push(leaf_hash(&self.entries[place]));
            if let Some((command, events)) = decided {
                let _ = machine.as_mut().unwrap().apply(
                    &command,
                    &events,
                    Position { index: entry.index, hash: head.last.unwrap() },
                );
            }
        }
    }

    /// Slips in a decision before index `at`, or at the end. [`forge`](Self::forge) then mends the chain.
    pub fn insert<M: Logged>(
        &mut self,
        log: &str,
        at: Option<u64>,
        command: &M::Command,
        events: &[M::Event],
    ) {
        let before = self.stored(log).take_while(|(_, stored)| Some(stored.entry.index) != at);
        let (place, Stored { entry, .. }) = before.last().unwrap();
        let decision = v1::Decision {
            command: command.encode(),
            events: events.iter().map(Record::encode).collect(),
        };
        let entry = v1::Entry { body: Some(Body::Decision(decision)), ..entry };
        self.entries.insert(place + 1, entry.encode_to_vec().into());
    }

    /// Replaces the journal with a well-formed one that holds these entries.
    pub async fn write(&self) {
        let folder = self.folder.journal(&self.name);
        fs::remove_dir_all(&folder).unwrap();
        let commit = v1::Commit {
            epoch: 1,
            entries: self.entries.clone(),
            takeover: Some(v1::Takeover::default()),
        };
        FileJournal::open(&folder).unwrap().append(0, commit.encode_to_vec().into()).await.unwrap();
    }

    /// Signs a checkpoint of a log as it now is, with the real key of the role that writes `M`.
    pub fn sign<M: Logged>(&self, log: &str) {
        let mut head = Head::default();
        self.stored(log).for_each(|(_, stored)| head.push(stored.hash));
        let Some(Body::State(opening)) = self.stored(log).next().unwrap().1.entry.body else {
            panic!()
        };
        let (floor, key) =
            (Charter::of(&opening).unwrap().floor, self.folder.keys().key(M::KIND).unwrap());

        let file = self.folder.checkpoints(&self.name);
        let mut checkpoints = checkpoint::load(&file).unwrap();
        checkpoints.insert(
            log.parse().unwrap(),
            Checkpoint::sign(floor, &log.parse().unwrap(), &head.tree, &key),
        );
        checkpoint::save(&file, &checkpoints).unwrap();
    }
}

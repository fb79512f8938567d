//! One log: its chain, its state entries and its checkpoint.

use std::collections::BTreeMap;

use boxman_engine::{Handover, Hash, LogName, PublicKey};
use boxman_ledger::{Charter, Head, STATE_INTERVAL, Stored, checkpoint::Checkpoint, key_after};
use boxman_proto::{
    Wire, read,
    v1::{self, entry::Body},
};

use crate::{
    Check, Finding, Signatures,
    facts::{Said, Topic, Trail},
    replay::{DomeSignatures, Replayed, Step},
    report::Findings,
};

pub(crate) struct LogAudit {
    pub name: LogName,
    pub partition: LogName,
    pub opening: Option<(Hash, Charter)>,
    pub head: Head,
    /// `None` from a break in the log until its next state entry.
    pub machine: Option<Replayed>,
    /// Whether every entry was replayed. If not, a finding says why and the trails are incomplete.
    pub is_whole: bool,
    pub commands: u64,
    /// Entries so recent that another log may not show their causes within the cut.
    pub unsettled: u64,
    /// Every key that the log has had, the present one last.
    pub keys: Vec<PublicKey>,
    pub signatures: DomeSignatures,
    pub trails: BTreeMap<(LogName, Topic), Trail>,
    pub checkpoint: Option<Checkpoint>,
    /// The root and the key when the log had the size of its checkpoint.
    at_checkpoint: Option<(Hash, Option<PublicKey>)>,
    next_index: u64,
    last_state: u64,
}

impl LogAudit {
    pub fn new(
        name: LogName,
        partition: LogName,
        checkpoint: Option<Checkpoint>,
        signatures: Signatures,
    ) -> Self {
        Self {
            name,
            partition,
            opening: None,
            head: Head::default(),
            machine: None,
            is_whole: true,
            commands: 0,
            unsettled: 0,
            keys: Vec::new(),
            signatures: DomeSignatures::new(signatures),
            trails: BTreeMap::new(),
            checkpoint,
            at_checkpoint: None,
            next_index: 0,
            last_state: 0,
        }
    }

    /// Checks the next entry, and adds the facts that it states to `said`.
    pub fn take(&mut self, stored: &Stored, findings: &mut Findings, said: &mut Vec<Said>) {
        if let Err(finding) = self.check_link(&stored.entry) {
            self.break_off(finding, findings);
        }
        let checked = match (&stored.entry.body, &mut self.machine, self.opening) {
            (Some(Body::State(state)), ..) => self.check_state(stored, state, findings),
            (Some(Body::Decision(decision)), Some(machine), Some((_, charter))) => {
                self.commands += 1;
                let mut step = Step {
                    log: &self.name,
                    at: stored.position(),
                    mode: charter.mode,
                    findings,
                    said,
                };
                machine.decide_again(decision, &mut self.signatures, &mut step)
            }
            _ if !self.is_whole => Ok(()),
            _ => Err(Finding::new(
                Check::Chain,
                &self.name,
                stored.entry.index,
                "this kind of entry cannot stand here",
            )),
        };
        if let Err(finding) = checked {
            self.break_off(finding, findings);
        }
        if self.is_whole && stored.entry.index.checked_sub(self.last_state) == Some(STATE_INTERVAL)
        {
            findings.push(Finding::new(
                Check::State,
                &self.name,
                stored.entry.index,
                "the log's state was due here, and is not recorded",
            ));
        }

        self.head.push(stored.hash);
        self.next_index = stored.entry.index.saturating_add(1);
        if self.checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.size == self.head.size()) {
            self.at_checkpoint = Some((self.head.tree.root(), self.keys.last().copied()));
        }
    }

    fn break_off(&mut self, finding: Finding, findings: &mut Findings) {
        findings.push(finding);
        (self.machine, self.is_whole) = (None, false);
    }

    fn check_link(&self, entry: &v1::Entry) -> Result<(), Finding> {
        let finding = |index, message| Finding::new(Check::Chain, &self.name, index, message);
        if entry.index != self.next_index {
            let finding = finding(self.next_index, "the entry is missing or out of place");
            Err(finding
                .values(format!("entry {}", entry.index), format!("entry {}", self.next_index)))
        } else if entry.previous != self.head.previous() {
            let finding = finding(
                entry.index,
                "the entry before is not the one that this entry was written after",
            );
            Err(finding.values(
                hex::encode(&entry.previous[..entry.previous.len().min(64)]),
                hex::encode(self.head.previous()),
            ))
        } else {
            Ok(())
        }
    }

    fn check_state(
        &mut self,
        stored: &Stored,
        state: &v1::State,
        findings: &mut Findings,
    ) -> Result<(), Finding> {
        let index = stored.entry.index;
        let finding = |message: &str| Finding::new(Check::State, &self.name, index, message);
        let unreadable = |error| finding(&format!("the state cannot be read: {error}"));
        let charter = Charter::of(state).map_err(unreadable)?;
        let (_, first) = *self.opening.get_or_insert((stored.hash, charter));
        let recorded = Replayed::decode(first.kind, state).map_err(unreadable)?;

        let handovers: Vec<Handover> =
            read("handovers", state.handovers.clone()).map_err(unreadable)?;
        if key_after(*self.keys.last().unwrap_or(&first.key), &handovers) != Some(charter.key) {
            findings
                .push(finding("the key has changed without the signatures of the old and the new"));
        } else if self.keys.last() != Some(&charter.key) {
            self.keys.extend(handovers.iter().map(|handover| handover.old).chain([charter.key]));
        }
        if (Charter { key: first.key, ..charter }) != first {
            findings.push(
                finding("the charter has changed")
                    .values(format!("{charter:?}"), format!("{first:?}")),
            );
        }
        if self.is_whole && state.frontier != Wire::<Vec<_>>::to_wire(self.head.tree.peaks()) {
            findings
                .push(finding("the recorded Merkle frontier is not that of the entries before it"));
        }
        match &self.machine {
            None if index == 0 && !recorded.is_new() => {
                findings.push(finding("the log does not start from nothing"))
            }
            Some(replayed) if *replayed != recorded => {
                let (recorded, expected) = recorded.difference(replayed);
                findings.push(
                    finding("the recorded state is not the replayed one")
                        .values(recorded, expected),
                );
            }
            _ => {}
        }
        (self.machine, self.last_state) = (Some(recorded), index);
        Ok(())
    }

    /// The checks that need the whole log.
    pub fn finish(&mut self, findings: &mut Findings) {
        self.signatures.verify_latest(&self.name, findings);
        if let Err(finding) = self.check_checkpoint() {
            findings.push(finding);
        }
    }

    fn check_checkpoint(&self) -> Result<(), Finding> {
        let finding = |index: Option<u64>, message: &str| {
            Finding::new(Check::Checkpoint, &self.name, index, message)
        };
        let size = self.head.size();
        let Some(checkpoint) = &self.checkpoint else {
            // A log is checkpointed before it takes its first command.
            return if size > 1 { Err(finding(None, "the log has no checkpoint")) } else { Ok(()) };
        };
        let key = self.at_checkpoint.map_or(self.keys.last().copied(), |(_, key)| key);
        if self.opening.zip(key).is_some_and(|((_, charter), key)| {
            !checkpoint.is_signed_for(&Charter { key, ..charter })
        }) {
            return Err(finding(None, "the checkpoint is not signed by the log's key"));
        }
        match self.at_checkpoint.map(|(root, _)| root) {
            Some(root) if root == checkpoint.root => Ok(()),
            Some(root) => Err(finding(
                checkpoint.size.checked_sub(1),
                "the entries up to here are not those that were signed",
            )
            .values(root, checkpoint.root)),
            None => Err(finding(Some(size), "the log ends before its checkpoint does").values(
                format!("{size} entries"),
                format!("at least {} entries", checkpoint.size),
            )),
        }
    }
}

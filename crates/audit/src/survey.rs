//! One pass over a partition that decides nothing: each log's tree, keys and consistency proofs.

use std::{
    collections::BTreeMap,
    thread::sleep,
    time::{Duration, Instant},
};

use boxman_engine::{Handover, Hash, LogName};
use boxman_ledger::{
    Attestation, Charter, Frontier, LedgerError, Stored,
    checkpoint::{Checkpoint, Checkpoints, Verifier},
    proof::Prover,
};
use boxman_proto::{read, v1::entry::Body};

use crate::{
    Audit, Check, Finding, Result,
    source::{Commit, Source, each_at_once},
};

/// How long a running floor gets to sign what has been read.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(crate) struct Surveyed {
    pub tree: Frontier,
    /// The latest.
    pub charter: Option<Charter>,
    pub checkpoint: Option<Checkpoint>,
    /// By the size that each proves from.
    provers: BTreeMap<u64, Prover>,
    /// As they stood at the checkpoint.
    proofs: BTreeMap<u64, Vec<Hash>>,
    handovers: Vec<Handover>,
}

/// Is shown each entry, with its log as it was before, and whether it was written before the cut.
pub(crate) type Visit<'a> = dyn FnMut(&LogName, &Stored, &mut Surveyed, bool) -> Result<()> + 'a;

impl Surveyed {
    /// Proves that the checkpoint extends the log as it will be with `last`, the entry being shown.
    pub fn prove_from(&mut self, last: Hash) {
        let mut tree = self.tree.clone();
        tree.push(last);
        self.provers.insert(tree.size(), Prover::consistency(&tree));
    }

    pub fn drop_proof_from(&mut self, size: u64) {
        self.provers.remove(&size);
        self.proofs.remove(&size);
    }

    fn take(&mut self, stored: &Stored, held: &[Checkpoint]) {
        if let Some(Body::State(state)) = &stored.entry.body {
            self.charter = Charter::of(state).ok().or(self.charter);
            let handovers: Vec<Handover> =
                read("handovers", state.handovers.clone()).unwrap_or_default();
            self.handovers.extend(handovers.into_iter().take(1000 - self.handovers.len()));
        }
        self.tree.push(stored.hash);
        let size = self.tree.size();
        self.provers.range_mut(..size).for_each(|(_, prover)| prover.push(stored.hash));
        if held.iter().any(|held| held.size == size) {
            self.provers.insert(size, Prover::consistency(&self.tree));
        }
        if self.checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.size == size) {
            self.keep_proofs();
        }
    }

    fn keep_proofs(&mut self) {
        let earlier = self.provers.range(..self.tree.size());
        self.proofs = earlier.map(|(&from, prover)| (from, prover.proof())).collect();
    }

    fn signed(&self) -> u64 {
        self.checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.size)
    }

    pub fn attest(&self, log: &LogName, to: &mut Attestation) {
        self.charter.iter().for_each(|charter| to.add_key(Verifier::of(charter, log)));
        self.checkpoint.iter().for_each(|checkpoint| to.add_checkpoint(checkpoint.clone()));
        self.handovers.iter().for_each(|&handover| _ = to.add_handover(handover));
        let proofs = self.proofs.clone().into_iter();
        to.proofs.extend(proofs.map(|(from, hashes)| ((log.clone(), from, self.signed()), hashes)));
    }
}

impl Source {
    /// With `waits`, the floor is running, and each log is read as far as a checkpoint past the cut.
    pub(crate) fn survey(
        &self,
        held: &Attestation,
        waits: bool,
        visit: &mut Visit<'_>,
    ) -> Result<BTreeMap<LogName, Surveyed>> {
        let mut logs = BTreeMap::<LogName, Surveyed>::new();
        adopt(&mut logs, self.checkpoints.clone()?);
        let (end, mut commits) = (self.end.clone()?, self.endless());
        let mut next = || commits.next().unwrap_or(Err(LedgerError::Closed));
        let mut take = |logs: &mut BTreeMap<_, Surveyed>, commit: Commit, sequence| {
            for (name, stored) in commit {
                let log = logs.entry(name.clone()).or_default();
                if sequence < end.commits || log.tree.size() < log.signed() {
                    visit(&name, &stored, log, sequence < end.settled)?;
                    log.take(&stored, held.checkpoints_of(&name));
                }
            }
            Ok::<_, LedgerError>(())
        };
        for sequence in 0..end.commits {
            take(&mut logs, next()?, sequence)?;
        }
        if waits {
            let deadline = Instant::now() + PATIENCE;
            while logs.values().any(|log| log.signed() < log.tree.size())
                && Instant::now() < deadline
            {
                sleep(Duration::from_millis(200));
                let mut fresh = self.fresh_checkpoints()?;
                fresh.retain(|name, new| {
                    logs.get(name)
                        .is_some_and(|log| (log.signed() + 1..=new.size).contains(&log.tree.size()))
                });
                adopt(&mut logs, fresh);
            }
            while logs.values().any(|log| log.tree.size() < log.signed()) {
                take(&mut logs, next()?, u64::MAX)?;
            }
        }
        Ok(logs)
    }
}

fn adopt(logs: &mut BTreeMap<LogName, Surveyed>, checkpoints: Checkpoints) {
    for (name, checkpoint) in checkpoints {
        let log = logs.entry(name).or_default();
        log.checkpoint = Some(checkpoint);
        log.keep_proofs();
    }
}

impl Audit {
    /// Every log's key and latest checkpoint, with proofs from those that are [held](Self::since).
    pub fn attest(&self) -> Result<Attestation> {
        self.need_whole()?;
        let (mut attestation, held) = (Attestation::default(), &self.outside.held);
        let survey = |source: &Source| source.survey(held, false, &mut |_, _, _, _| Ok(()));
        for (name, log) in each_at_once(self.sources.values(), survey)?.iter().flatten() {
            log.attest(name, &mut attestation);
        }
        if attestation.checkpoints.is_empty() {
            return Err(LedgerError::Setup("the ledger has no checkpoint yet".into()));
        }
        Ok(attestation)
    }

    pub(crate) fn need_journals(&self) -> Result<()> {
        let why =
            "an export has no keys or journals; use the floor's data folder or its boxman.toml";
        if self.origin == crate::Origin::Export {
            Err(LedgerError::Setup(why.into()))
        } else {
            Ok(())
        }
    }

    pub(crate) fn need_whole(&self) -> Result<()> {
        let why = "this takes a whole ledger, and the export is partial";
        if self.scope.is_whole() { Ok(()) } else { Err(LedgerError::Setup(why.into())) }
    }
}

/// With no entry at hand: whether each checkpoint in `new` is signed, and extends those in `old`.
///
/// Keys are those of `trusted`, or else of `old`, or else those that `new` declares.
pub fn compare(
    old: &Attestation,
    new: &Attestation,
    trusted: Option<&Attestation>,
) -> Vec<Finding> {
    let pinned = trusted.into_iter().chain([old]).find(|it| !it.keys.is_empty()).unwrap_or(new);
    let mut findings = Vec::new();
    // A new cabinet's logs have the keys of their roles, which the floor's other logs share.
    let of_role = |log: &LogName| {
        let role = |log: &LogName| log.as_str().trim_end_matches(char::is_numeric).to_owned();
        let kin = pinned.keys.iter().filter(|(other, _)| role(other) == role(log));
        kin.flat_map(|(_, keys)| keys.clone()).collect()
    };
    for (log, checkpoints) in &new.checkpoints {
        let keys: Vec<_> = pinned.keys.get(log).cloned().unwrap_or_else(|| of_role(log));
        let is_signed = |checkpoint: &Checkpoint| {
            keys.iter().any(|pinned| {
                let verifier = |key| Verifier { floor: pinned.floor, log: log.clone(), key };
                new.heirs([pinned.key])
                    .into_iter()
                    .any(|key| checkpoint.is_signed_by(&verifier(key)))
            })
        };
        if !checkpoints.iter().all(is_signed) {
            let message = "the checkpoint is not signed by the log's key, or by an heir of it";
            findings.push(Finding::new(Check::Trust, log, None, message));
        }
    }
    for held in old.checkpoints.values().flatten() {
        let latest = new.latest(&held.log).filter(|latest| latest.floor == held.floor);
        let top = |it: &Checkpoint| (it.size, it.root);
        let message = match latest.map(|it| (it.size, new.links(&held.log, top(held), top(it)))) {
            Some((_, Some(true))) => continue,
            None => crate::outside::MISSING.to_owned(),
            Some((size, _)) if size < held.size => {
                format!("{}: {size} entries", crate::outside::SHORTER)
            }
            Some((_, Some(false))) => crate::outside::REWRITTEN.to_owned(),
            Some((_, None)) => crate::outside::UNPROVEN.to_owned(),
        };
        findings.push(Finding::new(Check::History, &held.log, held.size.checked_sub(1), message));
    }
    findings
}

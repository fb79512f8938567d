//! The text that outsiders keep: verifier keys, handovers, signed checkpoints and consistency proofs.
//!
//! Any mixture of the four is an attestation, so a list of keys is one, and so is a bare checkpoint.

use std::{collections::BTreeMap, fmt};

use boxman_engine::{Handover, Hash, LogName, PublicKey};
use boxman_proto::Record;

use crate::{
    checkpoint::{Checkpoint, Verifier, parse_hash, write_hash},
    key_after, proof,
};

/// Each costs two signature checks. A role that changed its key monthly would take decades.
const MOST_HANDOVERS: usize = 1000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Attestation {
    pub keys: BTreeMap<LogName, Vec<Verifier>>,
    /// Each bears both its signatures.
    handovers: Vec<Handover>,
    pub checkpoints: BTreeMap<LogName, Vec<Checkpoint>>,
    /// By log, and by the sizes that each leads from and to.
    pub proofs: BTreeMap<(LogName, u64, u64), Vec<Hash>>,
}

/// What is wrong with an attestation, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {message}")]
pub struct AttestationError {
    pub line: usize,
    pub message: String,
}

impl Attestation {
    /// Adds what a text holds. Indentation and blank lines, which mail may change, do not count.
    pub fn read(&mut self, text: &str) -> Result<(), AttestationError> {
        let lines = (1..).zip(text.lines().map(str::trim));
        let mut lines = lines.filter(|(_, it)| !it.is_empty() && !it.starts_with('#')).peekable();
        while let Some((line, first)) = lines.next() {
            let wrong = |message: &str| AttestationError { line, message: message.to_owned() };
            match first.split_whitespace().collect::<Vec<_>>()[..] {
                [key] if key.starts_with("boxman/") && key.contains('+') => {
                    self.add_key(key.parse().map_err(|error| wrong(&format!("{error}")))?)
                }
                [origin] if origin.starts_with("boxman/") => {
                    let [size, root] = [(); 2].map(|()| lines.next().unwrap_or_default().1);
                    let mut note = format!("{origin}\n{size}\n{root}\n\n");
                    while let Some((_, signature)) = lines.next_if(|(_, it)| it.starts_with('—'))
                    {
                        note.extend([signature, "\n"]);
                    }
                    let checkpoint = Checkpoint::parse(&note).filter(|_| !note.ends_with("\n\n"));
                    self.add_checkpoint(checkpoint.ok_or_else(|| {
                        wrong("a checkpoint needs a size, a root and a signature that starts with a long dash; keep the file as UTF-8")
                    })?);
                }
                ["handover", bytes] => {
                    let bytes = hex::decode(bytes).unwrap_or_default();
                    if !Handover::decode(&bytes).is_ok_and(|it| self.add_handover(it)) {
                        return Err(wrong("this handover is not signed by both its keys"));
                    }
                }
                ["proof", log, from, to, ref hashes @ ..] => {
                    let parse = || {
                        let hashes =
                            hashes.iter().copied().map(parse_hash).collect::<Option<_>>()?;
                        Some(((log.parse().ok()?, from.parse().ok()?, to.parse().ok()?), hashes))
                    };
                    let (place, hashes) = parse()
                        .ok_or_else(|| wrong("a proof is a log, two sizes and whole hashes"))?;
                    self.proofs.insert(place, hashes);
                }
                _ => return Err(wrong("this is not a key, a checkpoint, a handover or a proof")),
            }
        }
        Ok(())
    }

    /// Takes in all that another holds.
    pub fn join(&mut self, other: Self) {
        other.keys.into_values().flatten().for_each(|key| self.add_key(key));
        other.checkpoints.into_values().flatten().for_each(|it| self.add_checkpoint(it));
        other.handovers.into_iter().for_each(|handover| _ = self.add_handover(handover));
        self.proofs.extend(other.proofs);
    }

    pub fn add_key(&mut self, key: Verifier) {
        let keys = self.keys.entry(key.log.clone()).or_default();
        if keys.last() != Some(&key) {
            keys.push(key);
        }
    }

    pub fn add_checkpoint(&mut self, checkpoint: Checkpoint) {
        let checkpoints = self.checkpoints.entry(checkpoint.log.clone()).or_default();
        if checkpoints.last() != Some(&checkpoint) {
            checkpoints.push(checkpoint);
        }
    }

    /// False, with nothing added, unless both its keys signed it.
    pub fn add_handover(&mut self, handover: Handover) -> bool {
        let is_known = self.handovers.contains(&handover);
        let is_new = !is_known
            && self.handovers.len() < MOST_HANDOVERS
            && key_after(handover.old, &[handover]).is_some();
        self.handovers.extend(is_new.then_some(handover));
        is_known || is_new
    }

    pub fn handovers(&self) -> &[Handover] {
        &self.handovers
    }

    pub fn checkpoints_of(&self, log: &LogName) -> &[Checkpoint] {
        self.checkpoints.get(log).map_or(&[], Vec::as_slice)
    }

    pub fn latest(&self, log: &LogName) -> Option<&Checkpoint> {
        self.checkpoints_of(log).iter().max_by_key(|checkpoint| checkpoint.size)
    }

    /// These keys, and all that they were handed over to.
    pub fn heirs(&self, keys: impl IntoIterator<Item = PublicKey>) -> Vec<PublicKey> {
        self.spread(keys, |handover| (handover.old, handover.new))
    }

    /// These keys, and all that were handed over to them.
    pub fn forebears(&self, keys: impl IntoIterator<Item = PublicKey>) -> Vec<PublicKey> {
        self.spread(keys, |handover| (handover.new, handover.old))
    }

    fn spread(
        &self,
        keys: impl IntoIterator<Item = PublicKey>,
        step: fn(&Handover) -> (PublicKey, PublicKey),
    ) -> Vec<PublicKey> {
        let (mut keys, mut done) = (Vec::from_iter(keys), 0);
        while let Some(&key) = keys.get(done) {
            for (from, to) in self.handovers.iter().map(step) {
                if from == key && !keys.contains(&to) {
                    keys.push(to);
                }
            }
            done += 1;
        }
        keys
    }

    /// Whether `new` extends `old`. `None` if that takes a proof which is not here.
    pub fn links(&self, log: &LogName, old: proof::Top, new: proof::Top) -> Option<bool> {
        if old.0 >= new.0 {
            return Some(old == new);
        }
        let hashes = self.proofs.get(&(log.clone(), old.0, new.0))?;
        Some(proof::is_consistent(old, new, hashes))
    }
}

impl fmt::Display for Attestation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for key in self.keys.values().flatten() {
            writeln!(f, "{key}")?;
        }
        for handover in &self.handovers {
            writeln!(f, "handover {}", hex::encode(handover.encode()))?;
        }
        for checkpoint in self.checkpoints.values().flatten() {
            write!(f, "\n{}", checkpoint.note())?;
        }
        for ((log, from, to), hashes) in &self.proofs {
            write!(f, "\nproof {log} {from} {to}")?;
            hashes.iter().try_for_each(|hash| write!(f, " {}", write_hash(hash)))?;
            writeln!(f)?;
        }
        Ok(())
    }
}

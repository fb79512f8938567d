//! Signed tree heads, in the C2SP formats tlog-checkpoint and signed-note.

use std::{collections::BTreeMap, fmt, str::FromStr};

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use boxman_engine::{Hash, LogName, PublicKey, Signature, Unreadable};
use sha2::{Digest, Sha256};

use crate::{Charter, FloorId, Frontier, Key, key};

/// The signature type that signed-note gives to Ed25519.
const ED25519: u8 = 1;

/// A key holder's word that a log had this size and root.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkpoint {
    pub floor: FloorId,
    pub log: LogName,
    pub size: u64,
    pub root: Hash,
    note: String,
}

impl Checkpoint {
    pub fn sign(floor: FloorId, log: &LogName, tree: &Frontier, key: &Key) -> Self {
        let (origin, size, root) = (origin(floor, log), tree.size(), tree.root());
        let text = format!("{origin}\n{size}\n{}\n", BASE64.encode(root.0));
        let signature =
            [key_id(&origin, key.public()).as_slice(), &key.sign(text.as_bytes()).0].concat();
        let note = format!("{text}\n— {origin} {}\n", BASE64.encode(signature));
        Self { floor, log: log.clone(), size, root, note }
    }

    /// Reads what a note claims. Believe it only if it [`is_signed_by`](Self::is_signed_by) its log's key.
    pub fn parse(note: &str) -> Option<Self> {
        let mut lines = note.split_terminator('\n');
        let (floor, log) = parse_origin(lines.next()?)?;
        let size = lines.next()?.parse().ok()?;
        Some(Self { floor, log, size, root: parse_hash(lines.next()?)?, note: note.to_owned() })
    }

    pub fn note(&self) -> &str {
        &self.note
    }

    /// Whether the log's own key signed this, for this floor.
    pub fn is_signed_for(&self, charter: &Charter) -> bool {
        self.is_signed_by(&Verifier::of(charter, &self.log))
    }

    /// Other signatures, a witness's say, are ignored.
    pub fn is_signed_by(&self, verifier: &Verifier) -> bool {
        let origin = origin(verifier.floor, &verifier.log);
        let Some((body, signatures)) = self.note.rsplit_once("\n\n") else { return false };
        let (text, prefix, id) =
            (format!("{body}\n"), format!("— {origin} "), key_id(&origin, verifier.key));
        let signature = |line: &str| {
            let bytes = BASE64.decode(line.strip_prefix(&prefix)?.strip_suffix('\n')?).ok()?;
            Some(Signature(bytes.strip_prefix(&id)?.try_into().ok()?))
        };
        let mut signatures = signatures.split_inclusive('\n').filter_map(signature).take(100);
        body.lines().next() == Some(&origin)
            && signatures.any(|signature| key::verify(verifier.key, text.as_bytes(), signature))
    }
}

/// Checks a signed note against a verifier key, both as text, and gives what the note says.
pub fn verify(note: &str, key: &str) -> Result<Checkpoint, Unreadable> {
    let checkpoint =
        Checkpoint::parse(note).ok_or_else(|| Unreadable("this is not a checkpoint".into()))?;
    if checkpoint.is_signed_by(&key.parse()?) {
        return Ok(checkpoint);
    }
    Err(Unreadable(format!("this key did not sign this checkpoint of {}", checkpoint.log)))
}

/// A log's public key. As text, it is what signed-note tools take.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verifier {
    pub floor: FloorId,
    pub log: LogName,
    pub key: PublicKey,
}

impl Verifier {
    pub fn of(charter: &Charter, log: &LogName) -> Self {
        Self { floor: charter.floor, log: log.clone(), key: charter.key }
    }
}

impl fmt::Display for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = origin(self.floor, &self.log);
        let key = BASE64.encode([[ED25519].as_slice(), &self.key.0].concat());
        write!(f, "{origin}+{}+{key}", hex::encode(key_id(&origin, self.key)))
    }
}

impl FromStr for Verifier {
    type Err = Unreadable;

    fn from_str(text: &str) -> Result<Self, Unreadable> {
        let parse = || {
            let mut parts = text.trim().splitn(3, '+');
            let (floor, log) = parse_origin(parts.next()?)?;
            let bytes = BASE64.decode(parts.nth(1)?).ok()?;
            let key = PublicKey(bytes.strip_prefix(&[ED25519])?.try_into().ok()?);
            Some(Self { floor, log, key }).filter(|verifier| verifier.to_string() == text.trim())
        };
        parse().ok_or_else(|| {
            Unreadable(
                "this is not a whole verifier key, which reads boxman/FLOOR/LOG+ID+KEY".into(),
            )
        })
    }
}

/// A hash as checkpoints and proofs write it.
pub fn parse_hash(base64: &str) -> Option<Hash> {
    Some(Hash(BASE64.decode(base64).ok()?.try_into().ok()?))
}

pub fn write_hash(hash: &Hash) -> String {
    BASE64.encode(hash.0)
}

fn parse_origin(origin: &str) -> Option<(FloorId, LogName)> {
    let (floor, log) = origin.strip_prefix("boxman/")?.split_once('/')?;
    Some((FloorId(hex::decode(floor).ok()?.try_into().ok()?), log.parse().ok()?))
}

/// Both the checkpoint's first line and the name of its key.
fn origin(floor: FloorId, log: &LogName) -> String {
    format!("boxman/{floor}/{log}")
}

fn key_id(name: &str, key: PublicKey) -> [u8; 4] {
    let hash = Sha256::new()
        .chain_update(name)
        .chain_update([b'\n', ED25519])
        .chain_update(key.0)
        .finalize();
    [hash[0], hash[1], hash[2], hash[3]]
}

/// The latest checkpoint of each of a partition's logs. They share a file so as to share a sync.
pub type Checkpoints = BTreeMap<LogName, Checkpoint>;

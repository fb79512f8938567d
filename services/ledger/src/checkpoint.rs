//! Signed tree heads, in the C2SP formats tlog-checkpoint and signed-note.

use std::{collections::BTreeMap, fs, io::ErrorKind, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use boxman_engine::{Hash, LogName, PublicKey, Signature};
use sha2::{Digest, Sha256};

use crate::{
    Charter, FloorId, Frontier, Key, LedgerError, Result,
    disk::{self, Access, At},
    keys,
};

/// The signature type that signed-note gives to Ed25519.
const ED25519: u8 = 1;

/// A key holder's word that a log had this size and root.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkpoint {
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
        Self { log: log.clone(), size, root, note }
    }

    /// Reads what a note claims. Believe it only if it [`is_signed_for`](Self::is_signed_for) its log.
    pub fn parse(note: &str) -> Option<Self> {
        let mut lines = note.split_terminator('\n');
        let (_, log) = lines.next()?.rsplit_once('/')?;
        let size = lines.next()?.parse().ok()?;
        let root = Hash(BASE64.decode(lines.next()?).ok()?.try_into().ok()?);
        Some(Self { log: log.parse().ok()?, size, root, note: note.to_owned() })
    }

    pub fn note(&self) -> &str {
        &self.note
    }

    /// Whether the log's own key signed this, for this floor. Other signatures, a witness's say, are ignored.
    pub fn is_signed_for(&self, charter: &Charter) -> bool {
        let origin = origin(charter.floor, &self.log);
        let Some((body, signatures)) = self.note.rsplit_once("\n\n") else { return false };
        let (text, prefix, id) =
            (format!("{body}\n"), format!("— {origin} "), key_id(&origin, charter.key));
        let signature = |line: &str| {
            let bytes = BASE64.decode(line.strip_prefix(&prefix)?.strip_suffix('\n')?).ok()?;
            Some(Signature(bytes.strip_prefix(&id)?.try_into().ok()?))
        };
        let mut signatures = signatures.split_inclusive('\n').filter_map(signature);
        body.lines().next() == Some(&origin)
            && signatures.any(|signature| keys::verify(charter.key, text.as_bytes(), signature))
    }
}

/// The key as signed-note tools take it.
pub fn verifier_key(charter: &Charter, log: &LogName) -> String {
    let origin = origin(charter.floor, log);
    let key = BASE64.encode([[ED25519].as_slice(), &charter.key.0].concat());
    format!("{origin}+{}+{key}", hex::encode(key_id(&origin, charter.key)))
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

/// A file that does not exist holds none.
pub fn load(path: &Path) -> Result<Checkpoints> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        other => other.at(path)?,
    };
    parse_all(&bytes, path)
}

/// Reads notes that follow one another. `path` is where they came from, for an error.
pub(crate) fn parse_all(bytes: &[u8], path: &Path) -> Result<Checkpoints> {
    let text = String::from_utf8_lossy(bytes);
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (mut checkpoints, mut offset) = (Checkpoints::new(), 0);
    for note in lines.chunks(5).map(<[_]>::concat) {
        let damaged = || LedgerError::Damaged {
            path: path.to_owned(),
            offset,
            why: "this is not a checkpoint".into(),
        };
        let checkpoint = Checkpoint::parse(&note).ok_or_else(damaged)?;
        checkpoints.insert(checkpoint.log.clone(), checkpoint);
        offset += note.len() as u64;
    }
    Ok(checkpoints)
}

pub(crate) fn join(checkpoints: &Checkpoints) -> String {
    checkpoints.values().map(Checkpoint::note).collect()
}

pub fn save(path: &Path, checkpoints: &Checkpoints) -> Result<()> {
    disk::replace(path, join(checkpoints).as_bytes(), Access::Anyone)
}

//! A partition's file of checkpoints.

use std::{fs, io::ErrorKind, path::Path};

pub use boxman_tlog::checkpoint::*;

use crate::{
    LedgerError, Result,
    disk::{self, Access, At},
};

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

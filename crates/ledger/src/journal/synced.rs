//! The `synced` file: how many commits are known to be durable.
//!
//! It is written after each fdatasync and before the acknowledgement, but is not itself synced, so
//! after a power cut it can be too low and never too high. It tells a reader where to stop, and
//! tells recovery that a bad last commit was once whole: damage, not a torn write.

use std::{
    fs::{self, File, OpenOptions},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use super::segment::{is_sealed, seal};
use crate::{Result, disk::At};

pub(crate) struct Synced {
    file: File,
    path: PathBuf,
}

impl Synced {
    const NAME: &str = "synced";

    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(Self::NAME);
        let file =
            OpenOptions::new().write(true).create(true).truncate(false).open(&path).at(&path)?;
        file.set_len(12).at(&path)?;
        Ok(Self { file, path })
    }

    pub fn write(&self, commits: u64) -> Result<()> {
        self.file.write_all_at(&seal(commits.to_be_bytes().to_vec()), 0).at(&self.path)
    }

    /// `None` if the file is missing, or was caught half written.
    pub fn read(folder: &Path) -> Option<u64> {
        let bytes = fs::read(folder.join(Self::NAME)).ok().filter(|bytes| is_sealed(bytes))?;
        bytes.first_chunk().copied().map(u64::from_be_bytes)
    }
}

//! The keys that go into a backup, or that a restore needs.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use boxman_ledger::Keys;

use crate::host::keys::{Found, KeyFile, Marks, keys_in};

/// How a floor's keys and secrets stand to a ledger.
#[derive(Default)]
pub(super) struct KeyRing {
    pub fitting: Vec<(KeyFile, Keys)>,
    pub missing: Vec<String>,
    pub wrong: Vec<String>,
}

impl KeyRing {
    pub fn gather(marks: &Marks, folders: impl Fn(KeyFile) -> Vec<Keys>) -> Self {
        let mut ring = Self::default();
        for file in KeyFile::all() {
            match marks.find(file, &folders(file)) {
                Found::Fits(keys, _) => ring.fitting.push((file, keys)),
                Found::Wrong(why) => ring.wrong.push(format!("{why:#}")),
                Found::Missing => ring.missing.push(file.to_string()),
            }
        }
        ring
    }

    pub fn require_all(&self, remedy: &str) -> Result<()> {
        let missing = (!self.missing.is_empty()).then(|| {
            format!("the floor would have no keys in {}; {remedy}", self.missing.join(", "))
        });
        let faults = Vec::from_iter(self.wrong.iter().cloned().chain(missing));
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        Ok(())
    }

    pub fn copy_to(&self, to: &Keys) -> Result<()> {
        let mut absent = self.fitting.iter().filter(|(file, _)| !file.path(to).exists());
        absent.try_for_each(|(file, from)| file.copy(from, to))
    }
}

pub(super) fn key_folders(folders: &[PathBuf]) -> Result<Vec<Keys>> {
    folders.iter().map(|folder| keys_in(folder)).collect()
}

/// A file that is there already is never replaced, so no other can make up for it.
pub(super) fn own_or(file: KeyFile, own: Keys, others: &[Keys]) -> Vec<Keys> {
    if file.path(&own).exists() { vec![own] } else { others.to_vec() }
}

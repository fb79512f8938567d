//! A cache's folder: which rows go where, and when what it holds cannot be trusted.

use std::{fs, ops::Range, panic::catch_unwind, path::Path, sync::Arc};

use bytes::Bytes;

use super::{
    Change, Order, Rows, Scan,
    history::History,
    snapshots::{self, Snapshots},
};
use crate::{excerpt::SAVED_HEADS, follow::LANDMARKS, snapshot::is_snapshot_key};

/// Present while the folder is being opened, since bad files can make sled abort, and after any doubt.
const SUSPECT: &str = "suspect";

/// Snapshots are only ever looked up by their keys, so scans and removals are of history alone.
struct Folder {
    snapshots: Snapshots,
    history: History,
}

impl Rows for Folder {
    fn get(&self, key: &str) -> Option<Option<Bytes>> {
        if is_snapshot_key(key) { self.snapshots.get(key) } else { self.history.get(key) }
    }

    fn scan(&self, keys: Range<String>, order: Order) -> Scan {
        self.history.scan(keys, order)
    }

    /// Each store takes its part whole. A snapshot that outlives its landmarks is right all the same.
    fn apply(&self, batch: Vec<Change>) -> Option<()> {
        let (snapshots, history): (Vec<_>, _) =
            batch.into_iter().partition(|(key, _)| is_snapshot_key(key));
        (history.is_empty() || self.history.apply(history).is_some()).then_some(())?;
        if snapshots.is_empty() { Some(()) } else { self.snapshots.apply(snapshots) }
    }

    fn remove(&self, keys: Range<String>) -> Option<()> {
        self.history.remove(keys)
    }

    fn flush(&self) -> Option<()> {
        self.history.flush().and_then(|()| self.snapshots.flush())
    }
}

/// If even this cannot be written, each value's checksum and bookmark still guard it.
pub(super) fn suspect(path: &Path) {
    let _ = fs::write(path.join(SUSPECT), "");
}

pub(super) fn open(path: &Path) -> Option<Arc<dyn Rows>> {
    fs::create_dir_all(path).and_then(|()| fs::File::create_new(path.join(SUSPECT))).ok()?;
    let opened = catch_unwind(|| {
        let history = History::open(&path.join("history.sqlite")).ok()?;
        let folder = Folder { snapshots: Snapshots::open(path)?, history };
        take_over_release_1(&path.join("sled"), &folder).map(|()| folder)
    });
    let folder = opened.ok()??;
    fs::remove_file(path.join(SUSPECT)).ok()?;
    Some(Arc::new(folder))
}

pub(super) fn open_empty(path: &Path) -> Option<Arc<dyn Rows>> {
    tracing::warn!("{} is in doubt, so it will be rebuilt from the journal", path.display());
    // It may be gone already. Whatever cannot be removed is met as the folder is opened.
    let _ = fs::remove_dir_all(path).or_else(|_| fs::remove_file(path));
    open(path)
}

/// Release 1 has everything in one sled. Its books are of no use now, but the rest spares a replay.
fn take_over_release_1(sled: &Path, folder: &Folder) -> Option<()> {
    if !sled.exists() {
        return Some(());
    }
    let old = snapshots::open_sled(sled).ok()?;
    for row in old.iter() {
        let (key, value) = row.ok()?;
        let key = std::str::from_utf8(&key).ok()?;
        if is_snapshot_key(key) || key.starts_with(LANDMARKS) || key.starts_with(SAVED_HEADS) {
            folder.apply(vec![(key.into(), Some(Bytes::from_owner(value)))])?;
        }
    }
    drop(old);
    folder.flush()?;
    fs::remove_dir_all(sled).ok()
}

//! sled, holding only what can be rebuilt from the journal.
//!
//! No failure here is an error to the caller. On any doubt the cache goes blank for the rest of the
//! run, and the next start wipes it.

use std::{
    fs,
    ops::{Range, RangeInclusive},
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use parking_lot::RwLock;
use prost::Message;

/// Present while sled is opening, since bad files can make it abort, and after any doubt.
const SUSPECT: &str = "suspect";
/// So that a start takes no longer as history grows, further rows are read while it serves.
const ROWS_CHECKED_FIRST: usize = 20_000;
/// Present while they are. A start that finds it reads them all first.
const CHECKING: &str = "checking";
/// Well within the time that a service manager gives a stop.
const LONGEST_INDEXING: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Rising,
    Falling,
}

/// A key, and its new value or none.
pub type Change = (String, Option<Bytes>);
pub type Scan = Box<dyn DoubleEndedIterator<Item = Option<(String, Bytes)>> + Send>;

/// What a cache asks of sled. An outer `None` is a failure.
pub trait Rows: Send + Sync + 'static {
    fn get(&self, key: &str) -> Option<Option<Bytes>>;
    fn scan(&self, keys: Range<String>) -> Scan;
    /// All or none.
    fn apply(&self, batch: Vec<Change>) -> Option<()>;
    fn flush(&self) -> Option<()>;
}

struct Sled(sled::Db);

impl Rows for Sled {
    fn get(&self, key: &str) -> Option<Option<Bytes>> {
        Some(self.0.get(key).ok()?.map(Bytes::from_owner))
    }

    fn scan(&self, keys: Range<String>) -> Scan {
        Box::new(self.0.range(keys).map(|row| {
            let (key, value) = row.ok()?;
            Some((String::from_utf8(key.to_vec()).ok()?, Bytes::from_owner(value)))
        }))
    }

    fn apply(&self, changes: Vec<Change>) -> Option<()> {
        let mut batch = sled::Batch::default();
        for (key, value) in changes {
            match value {
                Some(value) => batch.insert(key.as_str(), Vec::from(value)),
                None => batch.remove(key.as_str()),
            }
        }
        self.0.apply_batch(batch).ok()
    }

    fn flush(&self) -> Option<()> {
        self.0.flush().ok().map(drop)
    }
}

#[derive(Clone)]
pub struct Cache {
    folder: Option<PathBuf>,
    db: Arc<RwLock<Option<Arc<dyn Rows>>>>,
}

impl Cache {
    pub(crate) fn open(folder: &Path) -> Self {
        let kept = if folder.join(SUSPECT).exists() { None } else { open_sled(folder) };
        let db = kept.or_else(|| {
            tracing::warn!(
                "{} is in doubt, so it will be rebuilt from the journal",
                folder.display()
            );
            fs::remove_dir_all(folder).or_else(|_| fs::remove_file(folder)).ok()?;
            open_sled(folder)
        });
        let has_more = db.as_ref().is_some_and(|&(_, has_more)| has_more);
        let db = db.map(|(db, _)| Arc::new(Sled(db)) as Arc<dyn Rows>);
        let cache = Self { folder: Some(folder.to_owned()), db: Arc::new(RwLock::new(db)) };
        if has_more {
            let (cache, marker) = (cache.clone(), folder.join(CHECKING));
            // Whatever fails here, each row is still checked when it is used.
            let _ = std::thread::Builder::new().spawn(move || {
                fs::write(&marker, "")?;
                cache.check();
                fs::remove_file(marker)
            });
        }
        cache
    }

    /// Reads every row, for as long as the cache is open.
    fn check(&self) {
        let all = String::new()..char::MAX.to_string();
        let Some(mut rows) = self.guarded(|db| Some(db.scan(all))) else { return };
        let mut next = || rows.next().map_or(Some(false), |row| row.map(|_| true));
        while self.guarded(|_| next()) == Some(true) {}
    }

    pub(crate) fn over(rows: Arc<dyn Rows>) -> Self {
        Self { folder: None, db: Arc::new(RwLock::new(Some(rows))) }
    }

    pub fn get<T: Message + Default>(&self, key: &str) -> Option<T> {
        self.guarded(|db| {
            let Some(value) = db.get(key)? else { return Some(None) };
            unseal(key, &value).map(Some)
        })?
    }

    /// The messages whose keys start with `prefix` and go on with something in `range`, in order of
    /// key. It ends early if the cache fails, so ask [`is_sound`](Self::is_sound) afterwards.
    pub fn scan<T: Message + Default>(
        &self,
        prefix: &str,
        range: RangeInclusive<&str>,
        order: Order,
    ) -> impl Iterator<Item = T> + use<T> {
        let (from, to) =
            (format!("{prefix}{}", range.start()), format!("{prefix}{}~", range.end()));
        let (cache, mut rows) = (self.clone(), self.guarded(|db| Some(db.scan(from..to))));
        std::iter::from_fn(move || {
            cache.guarded(|_| {
                let rows = rows.as_mut()?;
                let row = if order == Order::Rising { rows.next() } else { rows.next_back() };
                let Some(row) = row else { return Some(None) };
                let (key, value) = row?;
                unseal(&key, &value).map(Some)
            })?
        })
    }

    /// Whether every answer so far was whole.
    pub fn is_sound(&self) -> bool {
        self.db.read().is_some()
    }

    pub fn remove_all(&self, prefix: &str) {
        self.guarded(|db| {
            let mut rows = db.scan(prefix.into()..format!("{prefix}{}", char::MAX));
            rows.try_for_each(|row| db.apply(vec![(row?.0, None)]))
        });
    }

    /// Stores encoded messages, all or none. A crash keeps a prefix of the batches.
    pub fn put(&self, messages: impl IntoIterator<Item = (String, Vec<u8>)>) {
        let seal = |(key, message): (String, Vec<u8>)| {
            let sealed = [checksum(&key, &message).as_slice(), &message].concat();
            (key, Some(sealed.into()))
        };
        let batch = messages.into_iter().map(seal).collect();
        self.guarded(|db| db.apply(batch));
    }

    /// Hands what has been put to the operating system. It is not durable, and need not be.
    pub fn flush(&self) {
        self.guarded(|db| db.flush());
    }

    pub(crate) fn close(&self) {
        self.flush();
        self.db.write().take();
        if let Some(folder) = &self.folder {
            // The process may end before the check has seen that it is over.
            let _ = fs::remove_file(folder.join(CHECKING));
        }
    }

    /// sled indexes what it has written only as it opens. Doing so now spares the next start, which
    /// loses nothing but time if this fails or is cut short.
    pub(crate) fn close_and_index(&self) {
        let folder = self.folder.clone().filter(|_| self.is_sound());
        self.close();
        let Some(folder) = folder else { return };
        let (done, wait) = std::sync::mpsc::channel();
        let _ = std::thread::Builder::new().spawn(move || {
            await_release(&folder.join("sled/db"));
            drop(config(&folder).open());
            done.send(())
        });
        let _ = wait.recv_timeout(LONGEST_INDEXING);
    }

    fn guarded<T>(&self, work: impl FnOnce(&dyn Rows) -> Option<T>) -> Option<T> {
        let db = self.db.read().clone()?;
        let result = catch_unwind(AssertUnwindSafe(|| work(&*db))).ok().flatten();
        if result.is_none() {
            self.db.write().take();
            let folder = self.folder.as_ref()?;
            tracing::warn!("{} failed; carrying on without it", folder.display());
            // If even this cannot be written, each value's checksum and bookmark still guard it.
            let _ = fs::write(folder.join(SUSPECT), "");
        }
        result
    }
}

fn config(folder: &Path) -> sled::Config {
    sled::Config::new().path(folder.join("sled")).cache_capacity(8 << 20).flush_every_ms(None)
}

/// Also says whether it has rows that were not read.
fn open_sled(folder: &Path) -> Option<(sled::Db, bool)> {
    fs::create_dir_all(folder).and_then(|()| fs::write(folder.join(SUSPECT), "")).ok()?;
    await_release(&folder.join("sled/db"));
    let was_cut_short = fs::remove_file(folder.join(CHECKING)).is_ok();
    let most = if was_cut_short { usize::MAX } else { ROWS_CHECKED_FIRST };
    let open = || {
        let db = config(folder).open()?;
        let read = db.iter().take(most).try_fold(0, |read, row| row.map(|_| read + 1))?;
        sled::Result::Ok((db, read == most))
    };
    let opened = catch_unwind(AssertUnwindSafe(open)).ok()?.ok()?;
    fs::remove_file(folder.join(SUSPECT)).ok()?;
    Some(opened)
}

/// sled's own threads keep its file locked for a moment after it is closed. That is no cause for doubt.
fn await_release(file: &Path) {
    let is_locked = |file: fs::File| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
    for _ in (0..500).take_while(|_| fs::File::open(file).is_ok_and(is_locked)) {
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn unseal<T: Message + Default>(key: &str, value: &[u8]) -> Option<T> {
    let (crc, message) = value.split_first_chunk()?;
    (*crc == checksum(key, message)).then(|| T::decode(message).ok())?
}

fn checksum(key: &str, message: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key.as_bytes());
    hasher.update(message);
    hasher.finalize().to_be_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_indexing_a_start_finds_every_row_and_nothing_more_to_index() {
        let folder = tempfile::TempDir::new().unwrap();
        let index = || {
            let files = fs::read_dir(folder.path().join("sled")).unwrap();
            let mut names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
            names.find(|name| name.starts_with("snap."))
        };
        let cache = Cache::open(folder.path());
        cache.put([("a".to_owned(), Vec::new())]);
        cache.close_and_index();
        let indexed = index();
        assert!(indexed.is_some());

        assert_eq!(Cache::open(folder.path()).get("a"), Some(()));
        assert_eq!(index(), indexed);
    }

    #[test]
    fn damage_beyond_the_rows_that_a_start_reads_is_found_and_wiped() {
        for is_damaged in [false, true] {
            let folder = tempfile::TempDir::new().unwrap();
            let cache = Cache::open(folder.path());
            cache.put((0..ROWS_CHECKED_FIRST).map(|row| (format!("a{row}"), Vec::new())));
            cache.close();
            await_release(&folder.path().join("sled/db"));
            if is_damaged {
                let db = sled::open(folder.path().join("sled")).unwrap();
                db.insert(b"z\xff", "").and_then(|_| db.flush()).unwrap();
            }

            let cache = Cache::open(folder.path());
            while Arc::strong_count(&cache.db) > 1 {
                std::thread::sleep(Duration::from_millis(5));
            }
            assert_eq!(cache.is_sound(), !is_damaged);
            assert!(!folder.path().join(CHECKING).exists());
            cache.close();
            let cache = Cache::open(folder.path());
            assert_eq!(cache.get::<()>("a1").is_some(), !is_damaged);
            cache.close();
        }
    }
}

//! What can be rebuilt from the journal: snapshots, indexes and the books.
//!
//! No failure here is an error to the caller. On any doubt a cache goes blank for good, and its
//! [`CacheHome`] puts an empty one in its place.

mod folder;
mod history;
mod home;
mod snapshots;
#[cfg(test)]
mod tests;

use std::{
    ops::{Range, RangeInclusive},
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::Arc,
};

use bytes::Bytes;
pub use home::CacheHome;
use parking_lot::RwLock;
use prost::Message;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Rising,
    Falling,
}

/// A key, and its new value or none.
pub type Change = (String, Option<Bytes>);
pub type Scan = Box<dyn Iterator<Item = Option<(String, Bytes)>> + Send>;

/// What a cache asks of its storage. An outer `None` is a failure.
pub trait Rows: Send + Sync + 'static {
    fn get(&self, key: &str) -> Option<Option<Bytes>>;
    fn scan(&self, keys: Range<String>, order: Order) -> Scan;
    /// All or none.
    fn apply(&self, batch: Vec<Change>) -> Option<()>;
    fn remove(&self, keys: Range<String>) -> Option<()>;
    fn flush(&self) -> Option<()>;
}

fn starting_with(prefix: &str) -> Range<String> {
    prefix.into()..format!("{prefix}{}", char::MAX)
}

/// A cheap handle. One that has failed stays blank, so whoever reads through it and then finds it
/// [sound](Self::is_sound) has read all there is.
#[derive(Clone)]
pub struct Cache {
    folder: Option<Arc<PathBuf>>,
    rows: Arc<RwLock<Option<Arc<dyn Rows>>>>,
}

impl Cache {
    pub fn get<T: Message + Default>(&self, key: &str) -> Option<T> {
        self.guarded(|rows| {
            let Some(value) = rows.get(key)? else { return Some(None) };
            unseal(key, value).map(Some)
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
        let keys = format!("{prefix}{}", range.start())..format!("{prefix}{}~", range.end());
        let (cache, mut found) = (self.clone(), self.guarded(|rows| Some(rows.scan(keys, order))));
        std::iter::from_fn(move || {
            cache.guarded(|_| {
                let Some(row) = found.as_mut()?.next() else { return Some(None) };
                let (key, value) = row?;
                unseal(&key, value).map(Some)
            })?
        })
    }

    /// Whether every answer so far was whole.
    pub fn is_sound(&self) -> bool {
        self.rows.read().is_some()
    }

    pub fn remove_all(&self, prefix: &str) {
        self.guarded(|rows| rows.remove(starting_with(prefix)));
    }

    /// Stores encoded messages, all or none. A crash keeps a prefix of the batches.
    pub fn put(&self, messages: impl IntoIterator<Item = (String, Vec<u8>)>) {
        let seal = |(key, message): (String, Vec<u8>)| {
            let sealed = [checksum(&key, &message).as_slice(), &message].concat();
            (key, Some(sealed.into()))
        };
        let batch = messages.into_iter().map(seal).collect();
        self.guarded(|rows| rows.apply(batch));
    }

    /// Hands what has been put to the operating system. It is not durable, and need not be.
    pub fn flush(&self) {
        self.guarded(|rows| rows.flush());
    }

    fn close(&self) {
        self.flush();
        self.rows.write().take();
    }

    fn guarded<T>(&self, work: impl FnOnce(&dyn Rows) -> Option<T>) -> Option<T> {
        let rows = self.rows.read().clone()?;
        let result = catch_unwind(AssertUnwindSafe(|| work(&*rows))).ok().flatten();
        if result.is_none() {
            // The lock is held so that the mark cannot fall on this cache's successor.
            let mut rows = self.rows.write();
            if let (Some(_), Some(folder)) = (rows.take(), &self.folder) {
                tracing::warn!("{} has failed, and will be rebuilt", folder.display());
                metrics::counter!("boxman_cache_failures_total").increment(1);
                folder::suspect(folder);
            }
        }
        result
    }
}

fn unseal<T: Message + Default>(key: &str, value: Bytes) -> Option<T> {
    let (crc, message) = value.split_first_chunk()?;
    (*crc == checksum(key, message)).then(|| T::decode(value.slice_ref(message)).ok())?
}

fn checksum(key: &str, message: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key.as_bytes());
    hasher.update(message);
    hasher.finalize().to_be_bytes()
}

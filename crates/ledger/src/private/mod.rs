//! The private store: what must be kept, but must also be possible to erase, so cannot be in a log.

mod files;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use boxman_engine::LogName;
use bytes::Bytes;

use crate::{Folder, LedgerError, Result};

const MOST_KEY_BYTES: usize = 100;
const MOST_VALUE_BYTES: usize = 64 << 10;

/// Where the values lie. A name is a key in hexadecimal, which is safe in a path and in a subject.
#[async_trait]
pub trait PrivateStore: Send + Sync + 'static {
    async fn get(&self, name: &str) -> Result<Option<Bytes>>;
    /// Stores the value or its absence, and then overwrites what was there.
    async fn set(&self, name: &str, value: Option<Bytes>) -> Result<()>;
    async fn all(&self) -> Result<BTreeMap<String, Bytes>>;
    /// From now on, nobody with an earlier epoch of the owner's journal can write.
    async fn claim(&self, epoch: u64) -> Result<()>;
}

/// A cheap handle to one role's private store. No export, archive or audit reads it.
///
/// Only values are private. A key is 1 to 100 bytes of anything, and should not identify a person.
/// A write that fails may or may not have been stored, and can be made again.
#[derive(Clone)]
pub struct Private(pub(crate) Arc<dyn PrivateStore>);

impl Private {
    /// The partitions that have one.
    pub fn owners() -> [LogName; 2] {
        [LogName::floor(), LogName::accounting()]
    }

    /// The one in a data folder, for copying. To write to it, hold the folder's claim.
    pub fn in_folder(folder: &Folder, owner: &LogName) -> Self {
        Self(Arc::new(files::Files::new(folder.path().join("private").join(owner.as_str()))))
    }

    pub async fn get(&self, key: &str) -> Result<Option<Bytes>> {
        self.0.get(&name_of(key)?).await
    }

    /// When it returns, the value is durable, and any earlier one is gone as after [`erase`](Self::erase).
    pub async fn put(&self, key: &str, value: impl Into<Bytes>) -> Result<()> {
        let value = value.into();
        if value.len() > MOST_VALUE_BYTES {
            let why = format!("a private value has at most {MOST_VALUE_BYTES} bytes");
            return Err(LedgerError::Setup(why));
        }
        self.0.set(&name_of(key)?, Some(value)).await
    }

    /// When it returns, nobody is given the value, and it has been overwritten. While a stream's replica
    /// is away, the overwriting waits for it. A key with no value is no error.
    pub async fn erase(&self, key: &str) -> Result<()> {
        self.0.set(&name_of(key)?, None).await
    }

    /// It reads one value at a time, so it is for starting up and for copying.
    pub async fn all(&self) -> Result<BTreeMap<String, Bytes>> {
        let key_of = |name| String::from_utf8(hex::decode(name).ok()?).ok();
        let named = self.0.all().await?.into_iter();
        Ok(named.filter_map(|(name, value)| Some((key_of(name)?, value))).collect())
    }

    /// Makes `other` hold just what this does, and gives the number of values.
    pub async fn copy_to(&self, other: &Self) -> Result<usize> {
        let (wanted, held) = (self.all().await?, other.all().await?);
        for key in held.keys().filter(|&key| !wanted.contains_key(key)) {
            other.erase(key).await?;
        }
        for (key, value) in wanted.iter().filter(|&(key, value)| held.get(key) != Some(value)) {
            other.put(key, value.clone()).await?;
        }
        Ok(wanted.len())
    }
}

fn name_of(key: &str) -> Result<String> {
    if (1..=MOST_KEY_BYTES).contains(&key.len()) {
        return Ok(hex::encode(key));
    }
    Err(LedgerError::Setup(format!("a private key has 1 to {MOST_KEY_BYTES} bytes")))
}

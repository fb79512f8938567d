//! A journal: numbered commits, with one writer at a time.

#[cfg(test)]
pub(crate) mod conformance;
mod copy;
mod files;
mod marks;
mod memory;
mod segment;
mod synced;

use async_trait::async_trait;
pub use boxman_tlog::MOST_COMMIT_BYTES;
use bytes::Bytes;
pub use copy::write_all;
pub use files::FileJournal;
use futures_util::{StreamExt, stream::BoxStream};
pub use memory::MemoryJournal;
pub use segment::Reader;
pub(crate) use {segment::count_commits, synced::Synced};

use crate::Result;

/// Commits are numbered from 0 with no gaps, and are never changed or removed.
#[async_trait]
pub trait Journal: Send + Sync + 'static {
    /// How many commits are durable.
    async fn end(&self) -> Result<u64>;

    /// The first commit that can be read without asking an archive.
    async fn first_at_hand(&self) -> Result<u64> {
        Ok(0)
    }

    /// Stores `commit` as number `sequence`, which must be the end; otherwise nothing is stored and
    /// the error is [`Fenced`](crate::LedgerError::Fenced).
    ///
    /// `Ok` means that the commit will outlive a power cut. After any other error it may or may not
    /// be there, and the caller must stop writing and open the journal anew to learn which.
    async fn append(&self, sequence: u64, commit: Bytes) -> Result<()>;

    /// Every commit from number `from` on, each only once it is durable. Waits at the end for more.
    fn follow(&self, from: u64) -> BoxStream<'static, Result<Bytes>>;
}

impl dyn Journal {
    /// The commits from `from` to the present end, with their numbers.
    pub async fn read(&self, from: u64) -> Result<BoxStream<'static, Result<(u64, Bytes)>>> {
        let numbers = futures_util::stream::iter(from..self.end().await?);
        Ok(numbers.zip(self.follow(from)).map(|(sequence, commit)| Ok((sequence, commit?))).boxed())
    }
}

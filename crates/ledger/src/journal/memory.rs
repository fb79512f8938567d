//! A journal in memory, for tests and simulations. It lasts as long as the value does.

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use tokio::sync::watch;

use super::Journal;
use crate::{LedgerError, Result};

#[derive(Default)]
pub struct MemoryJournal {
    commits: watch::Sender<Vec<Bytes>>,
}

#[async_trait]
impl Journal for MemoryJournal {
    async fn end(&self) -> Result<u64> {
        Ok(self.commits.borrow().len() as u64)
    }

    async fn append(&self, sequence: u64, commit: Bytes) -> Result<()> {
        let stored = self.commits.send_if_modified(|commits| {
            let is_next = commits.len() as u64 == sequence;
            commits.extend(is_next.then_some(commit));
            is_next
        });
        if stored { Ok(()) } else { Err(LedgerError::Fenced(sequence)) }
    }

    fn follow(&self, from: u64) -> BoxStream<'static, Result<Bytes>> {
        let start = (self.commits.subscribe(), usize::try_from(from).unwrap_or(usize::MAX));
        stream::try_unfold(start, |(mut commits, next)| async move {
            let arrived = commits.wait_for(|commits| commits.len() > next).await;
            let commit =
                arrived.map(|commits| commits[next].clone()).map_err(|_| LedgerError::Closed)?;
            Ok(Some((commit, (commits, next + 1))))
        })
        .boxed()
    }
}

//! A journal that keeps the trait's promises and no more. The model sees each commit as it lands.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use async_trait::async_trait;
use boxman_ledger::{LedgerError, journal::Journal};
use bytes::Bytes;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::Machine;
use crate::{Seen, chaos, post::Post};

#[derive(Default)]
pub(crate) struct Commits {
    pub stored: Mutex<Vec<Bytes>>,
    grown: Notify,
}

/// One process's way to a journal.
#[derive(Clone)]
pub(super) struct Connection {
    pub from: Machine,
    pub to: Arc<Post>,
}

fn silence() -> LedgerError {
    LedgerError::Unavailable("the journal did not answer".into())
}

impl Connection {
    /// Once a commit is on its way, it arrives whatever becomes of its writer.
    async fn store(self, sequence: u64, commit: Bytes) -> Result<(), LedgerError> {
        let Machine { world, process } = &self.from;
        let sent = world.now();
        match world.strikes(Seen::SlowCommit, process) {
            true => world.pause(20..500).await,
            false => world.moment().await,
        }
        if self.to.commits.stored.lock().len() as u64 != sequence {
            world.see(Seen::Fenced, process);
            return Err(LedgerError::Fenced(sequence));
        } else if process.life.is_dead() {
            world.see(Seen::StoredAfterDeath, process);
        }
        self.to.commits.stored.lock().push(commit.clone());
        self.to.writer.store(process.number, Relaxed);
        process.has_written.store(true, Relaxed);
        world.written(&commit);
        if !self.to.is_forked.load(Relaxed) {
            world.check(|model| model.take_commit(world, self.to.kind, commit, sent));
        }
        chaos::after_commit(world);
        self.to.commits.grown.notify_waiters();
        Ok(())
    }

    async fn next(&self, sequence: usize) -> Result<Bytes, LedgerError> {
        let Machine { world, process } = &self.from;
        loop {
            let (grown, stored) = (self.to.commits.grown.notified(), &self.to.commits.stored);
            if let Some(commit) = stored.lock().get(sequence) {
                return Ok(commit.clone());
            }
            grown.await;
            if process.life.is_dead() {
                std::future::pending::<()>().await;
            } else if world.strikes(Seen::FailedRead, process) {
                return Err(silence());
            } else if world.strikes(Seen::SlowRead, process) {
                world.pause(10..300).await;
            }
        }
    }
}

#[async_trait]
impl Journal for Connection {
    async fn end(&self) -> Result<u64, LedgerError> {
        let Machine { world, process } = &self.from;
        let end = self.to.commits.stored.lock().len() as u64;
        world.moment().await;
        if world.strikes(Seen::FailedRead, process) { Err(silence()) } else { Ok(end) }
    }

    async fn append(&self, sequence: u64, commit: Bytes) -> Result<(), LedgerError> {
        let Machine { world, process } = &self.from;
        if world.strikes(Seen::FailedUnstored, process) {
            return Err(silence());
        }
        let stored = tokio::spawn(self.clone().store(sequence, commit));
        if world.strikes(Seen::FailedStored, process) {
            // Either the answer is lost, or the writer tires of waiting for it.
            if world.one_in(2) {
                let _ = stored.await;
            }
            return Err(silence());
        }
        stored.await.unwrap_or(Err(LedgerError::Closed))?;
        world.moment().await;
        Ok(())
    }

    fn follow(&self, from: u64) -> BoxStream<'static, Result<Bytes, LedgerError>> {
        let start = (self.clone(), usize::try_from(from).unwrap_or(usize::MAX));
        stream::try_unfold(start, |(this, sequence)| async move {
            let commit = this.next(sequence).await?;
            Ok(Some((commit, (this, sequence + 1))))
        })
        .boxed()
    }
}

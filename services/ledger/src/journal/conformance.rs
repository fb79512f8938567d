//! What [`Journal`] promises, checked against every backend.

use std::sync::Arc;

use futures_util::{FutureExt, TryStreamExt, future::join_all};
use tempfile::TempDir;

use super::*;
use crate::LedgerError;

/// Storage that a journal can be opened on again, as after a restart.
trait Storage: Sized {
    async fn new() -> Self;
    async fn open(&self) -> Arc<dyn Journal>;
}

impl Storage for Arc<MemoryJournal> {
    async fn new() -> Self {
        Self::default()
    }

    async fn open(&self) -> Arc<dyn Journal> {
        self.clone()
    }
}

impl Storage for TempDir {
    async fn new() -> Self {
        TempDir::new().unwrap()
    }

    async fn open(&self) -> Arc<dyn Journal> {
        Arc::new(FileJournal::with_segment_bytes(self.path(), 500).unwrap())
    }
}

fn commit(sequence: u64) -> Bytes {
    sequence.to_string().repeat(usize::try_from(sequence).unwrap()).into()
}

async fn filled(storage: &impl Storage, commits: u64) -> Arc<dyn Journal> {
    let journal = storage.open().await;
    for sequence in 0..commits {
        journal.append(sequence, commit(sequence)).await.unwrap();
    }
    journal
}

async fn contents(journal: &dyn Journal, from: u64) -> Vec<(u64, Bytes)> {
    journal.read(from).await.unwrap().try_collect().await.unwrap()
}

async fn starts_empty(storage: impl Storage) {
    let journal = storage.open().await;
    assert_eq!(journal.end().await, Ok(0));
    assert_eq!(contents(&*journal, 0).await, []);
}

async fn reads_back_from_any_commit(storage: impl Storage) {
    let journal = filled(&storage, 40).await;
    for from in 0..=41 {
        let expected: Vec<_> = (from..40).map(|sequence| (sequence, commit(sequence))).collect();
        assert_eq!(contents(&*journal, from).await, expected);
    }
}

async fn keeps_commits_across_a_restart(storage: impl Storage) {
    let before = contents(&*filled(&storage, 30).await, 0).await;
    let journal = storage.open().await;
    assert_eq!(contents(&*journal, 0).await, before);
    assert_eq!(journal.append(30, commit(30)).await, Ok(()));
}

async fn stores_only_at_the_end(storage: impl Storage) {
    let journal = filled(&storage, 3).await;
    for wrong in [0, 2, 4, u64::MAX] {
        assert_eq!(journal.append(wrong, "stray".into()).await, Err(LedgerError::Fenced(wrong)));
    }
    assert_eq!(contents(&*journal, 2).await, [(2, commit(2))]);
    assert_eq!(journal.append(3, commit(3)).await, Ok(()));
}

async fn lets_one_of_many_writers_win(storage: impl Storage) {
    let journal = storage.open().await;
    let results = join_all((1..9).map(|writer| journal.append(0, commit(writer)))).await;
    let winners: Vec<_> = (1..9).zip(results).filter(|(_, result)| result.is_ok()).collect();
    let [(winner, _)] = winners[..] else { panic!("{winners:?}") };
    assert_eq!(contents(&*journal, 0).await, [(0, commit(winner))]);
}

async fn a_follower_waits_for_each_commit(storage: impl Storage) {
    let journal = filled(&storage, 2).await;
    let mut follower = journal.follow(2);
    for sequence in 2..40 {
        assert!(follower.next().now_or_never().is_none());
        journal.append(sequence, commit(sequence)).await.unwrap();
        assert_eq!(follower.next().await, Some(Ok(commit(sequence))));
    }
}

async fn takes_a_large_commit(storage: impl Storage) {
    let large: Bytes = (0..=250).cycle().take(5 << 20).collect();
    let journal = storage.open().await;
    journal.append(0, large.clone()).await.unwrap();
    journal.append(1, commit(1)).await.unwrap();
    assert!(contents(&*journal, 0).await == [(0, large), (1, commit(1))]);
}

macro_rules! conformance {
    ($($backend:ident: $storage:ty),+) => {$(
        mod $backend {
            use super::*;

            conformance!(@each $storage; starts_empty, reads_back_from_any_commit, keeps_commits_across_a_restart,
                stores_only_at_the_end, lets_one_of_many_writers_win, a_follower_waits_for_each_commit, takes_a_large_commit);
        }
    )+};
    (@each $storage:ty; $($promise:ident),+) => {$(
        #[tokio::test]
        async fn $promise() {
            super::$promise(<$storage as Storage>::new().await).await;
        }
    )+};
}

conformance!(memory: Arc<MemoryJournal>, files: TempDir);

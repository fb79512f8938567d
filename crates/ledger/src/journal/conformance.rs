//! What [`Journal`] promises, checked against every backend.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    sync::Arc,
};

use boxman_engine::LogName;

use futures_util::{FutureExt, TryStreamExt, future::join_all};
use tempfile::TempDir;

use super::*;
use crate::{LedgerError, jetstream::Cluster};

/// Storage that a journal can be opened on again, as after a restart.
pub(crate) trait Storage: Sized {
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

/// A real nats-server, with the default largest message of 1 MiB.
pub(crate) struct Server {
    process: Child,
    port: u16,
    pub folder: TempDir,
}

impl Server {
    fn start(folder: &Path) -> (Child, u16) {
        let found = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/nats-server"))
            .stderr(Stdio::inherit())
            .output();
        let program = String::from_utf8(found.unwrap().stdout).unwrap();
        let mut command = Command::new(program.trim());
        command
            .args(["--jetstream", "--addr", "127.0.0.1", "--port", "-1", "--store_dir"])
            .arg(folder);
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(process.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines
            .filter_map(|line| line.split_once("connections on 127.0.0.1:")?.1.parse().ok())
            .next()
            .unwrap();
        (process, port)
    }

    /// Stops it cleanly, so that it trusts its index when it is back.
    pub fn restart_after(&mut self, change: impl FnOnce(&Path)) {
        let stop = format!("kill -INT {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &stop]).status().unwrap().success());
        self.process.wait().unwrap();
        change(self.folder.path());
        (self.process, self.port) = Self::start(self.folder.path());
    }

    pub async fn cluster(&self) -> Cluster {
        Cluster::new(
            async_nats::connect(format!("127.0.0.1:{}", self.port)).await.unwrap(),
            "$JS.API",
        )
    }
}

impl Storage for Server {
    async fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let (process, port) = Self::start(folder.path());
        let server = Self { process, port, folder };
        server.cluster().await.create_streams(&[LogName::floor()], 1).await.unwrap();
        server
    }

    async fn open(&self) -> Arc<dyn Journal> {
        self.cluster().await.journal(&LogName::floor())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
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

conformance!(memory: Arc<MemoryJournal>, files: TempDir, jetstream: Server);

#[tokio::test]
async fn jetstream_takes_a_resent_commit_as_the_one_that_it_stored() {
    let server = Server::new().await;
    let journal = filled(&server, 3).await;
    assert_eq!(journal.append(2, commit(2)).await, Ok(()));
    assert_eq!(journal.end().await, Ok(3));
}

#[tokio::test]
async fn a_stream_that_could_lose_history_is_refused_with_what_to_fix() {
    let server = Server::new().await;
    let (cluster, floor) = (server.cluster().await, [LogName::floor()]);
    assert_eq!(cluster.check(&floor, 1).await, Ok(()));

    let admin = async_nats::jetstream::new(cluster.client());
    let mut config = admin.get_stream("boxman-floor").await.unwrap().cached_info().config.clone();
    (config.max_messages, config.max_age) = (1000, std::time::Duration::from_secs(3600));
    admin.update_stream(config).await.unwrap();
    let problems = cluster.check(&floor, 3).await.unwrap_err().to_string();
    for problem in ["boxman-floor must have 3 replicas, not 1", "no max_age", "no max_msgs"] {
        assert!(problems.contains(problem), "{problems}");
    }
}

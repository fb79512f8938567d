use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use async_trait::async_trait;
use boxman_engine::floor::Command;
use futures_util::stream::BoxStream;

use super::*;
use crate::{Backend, Ledger, Mode, Options, journal::MemoryJournal};

/// A journal as a cluster has it: slow to read, trimmed, and with its archive down.
#[derive(Default)]
struct Distant {
    journal: Arc<MemoryJournal>,
    trimmed: u64,
    delay: Duration,
    /// The link breaks at each such number of commits.
    breaks_every: Option<u64>,
    read: Arc<AtomicU64>,
}

#[async_trait]
impl Journal for Distant {
    async fn end(&self) -> Result<u64> {
        self.journal.end().await
    }

    async fn first_at_hand(&self) -> Result<u64> {
        Ok(self.trimmed)
    }

    async fn append(&self, sequence: u64, commit: Bytes) -> Result<()> {
        self.journal.append(sequence, commit).await
    }

    fn follow(&self, from: u64) -> BoxStream<'static, Result<Bytes>> {
        let (is_gone, delay, breaks_every) = (from < self.trimmed, self.delay, self.breaks_every);
        let read = Arc::clone(&self.read);
        let fetch = move |commit| {
            let count = read.fetch_add(1, Relaxed) + 1;
            async move {
                tokio::time::sleep(delay).await;
                if is_gone || breaks_every.is_some_and(|every| count.is_multiple_of(every)) {
                    return Err(LedgerError::Unavailable("no answer".into()));
                }
                commit
            }
        };
        self.journal.follow(from).then(fetch).boxed()
    }
}

/// A floor's journal with a commit for each of so many commands, and the floor that it comes to.
async fn aged(commands: usize) -> (Arc<MemoryJournal>, Floor) {
    let (folder, journal) = (tempfile::tempdir().unwrap(), Arc::new(MemoryJournal::default()));
    let shared: Arc<dyn Journal> = journal.clone();
    let backend = Backend::Other(Arc::new(move |_| Arc::clone(&shared)));
    let ledger = Ledger::open(Options { backend, ..Options::new(folder.path(), Mode::Demo) });
    let ledger = ledger.await.unwrap();
    let log = ledger.floor().unwrap();
    for command in [Command::Start {}, Command::Stop {}].iter().cycle().take(commands) {
        log.execute("test", command).await.unwrap().unwrap();
    }
    let floor = log.read(|floor, _| floor.clone()).await.unwrap();
    ledger.close().await.unwrap();
    (journal, floor)
}

async fn current(journal: Distant) -> Result<Floor> {
    Ok(Floor::clone(&Registry::follow(Arc::new(journal)).current().await?.1))
}

#[tokio::test]
async fn an_old_floor_is_read_from_its_latest_state_and_needs_no_archive() {
    let (journal, floor) = aged(3 * 2048 + 100).await;
    let end = journal.end().await.unwrap();
    for trimmed in [0, end - 120] {
        let read = Arc::<AtomicU64>::default();
        let distant =
            Distant { journal: journal.clone(), trimmed, read: read.clone(), ..Distant::default() };
        assert_eq!(current(distant).await.unwrap(), floor);
        assert!((100..200).contains(&read.load(Relaxed)), "{read:?} of {end} commits were read");
    }

    tokio::time::pause();
    let distant = Distant { journal, trimmed: end - 50, ..Distant::default() };
    let error = current(distant).await.unwrap_err();
    assert!(matches!(error, LedgerError::Unavailable(_)), "{error}");
}

#[tokio::test]
async fn a_reading_that_is_slow_and_often_broken_is_waited_for_and_never_begun_again() {
    let (journal, floor) = aged(2000).await;
    tokio::time::pause();
    let (delay, read) = (PATIENCE / 10, Arc::<AtomicU64>::default());
    let distant =
        Distant { journal, delay, breaks_every: Some(1500), read: read.clone(), trimmed: 0 };
    assert_eq!(current(distant).await.unwrap(), floor);
    assert!(read.load(Relaxed) < 3000, "{read:?}");
}

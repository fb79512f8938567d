//! Follows the journals into the books, and answers each transfer that a table records.

use std::{sync::Arc, time::Duration};

use boxman_engine::{
    LogName, Moment, TransferNumber,
    cage::{Cage, Command, Drop, Payout, Rejection},
    floor::Kind,
    table::Event,
};
use boxman_ledger::{
    Ledger, LedgerError, Log, Registry, Secret, bookmark, journal::Journal, partitions_of,
};
use boxman_proto::Malformed;
use futures_util::{StreamExt, TryStreamExt, future::try_join_all};
use tokio::{sync::watch, time::sleep};

use crate::{
    books::{Body, Books, Entry},
    numbers::ValidationNumber,
    shelf::{Batch, Shelf},
};

const DAY_MICROS: i64 = 24 * 3600 * 1_000_000;
const SNAPSHOT_PERIOD: Duration = Duration::from_secs(30);
const BATCH_COMMITS: usize = 256;

type Result<T, E = LedgerError> = std::result::Result<T, E>;

pub(crate) struct Bookkeeper {
    pub cage: Log<Cage>,
    pub secret: Secret,
    pub books: watch::Sender<Books>,
    pub shelf: Shelf,
    pub registry: Registry,
    /// Wagering's come first, since booking them adds to accounting's own.
    sources: Vec<Source>,
}

struct Source {
    kind: Kind,
    partition: LogName,
    journal: Arc<dyn Journal>,
}

impl Bookkeeper {
    /// Books all that the ledger holds, and checks that accounting and the tables have the same past.
    pub async fn open(ledger: &Ledger, cage: Log<Cage>, secret: Secret) -> Result<Self> {
        let mut sources = Vec::new();
        for kind in [Kind::Table, Kind::Accounting, Kind::Dome, Kind::Floor] {
            for partition in partitions_of(kind) {
                let journal = ledger.journal(&partition).await?;
                sources.push(Source { kind, journal, partition });
            }
        }
        let (shelf, registry) = (Shelf(ledger.cache().clone()), ledger.registry().clone());
        let this = Self { cage, secret, books: watch::Sender::default(), shelf, registry, sources };
        if let Some(books) = this.cached().await
            && this.start_from(books).await.is_ok()
        {
            return Ok(this);
        }
        this.shelf.clear();
        this.start_from(Books::default()).await?;
        Ok(this)
    }

    async fn cached(&self) -> Option<Books> {
        let books = Books::load(&self.shelf)?;
        for source in &self.sources {
            let marked = books.head.bookmarks.get(source.partition.as_str())?;
            let mut commits = source.journal.read(marked.commits.checked_sub(1)?).await.ok()?;
            let (sequence, commit) = commits.next().await?.ok()?;
            if bookmark(sequence, &commit) != *marked {
                return None;
            }
        }
        Some(books)
    }

    async fn start_from(&self, books: Books) -> Result<()> {
        self.books.send_replace(books);
        for source in &self.sources {
            self.book_until(source, source.journal.end().await?).await?;
        }
        self.cage.read(|cage, _| check_history(cage, &self.books.borrow())).await?
    }

    /// Saves the books now and then, and when it is dropped, so that the next start has little to read.
    pub async fn run(&self) -> Result<()> {
        struct SaveAtEnd<'a>(&'a Bookkeeper);
        impl std::ops::Drop for SaveAtEnd<'_> {
            fn drop(&mut self) {
                self.0.save();
            }
        }
        let _save_at_end = SaveAtEnd(self);
        let following =
            try_join_all(self.sources.iter().map(|source| self.book_until(source, u64::MAX)));
        let saving = async {
            let mut changes = self.books.subscribe();
            loop {
                sleep(SNAPSHOT_PERIOD).await;
                self.save();
                changes.changed().await.map_err(|_| LedgerError::Closed)?;
            }
        };
        tokio::select! {
            biased;
            result = following => result.map(drop),
            result = saving => result,
        }
    }

    fn save(&self) {
        self.books.send_if_modified(|books| {
            books.save(&self.shelf);
            false
        });
    }

    /// Waits until everything durable now has been booked, and its transfers answered.
    pub async fn caught_up(&self) -> Result<()> {
        self.catch_up_with(&[Kind::Table, Kind::Accounting, Kind::Dome, Kind::Floor]).await
    }

    /// The same, for the logs that move money.
    pub async fn money_caught_up(&self) -> Result<()> {
        self.catch_up_with(&[Kind::Table, Kind::Accounting]).await
    }

    async fn catch_up_with(&self, kinds: &[Kind]) -> Result<()> {
        let mut books = self.books.subscribe();
        for source in self.sources.iter().filter(|source| kinds.contains(&source.kind)) {
            let end = source.journal.end().await?;
            let booked = books.wait_for(|books| books.commits_booked(&source.partition) >= end);
            booked.await.map_err(|_| LedgerError::Closed)?;
        }
        Ok(())
    }

    async fn book_until(&self, source: &Source, end: u64) -> Result<()> {
        let Source { kind, partition, journal } = source;
        let from = self.books.borrow().commits_booked(partition);
        let numbered = futures_util::stream::iter(from..end).zip(journal.follow(from));
        let mut batches = numbered
            .map(|(sequence, commit)| Ok((sequence, commit?)))
            .try_ready_chunks(BATCH_COMMITS);
        while let Some(batch) =
            batches.try_next().await.map_err(|failure| -> LedgerError { failure.1 })?
        {
            let Some(place) = batch.last().map(|(sequence, commit)| bookmark(*sequence, commit))
            else {
                continue;
            };
            let mut entries = Vec::new();
            for (sequence, commit) in batch {
                Entry::read_commit(*kind, partition, commit, &mut entries).map_err(
                    |Malformed(why)| LedgerError::Unusable {
                        partition: partition.clone(),
                        sequence,
                        why,
                    },
                )?;
            }
            // The bookmark moves only after this, so a crash in between repeats it, to no effect.
            self.answer_transfers(&entries).await?;
            let mut booked = Ok(());
            self.books.send_modify(|books| {
                booked = self.book(books, &entries);
                // Books that stopped half way must never be saved as a place to resume from.
                match booked {
                    Ok(()) => books.head.bookmarks.insert(partition.to_string(), place),
                    Err(_) => books.head.bookmarks.remove(partition.as_str()),
                };
            });
            booked?;
        }
        Ok(())
    }

    fn book(&self, books: &mut Books, entries: &[Entry]) -> Result<()> {
        let mut batch = Batch::default();
        for entry in entries {
            books.book(entry, &mut batch).map_err(|why| LedgerError::Halted {
                log: LogName::accounting(),
                why: format!("at entry {} of {}, {why}", entry.at.index, entry.log),
            })?;
        }
        self.shelf.store(batch);
        Ok(())
    }

    async fn answer_transfers(&self, entries: &[Entry]) -> Result<()> {
        let answers = |now| {
            let events = entries.iter().filter_map(|entry| match &entry.body {
                Body::Table(events) => Some(events.iter().map(|event| (&entry.log, event))),
                _ => None,
            });
            events.flatten().filter_map(move |(table, event)| self.answer(table, event, now))
        };
        if answers(Moment::default()).next().is_none() {
            return Ok(());
        }
        loop {
            let answered = self.cage.write(|cage| {
                answers(cage.now()).try_for_each(|command| {
                    match cage.execute("accounting", &command) {
                        Ok(_) | Err(Rejection::AlreadyDone) => Ok(()),
                        Err(rejection) => Err(LedgerError::Behind {
                            log: LogName::accounting(),
                            why: rejection.to_string(),
                        }),
                    }
                })
            });
            match answered.await {
                Err(LedgerError::Overloaded) => sleep(Duration::from_millis(50)).await,
                other => return other?,
            }
        }
    }

    /// Accounting's side of a transfer that a table has recorded.
    fn answer(&self, name: &LogName, event: &Event, now: Moment) -> Option<Command> {
        let table = || name.clone();
        Some(match *event {
            Event::TransferApplied { number, .. } => {
                Command::Finish { table: table(), number, rejected: None }
            }
            Event::TransferRejected { number, reason, .. } => {
                Command::Finish { table: table(), number, rejected: Some(reason) }
            }
            Event::DropPulled { number, ref metered } => Command::ReceiveDrop {
                drop: Drop { table: table(), number, metered: metered.clone() },
            },
            Event::TransferredOut { number, session, seat, purpose, amount, patron } => {
                let life =
                    i64::from(self.registry.settings().voucher_days).saturating_mul(DAY_MICROS);
                Command::Receive {
                    payout: Payout {
                        table: table(),
                        number,
                        session,
                        seat,
                        purpose,
                        amount,
                        patron,
                    },
                    tag: ValidationNumber::derive(&self.secret, name, session, purpose)
                        .tag(&self.secret),
                    now,
                    expires: Moment(now.0.saturating_add(life)),
                }
            }
            _ => return None,
        })
    }
}

/// With every table's log booked, the cage must have answered exactly the transfers that they show.
fn check_history(cage: &Cage, books: &Books) -> Result<()> {
    for table in cage.counts.keys().chain(books.tables.keys()) {
        let (ours, book) = (cage.counts(table), books.tables.get(table));
        let (to_table, from_table) = book.map_or((0, 0), |book| (book.to_table, book.from_table));
        let open = cage.open.keys().filter(|(open, _)| open == table).count() as u64;
        let (finished, TransferNumber(received)) =
            (ours.to_table.0.saturating_sub(open), ours.from_table);
        if (finished, received) != (to_table, from_table) {
            let is_table_behind = finished > to_table || received > from_table;
            return Err(LedgerError::Behind {
                log: if is_table_behind { table.clone() } else { LogName::accounting() },
                why: format!(
                    "{table} shows {to_table} transfers in and {from_table} out, but accounting shows {finished} and {received}"
                ),
            });
        }
    }
    Ok(())
}

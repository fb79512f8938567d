//! Follows the journals into the books, and answers each transfer that a table records.

use std::{sync::Arc, time::Duration};

use boxman_engine::{
    Hash, LogName, Moment, TransferNumber,
    cage::{self, Cage, Payout, Redemption, Rejection},
    floor::Kind,
    table::{self, Table},
};
use boxman_ledger::{
    Cache, Ledger, LedgerError, Log, Secret, bookmark, journal::Journal, partitions_of,
};
use boxman_proto::{
    Malformed, Record, Wire,
    v1::{self, entry::Body},
};
use futures_util::{StreamExt, TryStreamExt, future::try_join_all};
use prost::{Message, bytes::Bytes};
use tokio::{sync::watch, time::sleep};

use crate::{books::Books, numbers::ValidationNumber};

const VOUCHER_LIFE_MICROS: i64 = 180 * 24 * 3600 * 1_000_000;
const SNAPSHOT_KEY: &str = "books";
const SNAPSHOT_PERIOD: Duration = Duration::from_secs(30);
const BATCH_COMMITS: usize = 256;

type Result<T, E = LedgerError> = std::result::Result<T, E>;

pub(crate) struct Bookkeeper {
    pub cage: Log<Cage>,
    pub secret: Secret,
    pub books: watch::Sender<Books>,
    /// Wagering's come first, since booking them adds to accounting's own.
    sources: Vec<Source>,
    cache: Cache,
}

struct Source {
    kind: Kind,
    partition: LogName,
    journal: Arc<dyn Journal>,
}

/// What the books need from one entry.
enum Item {
    TableEvent(LogName, table::Event),
    TableState(LogName, u64, Box<Table>),
    CageEvent(cage::Event),
}

impl Bookkeeper {
    /// Books all that the ledger holds, and checks that accounting and the tables have the same past.
    pub async fn open(ledger: &Ledger, cage: Log<Cage>, secret: Secret) -> Result<Self> {
        let mut sources = Vec::new();
        for kind in [Kind::Table, Kind::Accounting] {
            for partition in partitions_of(kind) {
                sources.push(Source {
                    kind,
                    journal: ledger.journal(&partition).await?,
                    partition,
                });
            }
        }
        let this = Self {
            cage,
            secret,
            books: watch::Sender::default(),
            sources,
            cache: ledger.cache().clone(),
        };
        if let Some(books) = this.cached().await
            && this.start_from(books).await.is_ok()
        {
            return Ok(this);
        }
        this.start_from(Books::default()).await?;
        Ok(this)
    }

    async fn cached(&self) -> Option<Books> {
        let books = Books::from_snapshot(self.cache.get(SNAPSHOT_KEY)?)?;
        for source in &self.sources {
            let marked = books.bookmarks.get(source.partition.as_str())?;
            let (sequence, commit) = source
                .journal
                .read(marked.commits.checked_sub(1)?)
                .await
                .ok()?
                .next()
                .await?
                .ok()?;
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
        impl Drop for SaveAtEnd<'_> {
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
        tokio::select! { result = following => result.map(drop), result = saving => result }
    }

    fn save(&self) {
        self.cache.put([(SNAPSHOT_KEY.to_owned(), self.books.borrow().snapshot().encode_to_vec())]);
    }

    /// Waits until everything durable now has been booked, and its transfers answered.
    pub async fn caught_up(&self) -> Result<()> {
        let mut books = self.books.subscribe();
        for Source { partition, journal, .. } in &self.sources {
            let end = journal.end().await?;
            books
                .wait_for(|books| books.commits_booked(partition) >= end)
                .await
                .map_err(|_| LedgerError::Closed)?;
        }
        Ok(())
    }

    /// How a voucher that is no longer outstanding was paid, if it ever was.
    pub fn paid(&self, tag: Hash) -> Option<Redemption> {
        Redemption::from_wire(self.cache.get::<v1::Redemption>(&paid_key(tag))?).ok()
    }

    async fn book_until(&self, source: &Source, end: u64) -> Result<()> {
        let from = self.books.borrow().commits_booked(&source.partition);
        let numbered = futures_util::stream::iter(from..end).zip(source.journal.follow(from));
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
            let mut items = Vec::new();
            for (sequence, commit) in batch {
                let unusable = |Malformed(why)| LedgerError::Unusable {
                    partition: source.partition.clone(),
                    sequence,
                    why,
                };
                read_items(source.kind, commit, &mut items).map_err(unusable)?;
            }
            // The bookmark moves only after this, so a crash in between repeats it, to no effect.
            self.answer_transfers(&items).await?;
            let mut booked = Ok(());
            self.books.send_modify(|books| {
                booked = items.iter().try_for_each(|item| self.book(books, item));
                // Books that stopped half way must never be saved as a place to resume from.
                match booked {
                    Ok(()) => books.bookmarks.insert(source.partition.to_string(), place),
                    Err(_) => books.bookmarks.remove(source.partition.as_str()),
                };
            });
            booked?;
        }
        Ok(())
    }

    fn book(&self, books: &mut Books, item: &Item) -> Result<()> {
        match item {
            Item::TableEvent(name, event) => books.book_table_event(name, event),
            Item::TableState(name, index, table) => {
                books.reconcile(name, table).map_err(|why| LedgerError::Halted {
                    log: LogName::accounting(),
                    why: format!("at entry {index} of {name}, {why}"),
                })?
            }
            Item::CageEvent(event) => {
                books.book_cage_event(event);
                if let cage::Event::Paid { redemption } = event {
                    self.cache
                        .put([(paid_key(redemption.insertion.tag), redemption.encode().into())]);
                }
            }
        }
        Ok(())
    }

    async fn answer_transfers(&self, items: &[Item]) -> Result<()> {
        if !items.iter().any(|item| self.answer(item, Moment::default()).is_some()) {
            return Ok(());
        }
        loop {
            let answered = self.cage.write(|cage| {
                let now = cage.now();
                items.iter().filter_map(|item| self.answer(item, now)).try_for_each(|command| {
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
    fn answer(&self, item: &Item, now: Moment) -> Option<cage::Command> {
        let Item::TableEvent(table, event) = item else { return None };
        let finish = |number, rejected| {
            Some(cage::Command::Finish { table: table.clone(), number, rejected })
        };
        match *event {
            table::Event::TransferApplied { number, .. } => finish(number, None),
            table::Event::TransferRejected { number, reason, .. } => finish(number, Some(reason)),
            table::Event::TransferredOut { number, session, seat, purpose, amount } => {
                Some(cage::Command::Issue {
                    payout: Payout { table: table.clone(), number, session, seat, purpose, amount },
                    tag: ValidationNumber::derive(&self.secret, table, session, purpose)
                        .tag(&self.secret),
                    now,
                    expires: Moment(now.0.saturating_add(VOUCHER_LIFE_MICROS)),
                })
            }
            _ => None,
        }
    }
}

fn paid_key(tag: Hash) -> String {
    format!("paid/{tag}")
}

fn read_items(kind: Kind, commit: Bytes, items: &mut Vec<Item>) -> Result<(), Malformed> {
    for stored in v1::Commit::decode(commit)?.entries {
        let v1::Entry { log, index, body, .. } = <v1::Entry as Message>::decode(stored)?;
        let name = LogName::from_wire(log)?;
        match (kind, body) {
            (Kind::Table, Some(Body::State(state))) => {
                items.push(Item::TableState(name, index, Box::new(Table::decode(state.machine)?)))
            }
            (_, Some(Body::Decision(decision))) => {
                for event in decision.events {
                    items.push(match kind {
                        Kind::Table => Item::TableEvent(name.clone(), Record::decode(event)?),
                        _ => Item::CageEvent(Record::decode(event)?),
                    });
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// With every table's log booked, the cage must have answered exactly the transfers that they show.
fn check_history(cage: &Cage, books: &Books) -> Result<()> {
    for table in cage.counts.keys().chain(books.transfers.keys()) {
        let (ours, theirs) =
            (cage.counts(table), books.transfers.get(table).copied().unwrap_or_default());
        let open = cage.open.keys().filter(|(open, _)| open == table).count() as u64;
        let finished = TransferNumber(ours.to_table.0.saturating_sub(open));
        if (finished, ours.from_table) != (theirs.to_table, theirs.from_table) {
            let is_table_behind = finished > theirs.to_table || ours.from_table > theirs.from_table;
            return Err(LedgerError::Behind {
                log: if is_table_behind { table.clone() } else { LogName::accounting() },
                why: format!(
                    "{table} shows {} transfers in and {} out, but accounting shows {finished} and {}",
                    theirs.to_table, theirs.from_table, ours.from_table
                ),
            });
        }
    }
    Ok(())
}

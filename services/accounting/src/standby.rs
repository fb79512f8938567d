//! Keeping a standby's books recent, so that taking over does not mean booking all of history.

use std::pin::pin;

use boxman_engine::{
    LogName, Machine,
    cage::{Cage, Rejection},
};
use boxman_ledger::{Ledger, LedgerError, Options, Secret, SecretName};
use futures_util::TryStreamExt;

use crate::{
    answers::answers,
    books::Books,
    projections::Projections,
    source::{Source, cached},
};

/// It writes only to the cache.
pub struct Standby {
    cage: boxman_ledger::Standby<Cage>,
    sources: Vec<Source>,
    secret: Secret,
    books: Books,
    projections: Projections,
    ledger: Ledger,
}

impl Standby {
    pub async fn open(options: Options) -> Result<Self, LedgerError> {
        let ledger = Ledger::open(options).await?;
        let (sources, secret) =
            (Source::all(&ledger).await?, ledger.keys().secret(SecretName::Vouchers)?);
        let projections = Projections(ledger.cache().current());
        let books = cached(&projections, &sources).await.unwrap_or_else(|| {
            projections.clear();
            Books::default()
        });
        let cage = ledger.standby(LogName::accounting());
        Ok(Self { cage, sources, secret, books, projections, ledger })
    }

    /// Books what the ledger holds. It stops short of any transfer that the cage has not answered,
    /// since whoever takes over has to come upon that. After an error, open it anew.
    pub async fn catch_up(&mut self) -> Result<(), LedgerError> {
        let turn_backs = &self.ledger.registry().latest().await?.turn_backs;
        self.books = std::mem::take(&mut self.books).under(turn_backs, &self.projections);
        let mut ends = Vec::new();
        for source in &self.sources {
            ends.push(source.journal.end().await?);
        }
        self.cage.catch_up().await?;
        let Some(cage) = self.cage.machine(&LogName::accounting()) else { return Ok(()) };
        for (source, end) in self.sources.iter().zip(ends) {
            let mut runs = pin!(source.runs(&self.books, end));
            while let Some(run) = runs.try_next().await?
                && answers(&run.entries, Default::default(), &self.secret, self.ledger.registry())
                    .all(|answer| cage.decide(&answer) == Err(Rejection::AlreadyDone))
            {
                source.book(run, &mut self.books, &self.secret, &self.projections)?;
            }
        }
        self.books.save(&self.projections);
        self.projections.0.flush();
        Ok(())
    }
}

/// A takeover cuts a pass short, and goes on from where it had got to.
impl Drop for Standby {
    fn drop(&mut self) {
        self.books.save(&self.projections);
    }
}

//! Keeping a standby's books recent, so that taking over does not mean booking all of history.

use std::pin::pin;

use boxman_engine::{
    LogName, Machine, Moment,
    cage::{Cage, Rejection},
};
use boxman_ledger::{Ledger, LedgerError, Options, SecretName};
use futures_util::TryStreamExt;

use crate::{
    answers::answers,
    books::Books,
    projections::Projections,
    source::{Source, cached},
};

/// Saved when it is dropped, since a takeover cuts a pass short.
struct Kept {
    books: Books,
    projections: Projections,
}

impl Drop for Kept {
    fn drop(&mut self) {
        self.books.save(&self.projections);
    }
}

/// Books what the ledger holds, and writes only to the cache. It stops short of any transfer that
/// the cage has not answered, since whoever takes over has to come upon that.
pub async fn warm(options: Options) -> Result<(), LedgerError> {
    let (ledger, name) = (Ledger::open(options).await?, LogName::accounting());
    let (sources, secret) =
        (Source::all(&ledger).await?, ledger.keys().secret(SecretName::Vouchers)?);
    let mut ends = Vec::new();
    for source in &sources {
        ends.push(source.journal.end().await?);
    }
    let Some(cage) = ledger.peek::<Cage>(&name, &name).await? else { return Ok(()) };

    let projections = Projections(ledger.cache().clone());
    let books = cached(&projections, &sources).await.unwrap_or_else(|| {
        projections.clear();
        Books::default()
    });
    let mut kept = Kept { books, projections };
    for (source, end) in sources.iter().zip(ends) {
        let mut runs = pin!(source.runs(&kept.books, end));
        while let Some(run) = runs.try_next().await?
            && answers(&run.entries, Moment::default(), &secret, ledger.registry())
                .all(|answer| cage.decide(&answer) == Err(Rejection::AlreadyDone))
        {
            source.book(run, &mut kept.books, &secret, &kept.projections)?;
        }
    }
    Ok(())
}

//! Making the books again in a new cache, while the old ones go on answering transfers.

use std::{pin::pin, time::Duration};

use boxman_engine::orders::TurnBack;
use boxman_ledger::{CacheHome, LedgerError, Secret};
use futures_util::TryStreamExt;
use tokio::{sync::watch, task::yield_now, time::sleep};

use crate::{books::Books, projections::Projections, source::Source};

const LOOK_PERIOD: Duration = Duration::from_secs(1);
const RETRY_PERIOD: Duration = Duration::from_secs(5);

pub(crate) struct Rebuild {
    books: Books,
    projections: Projections,
    _outage: Outage,
}

/// A host that gives up its post has no history to be missing.
struct Outage(metrics::Gauge);

impl Drop for Outage {
    fn drop(&mut self) {
        self.0.set(0);
    }
}

impl Rebuild {
    /// Waits until these projections have failed, and there is a cache to put new ones in.
    pub async fn after_failure(home: &CacheHome, old: Projections) -> Self {
        let outage = Outage(metrics::gauge!("boxman_history_unavailable"));
        loop {
            let (has_failed, cache) = (!old.0.is_sound(), home.current());
            outage.0.set(u8::from(has_failed));
            if has_failed && cache.is_sound() {
                tracing::warn!("the books are being rebuilt; reports and the day close wait");
                let (books, projections) = (Books::default(), Projections(cache));
                return Self { books, projections, _outage: outage };
            }
            sleep(LOOK_PERIOD).await;
        }
    }

    pub fn under(self, turn_backs: &[TurnBack]) -> Self {
        Self { books: self.books.under(turn_backs, &self.projections), ..self }
    }

    /// Catches up with books that move on meanwhile, for as long as that gains on them. History
    /// that cannot be read, as when the archive is down, is waited for.
    pub async fn draw_near(
        &mut self,
        sources: &[Source],
        live: &watch::Sender<Books>,
        secret: &Secret,
    ) {
        let mut behind = usize::MAX;
        loop {
            match self.catch_up(sources, live, secret).await {
                Ok(runs) if runs >= behind => return,
                Ok(runs) => behind = runs,
                Err(error) => {
                    tracing::warn!("the books cannot be rebuilt yet: {error}");
                    sleep(RETRY_PERIOD).await;
                }
            }
        }
    }

    /// Books all that `live` has, and so nothing whose transfers are still to be answered. Gives
    /// the runs that it took, which says how far behind it was.
    pub async fn catch_up(
        &mut self,
        sources: &[Source],
        live: &watch::Sender<Books>,
        secret: &Secret,
    ) -> Result<usize, LedgerError> {
        let mut count = 0;
        for source in sources {
            let end = live.borrow().commits_booked(&source.partition);
            let mut runs = pin!(source.runs(&self.books, end));
            while let Some(run) = runs.try_next().await? {
                source.book(run, &mut self.books, secret, &self.projections)?;
                count += 1;
                yield_now().await;
            }
        }
        Ok(count)
    }

    pub fn finish(mut self, old: &Books) -> (Books, Projections) {
        self.books.confirm_disputes();
        self.books.keep_tables_behind(old);
        self.books.save(&self.projections);
        tracing::info!("the books have been rebuilt");
        (self.books, self.projections)
    }
}

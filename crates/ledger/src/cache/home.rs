//! The place of a ledger's cache, where one that has failed is replaced while the ledger runs.

use std::{path::Path, sync::Arc, time::Duration};

use parking_lot::{Mutex, RwLock};
use tokio::time::Instant;

use super::{Cache, Order, Rows, folder, starting_with, unseal};
use crate::disk;

/// A disk that keeps failing is not given a new cache more often than this.
const BETWEEN_RENEWALS: Duration = Duration::from_secs(10);

/// A cheap handle.
#[derive(Clone)]
pub struct CacheHome(Arc<Home>);

struct Home {
    /// Gives what is stored, or if asked for that, an empty cache.
    open: Box<dyn Fn(Contents) -> Cache + Send + Sync>,
    current: RwLock<Cache>,
    /// When it may next be renewed, which is never once it is closed.
    renewable: Mutex<Option<Instant>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Stored,
    Empty,
}

impl CacheHome {
    pub(crate) fn open(path: &Path) -> Self {
        // An alert can see a counter rise only if it has been served at zero.
        metrics::counter!("boxman_cache_failures_total").increment(0);
        let path = Arc::new(path.to_owned());
        Self::new(move |contents| {
            let kept = (contents == Contents::Stored).then(|| folder::open(&path)).flatten();
            let rows = kept.or_else(|| folder::open_empty(&path));
            let cache = Cache { folder: Some(Arc::clone(&path)), rows: Arc::new(rows.into()) };
            let checked = cache.clone();
            boxman_faults::on_thread("cache-check", move || check(&checked));
            cache
        })
    }

    pub(crate) fn over(rows: Arc<dyn Rows>) -> Self {
        Self::new(move |contents| {
            let cache = Cache { folder: None, rows: Arc::new(Some(Arc::clone(&rows)).into()) };
            if contents == Contents::Empty {
                cache.remove_all("");
            }
            cache
        })
    }

    fn new(open: impl Fn(Contents) -> Cache + Send + Sync + 'static) -> Self {
        let (current, renewable) = (open(Contents::Stored).into(), Some(Instant::now()).into());
        Self(Arc::new(Home { open: Box::new(open), current, renewable }))
    }

    pub fn current(&self) -> Cache {
        self.0.current.read().clone()
    }

    /// Puts an empty cache in the place of one that has failed.
    pub(crate) async fn renew(&self) {
        if self.current().is_sound() {
            return;
        }
        let (home, now) = (Arc::clone(&self.0), Instant::now());
        let renewal = disk::blocking(move || {
            if let Some(next) = home.renewable.lock().as_mut().filter(|next| **next <= now) {
                *next = now + BETWEEN_RENEWALS;
                let cache = (home.open)(Contents::Empty);
                *home.current.write() = cache;
            }
            Ok(())
        });
        // It fails only if the process is ending.
        let _ = renewal.await;
    }

    pub(crate) fn close(&self) {
        self.0.renewable.lock().take();
        self.current().close();
    }
}

/// Reads all of history, so that damage is found before a report needs the row. A start does not
/// wait for this, and so takes no longer as history grows.
fn check(cache: &Cache) {
    let all = cache.guarded(|rows| Some(rows.scan(starting_with(""), Order::Rising)));
    let Some(mut rows) = all else { return };
    let mut next = || match rows.next() {
        Some(row) => row.and_then(|(key, value)| unseal::<()>(&key, value)).map(|()| true),
        None => Some(false),
    };
    while cache.guarded(|_| next()) == Some(true) {}
}

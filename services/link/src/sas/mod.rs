//! One seat as a machine on a host's line.
//!
//! Its line, its table, its file and its devices each have a loop, and they meet only in memory. So no
//! reply waits for the ledger.

mod game;
mod happenings;
mod line;
mod memory;
mod paper;
mod state;
mod table;
mod translate;

use std::{convert::Infallible, sync::Arc, time::Duration};

use boxman_proto::v1;
pub use line::converse;
pub use memory::{MemoryFile, Store};
pub use paper::Escrow;
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, watch},
    time::sleep,
};

use self::state::State;
use crate::{Error, Place, SasSettings};

const SAVE_RETRY: Duration = Duration::from_secs(1);

/// A cheap handle.
#[derive(Clone)]
pub struct HostSide(Arc<Shared>);

struct Shared {
    place: Place,
    store: Arc<dyn Store>,
    state: Mutex<State>,
    /// The state is ahead of the file.
    is_unsaved: Notify,
    /// A save has ended, so there may be something to say.
    saves: watch::Sender<()>,
    /// What the table has yet to do, and what staff are shown.
    orders: watch::Sender<Vec<v1::OrderLinkRequest>>,
    report: watch::Sender<v1::LinkReport>,
}

impl HostSide {
    pub fn open(place: Place, settings: SasSettings, store: Arc<dyn Store>) -> Result<Self, Error> {
        let state = Mutex::new(State::new(place.clone(), settings, memory::load(&*store)?));
        let (is_unsaved, saves, orders, report) = Default::default();
        let side =
            Self(Arc::new(Shared { place, store, state, is_unsaved, saves, orders, report }));
        side.change(|_| ());
        Ok(side)
    }

    pub async fn run(self) -> Infallible {
        tokio::select! {
            biased;
            never = self.keep_saved() => never,
            never = self.follow_table() => never,
            never = self.give_orders() => never,
        }
    }

    /// Every change goes through this, which wakes whichever loop then has work.
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        fn publish<T: PartialEq>(to: &watch::Sender<T>, new: T) {
            to.send_if_modified(|old| *old != new && std::mem::replace(old, new) != *old);
        }
        let mut state = self.0.state.lock();
        let changed = change(&mut state);
        if state.is_unsaved() {
            self.0.is_unsaved.notify_one();
        }
        publish(&self.0.orders, state.orders());
        publish(&self.0.report, state.report());
        changed
    }

    async fn keep_saved(&self) -> Infallible {
        loop {
            let Some((mark, bytes)) = self.0.state.lock().to_save() else {
                self.0.is_unsaved.notified().await;
                continue;
            };
            match self.0.store.save(bytes).await {
                Ok(()) => {
                    self.change(|state| state.saved(mark));
                    self.0.saves.send_replace(());
                }
                Err(why) => {
                    tracing::error!(
                        "{} promises the host nothing until it can save: {why}",
                        self.0.place
                    );
                    sleep(SAVE_RETRY).await;
                }
            }
        }
    }
}

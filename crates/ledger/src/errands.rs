//! Work elsewhere that a log's state calls for, such as carrying an order or a transfer to its table.

use std::{collections::BTreeSet, convert::Infallible};

use boxman_proto::Logged;
use futures_util::{FutureExt, StreamExt, stream::FuturesUnordered};

use crate::{LedgerError, Log, Result};

impl<M: Logged> Log<M> {
    /// Runs each errand that is `due`, all at once, so that one which hangs holds up no other.
    ///
    /// A key has one errand at a time. When that ends it must no longer be due, or it is run again.
    pub async fn run_errands<Key: Ord + Clone, Errand, Run: Future<Output = Result<()>>>(
        &self,
        due: impl Fn(&M) -> Vec<(Key, Errand)>,
        run: impl Fn(Errand) -> Run,
    ) -> Result<Infallible> {
        let (mut changes, mut begun, mut running) =
            (self.changes(), BTreeSet::new(), FuturesUnordered::new());
        loop {
            for (key, errand) in self.read(|machine, _| due(machine)).await? {
                if begun.insert(key.clone()) {
                    running.push(run(errand).map(|done| done.map(|()| key)));
                }
            }
            tokio::select! {
                biased;
                Some(done) = running.next() => drop(begun.take(&done?)),
                changed = changes.changed() => changed.map_err(|_| LedgerError::Closed)?,
            }
        }
    }
}

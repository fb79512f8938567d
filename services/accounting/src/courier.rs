//! Takes each reserved transfer to its table, again and again, until the table's log has decided it.
//!
//! Nothing is released on a time-out: the table may have applied a transfer whose reply was lost.

use std::{
    collections::{BTreeMap, BTreeSet},
    convert::Infallible,
    time::Duration,
};

use boxman_engine::{
    LogName, TransferNumber,
    cage::{Cage, Transfer},
};
use boxman_ledger::{LedgerError, Log};
use boxman_proto::{Directory, TraceId, Wire, traced, v1};
use boxman_retry::Retry;
use parking_lot::Mutex;
use tonic::Status;

use crate::bookkeeper::Bookkeeper;

const RETRY: Retry = Retry::every(Duration::from_millis(250));

struct Courier<'a> {
    cage: &'a Log<Cage>,
    tables: &'a dyn Directory,
    /// Each table's latest. A transfer stays open until the books have followed its table that far.
    decided: Mutex<BTreeMap<LogName, TransferNumber>>,
}

/// Each table has one errand at a time, and one that does not answer holds up no other.
pub(crate) async fn run(
    Bookkeeper { cage, books, .. }: &Bookkeeper,
    tables: &dyn Directory,
) -> Result<Infallible, LedgerError> {
    let courier = &Courier { cage, tables, decided: Mutex::default() };
    let due = |cage: &Cage| {
        let tables = BTreeSet::from_iter(courier.undecided(cage).map(|it| &it.attempt.table));
        let tables = tables.into_iter().filter(|table| !books.borrow().is_behind(table));
        tables.map(|table| (table.clone(), table.clone())).collect()
    };
    let errand = |table: LogName| async move {
        // If the cage's own log has failed, that ends all the errands at its next reading.
        let _ = RETRY.run(|| courier.deliver(&table), |failed| failed.is_some()).await;
        Ok(())
    };
    cage.run_errands(due, errand).await
}

impl Courier<'_> {
    fn undecided<'a>(&'a self, cage: &'a Cage) -> impl Iterator<Item = &'a Transfer> {
        let last = |table| self.decided.lock().get(table).copied();
        cage.open.values().filter(move |it| Some(it.number) > last(&it.attempt.table))
    }

    /// Each try reads what is open anew, and sends it in order. It fails with what the table said.
    async fn deliver(&self, table: &LogName) -> Result<(), Option<Status>> {
        let open = self.cage.read(|cage, _| {
            Vec::from_iter(self.undecided(cage).filter(|it| it.attempt.table == *table).cloned())
        });
        for transfer in open.await.map_err(|_| None)? {
            TraceId::scope(self.cage.trace(), self.send(&transfer)).await?;
            self.decided.lock().insert(table.clone(), transfer.number);
        }
        Ok(())
    }

    async fn send(&self, transfer: &Transfer) -> Result<(), Status> {
        let Transfer { attempt, number, amount, .. } = transfer;
        let request = v1::TransferInRequest {
            table: attempt.table.to_wire(),
            number: number.0,
            session: attempt.session.0,
            amount: amount.get(),
            patron: transfer.patron().to_wire(),
        };
        let mut table = self.tables.table(attempt.table.as_str()).await?;
        table.transfer_in(traced(request)).await.map(drop)
    }
}

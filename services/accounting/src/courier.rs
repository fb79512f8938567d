//! Takes each reserved transfer to its table, again and again, until the table's log has decided it.
//!
//! Nothing is released on a time-out: the table may have applied a transfer whose reply was lost.

use std::time::Duration;

use boxman_engine::cage::{Cage, Transfer};
use boxman_ledger::{LedgerError, Log};
use boxman_proto::{Directory, TraceId, Wire, traced, v1};
use futures_util::future::join_all;
use tonic::Status;

const RETRY: Duration = Duration::from_millis(250);

pub(crate) async fn run(cage: &Log<Cage>, tables: &dyn Directory) -> Result<(), LedgerError> {
    loop {
        let mut changes = cage.changes();
        let open = cage.read(|cage, _| cage.open.values().cloned().collect::<Vec<_>>()).await?;
        let by_table = open.chunk_by(|one, other| one.attempt.table == other.attempt.table);
        let results = TraceId::scope(
            cage.trace(),
            join_all(by_table.map(|transfers| deliver(transfers, tables))),
        )
        .await;
        if results.iter().any(Result::is_err) {
            tokio::time::sleep(RETRY).await;
        } else {
            changes.changed().await.map_err(|_| LedgerError::Closed)?;
        }
    }
}

/// A table takes its transfers only in order.
async fn deliver(transfers: &[Transfer], tables: &dyn Directory) -> Result<(), Status> {
    for transfer @ Transfer { attempt, number, amount, .. } in transfers {
        let request = v1::TransferInRequest {
            table: attempt.table.to_wire(),
            number: number.0,
            session: attempt.session.0,
            amount: amount.get(),
            patron: transfer.patron().to_wire(),
        };
        tables.table(attempt.table.as_str()).await?.transfer_in(traced(request)).await?;
    }
    Ok(())
}

//! Takes each reserved transfer to its table, again and again, until the table's log has decided it.
//!
//! Nothing is released on a time-out: the table may have applied a transfer whose reply was lost.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use boxman_engine::cage::{Cage, Transfer};
use boxman_ledger::{LedgerError, Log};
use boxman_proto::{Directory, TraceId, Wire, traced, v1};
use futures_util::{StreamExt, stream::FuturesUnordered};
use tonic::Status;

const RETRY: Duration = Duration::from_millis(250);

/// Each table has one errand at a time, and one that does not answer holds up no other.
pub(crate) async fn run(cage: &Log<Cage>, tables: &dyn Directory) -> Result<(), LedgerError> {
    let (mut changes, mut errands) = (cage.changes(), FuturesUnordered::new());
    // A transfer stays open until the books have followed its table that far.
    let (mut visited, mut decided) = (BTreeSet::new(), BTreeMap::new());
    loop {
        let mut open = cage.read(|cage, _| Vec::from_iter(cage.open.values().cloned())).await?;
        open.retain(|it| decided.get(&it.attempt.table).is_none_or(|&last| it.number > last));
        for transfers in open.chunk_by(|one, other| one.attempt.table == other.attempt.table) {
            if let Some(last) = transfers.last()
                && visited.insert(last.attempt.table.clone())
            {
                let (table, last) = (last.attempt.table.clone(), last.number);
                let delivery = TraceId::scope(cage.trace(), deliver(transfers.to_vec(), tables));
                errands.push(async move {
                    let is_decided = delivery.await.is_ok();
                    if !is_decided {
                        tokio::time::sleep(RETRY).await;
                    }
                    (table, is_decided.then_some(last))
                });
            }
        }
        tokio::select! {
            biased;
            Some((table, last)) = errands.next() => {
                visited.remove(&table);
                decided.extend(last.map(|last| (table, last)));
            }
            changed = changes.changed() => changed.map_err(|_| LedgerError::Closed)?,
        }
    }
}

/// A table takes its transfers only in order.
async fn deliver(transfers: Vec<Transfer>, tables: &dyn Directory) -> Result<(), Status> {
    for transfer @ Transfer { attempt, number, amount, .. } in &transfers {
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

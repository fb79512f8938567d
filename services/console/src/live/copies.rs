//! What the live floor says of the ledger's replicas.

use std::collections::BTreeSet;

use boxman_ledger::jetstream::Copies;
use serde_json::{Value, json};

/// The stream that has the fewest stands for them all, since losing it stops play.
pub(super) fn figure(copies: &Copies) -> Value {
    let fewest = copies.streams.iter().map(|replicas| replicas.current).min();
    json!({ "current": fewest.unwrap_or(0), "wanted": copies.wanted })
}

pub(super) fn warning(copies: &Copies) -> Option<String> {
    let (fewest, wanted) = (copies.short().map(|it| it.current).min()?, copies.wanted);
    if fewest == 0 {
        return Some("Part of the ledger does not answer. Call whoever looks after NATS.".into());
    }
    let all = BTreeSet::from_iter(copies.short().flat_map(|replicas| &replicas.behind));
    // A node that has just died is only lagging to a stream that heard from it a moment later.
    let is_down = |node: &str| all.iter().any(|it| it.node == node && it.is_down);
    let worst = all.iter().filter(|it| it.is_down || !is_down(&it.node));
    let nodes = String::from_iter(worst.map(|behind| format!(" NATS node {behind}.")));
    Some(format!(
        "Copies of the ledger that are up to date: {fewest} of {wanted}.{nodes} Another fault could stop the floor, so call whoever looks after NATS."
    ))
}

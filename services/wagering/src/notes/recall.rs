//! Finding which of the paused tables an earlier owner paused for want of dice.
//!
//! Such a pause stops a whole partition, so it is later than the last bets that closed there. That
//! bounds the search, however long ago staff may have paused a table.

use std::collections::{BTreeMap, BTreeSet};

use boxman_engine::{
    LogName,
    table::{Command, Status, Table},
};
use boxman_ledger::{Ledger, LedgerError, Log, journal::Journal};
use boxman_proto::{
    Record,
    v1::{self, entry::Body},
};
use futures_util::{StreamExt, TryStreamExt};
use prost::Message;

use super::PAUSERS;

/// In commits. It also covers the moment in which some tables play again, and others are yet to.
const FIRST_LOOK_BACK: u64 = 1024;

type Result<T> = std::result::Result<T, LedgerError>;

/// Each such table, and the status that it had before.
pub(crate) async fn earlier_pauses(
    ledger: &Ledger,
    tables: &[Log<Table>],
) -> Result<BTreeMap<String, Status>> {
    let floor = ledger.registry().latest().await?;
    let mut paused = BTreeMap::<&LogName, BTreeSet<_>>::new();
    for log in tables {
        if let Some(listed) = floor.logs.get(log.name())
            && log.read(|table, _| table.status == Status::Paused).await?
        {
            paused.entry(&listed.partition).or_default().insert(log.name().to_string());
        }
    }
    let mut pauses = BTreeMap::new();
    for (partition, tables) in paused {
        for (table, actor) in pausers(&*ledger.journal(partition).await?, &tables).await? {
            let own = PAUSERS.into_iter().find(|&(_, own)| own == actor);
            pauses.extend(own.map(|(from, _)| (table, from)));
        }
    }
    Ok(pauses)
}

/// Who last set the status of each of these tables, as far as the search goes.
async fn pausers(
    journal: &dyn Journal,
    tables: &BTreeSet<String>,
) -> Result<BTreeMap<String, String>> {
    let (mut end, mut count) = (journal.end().await?, FIRST_LOOK_BACK);
    let (mut found, mut has_met_play) = (BTreeMap::new(), false);
    // The archive may be down too.
    let first = journal.first_at_hand().await?;
    while end > first && !has_met_play && found.len() < tables.len() {
        let (start, mut earlier) = (end.saturating_sub(count).max(first), BTreeMap::new());
        let length = usize::try_from(end - start).unwrap_or(usize::MAX);
        let mut commits = journal.read(start).await?.take(length);
        while let Some((_, commit)) = commits.try_next().await? {
            for stored in v1::Commit::decode(commit).unwrap_or_default().entries {
                let v1::Entry { log, actor, body, .. } =
                    v1::Entry::decode(stored).unwrap_or_default();
                let Some(Body::Decision(decision)) = body else { continue };
                match Command::decode(&decision.command) {
                    Ok(Command::CloseBets { .. }) => has_met_play = true,
                    Ok(Command::SetStatus { .. }) if tables.contains(&log) => {
                        earlier.insert(log, actor);
                    }
                    _ => {}
                }
            }
        }
        earlier.append(&mut found);
        (found, end, count) = (earlier, start, count.saturating_mul(2));
    }
    Ok(found)
}

//! How far a proposal has got. A table takes an order at once, and may have to wait to carry it out.

use std::time::Duration;

use boxman_engine::{
    LogName,
    floor::{Change, Proposal, Standing},
    orders::TableOrder,
};
use boxman_proto::v1::{self, TableStatus};
use tokio::time::timeout;

use crate::{failure::Reply, show::Words, visit::Visit};

const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Progress {
    pub word: String,
    pub tone: &'static str,
    /// What it is waiting for, once it has been approved.
    pub waits_for: Option<String>,
}

impl Progress {
    /// `all` are the listed proposals, this one among them.
    pub async fn of(visit: &Visit, proposal: &Proposal, all: &[Proposal]) -> Self {
        let waits_for = match (proposal.standing, &proposal.change) {
            (Standing::Approved, change) => {
                change.target().map(|log| format!("{} to take the order", log.as_str().title()))
            }
            (Standing::Done, Change::Table { table, .. }) => {
                let asked = timeout(PATIENCE, at_table(visit, table, proposal, all)).await;
                let silent =
                    || Some(format!("{} to say whether it is in force", table.as_str().title()));
                asked.ok().and_then(Result::ok).unwrap_or_else(silent)
            }
            _ => None,
        };
        let (word, tone) = match proposal.standing {
            _ if waits_for.is_some() => (Standing::Approved, "info"),
            Standing::Open => (Standing::Open, "warn"),
            Standing::Done => (Standing::Done, "good"),
            Standing::Declined => (Standing::Declined, "bad"),
            other => (other, "off"),
        };
        Self { word: word.to_string().capital(), tone, waits_for }
    }
}

async fn at_table(
    visit: &Visit,
    table: &LogName,
    proposal: &Proposal,
    all: &[Proposal],
) -> Reply<Option<String>> {
    let approval = |it: &Proposal| it.approval.as_ref().map(|approval| approval.number);
    let mut since =
        all.iter().filter(|it| it.standing == Standing::Done && approval(it) >= approval(proposal));
    let mut wagering = visit.tables.table(table.as_str()).await?;
    let file =
        wagering.get_rules(v1::GetRulesRequest { table: table.to_string() }).await?.into_inner();
    // No session has the number 0, so this brings no player's stacks.
    let request = v1::GetTableRequest { table: table.to_string(), session: Some(0) };
    let view = wagering.get_table(request).await?.into_inner().table.unwrap_or_default();
    let is_waiting = match proposal.change {
        Change::Table { order: TableOrder::SetHost { .. }, .. } => false,
        Change::Table { order: TableOrder::VoidAndClose, .. } => {
            view.status() == TableStatus::Closing
                && view.bets_closed
                && since.filter(|it| it.change == proposal.change).count() == 1
        }
        _ => {
            let is_in_force = |it: &Proposal| matches!(&it.change, Change::Table { order: TableOrder::ChangeRules { rules, .. }, .. } if rules.source() == file.toml);
            file.waiting.is_some()
                && !since.any(|it| it.change.is_rival_of(&proposal.change) && is_in_force(it))
        }
    };
    let place = table.as_str().title();
    Ok(is_waiting.then(|| match view.point {
        _ if view.bets_closed => format!("the dice of round {} to land at {place}", view.round),
        Some(point) => format!("the bets under way at {place} to be decided; the point is {point}"),
        None => format!("the bets under way at {place} to be decided"),
    }))
}

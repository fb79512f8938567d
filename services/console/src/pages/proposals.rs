//! What takes two people: proposing it, seeing exactly what it would change, and deciding.

use std::collections::BTreeMap;

use askama::Template;
use boxman_engine::{
    LogName,
    floor::{Change, Permission, Proposal, Standing},
    orders::{CageOrder, TableOrder},
};
use boxman_proto::{
    Wire, read,
    v1::{self, cage_order, find_voucher_request::By, proposed_change, table_order},
};

use super::{
    accounts,
    rules::{self, Comparison},
    settings, vouchers,
};
use crate::{
    failure::{Failure, Reply},
    fields::Fields,
    frame::Frame,
    show::{Figure, Words},
    visit::Visit,
};

#[derive(Template)]
#[template(path = "proposals.html")]
struct List {
    frame: Frame,
    groups: [(&'static str, Vec<Proposal>); 2],
}

#[derive(Template)]
#[template(path = "proposal.html")]
struct One {
    frame: Frame,
    proposal: Proposal,
    names: BTreeMap<String, String>,
    effect: Effect,
}

#[derive(Template)]
#[template(path = "code.html")]
struct Approved {
    frame: Frame,
    code: String,
}

#[derive(Template)]
#[template(path = "corrections.html")]
struct Corrections {
    frame: Frame,
}

/// What approving would do, as things stand now.
#[derive(Default)]
struct Effect {
    remarks: Vec<String>,
    /// Each is a name, its value now, and its value afterwards.
    changes: Vec<(String, String, String)>,
    rules: Option<Comparison>,
}

fn tone(standing: &Standing) -> &'static str {
    match standing {
        Standing::Open => "warn",
        Standing::Approved => "info",
        Standing::Done => "good",
        Standing::Declined => "bad",
        Standing::Rejected | Standing::Withdrawn | Standing::Lapsed => "off",
    }
}

impl One {
    fn person(&self, login: &LogName) -> String {
        let name = self.names.get(login.as_str()).filter(|name| !name.is_empty());
        name.map_or(login.to_string(), |name| format!("{name} ({login})"))
    }

    fn rule_file(&self) -> Option<&str> {
        match &self.proposal.change {
            Change::Table { order: TableOrder::ChangeRules { rules, .. }, .. } => {
                Some(rules.source())
            }
            _ => None,
        }
    }
}

async fn listed(visit: &Visit) -> Reply<v1::ListProposalsResponse> {
    // Asking the floor counts as using the login, so a refresh reads its log, and goes without names.
    if visit.is_refresh() {
        let floor = visit.registry.current().await?.1;
        let proposals = floor.proposals.values().rev().map(Wire::to_wire).collect();
        return Ok(v1::ListProposalsResponse { proposals, ..Default::default() });
    }
    Ok(visit.staff().list_proposals(visit.as_staff()).await?.into_inner())
}

pub async fn list(visit: Visit) -> Reply {
    let all: Vec<Proposal> = read("proposals", listed(&visit).await?.proposals)?;
    let (finished, waiting) = all.into_iter().partition(|it| it.standing.is_finished());
    let groups = [("Waiting", waiting), ("Finished lately", finished)];
    visit.show(&List { frame: Frame::new(&visit, "Proposals").await?, groups })
}

pub async fn page(visit: Visit) -> Reply {
    let number: u64 = visit.fields.number("proposal")?;
    let v1::ListProposalsResponse { proposals, names } = listed(&visit).await?;
    let proposal = proposals.into_iter().find(|proposal| proposal.number == number);
    let gone = "There is no such proposal among the latest. The events report has all of them.";
    let proposal: Proposal = read("proposal", proposal.ok_or_else(|| Failure::missing(gone))?)?;
    let effect = match proposal.standing {
        // The proposal still has to open, so that it can be rejected.
        Standing::Open => {
            effect(&visit, &proposal.change, &names).await.unwrap_or_else(|failure| {
                let remarks =
                    vec![format!("What it would change cannot be shown. {}", failure.message)];
                Effect { remarks, ..Effect::default() }
            })
        }
        _ => Effect::default(),
    };
    let frame = Frame::new(&visit, format!("Proposal {number}")).await?;
    visit.show(&One { frame, proposal, names, effect })
}

async fn effect(visit: &Visit, change: &Change, names: &BTreeMap<String, String>) -> Reply<Effect> {
    let (floor, mut effect) = (visit.registry.current().await?.1, Effect::default());
    let mut remark = |text: String| effect.remarks.push(text);
    match change {
        Change::Settings { settings } => {
            effect.changes = settings::changes(&floor.settings, settings)
        }
        Change::Admit { login, role, .. } => {
            let name = names.get(login.as_str()).map_or("somebody unnamed", String::as_str);
            let may = Vec::from_iter(role.permissions().map(|it| it.to_string())).join(", ");
            remark(format!("The login is for {name}, who could then {may}."));
            remark("Approving gives you a code. Tell it to that person yourself.".into());
            let now = floor.logins.get(login).map_or("no login".into(), |it| it.role.to_string());
            effect.changes.push((format!("Role of {login}"), now, role.to_string()));
        }
        Change::Table { table, order: TableOrder::VoidAndClose } => {
            let request = v1::GetTableRequest { table: table.to_string(), session: None };
            let detail = visit.tables.table(table.as_str()).await?.get_table(request).await?;
            let stacks = || detail.get_ref().players.iter().flat_map(|player| &player.stacks);
            let sum: i64 = stacks().map(|stack| stack.stake + stack.commission).sum();
            remark(format!(
                "Every bet goes back to its player, contracts too. The layout now has {}, worth {}.",
                stacks().count().of("bet"),
                sum.money()
            ));
        }
        Change::Table { table, order: TableOrder::ChangeRules { rules, voids } } => {
            let (old, new) = (rules::in_force(visit, table.as_str()).await?, rules.clone());
            let compared = tokio::task::spawn_blocking(move || rules::compare(&old, &new)).await?;
            remark(String::from(match (compared.changes_pays, voids) {
                (false, _) => {
                    "No pay changes, so it comes in between two rolls. Bets that are up stay."
                }
                (true, false) => "Pays change, so it waits until the bets under way are decided.",
                (true, true) => "Pays change at once, and every bet that is up is refunded.",
            }));
            effect.rules = Some(compared);
        }
        &Change::Cage { order: CageOrder::Correct { account, amount, .. } } => {
            let (size, is_payment) = (amount.max(-amount).pretty(), amount.is_positive());
            remark(format!("The house {} {size}.", if is_payment { "pays" } else { "takes back" }));
            if let Some(account) = account {
                let now =
                    accounts::find(visit, account.0).await?.holding.unwrap_or_default().balance;
                let after = now.saturating_add(amount.get());
                effect.changes.push((format!("Account {account}"), now.money(), after.money()));
            }
        }
        &Change::Cage { order: CageOrder::VoidVoucher { serial, .. } } => {
            let found = vouchers::look_up(visit, By::Serial(serial)).await?;
            let what = format!("Voucher {serial}, for {}", found.payout.amount.money());
            effect.changes.push((what, found.state().0.into(), "Void".into()));
        }
    }
    Ok(effect)
}

/// A form that is sent twice finds its own proposal waiting, and makes no second one.
pub(super) async fn propose(visit: &Visit, kind: proposed_change::Kind) -> Reply {
    let (change, _turn) =
        (Some(v1::ProposedChange { kind: Some(kind) }), visit.proposing.lock().await);
    let twin = listed(visit).await?.proposals.into_iter().find(|it| {
        it.standing() == v1::ProposalStanding::Open
            && it.asked_by == visit.actor()
            && it.change == change
    });
    let (number, notice) = match twin {
        Some(twin) => (twin.number, "You had proposed this already, and it is still waiting."),
        None => {
            let request = v1::ProposeRequest { session: visit.session(), change };
            let number = visit.staff().propose(request).await?.into_inner().number;
            (number, "Proposed. Nothing changes until a second person, a manager, approves it.")
        }
    };
    show_decided(visit, number, notice).await
}

async fn show_decided(visit: &Visit, number: u64, notice: &str) -> Reply {
    // The menu's count comes from the registry, which has to catch up first.
    let _ = visit.registry.current().await;
    visit.done(&format!("/proposals/{number}"), notice)
}

pub(super) async fn order_table(visit: &Visit, kind: table_order::Kind) -> Reply {
    let (table, order) = (visit.fields.table(), Some(v1::TableOrder { kind: Some(kind) }));
    propose(visit, proposed_change::Kind::Table(proposed_change::Table { table, order })).await
}

async fn order_cage(visit: &Visit, kind: cage_order::Kind) -> Reply {
    let order = Some(v1::CageOrder { kind: Some(kind) });
    propose(visit, proposed_change::Kind::Cage(proposed_change::Cage { order })).await
}

pub async fn void_and_close(visit: Visit) -> Reply {
    order_table(&visit, table_order::Kind::VoidAndClose(Default::default())).await
}

pub async fn corrections(visit: Visit) -> Reply {
    visit.show(&Corrections { frame: Frame::new(&visit, "Corrections").await? })
}

pub async fn correct(visit: Visit) -> Reply {
    let sign = visit.fields.choice("direction", &[("pay", 1), ("take", -1)])?;
    let (amount, reason) =
        (visit.fields.amount("amount")?.get() * sign, visit.fields.text("reason"));
    let account = visit.fields.given("account", Fields::number)?;
    if let Some(account) = account {
        accounts::find(&visit, account).await?;
    }
    order_cage(&visit, cage_order::Kind::Correct(cage_order::Correct { account, amount, reason }))
        .await
}

pub async fn void_voucher(visit: Visit) -> Reply {
    let (serial, reason) = (visit.fields.number("serial")?, visit.fields.text("reason"));
    vouchers::look_up(&visit, By::Serial(serial)).await?;
    order_cage(&visit, cage_order::Kind::VoidVoucher(cage_order::VoidVoucher { serial, reason }))
        .await
}

fn about(visit: &Visit) -> Reply<v1::ProposalRequest> {
    Ok(v1::ProposalRequest { session: visit.session(), proposal: visit.fields.number("proposal")? })
}

pub async fn approve(visit: Visit) -> Reply {
    let request = about(&visit)?;
    let (number, frame) = (request.proposal, Frame::new(&visit, "Invitation approved").await?);
    match visit.staff().approve(request).await?.into_inner().code {
        Some(code) => visit.show(&Approved { frame, code }),
        None => show_decided(&visit, number, "Approved.").await,
    }
}

pub async fn reject(visit: Visit) -> Reply {
    let number = visit.staff().reject(about(&visit)?).await?.into_inner().number;
    show_decided(&visit, number, "The proposal is dropped, and nothing has changed.").await
}

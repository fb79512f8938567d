//! Keeping one proposal from undoing another, or from taking over a login.
//!
//! Each step is a command that every version of the floor's log has.

use boxman_engine::{
    Hash, LogName, Machine,
    floor::{Change, Command, Event, Floor, Rejection, Standing},
};

use crate::{actor, date, logins::Held};

type Decided = Result<Vec<Event>, Rejection>;

/// `based_on` is how many approvals there had been when the change was begun.
pub(crate) fn check_basis(floor: &Floor, change: &Change, based_on: u64) -> Result<(), Rejection> {
    let since = floor
        .proposals
        .values()
        .filter(|it| it.approval.as_ref().is_some_and(|it| it.number > based_on));
    let (since, again) = (Vec::from_iter(since), "load the page again, and make your change there");
    match since.iter().rfind(|other| other.change.is_rival_of(change)) {
        Some(other) => Err(Rejection::Unusable(format!(
            "proposal {} has been approved since you began, and this would undo it; {again}",
            other.number
        ))),
        None if floor.approvals.checked_sub(based_on) != Some(since.len() as u64) => {
            Err(Rejection::Unusable(format!("too much has been approved since you began; {again}")))
        }
        None => Ok(()),
    }
}

/// Under version 1 an approval leaves its rivals open, so the approver rejects them first.
pub(crate) fn approve(floor: &mut Held<'_>, by: LogName, proposal: u64, code: Hash) -> Decided {
    let change = floor.proposals.get(&proposal).map(|it| it.change.clone());
    let is_date = matches!(change, Some(Change::Date { .. }));
    let now = if is_date { floor.clock().host() } else { floor.now() };
    let approve = Command::Approve { by: by.clone(), proposal, code, now };
    let planned = floor.decide(&approve)?;
    change.iter().try_for_each(|change| date::check(floor, change))?;
    let is_dropped = |number| {
        planned
            .iter()
            .any(|it| matches!(*it, Event::Dropped { proposal, .. } if proposal == number))
    };
    let rivals = floor.proposals.values().filter(|other| {
        other.standing == Standing::Open
            && other.number != proposal
            && !is_dropped(other.number)
            && change.as_ref().is_some_and(|change| change.is_rival_of(&other.change))
    });
    for proposal in Vec::from_iter(rivals.map(|rival| rival.number)) {
        floor.execute(&actor(&by), &Command::Reject { by: by.clone(), proposal })?;
    }
    let approved = floor.execute(&actor(&by), &approve)?;
    if is_date {
        floor.believe_clock(&actor(&by));
    }
    Ok(approved)
}

/// Why a login cannot be given to somebody new.
pub(crate) fn taken(floor: &Floor, login: &LogName) -> Option<String> {
    if floor.logins.contains_key(login) {
        return Some(format!(
            "the login {login} is taken; choose another, or invite its own person again"
        ));
    }
    let mut open = floor.proposals.values().filter(|it| it.standing == Standing::Open);
    let proposal =
        open.find(|it| matches!(&it.change, Change::Admit { login: own, .. } if own == login))?;
    Some(format!(
        "the login {login} is taken by proposal {}; choose another, or withdraw that",
        proposal.number
    ))
}

/// An old password may be in the wrong hands, so it does not wait for the second person.
pub(crate) fn invite(
    floor: &mut Held<'_>,
    by: LogName,
    login: &LogName,
    change: Change,
) -> Decided {
    let propose = Command::Propose { by: by.clone(), change, now: floor.now() };
    let has_to_wait = floor.decide(&propose)?.iter().any(|it| matches!(it, Event::Proposed { .. }));
    if has_to_wait && floor.logins.contains_key(login) {
        floor.execute(&actor(&by), &Command::Disable { by: by.clone(), login: login.clone() })?;
    }
    floor.execute(&actor(&by), &propose)
}

//! The way back from a wrong date: two people approved it, each voucher that it brought back had
//! expired, and no later close rests on a day that it undid.

use std::collections::{HashMap, HashSet};

use boxman_engine::LogName;

use crate::{
    Audit, Check, Finding,
    facts::{Fact, Said, Topic},
    log::LogAudit,
    pairs::{said, trail},
    replay::Replayed,
};

pub(crate) fn has_gone_back(log: &LogAudit) -> bool {
    log.machine.as_ref().is_some_and(|machine| machine.last_turn_back() > 0)
}

fn turn_backs(log: &LogAudit, audit: &Audit) -> Vec<Said> {
    said(log, &log.name, Topic::TurnBacks, audit).collect()
}

/// The floor's state keeps every turn-back, so even an export of one day has the earlier ones.
pub(crate) fn check_approved(
    log: &LogAudit,
    office: &LogAudit,
    audit: &Audit,
    unconfirmed: &mut u64,
) -> Option<Finding> {
    let Some(Replayed::Floor(floor)) = &office.machine else { return None };
    for Said { index, fact, .. } in turn_backs(log, audit) {
        if floor.turn_backs.iter().any(|it| fact == Fact::TurnBack(it.clone())) {
            continue;
        } else if fact.number() > floor.approvals && (office.goes_on() || log.unsettled > 0) {
            *unconfirmed += 1;
        } else {
            let message = "the floor has no record that two people went back from a wrong date";
            return Some(Finding::new(Check::Order, &log.name, index, message));
        }
    }
    None
}

pub(crate) fn check_vouchers(
    cage: &LogAudit,
    audit: &Audit,
    unconfirmed: &mut u64,
) -> Option<Finding> {
    trail(cage, &cage.name, Topic::Reinstatements).filter(|_| cage.is_whole)?;
    let of = |topic| said(cage, &cage.name, topic, audit);
    let back = Vec::from_iter(of(Topic::Reinstatements));
    let serials = HashSet::<_>::from_iter(back.iter().map(|it| it.fact.number()));
    let mut all =
        Vec::from_iter(of(Topic::Expiries).filter(|it| serials.contains(&it.fact.number())));
    all.extend(back);
    all.sort_by_key(|it| it.index);
    let (mut expired, mut met) = (HashSet::new(), HashSet::new());
    for Said { index, fact, .. } in all {
        let is_first = met.insert(fact.number());
        match fact {
            Fact::Expiry(voucher) => drop(expired.insert(voucher)),
            Fact::Reinstatement(voucher) if expired.remove(&voucher) => {}
            // It may have expired before the entries at hand begin.
            _ if is_first && cage.first > 0 => *unconfirmed += 1,
            _ => {
                let message = "a voucher is reinstated that had not expired";
                return Some(Finding::new(Check::Order, &cage.name, index, message));
            }
        }
    }
    None
}

/// A table that has gone back ends some days twice, so the cage no longer repeats it in order.
pub(crate) fn compare_days(
    table: &LogAudit,
    cage: &LogAudit,
    audit: &Audit,
    unconfirmed: &mut u64,
) -> Option<Finding> {
    let name: &LogName = &table.name;
    let settled =
        trail(cage, name, Topic::Days).filter(|_| table.is_whole && cage.is_whole)?.settled;
    let (tables_own, cages_own) = (turn_backs(table, audit), turn_backs(cage, audit));
    // With the approval of the turn-back that undid each, if one did.
    let ends = HashMap::<_, _>::from_iter(said(table, name, Topic::Days, audit).map(|end| {
        let undoes = |it: &&Said| {
            matches!(&it.fact, Fact::TurnBack(back) if it.index > end.index && u64::from(back.day.get()) <= end.fact.number())
        };
        let undone_by = tables_own.iter().find(undoes).map(|it| it.fact.number());
        (end.fact, undone_by)
    }));
    let said_before = table.start.as_ref().map(|start| start.has_said(name, Topic::Days));
    let taken_before = cage.start.as_ref().map_or(0, Replayed::last_turn_back);
    for (count, Said { index, fact, .. }) in (0..).zip(said(cage, name, Topic::Days, audit)) {
        let taken = cages_own.iter().rfind(|it| it.index < index);
        let taken = taken.map_or(taken_before, |it| it.fact.number());
        let is_beyond =
            said_before.is_some_and(|before| fact.number() <= before) || table.goes_on();
        let message = match ends.get(&fact) {
            Some(undone_by) if undone_by.is_none_or(|number| number > taken) => continue,
            Some(_) => format!("{name} has gone back from this end of its day"),
            None if is_beyond || count >= settled => {
                *unconfirmed += 1;
                continue;
            }
            None => format!("{name} has no record of this"),
        };
        return Some(Finding::new(Check::Day, &cage.name, index, message));
    }
    None
}

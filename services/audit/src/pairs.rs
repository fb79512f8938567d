//! Each log against its peers: one throw to one roll, two sides to a transfer, an approval for each
//! order, and a day close that is true to its tables.
//!
//! The trails settle nearly every comparison. Only where they do not are the two logs read again,
//! side by side, to find the first entry that differs.

use std::collections::{BTreeMap, BTreeSet};

use boxman_engine::{LogName, table::Table};

use crate::{
    Check, Finding,
    facts::{Fact, Topic, Trail},
    floor::Audited,
    log::LogAudit,
    partition::Source,
    replay::Replayed,
    report::or_nothing,
};

pub(crate) fn check(floor: &mut Audited, sources: &BTreeMap<LogName, Source>) {
    let mut findings = Vec::new();
    let accounting = floor.logs.get(&LogName::accounting());
    let (office, cage) = (floor.logs.get(&LogName::floor()), LogName::accounting());
    let mut conversations = BTreeSet::new();
    conversations.extend(
        [office, accounting].into_iter().flatten().map(|log| (&log.name, &cage, Topic::Orders)),
    );
    findings.extend(compare(&cage, Topic::Orders, office, accounting, sources));
    for (log, table) in floor.tables() {
        let dome = floor.logs.get(&table.dome);
        for (topic, peer, first, second) in [
            (Topic::Outcomes, dome, dome, Some(log)),
            (Topic::Reservations, accounting, accounting, Some(log)),
            (Topic::Decisions, accounting, Some(log), accounting),
            (Topic::Payouts, accounting, Some(log), accounting),
            (Topic::Days, accounting, Some(log), accounting),
            (Topic::Orders, office, office, Some(log)),
        ] {
            conversations.insert((&log.name, &log.name, topic));
            conversations.extend(peer.map(|peer| (&peer.name, &log.name, topic)));
            findings.extend(compare(&log.name, topic, first, second, sources));
        }
        if log.is_whole
            && findings
                .iter()
                .all(|finding| finding.log != log.name.as_str() || finding.check != Check::Dice)
        {
            findings.extend(check_ends(log, table, dome));
        }
    }

    for log in floor.logs.values() {
        let is_unanswered = |(table, topic): &&(LogName, Topic)| {
            !conversations.contains(&(&log.name, table, *topic))
                && floor.logs.get(table).is_none_or(|table| table.is_whole)
        };
        for (table, topic) in log.trails.keys().filter(is_unanswered) {
            findings.push(Finding::new(
                check_for(*topic),
                &log.name,
                None,
                format!("it has {topic:?} for {table}, which is no table of its"),
            ));
        }
    }
    findings.into_iter().for_each(|finding| floor.findings.push(finding));
}

fn check_for(topic: Topic) -> Check {
    if topic == Topic::Outcomes { Check::Dice } else { Check::Transfer }
}

fn trail<'a>(log: &'a LogAudit, table: &LogName, topic: Topic) -> Option<&'a Trail> {
    log.trails.get(&(table.clone(), topic))
}

/// `second` must repeat what `first` said, in order. It may not have got to the end yet.
fn compare(
    table: &LogName,
    topic: Topic,
    first: Option<&LogAudit>,
    second: Option<&LogAudit>,
    sources: &BTreeMap<LogName, Source>,
) -> Option<Finding> {
    let second =
        second.filter(|second| second.is_whole && first.is_none_or(|first| first.is_whole))?;
    let repeated = trail(second, table, topic)?;
    if first.and_then(|first| trail(first, table, topic)).is_some_and(|said| repeated.repeats(said))
    {
        return None;
    }

    let mut originals = first
        .and_then(|first| Some(sources.get(&first.partition)?.facts(&first.name, table, topic)))
        .into_iter()
        .flatten();
    (0..).zip(sources.get(&second.partition)?.facts(&second.name, table, topic)).find_map(
        |(count, repeat)| {
            let original = originals.next();
            let message = match (&original, first) {
                (None, _) if count >= repeated.settled => return None,
                (Some(original), _) if original.fact == repeat.fact => return None,
                (Some(original), Some(first)) => {
                    format!("this differs from entry {} of {}", original.index, first.name)
                }
                (_, Some(first)) => format!("{} has no record of this", first.name),
                (_, None) => "the log that should have recorded this first is missing".to_owned(),
            };
            let finding = Finding::new(check_for(topic), &second.name, repeat.index, message);
            Some(finding.values(
                format!("{:?}", repeat.fact),
                or_nothing(original.map(|original| original.fact)),
            ))
        },
    )
}

/// A dome can be ahead of its table only by the round that the table is waiting on.
fn check_ends(log: &LogAudit, table: &Table, dome_log: Option<&LogAudit>) -> Option<Finding> {
    let finding =
        |index: Option<u64>, message: String| Finding::new(Check::Dice, &log.name, index, message);
    let (dome_log, dome) = match dome_log {
        Some(LogAudit { is_whole: false, .. }) => return None,
        Some(found @ LogAudit { machine: Some(Replayed::Dome(dome)), .. }) => (found, dome),
        _ => return Some(finding(None, format!("its dome, {}, has no log", table.dome))),
    };
    let is_exact = log.unsettled + dome_log.unsettled == 0;
    if (is_exact && !dome_log.keys.contains(&table.dome_key)) || dome.table != log.name {
        return Some(finding(Some(0), format!("{} has another key or another table", table.dome)));
    }

    let open = table.close.map(|close| close.hash);
    let settled = trail(log, &log.name, Topic::Outcomes).map_or(0, |trail| trail.count);
    let outcomes = trail(dome_log, &log.name, Topic::Outcomes);
    let thrown = outcomes.map_or(0, |trail| trail.count);
    let is_in_step = match (
        thrown.saturating_sub(settled),
        &dome.pending,
        outcomes.and_then(|trail| trail.latest.back()),
    ) {
        _ if !is_exact => outcomes.is_none_or(|trail| trail.settled <= settled + 1),
        (0, None, _) => true,
        (0, Some(pending), _) => Some(pending.entry) == open,
        (1, None, Some(Fact::Outcome { close, .. })) => Some(*close) == open,
        _ => false,
    };
    (!is_in_step).then(|| {
        finding(
            Some(log.head.size()),
            format!("{} knows of a close that this log does not have", table.dome),
        )
        .values(
            format!("{settled} rounds ended"),
            format!("{thrown} rounds ended, and the dome's last close"),
        )
    })
}

//! Finding how much of a ledger's journals can be served again.

use std::collections::BTreeMap;

use boxman_engine::{LogName, Version, floor::Kind};

use crate::{
    Audit, Error, Extent, Result, Signatures,
    facts::{Said, Topic},
    log::LogAudit,
    replay::Replayed,
    report::Findings,
    source::{Source, each_at_once},
};

/// For each table and topic, the latest thing that its first speaker has said. With no topic, the
/// latest round that the table has closed.
type Heard = BTreeMap<(LogName, Option<Topic>), u64>;

impl Audit {
    /// Cuts each journal back to the last commit that is readable and whose causes are all at hand.
    ///
    /// A cluster is not copied at one instant, and a damaged folder may have lost the end of only
    /// one journal. Either way, no floor could have stopped like that.
    pub fn levelled(mut self) -> Result<Self> {
        let mut heard = None::<Heard>;
        loop {
            let passes =
                each_at_once(self.sources.values(), |source| source.level(heard.as_ref()))?;
            let (mut now, mut has_moved) = (Heard::new(), false);
            for (source, (commits, said)) in self.sources.values_mut().zip(passes) {
                has_moved |= source.end() != Extent::exactly(commits);
                source.end = Ok(Extent::exactly(commits));
                now.extend(said);
            }
            if heard.replace(now).is_some() && !has_moved {
                return Ok(self);
            }
        }
    }
}

impl Source {
    /// How many commits repeat only what has been `heard`, and what those commits say first.
    fn level(&self, heard: Option<&Heard>) -> Result<(u64, Heard)> {
        let (mut logs, mut own, mut count) = (BTreeMap::new(), Heard::new(), 0);
        for commit in self.commits() {
            let commit = match commit {
                Err(error @ Error::Newer(_)) => return Err(error),
                Err(_) => break,
                Ok(commit) => commit,
            };
            let mut spoken = Vec::new();
            for (name, stored) in commit {
                let new = |name: &LogName| LogAudit::new(name.clone(), self, Signatures::Enough);
                let (log, mut said) = (logs.entry(name).or_insert_with_key(new), Vec::new());
                log.take(&stored, &mut Findings::default(), &mut said);
                spoken.extend(speech(log, said));
            }
            let is_early = |(subject, number, is_first): &Speech| {
                !is_first && heard.is_some_and(|heard| heard.get(subject).unwrap_or(&0) < number)
            };
            if spoken.iter().any(is_early) {
                break;
            }
            // A table that has gone back from a wrong date says lower days than it has before.
            for (subject, number, _) in spoken.into_iter().filter(|it| it.2) {
                let highest: &mut u64 = own.entry(subject).or_default();
                *highest = number.max(*highest);
            }
            count += 1;
        }
        Ok((count, own))
    }
}

/// A subject, a number on it, and whether this log is the first to say it.
type Speech = ((LogName, Option<Topic>), u64, bool);

fn speech(log: &LogAudit, said: Vec<Said>) -> impl Iterator<Item = Speech> {
    let kind = log.opening.map_or(Kind::Floor, |(_, charter)| charter.kind);
    let closes = match &log.machine {
        Some(Replayed::Table(table)) => table.close.map(|_| (log.name.clone(), table.round, true)),
        Some(Replayed::Dome(dome)) => {
            let close = dome.pending.as_ref().or(dome.last.as_ref().map(|last| &last.close));
            close.map(|close| (dome.table.clone(), close.round, false))
        }
        _ => None,
    };
    let facts = said.into_iter().map(move |Said { table, fact, .. }| {
        let table = if fact.topic() == Topic::TurnBacks { LogName::floor() } else { table };
        ((table, Some(fact.topic())), fact.number(), fact.topic().first_speaker() == kind)
    });
    let upgrade = (log.version > Version::FIRST)
        .then(|| ((LogName::floor(), None), log.version.get().into(), kind == Kind::Floor));
    facts
        .chain(upgrade)
        .chain(closes.map(|(table, round, is_first)| ((table, None), round.0, is_first)))
}

//! All the logs together: the floor's list of them, and the totals.

use std::collections::{BTreeMap, BTreeSet};

use boxman_engine::{
    Cents, LogName, Meter,
    cage::Balances,
    floor::Registration,
    table::{Standing, Table},
};

use crate::{
    Check, Finding, Money, Report, log::LogAudit, partition::PartitionAudit, replay::Replayed,
    report::Findings,
};

pub(crate) struct Audited {
    pub logs: BTreeMap<LogName, LogAudit>,
    pub findings: Findings,
    /// Partitions that could not be read to their end, so that a log's absence proves nothing new.
    unread: BTreeSet<LogName>,
}

impl Audited {
    pub fn join(partitions: Vec<PartitionAudit>) -> Self {
        let mut floor =
            Self { logs: BTreeMap::new(), findings: Findings::default(), unread: BTreeSet::new() };
        for partition in partitions {
            floor.findings.append(partition.findings);
            floor.unread.extend((!partition.is_whole).then_some(partition.name));
            for (name, log) in partition.logs {
                if let Some(twin) = floor.logs.insert(name, log) {
                    let message =
                        format!("the log is in {} and in another partition too", twin.partition);
                    floor.findings.push(Finding::new(Check::Registry, &twin.name, None, message));
                }
            }
        }
        floor
    }

    pub fn check_registry(&mut self) {
        let name = LogName::floor();
        let (registry, charter) = match self.logs.get(&name) {
            Some(LogAudit { is_whole: false, .. }) => return,
            Some(LogAudit {
                machine: Some(Replayed::Floor(floor)),
                opening: Some((_, charter)),
                ..
            }) => (&floor.logs, charter),
            _ => {
                return self.findings.push(Finding::new(
                    Check::Registry,
                    &name,
                    None,
                    "the floor's own log is missing",
                ));
            }
        };
        for listed in registry.values().filter(|listed| !self.unread.contains(&listed.partition)) {
            let found = self.logs.get(&listed.log).and_then(|log| {
                let (opening, charter) = log.opening?;
                Some(Registration {
                    log: log.name.clone(),
                    kind: charter.kind,
                    partition: log.partition.clone(),
                    opening,
                })
            });
            if found.as_ref() != Some(listed) {
                let finding = Finding::new(
                    Check::Registry,
                    &listed.log,
                    0,
                    "the log is not as the floor listed it",
                );
                self.findings
                    .push(finding.values(crate::report::or_nothing(found), format!("{listed:?}")));
            }
        }
        for log in self.logs.values().filter(|log| log.name != name) {
            // A crash can leave a log that was created and not yet listed, but never one in use.
            if !registry.contains_key(&log.name) && log.head.size() > 1 {
                self.findings.push(Finding::new(
                    Check::Registry,
                    &log.name,
                    None,
                    "the floor does not list this log",
                ));
            }
            if let Some((_, own)) = log
                .opening
                .filter(|(_, own)| (own.floor, own.mode) != (charter.floor, charter.mode))
            {
                let finding =
                    Finding::new(Check::Registry, &log.name, 0, "the log belongs to another floor");
                self.findings.push(finding.values(
                    format!("{} {}", own.mode, own.floor),
                    format!("{} {}", charter.mode, charter.floor),
                ));
            }
        }
    }

    pub fn tables(&self) -> impl Iterator<Item = (&LogAudit, &Table)> {
        self.logs.values().filter_map(|log| match &log.machine {
            Some(Replayed::Table(table)) => Some((log, &**table)),
            _ => None,
        })
    }

    pub fn report(mut self) -> Report {
        // A difference spreads from dome to table to accounting, so this puts a cause before its effects.
        self.findings.kept.sort_by_cached_key(|finding| {
            let opening = self.logs.get(finding.log.as_str()).and_then(|log| log.opening);
            (
                opening.map(|(_, charter)| charter.kind),
                finding.log.clone(),
                finding.index.unwrap_or(u64::MAX),
            )
        });
        let logs = || self.logs.values();
        let charter = self
            .logs
            .get(&LogName::floor())
            .and_then(|floor| floor.opening)
            .map(|(_, charter)| charter);
        let covered =
            |log: &LogAudit| log.checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.size);
        Report {
            ok: self.findings.is_empty(),
            entries: logs().map(|log| log.head.size()).sum(),
            rolls: self.tables().fold(0, |rolls, (_, table)| table.rolls.saturating_add(rolls)),
            floor: charter.map(|charter| charter.floor.to_string()),
            mode: charter.map(|charter| charter.mode.to_string()),
            logs: self.logs.len(),
            commands: logs().map(|log| log.commands).sum(),
            signatures_verified: logs().map(|log| log.signatures.verified).sum(),
            entries_not_checkpointed: logs()
                .map(|log| log.head.size().saturating_sub(covered(log)))
                .sum(),
            entries_in_flight: logs().map(|log| log.unsettled).sum(),
            money: self.money(),
            commission_meter: Meter::dollars(
                self.tables().map(|(_, table)| &table.bank.commission),
            )
            .to_string(),
            rounding_meter: Meter::dollars(self.tables().map(|(_, table)| &table.bank.rounding))
                .to_string(),
            more_findings: self.findings.more,
            findings: self.findings.kept,
        }
    }

    /// The books, from the replayed machines alone.
    fn money(&self) -> Money {
        let mut money = Money::default();
        for (_, table) in self.tables() {
            let Standing { totals, credits, stakes, .. } = table.standing();
            let in_boxes: Cents = table.stations.0.iter().map(|station| station.in_box).sum();
            money.drop += in_boxes;
            money.house_win += table.bank.house_win;
            money.credits += credits;
            money.stakes += stakes;
            // Bill boxes go to the cage as transfers do.
            money.in_transit +=
                totals.vouchers_out + totals.cashless_out + in_boxes - totals.drop();
        }
        if let Some(LogAudit { machine: Some(Replayed::Cage(cage)), .. }) =
            self.logs.get(&LogName::accounting())
        {
            let Balances { vouchers, accounts, uncounted, till } = cage.balances();
            money.vouchers = vouchers;
            money.in_transit -= vouchers + accounts + till.lapsed + till.over_short;
            money.in_transit += uncounted + till.cash + till.corrections;
        }
        money
    }
}

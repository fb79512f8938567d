//! One partition: its commits, handed entry by entry to the audits of its logs.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use boxman_engine::LogName;
use boxman_ledger::{
    Charter, End, LedgerError, Stored,
    checkpoint::Checkpoints,
    journal::{self, Reader},
};
use boxman_proto::v1::{self, entry::Body};
use bytes::Bytes;
use futures_util::StreamExt;
use prost::Message;

use crate::{
    Check, Finding, Signatures,
    facts::{Said, Topic},
    log::LogAudit,
    report::Findings,
};

pub(crate) enum Journal {
    Files(PathBuf),
    Remote(Arc<dyn journal::Journal>, tokio::runtime::Handle),
}

impl Journal {
    /// Gives the next commit each time that it is called.
    fn reader(&self) -> Box<dyn FnMut() -> Result<Bytes, LedgerError> + '_> {
        match self {
            Self::Files(folder) => {
                let mut reader = Reader::open(folder, 0);
                Box::new(move || reader.as_mut().map_err(|error| error.clone())?.expect_commit())
            }
            Self::Remote(journal, runtime) => {
                let mut commits = journal.follow(0);
                Box::new(move || {
                    runtime.block_on(commits.next()).unwrap_or(Err(LedgerError::Closed))
                })
            }
        }
    }
}

pub(crate) struct Source {
    pub name: LogName,
    pub journal: Journal,
    /// With an error here, reading goes on until it meets the same damage.
    pub end: Result<End, LedgerError>,
    pub checkpoints: Result<Checkpoints, LedgerError>,
}

pub(crate) struct PartitionAudit {
    pub name: LogName,
    pub logs: BTreeMap<LogName, LogAudit>,
    pub findings: Findings,
    /// Whether the journal could be read to its end.
    pub is_whole: bool,
}

impl Source {
    pub fn audit(
        &self,
        signatures: Signatures,
        progress: &dyn Fn(),
    ) -> Result<PartitionAudit, LedgerError> {
        let mut audit = PartitionAudit {
            name: self.name.clone(),
            logs: BTreeMap::new(),
            findings: Findings::default(),
            is_whole: true,
        };
        let new_log = |name: &LogName, checkpoint| {
            LogAudit::new(name.clone(), self.name.clone(), checkpoint, signatures)
        };
        match &self.checkpoints {
            Ok(checkpoints) => {
                audit.logs.extend(checkpoints.iter().map(|(name, checkpoint)| {
                    (name.clone(), new_log(name, Some(checkpoint.clone())))
                }))
            }
            Err(error) => {
                audit.findings.push(Finding::new(Check::Checkpoint, &self.name, None, error))
            }
        }

        let mut said = Vec::new();
        let settled = self.end().settled;
        for (sequence, commit) in (0..).zip(self.commits()) {
            let entries = match commit {
                Ok(entries) => entries,
                Err(error @ (LedgerError::Newer { .. } | LedgerError::Unavailable(_))) => {
                    return Err(error);
                }
                Err(error) => {
                    audit.findings.push(Finding::new(Check::Journal, &self.name, None, error));
                    audit.is_whole = false;
                    break;
                }
            };
            for (name, stored) in entries {
                let log = audit.logs.entry(name).or_insert_with_key(|name| new_log(name, None));
                log.take(&stored, &mut audit.findings, &mut said);
                log.unsettled += u64::from(sequence >= settled);
                for Said { table, fact, .. } in said.drain(..) {
                    log.trails
                        .entry((table, fact.topic()))
                        .or_default()
                        .push(fact, sequence < settled);
                }
            }
            progress();
        }

        for log in audit.logs.values_mut() {
            log.is_whole &= audit.is_whole;
            if audit.is_whole && self.checkpoints.is_ok() {
                log.finish(&mut audit.findings);
            }
        }
        Ok(audit)
    }

    /// Reads one log again, for what it says on one topic of one table.
    pub fn facts(
        &self,
        log: &LogName,
        table: &LogName,
        topic: Topic,
    ) -> impl Iterator<Item = Said> {
        let mut audit = LogAudit::new(log.clone(), self.name.clone(), None, Signatures::Enough);
        let entries =
            self.commits().map_while(Result::ok).flatten().filter(move |(name, _)| name == log);
        let said = entries.flat_map(move |(_, stored)| {
            let mut said = Vec::new();
            audit.take(&stored, &mut Findings::default(), &mut said);
            said
        });
        said.filter(move |said| said.table == *table && said.fact.topic() == topic)
    }

    fn end(&self) -> End {
        self.end.clone().unwrap_or(End::exactly(u64::MAX))
    }

    /// Each commit's entries. Nothing after an error is to be read.
    fn commits(&self) -> impl Iterator<Item = Result<Vec<(LogName, Stored)>, LedgerError>> {
        let (mut next_commit, mut epoch) = (self.journal.reader(), 0_u64);
        (0..self.end().commits).map(move |sequence| {
            let unusable =
                |why: String| LedgerError::Unusable { partition: self.name.clone(), sequence, why };
            let commit =
                v1::Commit::decode(next_commit()?).map_err(|error| unusable(error.to_string()))?;
            epoch += u64::from(commit.takeover.is_some());
            if commit.epoch != epoch {
                return Err(unusable(format!(
                    "it was written in epoch {}, but the partition is in {epoch}",
                    commit.epoch
                )));
            }
            let entry = |bytes| {
                let stored = Stored::decode(bytes).map_err(|error| unusable(error.0))?;
                if let Some(Body::State(state)) = &stored.entry.body {
                    Charter::check_versions(&stored.entry, state)?;
                }
                Ok((
                    stored.entry.log.parse().map_err(|error| unusable(format!("{error}")))?,
                    stored,
                ))
            };
            commit.entries.into_iter().map(entry).collect()
        })
    }
}

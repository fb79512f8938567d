//! What can be checked only once a log has been read: its checkpoint, and where it starts and ends.

use boxman_engine::{Machine, PublicKey, cage::Cage, orders::TurnBack, table::Table};
use boxman_proto::{Record, v1::entry::Body};
use boxman_tlog::{Charter, checkpoint::Verifier};

use crate::{
    Audit, Check, Days, Finding, export::Exported, log::LogAudit, replay::Replayed,
    report::Findings,
};

/// An export of a running floor takes seconds. One that claims more is avoiding the comparison of logs.
const MOST_IN_FLIGHT_MICROS: i64 = 600_000_000;

impl LogAudit {
    pub fn finish(&mut self, audit: &Audit, exported: Option<&Exported>, findings: &mut Findings) {
        self.signatures.verify_latest(&self.name, findings);
        let heirs =
            audit.attached.heirs(self.keys.last().copied().or(self.opening.map(|it| it.1.key)));
        match self.check_checkpoint(audit, &heirs) {
            Ok(signer) => self.signer = signer,
            Err(finding) => findings.push(finding),
        }
        let Some(exported) = exported else { return };
        let start = audit.scope.days.map_or(Ok(()), |days| self.check_start(exported, days));
        let failed =
            [self.check_files(exported, &heirs), start].into_iter().filter_map(Result::err);
        failed.for_each(|finding| findings.push(finding));
    }

    /// Otherwise an export could start at a state in the afternoon, and pass for the whole day.
    fn check_start(&self, exported: &Exported, days: Days) -> Result<(), Finding> {
        let turn = match &self.start {
            Some(Replayed::Table(table)) if table.day >= days.first => {
                Table::turn_day(table.day).map(|it| it.encode())
            }
            Some(Replayed::Cage(cage)) if cage.day >= days.first => {
                Cage::turn_day(cage.day).map(|it| it.encode())
            }
            _ => return Ok(()),
        };
        let before = exported.day_turn.as_ref().filter(|it| Some(it.hash) == self.before_first);
        match before.and_then(|before| before.entry.body.as_ref()) {
            Some(Body::Decision(decision)) if Some(&decision.command) == turn.as_ref() => Ok(()),
            _ => Err(Finding::new(
                Check::Day,
                &self.name,
                self.first,
                "the entries do not start where the gaming day does",
            )),
        }
    }

    /// Whether it has only some of these days, though the log has earlier or later entries.
    pub fn falls_short_of(&self, days: Days, turn_backs: &[TurnBack]) -> bool {
        let [start, end] = [&self.start, &self.machine].map(|it| it.as_ref()?.true_day(turn_backs));
        start.is_some_and(|day| day > days.first)
            || (self.goes_on() && end.is_some_and(|day| day <= days.last))
    }

    /// Gives the key that signed it.
    fn check_checkpoint(
        &self,
        audit: &Audit,
        heirs: &[PublicKey],
    ) -> Result<Option<PublicKey>, Finding> {
        let finding = |index: Option<u64>, message: &str| {
            Finding::new(Check::Checkpoint, &self.name, index, message)
        };
        let size = self.head.size();
        let Some(checkpoint) = &self.checkpoint else {
            // A log is checkpointed before it takes its first command.
            return if size > 1 {
                Err(finding(None, "the log has no checkpoint"))
            } else {
                Ok(None)
            };
        };
        let keys = if self.key_at_checkpoint.is_some() {
            self.key_at_checkpoint.as_slice()
        } else {
            heirs
        };
        let signer = self.opening.map(|(_, charter)| {
            let is_signer =
                |&key: &PublicKey| checkpoint.is_signed_for(&Charter { key, ..charter });
            let signer = keys.iter().copied().find(is_signer);
            signer.ok_or_else(|| finding(None, "the checkpoint is not signed by the log's key"))
        });
        let signer = signer.transpose()?;

        let (end, signed) = ((size, self.head.tree.root()), (checkpoint.size, checkpoint.root));
        let differs = "the entries up to here are not those that were signed";
        let proven = || audit.attached.links(&self.name, end, signed);
        match self.roots.get(&checkpoint.size).filter(|_| checkpoint.size > self.first) {
            Some(&root) if root == checkpoint.root => Ok(signer),
            Some(root) => {
                Err(finding(checkpoint.size.checked_sub(1), differs).values(root, signed.1))
            }
            None if checkpoint.size <= self.first => {
                Err(finding(Some(self.first), "the checkpoint does not reach the first entry here"))
            }
            None => match audit.scope.days.and_then(|_| proven()) {
                Some(true) => Ok(signer),
                Some(false) => Err(finding(size.checked_sub(1), differs)),
                None => Err(finding(Some(size), "the log ends before its checkpoint does").values(
                    format!("{size} entries"),
                    format!("at least {} entries", checkpoint.size),
                )),
            },
        }
    }

    /// What an export says of this log, beside its entries.
    fn check_files(&self, exported: &Exported, heirs: &[PublicKey]) -> Result<(), Finding> {
        let finding =
            |check, message: &dyn std::fmt::Display| Finding::new(check, &self.name, None, message);
        let Some((_, charter)) = self.opening else { return Ok(()) };
        let declared = exported.key.as_ref().map_err(|error| finding(Check::Checkpoint, error))?;
        let own = |&key: &PublicKey| Verifier::of(&Charter { key, ..charter }, &self.name);
        if heirs.iter().map(own).all(|own| own != *declared) {
            let expected = own(self.keys.last().unwrap_or(&charter.key));
            let message = "the key file does not hold the log's key";
            return Err(finding(Check::Checkpoint, &message).values(declared, expected));
        } else if exported.floor != charter.floor.to_string() {
            let message = "the manifest names another floor";
            return Err(finding(Check::Registry, &message).values(&exported.floor, charter.floor));
        }
        let span = self.unsettled_since.zip(self.summary.times);
        if span.is_some_and(|(since, (_, last))| {
            last.0.saturating_sub(since.0) > MOST_IN_FLIGHT_MICROS
        }) {
            let message = "the manifest says that over ten minutes of entries were in flight";
            return Err(finding(Check::Journal, &message));
        }
        Ok(())
    }
}

//! Checking the checkpoints that the tables sign.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use boxman_ledger::{
    FloorId,
    checkpoint::{self, Checkpoint},
};
use boxman_proto::v1::{self, keeper_client::KeeperClient};
use parking_lot::Mutex;

use crate::Backends;

const KEPT: Duration = Duration::from_secs(10);

/// What is known of one log's checkpoints.
#[derive(Clone, Default)]
pub(crate) struct Verified {
    /// The latest that passed.
    pub good: Option<Checkpoint>,
    /// What is wrong with the latest of all.
    pub fault: Option<String>,
}

impl Verified {
    pub fn take(&mut self, floor: FloorId, signed: &v1::SignedCheckpoint) {
        if self.good.as_ref().is_some_and(|good| good.note() == signed.note) {
            return self.fault = None;
        }
        self.fault = match (checkpoint::verify(&signed.note, &signed.key), &self.good) {
            (Err(why), _) => Some(why.0),
            (Ok(new), _) if new.floor != floor || new.log.as_str() != signed.log => {
                Some("it is another log's".into())
            }
            (Ok(new), Some(old)) if new.size < old.size => {
                Some(format!("the log has gone back from {} entries to {}", old.size, new.size))
            }
            (Ok(new), Some(old)) if new.size == old.size && new.root != old.root => {
                Some(format!("two different histories of {} entries are signed", new.size))
            }
            (Ok(new), _) => {
                self.good = Some(new);
                None
            }
        };
    }
}

/// For the tables' own pages. A server gives all its checkpoints at once, which is too much to ask
/// for at every refresh.
#[derive(Default)]
pub(crate) struct Checked(Mutex<HashMap<String, (Instant, Verified)>>);

impl Checked {
    pub async fn of(&self, backends: &Backends, table: &str) -> Option<Verified> {
        let known = self.0.lock().get(table).cloned();
        let mut verified = match known {
            Some((at, verified)) if at.elapsed() < KEPT => return Some(verified),
            other => other.map(|(_, verified)| verified).unwrap_or_default(),
        };
        let (charter, floor) = backends.registry.current().await.ok()?;
        let mut keeper =
            KeeperClient::new((backends.partitions)(&floor.logs.get(table)?.partition));
        let all = keeper.get_checkpoints(v1::GetCheckpointsRequest {}).await.ok()?.into_inner();
        verified.take(charter.floor, all.checkpoints.iter().find(|signed| signed.log == table)?);
        self.0.lock().insert(table.to_owned(), (Instant::now(), verified.clone()));
        Some(verified)
    }
}

#[cfg(test)]
mod tests {
    use boxman_engine::{LogName, floor::Kind};
    use boxman_ledger::{Frontier, Keys, checkpoint::Verifier, leaf_hash};

    use super::*;

    #[test]
    fn only_a_well_signed_checkpoint_of_this_log_that_goes_forward_counts() {
        let folder = tempfile::tempdir().unwrap();
        let keys = Keys(folder.path().join("keys"));
        keys.create().unwrap();
        let (key, floor, log) =
            (keys.key(Kind::Table).unwrap(), FloorId([1; 16]), LogName::table(1));
        let sign = |floor, entries: &[u8]| {
            let mut tree = Frontier::default();
            entries.iter().for_each(|&entry| tree.push(leaf_hash(&[entry])));
            v1::SignedCheckpoint {
                log: log.to_string(),
                note: Checkpoint::sign(floor, &log, &tree, &key).note().into(),
                key: Verifier { floor, log: log.clone(), key: key.public() }.to_string(),
            }
        };
        let mut altered = sign(floor, b"abc");
        altered.note = altered.note.replace("\n3\n", "\n4\n");

        let mut verified = Verified::default();
        for (signed, size, fault) in [
            (sign(floor, b"ab"), 2, None),
            (altered, 2, Some("this key did not sign")),
            (sign(FloorId([2; 16]), b"abc"), 2, Some("it is another log's")),
            (sign(floor, b"a"), 2, Some("the log has gone back")),
            (sign(floor, b"ax"), 2, Some("two different histories")),
            (sign(floor, b"abc"), 3, None),
        ] {
            verified.take(floor, &signed);
            assert_eq!(verified.good.as_ref().unwrap().size, size);
            let said = verified.fault.as_ref().map(|said| &said[..fault.map_or(0, str::len)]);
            assert_eq!(said, fault);
        }
    }
}

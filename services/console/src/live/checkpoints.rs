//! Checking the checkpoints that the tables sign.

use boxman_ledger::{
    FloorId,
    checkpoint::{self, Checkpoint},
};
use boxman_proto::v1;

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

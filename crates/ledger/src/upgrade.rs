//! Moving logs to a newer version: the floor's by order, and every other by following it.
//!
//! The move is one state entry, so it has happened or it has not. What is left to do after a crash
//! can always be read from the logs, and whoever writes them next does it.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use boxman_engine::{
    Version,
    floor::{Approvers, Floor, Rejection, Upgrade},
};
use boxman_proto::Logged;

use crate::Transaction;

/// The version of the floor's log, as far as it is known to be durable. A cheap handle.
#[derive(Clone, Default)]
pub struct FloorVersion(Arc<AtomicU32>);

impl FloorVersion {
    pub fn get(&self) -> Version {
        Version::new(self.0.load(Ordering::Relaxed)).unwrap_or(Version::FIRST)
    }

    pub(crate) fn raise(&self, version: Version) {
        self.0.fetch_max(version.get(), Ordering::Relaxed);
    }
}

impl Transaction<'_, Floor> {
    /// It does nothing to a floor that is there already. The caller has checked the passwords.
    pub fn upgrade(&mut self, to: Version, by: Option<Approvers>) -> Result<(), Rejection> {
        if self.version < to {
            let actor =
                by.as_ref().map_or("installer".into(), |by| format!("staff:{}", by.approved_by));
            let floor =
                self.upgraded(Upgrade { to, at: self.now(), by }, self.charter().is_live())?;
            self.record_upgrade(&actor, to, floor);
        }
        Ok(())
    }
}

impl<M: Logged> Transaction<'_, M> {
    pub(crate) fn follow_version(&mut self, floors: Version) {
        if self.charter().version < floors && self.is_between_rounds() {
            let mut machine = M::clone(self);
            machine.adopt(floors, self.charter().is_live());
            self.record_upgrade("ledger", floors, machine);
        }
    }
}

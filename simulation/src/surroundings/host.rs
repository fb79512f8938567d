//! What one process sees of its host: a clock, checkpoints, a cache and the private store.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use async_trait::async_trait;
use boxman_engine::{LogName, Moment};
use boxman_ledger::{
    Clock, LedgerError,
    checkpoint::Checkpoints,
    journal::Journal,
    simulated::{Host, PrivateStore, Rows},
};
use bytes::Bytes;

use super::journal::Connection;
use crate::{Seen, post::Process, world::World};

#[derive(Clone)]
pub(crate) struct Machine {
    pub world: Arc<World>,
    pub process: Arc<Process>,
}

/// A post's private store.
#[derive(Default)]
pub(crate) struct Secrets {
    values: BTreeMap<String, Bytes>,
    /// The latest epoch to claim it, and the process that did.
    claim: (u64, u64),
}

impl Clock for Machine {
    fn now(&self) -> Moment {
        Moment(self.world.calendar().0 + self.process.clock_error.load(Relaxed))
    }
}

impl Host for Machine {
    fn journal(&self, partition: &LogName) -> Arc<dyn Journal> {
        Arc::new(Connection { from: self.clone(), to: self.world.post(partition).clone() })
    }

    fn checkpoints(&self) -> Checkpoints {
        self.process.post.checkpoints.lock().clone()
    }

    fn save_checkpoints(&self, checkpoints: &Checkpoints) {
        checkpoints.values().for_each(|signed| self.world.written(signed.note().as_bytes()));
        self.process.post.checkpoints.lock().clone_from(checkpoints);
    }

    fn cache(&self) -> Arc<dyn Rows> {
        self.process.post.caches[self.process.host].clone()
    }

    fn private(&self) -> Arc<dyn PrivateStore> {
        Arc::new(self.clone())
    }

    fn nonce(&self) -> [u8; 16] {
        self.world.random(|random| random.u128(..)).to_be_bytes()
    }
}

#[async_trait]
impl PrivateStore for Machine {
    async fn get(&self, name: &str) -> Result<Option<Bytes>, LedgerError> {
        self.world.moment().await;
        Ok(self.process.post.secrets.lock().values.get(name).cloned())
    }

    async fn set(&self, name: &str, value: Option<Bytes>) -> Result<(), LedgerError> {
        let Self { world, process } = self;
        world.moment().await;
        let mut secrets = process.post.secrets.lock();
        if secrets.claim.1 != process.number {
            return Err(LedgerError::Unavailable("another owner has the private store".into()));
        }
        let fails = world.strikes(Seen::FailedPrivate, process);
        if !fails || world.one_in(2) {
            world.written(value.as_deref().unwrap_or_default());
            match value {
                Some(value) => secrets.values.insert(name.into(), value),
                None => secrets.values.remove(name),
            };
        }
        match fails {
            true => Err(LedgerError::Unavailable("the private store did not answer".into())),
            false => Ok(()),
        }
    }

    async fn all(&self) -> Result<BTreeMap<String, Bytes>, LedgerError> {
        self.world.moment().await;
        Ok(self.process.post.secrets.lock().values.clone())
    }

    async fn claim(&self, epoch: u64) -> Result<(), LedgerError> {
        self.world.moment().await;
        let mut secrets = self.process.post.secrets.lock();
        secrets.claim = secrets.claim.max((epoch, self.process.number));
        Ok(())
    }
}

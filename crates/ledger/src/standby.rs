//! Following a partition that another host writes, so that taking it over has little left to read.

use std::sync::Arc;

use boxman_engine::LogName;
use boxman_proto::Logged;

use crate::{LedgerError, Options, Result, recovery::Recovered, snapshot::Pace, store::Store};

/// It keeps the logs in memory, and writes nothing but their snapshots.
pub struct Standby<M> {
    store: Arc<Store>,
    partition: LogName,
    logs: Option<Recovered<M>>,
    pace: Pace,
}

impl<M: Logged> Standby<M> {
    pub async fn open(options: Options, partition: LogName) -> Result<Self> {
        Ok(Self::on(Arc::new(Store::open(options).await?), partition))
    }

    pub(crate) fn on(store: Arc<Store>, partition: LogName) -> Self {
        Self { store, partition, logs: None, pace: Pace::default() }
    }

    /// Takes in what has been committed since the last call. After an error, open it anew.
    pub async fn catch_up(&mut self) -> Result<()> {
        let logs = match self.logs.take() {
            Some(logs) => logs.read_on().await?,
            None => self.store.recover(self.partition.clone()).await?,
        };
        let logs = self.logs.insert(logs);
        let cache = self.store.cache.current();
        if self.pace.is_due(logs.bytes) {
            let batch = logs.snapshot();
            self.pace.note(logs.bytes, &batch);
            cache.put(batch);
        }
        cache.flush();
        match cache.is_sound() {
            true => Ok(()),
            false => Err(LedgerError::Unavailable("its cache has failed".into())),
        }
    }

    /// A log's machine, as it stood at the last [`catch_up`](Self::catch_up).
    pub fn machine(&self, log: &LogName) -> Option<&M> {
        Some(&self.logs.as_ref()?.logs.get(log)?.machine)
    }
}

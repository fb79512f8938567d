//! Overwriting the values that have been replaced or erased, on every replica.
//!
//! A replica overwrites a message only if it sees the order to. One that was away may catch up from a
//! snapshot instead, and then forgets the message but leaves its bytes in the file. So the order waits
//! until every replica is there to see it. Meanwhile no reader is given the old value.

use std::{collections::BTreeMap, sync::Weak, time::Duration};

use async_nats::jetstream::response::Response;
use serde::de::IgnoredAny;
use tokio::time::sleep;

use super::{OWNER, Stream, value};
use crate::{
    LedgerError, Result,
    jetstream::{Behind, patiently, replicas::behind, streams, unavailable},
};

/// A good replica is a moment behind the quorum.
const LOOKS: usize = 40;
const BETWEEN_LOOKS: Duration = Duration::from_millis(25);
const SWEEP_PERIOD: Duration = Duration::from_secs(5);

impl Stream {
    /// Overwrites what came before message `latest`, and then that too if it stands for no value.
    /// Nothing after it is touched, so a later owner's values are safe from this.
    pub(super) async fn overwrite_before(&self, name: &str, latest: u64) -> Result<()> {
        if patiently(|| self.try_to_overwrite(name, latest)).await? {
            return Ok(());
        }
        let stream = streams::private(&self.owner);
        Err(unavailable(format!(
            "{stream} has an earlier value that it cannot read, and so cannot overwrite; empty the NATS node that leads it"
        )))
    }

    /// False if a value cannot be read. The message that hides it then has to stay.
    async fn try_to_overwrite(&self, name: &str, latest: u64) -> Result<bool> {
        let held = self.count(name).await?;
        let is_guarded = held > 1 && name != OWNER;
        if is_guarded && let Some(behind) = self.straggler().await? {
            tracing::warn!(owner = %self.owner, "{behind}, so an old private value waits to be overwritten");
            return Ok(true);
        }
        let (mut from, mut read, mut earlier, mut is_erased) = (1, 0, Vec::new(), false);
        while let Some(message) = self.next(name, from).await? {
            (from, read) = (message.sequence + 1, read + 1);
            if message.sequence < latest {
                earlier.push(message.sequence);
            } else if message.sequence == latest {
                is_erased = value(message).is_none();
            }
        }
        // The server passes over a message that it cannot read, but its index counts it.
        let is_whole = read >= held || read >= self.count(name).await?;
        for sequence in earlier.into_iter().chain((is_erased && is_whole).then_some(latest)) {
            self.overwrite(sequence).await?;
        }
        if is_guarded && let Some(behind) = self.straggler().await? {
            tracing::warn!(owner = %self.owner, "{behind}, and may have missed the overwriting of a private value");
        }
        Ok(is_whole)
    }

    async fn count(&self, name: &str) -> Result<u64> {
        let subject = streams::private_subject(&self.owner, name);
        Ok(self.cluster.counts(&streams::private(&self.owner), &subject, 0).await?.values().sum())
    }

    /// A replica that does not have the latest message. A dead one shows only once it has missed one.
    async fn straggler(&self) -> Result<Option<Behind>> {
        let mut looks = 0;
        loop {
            let worst = behind(&self.cluster.info(&streams::private(&self.owner)).await?).pop();
            looks += 1;
            if looks == LOOKS || worst.as_ref().is_none_or(|behind| behind.is_down) {
                return Ok(worst);
            }
            sleep(BETWEEN_LOOKS).await;
        }
    }

    async fn overwrite(&self, sequence: u64) -> Result<()> {
        let call = format!("STREAM.MSG.DELETE.{}", streams::private(&self.owner));
        let request = BTreeMap::from([("seq", sequence)]);
        match self.cluster.context.request(call, &request).await.map_err(unavailable)? {
            Response::Ok(IgnoredAny) => Ok(()),
            Response::Err { error } => Err(unavailable(error)),
        }
    }

    /// Overwrites whatever had to wait, or was left by a crash.
    async fn sweep(&self) -> Result<()> {
        let stream = streams::private(&self.owner);
        let info = self.cluster.info(&stream).await?;
        let waiting = info.state.messages.saturating_sub(info.state.subjects_count);
        metrics::gauge!("boxman_private_values_to_overwrite", "stream" => stream.clone())
            .set(waiting as f64);
        if waiting == 0 || !behind(&info).is_empty() {
            return Ok(());
        }
        // This shows that the store is still this owner's, and gives the replicas a message to have.
        let epoch = self.epoch.lock().await;
        self.write(*epoch, OWNER, Some(epoch.to_string().into())).await?;
        drop(epoch);

        let (all, mut offset, mut swept) = (streams::private_subject(&self.owner, "*"), 0, Ok(()));
        loop {
            let page = self.cluster.counts(&stream, &all, offset).await?;
            if page.is_empty() {
                return swept;
            }
            offset += page.len();
            for (subject, _) in page.into_iter().filter(|&(_, count)| count > 1) {
                // One value that cannot be overwritten must not keep the others waiting.
                swept = swept.and(self.sweep_one(super::name_in(&subject)).await);
            }
        }
    }

    async fn sweep_one(&self, name: &str) -> Result<()> {
        let _writing = self.epoch.lock().await;
        match self.last(name).await? {
            Some(latest) => self.overwrite_before(name, latest.sequence).await,
            None => Ok(()),
        }
    }
}

/// Ends when the store is dropped, or has another owner.
pub(super) async fn keep_sweeping(store: Weak<Stream>) {
    loop {
        sleep(SWEEP_PERIOD).await;
        let Some(store) = store.upgrade() else { return };
        match store.sweep().await {
            Ok(()) => {}
            Err(LedgerError::Fenced(_)) => return,
            Err(error) => {
                tracing::warn!(owner = %store.owner, "old private values were not overwritten: {error}");
            }
        }
    }
}

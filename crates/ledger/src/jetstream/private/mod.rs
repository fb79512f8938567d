//! A private store as a stream, with a subject for each value.
//!
//! The stream has no limit for each subject, because the server does not overwrite what a limit drops.
//! A replicated stream's Raft log still has an old value until the server compacts it, within minutes.

mod overwrite;

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use async_nats::jetstream::{
    message::{PublishMessage, StreamMessage},
    stream::State,
};
use async_trait::async_trait;
use boxman_engine::LogName;
use bytes::Bytes;
use tokio::sync::Mutex;

use super::{Cluster, found, patiently, streams, unavailable};
use crate::{LedgerError, Private, Result, private::PrivateStore};

/// The subject that has the epoch of the latest owner. No key's name is like it.
const OWNER: &str = "owner";
/// Marks a message that stands for no value, until the earlier ones have been overwritten.
const ERASED: &str = "Boxman-Erased";

struct Stream {
    cluster: Cluster,
    owner: LogName,
    /// 0 until it is claimed. It is held while writing, so that this handle does not race itself.
    epoch: Mutex<u64>,
    this: Weak<Self>,
}

impl Cluster {
    /// A partition's private store, for copying. Only its own role's NATS user can reach it, and this
    /// handle can write only while no service has ever had the partition.
    pub fn private(&self, owner: &LogName) -> Private {
        let (cluster, owner) = (self.clone(), owner.clone());
        let stream = |this: &Weak<Stream>| Stream {
            cluster,
            owner,
            epoch: Mutex::new(0),
            this: this.clone(),
        };
        Private(Arc::new_cyclic(stream))
    }
}

#[async_trait]
impl PrivateStore for Stream {
    async fn get(&self, name: &str) -> Result<Option<Bytes>> {
        Ok(patiently(|| self.last(name)).await?.and_then(value))
    }

    async fn set(&self, name: &str, value: Option<Bytes>) -> Result<()> {
        self.write(*self.epoch.lock().await, name, value).await
    }

    async fn all(&self) -> Result<BTreeMap<String, Bytes>> {
        let _no_sweep = self.epoch.lock().await;
        loop {
            if let Some(values) = self.read_through().await? {
                return Ok(values);
            }
        }
    }

    async fn claim(&self, epoch: u64) -> Result<()> {
        let mut own = self.epoch.lock().await;
        if std::mem::replace(&mut *own, epoch) == 0 {
            let this = self.this.clone();
            let sweep = move || overwrite::keep_sweeping(this.clone());
            tokio::spawn(boxman_faults::Task::new("overwriting").run(sweep));
        }
        self.write(epoch, OWNER, Some(epoch.to_string().into())).await
    }
}

impl Stream {
    /// `None` if old values were being overwritten meanwhile. One of them may have been read, and
    /// the message that said it was erased may have gone before it was reached.
    async fn read_through(&self) -> Result<Option<BTreeMap<String, Bytes>>> {
        let stream = streams::private(&self.owner);
        let before = patiently(|| self.cluster.info(&stream)).await?.state;
        let (mut values, mut from, mut read) = (BTreeMap::new(), 1, 0);
        while let Some(message) = patiently(|| self.next("*", from)).await? {
            from = message.sequence + 1;
            read += 1;
            let name = name_in(&message.subject).to_owned();
            values.remove(&name);
            values.extend(value(message).map(|value| (name, value)));
        }
        // A message that the server cannot read looks like the end, or is passed over.
        let after = patiently(|| self.cluster.info(&stream)).await?.state;
        let written_since = after.last_sequence.saturating_sub(before.last_sequence);
        let held = after.messages.saturating_sub(written_since);
        if read < held {
            return Err(unavailable(format!(
                "{stream} has {held} messages, and can read only {read}"
            )));
        }
        let old = |state: &State| state.messages.saturating_sub(state.subjects_count);
        Ok((old(&after) >= old(&before)).then_some(values))
    }

    async fn write(&self, epoch: u64, name: &str, value: Option<Bytes>) -> Result<()> {
        let message = match value.clone() {
            Some(value) => PublishMessage::build().payload(value),
            None => PublishMessage::build().header(ERASED, "true"),
        };
        let stored = patiently(|| self.append(epoch, name, message.clone())).await?;
        self.overwrite_before(name, stored).await
    }

    /// The end is read before the owner, so a claim that this misses takes the place that it names.
    async fn append(&self, epoch: u64, name: &str, message: PublishMessage) -> Result<u64> {
        let end = self.cluster.info(&streams::private(&self.owner)).await?.state.last_sequence;
        let claim = self.last(OWNER).await?;
        let latest = claim.and_then(|claim| str::from_utf8(&claim.payload).ok()?.parse().ok());
        if latest.is_some_and(|latest: u64| latest > epoch) {
            return Err(LedgerError::Fenced(end));
        }
        let subject = streams::private_subject(&self.owner, name);
        self.cluster.publish(&subject, message.expected_last_sequence(end)).await
    }

    async fn last(&self, name: &str) -> Result<Option<StreamMessage>> {
        let subject = streams::private_subject(&self.owner, name);
        self.cluster.last(&streams::private(&self.owner), &subject).await
    }

    async fn next(&self, name: &str, from: u64) -> Result<Option<StreamMessage>> {
        let stream = self.cluster.context.get_stream_no_info(streams::private(&self.owner));
        let stream = stream.await.map_err(unavailable)?;
        let subject = streams::private_subject(&self.owner, name);
        found(stream.raw_message_builder().sequence(from).next_by_subject(subject).send().await)
    }
}

fn name_in(subject: &str) -> &str {
    subject.rsplit('.').next().unwrap_or_default()
}

fn value(message: StreamMessage) -> Option<Bytes> {
    message.headers.get(ERASED).is_none().then_some(message.payload)
}

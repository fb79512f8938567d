//! Leases in a key-value bucket: who serves each partition, and where.
//!
//! A lease only keeps nodes out of each other's way. Safety rests on the journal's compare-and-set,
//! so a lease needs no clock: it has lapsed when its revision has stood still for long enough.

use async_nats::jetstream::message::PublishMessage;
use boxman_engine::LogName;

use super::{Cluster, streams};
use crate::Result;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Holder {
    pub host: String,
    /// Where the partition is served, as `host:port`.
    pub address: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Lease {
    pub revision: u64,
    pub holder: Option<Holder>,
}

impl Cluster {
    pub async fn lease(&self, name: &LogName) -> Result<Lease> {
        let Some(message) = self.last(streams::LEASES, &streams::lease(name)).await? else {
            return Ok(Lease::default());
        };
        let value = String::from_utf8_lossy(&message.payload);
        let holder = value
            .split_once(' ')
            .map(|(host, address)| Holder { host: host.into(), address: address.into() });
        Ok(Lease { revision: message.sequence, holder })
    }

    /// Takes, renews or gives up a lease, if it is still as `seen`. After an error, look again.
    pub async fn swap_lease(
        &self,
        name: &LogName,
        seen: &Lease,
        holder: Option<&Holder>,
    ) -> Result<()> {
        let value =
            holder.map(|Holder { host, address }| format!("{host} {address}")).unwrap_or_default();
        let message = PublishMessage::build()
            .payload(value.into())
            .expected_last_subject_sequence(seen.revision);
        self.publish(&streams::lease(name), message).await.map(drop)
    }
}

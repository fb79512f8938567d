//! How many copies of each stream are up to date.

use std::time::Duration;

use async_nats::jetstream::stream::PeerInfo;
use futures_util::future::join_all;

use super::{Cluster, streams};
use crate::all_partitions;

/// A leader hears from each follower every second, but calls a silent one current for much longer.
const MOST_SILENCE: Duration = Duration::from_secs(5);

pub struct Replicas {
    pub stream: String,
    /// The leader is one of them. With no leader that answers, there are none.
    pub current: usize,
    /// The nodes whose copies are dead or lagging.
    pub behind: Vec<String>,
}

impl Cluster {
    /// Of every stream, and of the lease bucket.
    pub async fn replicas(&self) -> Vec<Replicas> {
        let names = streams::names(&all_partitions()).into_iter().chain([streams::LEASES.into()]);
        join_all(names.map(|stream| self.replicas_of(stream))).await
    }

    async fn replicas_of(&self, stream: String) -> Replicas {
        let Ok(info) = self.info(&stream).await else {
            return Replicas { stream, current: 0, behind: Vec::new() };
        };
        let is_current = |it: &PeerInfo| it.current && !it.offline && it.active < MOST_SILENCE;
        let (current, behind): (Vec<_>, Vec<_>) =
            info.cluster.into_iter().flat_map(|it| it.replicas).partition(is_current);
        let behind = behind.into_iter().map(|peer| peer.name).collect();
        Replicas { stream, current: current.len() + 1, behind }
    }
}

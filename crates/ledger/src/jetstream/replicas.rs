//! How many copies of each stream are up to date.

use std::{fmt, time::Duration};

use async_nats::jetstream::stream::{Info, PeerInfo};
use futures_util::future::join_all;
use tokio::time::sleep;

use super::{Cluster, streams};
use crate::all_partitions;

/// A leader hears from each follower every second, but calls a silent one current for much longer.
const MOST_SILENCE: Duration = Duration::from_secs(5);
/// On a busy floor a good replica is often a commit behind, so one look is not enough.
const LOOKS: usize = 10;
const BETWEEN_LOOKS: Duration = Duration::from_millis(300);

/// Of every stream, and of the lease bucket.
#[derive(Debug, Clone)]
pub struct Copies {
    pub wanted: usize,
    pub streams: Vec<Replicas>,
}

#[derive(Debug, Clone)]
pub struct Replicas {
    pub stream: String,
    /// The leader is one of them. With no leader that answers, there are none.
    pub current: usize,
    pub behind: Vec<Behind>,
}

/// A node whose copy is not up to date.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Behind {
    pub node: String,
    /// If not, it answers, and has yet to store what the others have.
    pub is_down: bool,
}

impl fmt::Display for Behind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is {}", self.node, if self.is_down { "down" } else { "lagging" })
    }
}

impl Copies {
    pub fn short(&self) -> impl Iterator<Item = &Replicas> {
        self.streams.iter().filter(|replicas| replicas.current < self.wanted)
    }
}

impl Cluster {
    /// A stream is short of `wanted` only if it has been so at every look for about three seconds.
    pub async fn copies(&self, wanted: usize) -> Copies {
        let names = streams::names(&all_partitions()).into_iter().chain([streams::LEASES.into()]);
        let streams = join_all(names.map(|stream| self.best_replicas(stream, wanted))).await;
        Copies { wanted, streams }
    }

    async fn best_replicas(&self, stream: String, wanted: usize) -> Replicas {
        let mut best = Replicas { stream, current: 0, behind: Vec::new() };
        for _ in 0..LOOKS {
            if let Ok(info) = self.info(&best.stream).await {
                let behind = behind(&info);
                let followers = info.cluster.map_or(0, |cluster| cluster.replicas.len());
                let current = 1 + followers - behind.len();
                if current >= best.current {
                    (best.current, best.behind) = (current, behind);
                }
            }
            if best.current >= wanted {
                break;
            }
            sleep(BETWEEN_LOOKS).await;
        }
        best
    }
}

pub(super) fn behind(info: &Info) -> Vec<Behind> {
    let judge = |peer: &PeerInfo| {
        // A new leader gives no time at all for a node that it has never heard from.
        let is_unheard = peer.active.is_zero() && !peer.current;
        let is_down = peer.offline || is_unheard || peer.active >= MOST_SILENCE;
        (is_down || !peer.current).then(|| Behind { node: peer.name.clone(), is_down })
    };
    info.cluster.iter().flat_map(|cluster| &cluster.replicas).filter_map(judge).collect()
}

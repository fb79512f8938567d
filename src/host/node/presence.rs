//! Which hosts are alive and ready, and so which of them should have each post.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use boxman_engine::LogName;
use futures_util::StreamExt;
use parking_lot::Mutex;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep};
use tokio_util::task::AbortOnDropHandle;

use super::{Member, post};
use crate::install::{Role, nats::PRESENCE};

const BEAT: Duration = Duration::from_millis(400);
const SILENCE: Duration = Duration::from_secs(2);
/// How long a host that could not serve a partition stays out of the sharing.
const WITHDRAWAL: Duration = Duration::from_secs(60);

/// For a role with one post nobody is heard, and every host that is warm thinks itself the right one.
pub(super) struct Presence {
    own: String,
    state: Arc<Mutex<State>>,
    _beating: Option<AbortOnDropHandle<()>>,
}

#[derive(Default)]
struct State {
    heard: BTreeMap<String, Instant>,
    withdrawn: Option<Instant>,
    /// The posts for which this host is still building a cache.
    cold: BTreeSet<LogName>,
}

impl State {
    fn is_willing(&self) -> bool {
        self.cold.is_empty() && self.withdrawn.is_none_or(|since| since.elapsed() > WITHDRAWAL)
    }
}

impl Presence {
    pub async fn start(member: &Member) -> Result<Self> {
        let (own, state) = (member.node.config.host.clone(), Arc::<Mutex<State>>::default());
        for post in member.role.posts() {
            if post::is_cold(member, &post).await {
                state.lock().cold.insert(post);
            }
        }
        if member.role != Role::Wagering {
            return Ok(Self { own, state, _beating: None });
        }
        let (nats, name, shared, stop) =
            (member.cluster.client(), own.clone(), Arc::clone(&state), member.node.stop.clone());
        let mut beats = nats.subscribe(PRESENCE).await?;
        let beating = tokio::spawn(async move {
            let mut beat = interval(BEAT);
            beat.set_missed_tick_behavior(MissedTickBehavior::Delay);
            while !stop.is_cancelled() {
                tokio::select! {
                    Some(message) = beats.next() => {
                        let host = String::from_utf8_lossy(&message.payload).into();
                        shared.lock().heard.insert(host, Instant::now());
                    }
                    _ = beat.tick() => if shared.lock().is_willing() {
                        // A beat that is lost is made up for by the next.
                        let _ = nats.publish(PRESENCE, name.clone().into()).await;
                    },
                }
            }
        });
        // Hear the others before claiming anything.
        sleep(BEAT * 2).await;
        Ok(Self { own, state, _beating: Some(AbortOnDropHandle::new(beating)) })
    }

    /// Whether the post at this place in its role's list is better had by another live host.
    pub fn prefers_another(&self, place: usize) -> bool {
        let state = self.state.lock();
        let live: Vec<_> = state
            .heard
            .iter()
            .filter(|(_, heard)| heard.elapsed() < SILENCE)
            .map(|(host, _)| host)
            .collect();
        place.checked_rem(live.len()).is_some_and(|turn| *live[turn] != self.own)
    }

    pub fn is_cold(&self, post: &LogName) -> bool {
        self.state.lock().cold.contains(post)
    }

    pub fn warmed(&self, post: &LogName) {
        self.state.lock().cold.remove(post);
    }

    /// Stops a host that cannot serve from being handed partitions again and again.
    pub fn withdraw(&self) {
        self.state.lock().withdrawn = Some(Instant::now());
    }
}

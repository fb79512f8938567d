//! The floor's log as every other role sees it: read-only, and kept up to date.
//!
//! It starts from the latest state entry, so a floor's age makes no difference to it.

mod start;
#[cfg(test)]
mod tests;

use std::{collections::VecDeque, sync::Arc, time::Duration};

use boxman_engine::{
    LogName, Machine, Moment,
    floor::{Floor, Registration},
    settings::Settings,
};
use boxman_faults::Task;
use boxman_proto::{
    Malformed, Record,
    v1::{self, entry::Body},
};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use prost::Message;
use tokio::{sync::watch, time::timeout};
use tokio_util::task::AbortOnDropHandle;

use self::start::Start;
use crate::{
    Charter, FloorVersion, LedgerError, Newer, Result, Stored, decode_decision, held::HeldClock,
    journal::Journal,
};

/// With a reading that gets nowhere. One that is getting on is waited for, however long it takes.
const PATIENCE: Duration = Duration::from_secs(5);

/// A cheap handle. The following stops when the last one is dropped.
#[derive(Clone)]
pub struct Registry {
    journal: Arc<dyn Journal>,
    seen: watch::Receiver<Seen>,
    _follower: Arc<AbortOnDropHandle<()>>,
}

#[derive(Default)]
struct Seen {
    commits: u64,
    floor: Option<(Charter, Arc<Floor>)>,
    /// Nothing after this can be followed, so what was seen before it must not be used.
    newer: Option<Newer>,
}

impl Seen {
    fn floor(&self) -> Result<Option<(Charter, Arc<Floor>)>> {
        self.newer.clone().map_or_else(|| Ok(self.floor.clone()), |newer| Err(newer.into()))
    }
}

impl Registry {
    pub fn follow(journal: Arc<dyn Journal>) -> Self {
        Self::follow_into(journal, FloorVersion::default(), None)
    }

    /// Keeps `version` and `clock` up to date as well.
    pub(crate) fn follow_into(
        journal: Arc<dyn Journal>,
        version: FloorVersion,
        clock: Option<Arc<HeldClock>>,
    ) -> Self {
        let (sender, seen) = watch::channel(Seen::default());
        let source = Arc::clone(&journal);
        let follower = tokio::spawn(async move {
            let following = || keep_following(&*source, &sender, &version, clock.as_deref());
            Task::new("registry").persist(following).await;
        });
        Self { journal, seen, _follower: Arc::new(AbortOnDropHandle::new(follower)) }
    }

    /// The floor with all that is durable now.
    pub async fn current(&self) -> Result<(Charter, Arc<Floor>)> {
        let (end, mut seen) = (self.journal.end().await?, self.seen.clone());
        let has_caught_up =
            |seen: &Seen| seen.newer.is_some() || (seen.commits >= end && seen.floor.is_some());
        let unavailable = || {
            LedgerError::Unavailable(
                "the floor's log is empty or cannot be read; is the floor role running?".into(),
            )
        };
        while !has_caught_up(&seen.borrow_and_update()) {
            if !matches!(timeout(PATIENCE, seen.changed()).await, Ok(Ok(()))) {
                return Err(unavailable());
            }
        }
        self.seen.borrow().floor()?.ok_or_else(unavailable)
    }

    /// The floor as last seen, which needs no quorum.
    pub async fn latest(&self) -> Result<Arc<Floor>> {
        let seen = self.seen.borrow().floor()?;
        Ok(match seen {
            Some((_, floor)) => floor,
            None => self.current().await?.1,
        })
    }

    /// The floor's settings as last seen. A [`Ledger`](crate::Ledger)'s registry has always seen them.
    pub fn settings(&self) -> Settings {
        let seen = self.seen.borrow();
        seen.floor.as_ref().map(|(_, floor)| floor.settings.clone()).unwrap_or_default()
    }

    pub async fn find(&self, log: &str) -> Result<Option<Registration>> {
        match self.latest().await?.logs.get(log) {
            Some(listed) => Ok(Some(listed.clone())),
            None => Ok(self.current().await?.1.logs.get(log).cloned()),
        }
    }
}

/// Waits out a journal that cannot be reached, since whoever needs it says so already.
async fn keep_following(
    journal: &dyn Journal,
    seen: &watch::Sender<Seen>,
    version: &FloorVersion,
    clock: Option<&HeldClock>,
) -> Result<()> {
    let mut start = Start::default();
    loop {
        match follow(journal, &mut start, seen, version, clock).await {
            Err(LedgerError::Newer(newer)) => {
                seen.send_modify(|seen| seen.newer = Some(newer));
                return Ok(());
            }
            Err(error @ (LedgerError::Unavailable(_) | LedgerError::Closed)) => {
                tracing::warn!("the floor's log cannot be followed: {error}");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            ended => return ended,
        }
    }
}

async fn follow(
    journal: &dyn Journal,
    start: &mut Start,
    seen: &watch::Sender<Seen>,
    version: &FloorVersion,
    clock: Option<&HeldClock>,
) -> Result<()> {
    let (mut sequence, mut floor) = { (seen.borrow().commits, seen.borrow().floor.clone()) };
    let mut found = VecDeque::new();
    if floor.is_none() {
        (sequence, found) = start.find(journal, || seen.send_modify(|_| ())).await?;
    }
    let later = journal.follow(sequence + found.len() as u64);
    // Each publication costs a copy of the floor, so commits that come together are published together.
    let mut batches = stream::iter(found).map(Ok).chain(later).try_ready_chunks(256);
    while let Some(batch) = batches.try_next().await.map_err(|failure| failure.1)? {
        let mut time = None;
        for commit in batch {
            let unusable = |Malformed(why)| LedgerError::Unusable {
                partition: LogName::floor(),
                sequence,
                why,
            };
            for stored in entries(commit).map_err(unusable)? {
                Charter::check_version(&stored.entry)?;
                apply(&mut floor, &stored).map_err(unusable)?;
                time = Some(Moment(stored.entry.time));
            }
            sequence += 1;
        }
        floor.iter().for_each(|(charter, _)| version.raise(charter.version));
        if let (Some(clock), Some(time), Some((_, floor))) = (clock, time, &floor) {
            clock.follow(time, &floor.turn_backs);
        }
        seen.send_replace(Seen { commits: sequence, floor: floor.clone(), newer: None });
    }
    Ok(())
}

fn entries(commit: Bytes) -> Result<Vec<Stored>, Malformed> {
    v1::Commit::decode(commit)?.entries.into_iter().map(Stored::decode).collect()
}

fn apply(floor: &mut Option<(Charter, Arc<Floor>)>, stored: &Stored) -> Result<(), Malformed> {
    match (&stored.entry.body, &mut *floor) {
        (Some(Body::State(state)), _) => {
            *floor = Some((Charter::of(state)?, Arc::new(Floor::decode(&state.machine)?)))
        }
        (Some(Body::Decision(decision)), Some((_, floor))) => {
            let (command, events) = decode_decision::<Floor>(decision)?;
            Arc::make_mut(floor)
                .apply(&command, &events, stored.position())
                .map_err(|breach| Malformed(breach.0))?;
        }
        // It is in the first commit that is read, and the state entry after it takes it in.
        (Some(Body::Decision(_)), None) if stored.entry.index > 0 => {}
        _ => return Err(Malformed("this kind of entry cannot stand here".into())),
    }
    Ok(())
}

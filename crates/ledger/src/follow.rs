//! Reading one log from any index: recent entries from memory, older ones from the journal.

use std::ops::Range;

use boxman_proto::{Logged, v1};
use bytes::Bytes;
use futures_util::{
    StreamExt, TryStreamExt,
    future::ready,
    stream::{self, BoxStream},
};
use prost::Message;

use crate::{LedgerError, Log, Result, recovery::readable_entries};

/// Every so many entries, a log notes which commit to look in.
pub(crate) const LANDMARK_INTERVAL: u64 = 1024;
pub(crate) const LANDMARKS: &str = "landmark/";

pub(crate) fn landmark_key(log: &str, index: u64) -> String {
    format!("{LANDMARKS}{log}/{index}")
}

type Entries = BoxStream<'static, Result<v1::Entry>>;

impl<M: Logged> Log<M> {
    /// Every entry from index `from` on, each once it is durable. It ends only with an error.
    ///
    /// The follower pulls, so a slow one holds up nobody and makes nothing pile up.
    pub fn follow(&self, from: u64) -> Entries {
        let batches = stream::try_unfold((self.clone(), from), |(log, from)| async move {
            let (entries, next) = log.entries_from(from).await?;
            Ok::<_, LedgerError>(Some((entries, (log, next))))
        });
        batches.try_flatten().boxed()
    }

    /// Waits for at least one entry, and gives all there are with the index after them.
    async fn entries_from(&self, from: u64) -> Result<(Entries, u64)> {
        let mut changes = self.changes();
        loop {
            let (size, recent) = self
                .durably(|tip| {
                    let size = tip.now.head.size();
                    let wanted = usize::try_from(size.saturating_sub(from)).unwrap_or(usize::MAX);
                    let skipped = tip.recent.len().checked_sub(wanted);
                    (
                        size,
                        skipped.map(|skipped| {
                            tip.recent.range(skipped..).cloned().collect::<Vec<_>>()
                        }),
                    )
                })
                .await?;
            match recent {
                _ if from > size => {
                    return Err(LedgerError::BeyondEnd { log: self.name().clone(), size, from });
                }
                None => return Ok((self.read_journal(from..size).await?, size)),
                Some(recent) if !recent.is_empty() => {
                    let entries: Vec<_> =
                        recent.into_iter().map(|stored| self.decode(stored)).collect();
                    return Ok((stream::iter(entries).boxed(), size));
                }
                Some(_) => tokio::select! {
                    biased;
                    _ = changes.changed() => {}
                    error = self.0.site.writer.ended() => return Err(error),
                },
            }
        }
    }

    async fn read_journal(&self, wanted: Range<u64>) -> Result<Entries> {
        let start = self.commit_before(wanted.start).await?;
        let log = self.clone();
        let own = self.0.site.writer.journal.read(start).await?.and_then(move |(_, commit)| {
            let entries = log.decode::<v1::Commit>(commit).map(|commit| commit.entries);
            let own = |entry: &Result<v1::Entry>| {
                entry.as_ref().map_or(true, |entry| {
                    entry.log == log.name().as_str() && entry.index >= wanted.start
                })
            };
            let entries = entries.map(|entries| {
                entries.into_iter().map(|stored| log.decode(stored)).filter(own).collect::<Vec<_>>()
            });
            ready(entries.map(stream::iter))
        });

        let log = self.clone();
        let found = own.try_flatten().map(Some).chain(stream::repeat(None));
        let checked = stream::iter(wanted).zip(found).map(move |(index, entry)| {
            let entry = entry.transpose()?.filter(|entry| entry.index == index);
            entry
                .ok_or_else(|| log.unreadable(format!("entry {index} is not where the cache says")))
        });
        Ok(checked.boxed())
    }

    /// A commit to look for an entry from. A cache that was replaced has lost its landmarks. A search
    /// starts from the last that this log has, and puts back every log's on its way.
    async fn commit_before(&self, index: u64) -> Result<u64> {
        let (site, name) = (&self.0.site, self.name().as_str());
        let (cache, landmark) = (site.cache.current(), index - index % LANDMARK_INTERVAL);
        let noted = |index| {
            let unsaved = self.0.tip.lock().now.landmarks.get(&index).copied();
            Some((index, unsaved.or_else(|| cache.get(&landmark_key(name, index)))?))
        };
        let mut earlier = (0..=index / LANDMARK_INTERVAL).rev().map(|it| it * LANDMARK_INTERVAL);
        let first = match earlier.find_map(noted) {
            Some((found, commit)) if found == landmark => return Ok(commit),
            nearest => nearest.map_or(0, |(_, commit)| commit),
        };
        let mut commits = site.writer.journal.read(first).await?;
        while let Some((sequence, commit)) = commits.try_next().await? {
            let mut is_found = false;
            for entry in readable_entries(commit) {
                if entry.index.is_multiple_of(LANDMARK_INTERVAL) {
                    cache.put([(landmark_key(&entry.log, entry.index), sequence.encode_to_vec())]);
                }
                is_found |= entry.log == name && entry.index == landmark;
            }
            if is_found {
                return Ok(sequence);
            }
        }
        Err(self.unreadable(format!("entry {landmark} is not in its journal")))
    }

    fn decode<T: Message + Default>(&self, bytes: Bytes) -> Result<T> {
        T::decode(bytes).map_err(|error| self.unreadable(error.to_string()))
    }

    fn unreadable(&self, why: String) -> LedgerError {
        LedgerError::Setup(format!("{} cannot be read back: {why}", self.name()))
    }
}

//! One partition's stream. Commit `n` is its message `n + 1`.

use std::time::Duration;

use async_nats::{HeaderMap, Subscriber, jetstream::message::PublishMessage};
use async_trait::async_trait;
use boxman_engine::LogName;
use bytes::Bytes;
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use tokio::time::timeout;

use super::{Cluster, PATIENCE, held, patiently, range::sequence_of, streams, unavailable};
use crate::{LedgerError, Result, journal::Journal, leaf_hash};

/// Marks a message that stands for a commit too large to send: its value is the number of parts,
/// and the payload is the commit's hash.
const PARTS: &str = "Boxman-Parts";
/// Room for headers within the server's largest message.
const HEADER_BYTES: usize = 1024;
/// How long a follower trusts silence before it asks the leader.
const POLL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(super) struct StreamJournal {
    pub cluster: Cluster,
    pub partition: LogName,
}

#[async_trait]
impl Journal for StreamJournal {
    async fn end(&self) -> Result<u64> {
        Ok(self.cluster.extent(&self.partition).await?.end)
    }

    async fn first_at_hand(&self) -> Result<u64> {
        Ok(self.cluster.extent(&self.partition).await?.start)
    }

    async fn append(&self, sequence: u64, commit: Bytes) -> Result<()> {
        let number = sequence.checked_add(1).ok_or(LedgerError::Fenced(sequence))?;
        let (parts, payload) = self.pack(commit).await?;
        let (stream, subject) =
            (streams::journal(&self.partition), streams::journal_subject(&self.partition));
        let mut message =
            PublishMessage::build().payload(payload.clone()).expected_last_sequence(sequence);
        if let Some(parts) = parts {
            message = message.header(PARTS, parts.to_string());
        }
        patiently(|| async {
            let error = match self.cluster.publish(&subject, message.clone()).await {
                Ok(stored) if stored == number => return Ok(()),
                Ok(_) => return Err(LedgerError::Fenced(sequence)),
                Err(error) => error,
            };
            // No error says whether an earlier try was stored. Only what fills the place does.
            match self.cluster.get(&stream, number).await? {
                Some(filled) if filled.payload == payload => Ok(()),
                None if self
                    .cluster
                    .info(&stream)
                    .await?
                    .state
                    .last_sequence
                    .checked_sub(sequence)
                    .is_some_and(|ahead| ahead <= 1) =>
                {
                    Err(error)
                }
                _ => Err(LedgerError::Fenced(sequence)),
            }
        })
        .await
    }

    fn follow(&self, from: u64) -> BoxStream<'static, Result<Bytes>> {
        let cursor = Cursor { journal: self.clone(), next: from, tail: None };
        let batches = stream::try_unfold(cursor, |mut cursor| async move {
            Ok::<_, LedgerError>(Some((cursor.batch().await?, cursor)))
        });
        batches.try_flatten().boxed()
    }
}

impl StreamJournal {
    /// A commit that the server would not take whole is stored in parts first, under its hash.
    async fn pack(&self, commit: Bytes) -> Result<(Option<usize>, Bytes)> {
        let Some((hash, parts)) = self.split(&commit) else { return Ok((None, commit)) };
        let count = parts.len();
        for (subject, part) in parts {
            self.cluster.save_note(subject, part).await?;
        }
        Ok((Some(count), hash.into()))
    }

    /// Its hash, and each part with its subject, unless the server takes it whole.
    pub(super) fn split(&self, commit: &Bytes) -> Option<(String, Vec<(String, Bytes)>)> {
        let most =
            self.cluster.client().max_payload().saturating_sub(HEADER_BYTES).max(HEADER_BYTES);
        let hash = (commit.len() > most).then(|| leaf_hash(commit).to_string())?;
        let parts = commit.chunks(most).map(|part| commit.slice_ref(part)).enumerate();
        let parts = parts.map(|(number, part)| (self.part(&hash, number), part)).collect();
        Some((hash, parts))
    }

    pub(super) async fn unpack(
        &self,
        sequence: u64,
        headers: Option<&HeaderMap>,
        payload: Bytes,
    ) -> Result<Bytes> {
        let Some(parts) = headers.and_then(|headers| headers.get(PARTS)) else {
            return Ok(payload);
        };
        let (hash, mut commit) = (String::from_utf8_lossy(&payload), Vec::new());
        for number in 0..parts.as_str().parse().unwrap_or(0) {
            let subject = self.part(&hash, number);
            let Some(part) = patiently(|| self.cluster.last(streams::NOTES, &subject)).await?
            else {
                break;
            };
            commit.extend(part.payload);
        }
        if leaf_hash(&commit).to_string() == hash {
            Ok(commit.into())
        } else {
            self.archived(sequence).await
        }
    }

    fn part(&self, hash: &str, number: usize) -> String {
        streams::note(&self.partition, &format!("part.{hash}.{number}"))
    }

    pub(super) async fn fetch(self, sequence: u64) -> Result<Bytes> {
        let stream = streams::journal(&self.partition);
        let message = patiently(|| self.cluster.get(&stream, sequence + 1)).await?;
        match message {
            Some(message) => self.unpack(sequence, Some(&message.headers), message.payload).await,
            None => self.archived(sequence).await,
        }
    }

    /// For a commit that the server cannot read, or that was trimmed a moment ago.
    async fn archived(&self, sequence: u64) -> Result<Bytes> {
        let lost = || self.lost(sequence, "JetStream cannot read it, and no archive gave it");
        let archive = self.cluster.archive.as_ref().ok_or_else(lost)?;
        let mut commits = archive(&self.partition, sequence..sequence + 1);
        timeout(PATIENCE, commits.next()).await.ok().flatten().ok_or_else(lost)?
    }

    fn lost(&self, sequence: u64, why: &str) -> LedgerError {
        LedgerError::Unusable { partition: self.partition.clone(), sequence, why: why.to_owned() }
    }
}

struct Cursor {
    journal: StreamJournal,
    next: u64,
    /// The stream's own announcements of what it has stored. They can be missed, but not be wrong.
    tail: Option<Subscriber>,
}

impl Cursor {
    async fn batch(&mut self) -> Result<BoxStream<'static, Result<Bytes>>> {
        let StreamJournal { cluster, partition } = &self.journal.clone();
        loop {
            if let Some(commit) = self.announced().await? {
                return Ok(stream::iter([Ok(commit)]).boxed());
            }
            let stream = streams::journal(partition);
            let info = patiently(|| cluster.info(&stream)).await?;
            let (from, held) = (self.next, held(&info));
            if from < held.start {
                let archive = cluster.archive.as_ref().ok_or_else(|| {
                    self.journal.lost(from, "it has been trimmed, and there is no archive to ask")
                })?;
                self.next = held.start;
                return Ok(archive(partition, from..held.start));
            } else if from < held.end {
                self.next = held.end;
                return Ok(self.journal.range(from..held.end, &info));
            }
        }
    }

    /// The next commit if it is announced soon. `None` means that the leader has to be asked.
    async fn announced(&mut self) -> Result<Option<Bytes>> {
        let Some(tail) = &mut self.tail else {
            let subject = streams::committed_subject(&self.journal.partition);
            self.tail =
                Some(self.journal.cluster.client().subscribe(subject).await.map_err(unavailable)?);
            return Ok(None);
        };
        while let Ok(message) = timeout(POLL, tail.next()).await {
            let message = message.ok_or(LedgerError::Closed)?;
            match sequence_of(&message) {
                Some(number) if number <= self.next => {}
                Some(number) if number == self.next + 1 => {
                    self.next = number;
                    return self
                        .journal
                        .unpack(number - 1, message.headers.as_ref(), message.payload)
                        .await
                        .map(Some);
                }
                _ => break,
            }
        }
        Ok(None)
    }
}

//! Reading a range of a stream's commits: in batches where that is offered, and otherwise pipelined.
//!
//! Any replica may answer a batch. That is safe, because a replica stores only what a quorum has and
//! a commit never changes. Whatever a batch does not bring, in order, is asked of the leader.

use std::{ops::Range, time::Duration};

use async_nats::{Message, header::NATS_SEQUENCE, jetstream::stream::Info};
use bytes::Bytes;
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use tokio::time::{Instant, timeout};

use super::{REQUEST_TIMEOUT, journal::StreamJournal, streams, unavailable};
use crate::{LedgerError, Result};

/// Well within a subscription's buffer, which drops what it has no room for.
const BATCH: u64 = 512;
/// Fewer commits than this take one round trip either way.
const SMALLEST_BATCH: u64 = 16;
/// About the most that one reader has on its way, in either manner.
const BYTES_IN_FLIGHT: u64 = 4 << 20;
/// A server queues every client's requests together, so more would hold up the leases.
const READS_IN_FLIGHT: u64 = 128;
/// How many commits are read singly before a batch is thought of again.
const STRETCH: u64 = 4096;
/// How long batches are left alone after one has failed. A `nats.conf` that does not permit them
/// gives no answer at all, so each try costs a timeout.
const REST: Duration = Duration::from_secs(60);
/// On every message of a batch. A server before 2.11 sends one message, without it.
const PENDING: &str = "Nats-Num-Pending";

type Commits = BoxStream<'static, Result<Bytes>>;

impl StreamJournal {
    /// `wanted` must lie within what `info` says that the stream holds.
    pub(super) fn range(&self, wanted: Range<u64>, info: &Info) -> Commits {
        let usual_bytes = info.state.bytes.checked_div(info.state.messages).unwrap_or(0).max(1);
        let in_flight = (BYTES_IN_FLIGHT / usual_bytes).clamp(4, READS_IN_FLIGHT);
        let (has_batches, end) = (info.config.allow_direct, wanted.end);
        let parts =
            stream::try_unfold((self.clone(), wanted.start), move |(journal, from)| async move {
                if from == end {
                    return Ok::<_, LedgerError>(None);
                }
                let batch = if has_batches { journal.batch(from..end).await } else { Vec::new() };
                let (commits, next) = if batch.is_empty() {
                    let next = end.min(from + STRETCH);
                    (journal.pipelined(from..next, in_flight), next)
                } else {
                    let next = from + batch.len() as u64;
                    (journal.unpacked(from, batch), next)
                };
                Ok(Some((commits, (journal, next))))
            });
        parts.try_flatten().boxed()
    }

    fn pipelined(&self, wanted: Range<u64>, in_flight: u64) -> Commits {
        let journal = self.clone();
        let reads = stream::iter(wanted).map(move |sequence| journal.clone().fetch(sequence));
        reads.buffered(usize::try_from(in_flight).unwrap_or(1)).boxed()
    }

    fn unpacked(&self, from: u64, batch: Vec<Message>) -> Commits {
        let journal = self.clone();
        let commits = stream::iter((from..).zip(batch)).then(move |(sequence, message)| {
            let journal = journal.clone();
            async move { journal.unpack(sequence, message.headers.as_ref(), message.payload).await }
        });
        commits.boxed()
    }

    /// The first few of `wanted`, or none.
    async fn batch(&self, wanted: Range<u64>) -> Vec<Message> {
        let rest = &self.cluster.batches_rest_until;
        if wanted.end - wanted.start < SMALLEST_BATCH || Instant::now() < *rest.lock() {
            return Vec::new();
        }
        let mut batch = Vec::new();
        if let Err(error) = self.ask_for_batch(wanted, &mut batch).await {
            tracing::debug!(partition = %self.partition, "commits are read singly for a while: {error}");
            *rest.lock() = Instant::now() + REST;
        }
        batch
    }

    async fn ask_for_batch(&self, wanted: Range<u64>, batch: &mut Vec<Message>) -> Result<()> {
        let (client, count) = (self.cluster.client(), BATCH.min(wanted.end - wanted.start));
        let call = streams::batch_request(&self.cluster.api, &self.partition);
        let first = wanted.start + 1;
        let request = format!(r#"{{"seq":{first},"batch":{count},"max_bytes":{BYTES_IN_FLIGHT}}}"#);
        let inbox = client.new_inbox();
        let mut answers = client.subscribe(inbox.clone()).await.map_err(unavailable)?;
        client.publish_with_reply(call, inbox, request.into()).await.map_err(unavailable)?;
        for number in first..first + count {
            let answer = timeout(REQUEST_TIMEOUT, answers.next()).await.map_err(unavailable)?;
            let answer = answer.ok_or(LedgerError::Closed)?;
            // The batch's end, a replica that is behind, or a message that it has passed over.
            if sequence_of(&answer) != Some(number) {
                break;
            }
            if answer.headers.as_ref().is_none_or(|headers| headers.get(PENDING).is_none()) {
                return Err(unavailable("this server has no batches"));
            }
            batch.push(answer);
        }
        Ok(())
    }
}

/// The number that the stream has stored a message under.
pub(super) fn sequence_of(message: &Message) -> Option<u64> {
    message.headers.as_ref()?.get(NATS_SEQUENCE)?.as_str().parse().ok()
}

//! Finding a one-log journal's latest state entry, by reading back from the end.

use std::collections::VecDeque;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::{Result, journal::Journal, recovery::state_entries};

const FIRST_STRIDE: u64 = 64;
const LONGEST_STRIDE: u64 = 4096;

/// A search that can be taken up again after an error, with nothing lost.
#[derive(Default)]
pub(super) struct Start {
    /// The number of the first of `commits`, once the end is known.
    first: Option<u64>,
    /// The latest that have been read, up to where the journal ended when the search began.
    commits: VecDeque<Bytes>,
}

impl Start {
    /// Gives the commits from the latest that has a state entry, and that one's number. With no
    /// such commit it gives them all.
    pub async fn find(
        &mut self,
        journal: &dyn Journal,
        on_progress: impl Fn(),
    ) -> Result<(u64, VecDeque<Bytes>)> {
        let mut until = match self.first {
            Some(first) => first,
            None => *self.first.insert(journal.end().await?),
        };
        let at_hand = journal.first_at_hand().await?;
        while until > 0 {
            let stride = (self.commits.len() as u64).clamp(FIRST_STRIDE, LONGEST_STRIDE);
            // The archive may be down, so it is asked only when nothing else is left.
            let from = until.saturating_sub(stride).max(if until > at_hand { at_hand } else { 0 });
            let read = stream::iter(from..until).zip(journal.follow(from));
            let read = read.map(|(sequence, commit)| commit.map(|commit| (sequence, commit)));
            let read: Vec<_> = read.inspect_ok(|_| on_progress()).try_collect().await?;
            for (sequence, commit) in read.into_iter().rev() {
                let is_found = state_entries(commit.clone()).next().is_some();
                self.commits.push_front(commit);
                if is_found {
                    return Ok((sequence, std::mem::take(self).commits));
                }
            }
            (until, self.first) = (from, Some(from));
        }
        Ok((0, std::mem::take(self).commits))
    }
}

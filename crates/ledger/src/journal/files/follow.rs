//! Following a journal's files. Whoever keeps up is served from memory.

use std::{collections::VecDeque, path::PathBuf, sync::Arc};

use bytes::Bytes;
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};

use crate::{
    LedgerError, Result, disk,
    journal::{Reader, marks::Marks, segment::Parked},
};

/// How much a follower reads before it lets its consumer have a turn, and how much is kept in memory.
const BATCH_BYTES: usize = 256 << 10;
/// However many followers there are, they leave the writers their files and their threads.
static READERS: Semaphore = Semaphore::const_new(16);

/// The latest durable commits, and where to find those before them.
#[derive(Clone)]
pub(super) struct Recent(Arc<Mutex<Kept>>);

struct Kept {
    /// Each with the place just after it.
    commits: VecDeque<(Bytes, Parked)>,
    bytes: usize,
    marks: Marks,
}

impl Recent {
    pub fn after(marks: Marks) -> Self {
        Self(Arc::new(Mutex::new(Kept { commits: VecDeque::new(), bytes: 0, marks })))
    }

    pub fn push(&self, commit: Bytes, after: Parked) {
        let Kept { commits, bytes, marks } = &mut *self.0.lock();
        marks.note(after);
        *bytes += commit.len();
        commits.push_back((commit, after));
        while let Some((oldest, _)) = commits.pop_front_if(|_| *bytes > BATCH_BYTES) {
            *bytes -= oldest.len();
        }
    }

    fn since(&self, sequence: u64) -> Option<(Vec<Bytes>, Parked)> {
        let commits = &self.0.lock().commits;
        let &(_, end) = commits.back()?;
        let wanted = usize::try_from(end.sequence.checked_sub(sequence)?).ok()?;
        let commits = commits.range(commits.len().checked_sub(wanted)?..);
        Some((commits.map(|(commit, _)| commit.clone()).collect(), end))
    }
}

pub(super) fn follow(
    folder: PathBuf,
    end: watch::Receiver<u64>,
    recent: Recent,
    from: u64,
) -> BoxStream<'static, Result<Bytes>> {
    let cursor = Cursor { folder, end, recent, next: from, parked: None };
    let batches = stream::try_unfold(cursor, async |cursor| {
        let (commits, cursor) = cursor.advance().await?;
        Ok::<_, LedgerError>(Some((stream::iter(commits).map(Ok), cursor)))
    });
    batches.try_flatten().boxed()
}

struct Cursor {
    folder: PathBuf,
    end: watch::Receiver<u64>,
    recent: Recent,
    next: u64,
    /// A follower may be stuck for any length of time, so it keeps no file open.
    parked: Option<Parked>,
}

impl Cursor {
    async fn advance(mut self) -> Result<(Vec<Bytes>, Self)> {
        let next = self.next;
        let end = self.end.wait_for(|&end| end > next).await.map(|end| *end);
        let end = end.map_err(|_| LedgerError::Closed)?;
        if let Some((commits, after)) = self.recent.since(next) {
            return Ok((commits, Self { next: after.sequence, parked: Some(after), ..self }));
        }
        let _turn = READERS.acquire().await.map_err(|_| LedgerError::Closed)?;
        disk::blocking(move || Ok((self.read(end)?, self))).await
    }

    fn read(&mut self, end: u64) -> Result<Vec<Bytes>> {
        let near = self.parked.take().or_else(|| self.recent.0.lock().marks.before(self.next));
        let mut reader = match near {
            Some(place) => Reader::resume(&self.folder, place)?.skip_to(self.next)?,
            None => Reader::open(&self.folder, self.next)?,
        };
        let (mut commits, mut bytes) = (Vec::new(), 0);
        while self.next < end && bytes < BATCH_BYTES {
            let commit = reader.expect_commit()?;
            bytes += commit.len();
            commits.push(commit);
            self.next += 1;
        }
        self.parked = Some(reader.place());
        Ok(commits)
    }
}

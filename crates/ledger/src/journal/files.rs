//! A journal in a folder of segment files.

mod follow;

use std::{
    fs::{self, File, OpenOptions},
    io,
    ops::Range,
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::stream::BoxStream;
use parking_lot::Mutex;
use tokio::sync::watch;

use self::follow::Recent;
use super::{
    Journal, Reader, Synced,
    segment::{self, Layout, Parked},
};
use crate::{
    LedgerError, Result,
    disk::{self, Access, At},
};

/// So that a start takes no longer as history grows, older segments are checked while it serves.
const SEGMENTS_CHECKED_FIRST: usize = 2;
/// Left by that check when it finds damage, so that the next start checks everything first.
const DAMAGED: &str = "damaged";

/// The caller sees to it that one process at a time opens a folder.
pub struct FileJournal {
    folder: PathBuf,
    tail: Arc<Mutex<Tail>>,
    end: watch::Receiver<u64>,
    recent: Recent,
}

impl FileJournal {
    pub(super) const SEGMENT_BYTES: u64 = 32 << 20;

    /// Checks the latest commits, and makes durable whatever a killed writer left whole but unsynced.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::with_segment_bytes(folder, Self::SEGMENT_BYTES)
    }

    pub(super) fn with_segment_bytes(folder: &Path, segment_bytes: u64) -> Result<Self> {
        disk::create_folder(folder, Access::Anyone)?;
        if segment::is_blank(folder)? {
            create_segment(folder, 0, Layout::First)?;
        }
        let marker = folder.join(DAMAGED);
        let unchecked = match marker.exists() {
            true => 0,
            false => segment::start_of_latest(folder, SEGMENTS_CHECKED_FIRST)?,
        };
        let segment::End { commits, first, offset, doubtful, marks } =
            segment::scan(folder, unchecked)?;
        let path = segment::path(folder, first);
        // If it stays, the next start is only slower.
        let _ = fs::remove_file(marker);
        let file = OpenOptions::new().read(true).write(true).open(&path).at(&path)?;
        doubtful.map_or(Ok(()), |bytes| write_again(&file, bytes)).at(&path)?;
        file.sync_all().at(&path)?;
        let synced = Synced::open(folder)?;
        synced.write(commits)?;
        disk::sync_folder(folder)?;

        let is_torn = file.metadata().at(&path)?.len() > offset;
        let ((end, follower), recent) = (watch::channel(commits), Recent::after(marks));
        let tail = Tail {
            folder: folder.to_owned(),
            segment_bytes,
            first,
            path,
            file,
            offset,
            is_torn,
            synced,
            end,
            recent: recent.clone(),
            failure: None,
        };
        let tail = Arc::new(Mutex::new(tail));
        if unchecked > 0 {
            let (own, tail) = (folder.to_owned(), Arc::downgrade(&tail));
            boxman_faults::on_thread("journal-check", move || check_older(&own, unchecked, &tail));
        }
        Ok(Self { folder: folder.to_owned(), tail, end: follower, recent })
    }
}

/// After a failed sync, Linux may keep the pages and call them clean. No sync would then store them.
fn write_again(file: &File, Range { start, end }: Range<u64>) -> io::Result<()> {
    let mut bytes = vec![0; usize::try_from(end - start).map_err(io::Error::other)?];
    file.read_exact_at(&mut bytes, start)?;
    file.write_all_at(&bytes, start)
}

/// Checks the commits before `until`, for as long as the journal is open.
fn check_older(folder: &Path, until: u64, tail: &Weak<Mutex<Tail>>) {
    // The rest of the start, and then play, go first. On Linux this is for the calling thread alone.
    let _ = rustix::process::nice(10);
    let checked = Reader::open(folder, 0).and_then(|mut reader| {
        while reader.sequence() < until && tail.strong_count() > 0 {
            reader.expect_commit()?;
        }
        Ok(())
    });
    if let (Err(error), Some(tail)) = (checked, tail.upgrade()) {
        tracing::error!("ALARM: {error}");
        let mut tail = tail.lock();
        // If this cannot be written, the next start finds the damage as this one did.
        let _ = disk::replace(&folder.join(DAMAGED), error.to_string().as_bytes(), Access::Anyone);
        tail.failure = Some(error);
    }
}

fn create_segment(folder: &Path, first: u64, layout: Layout) -> Result<PathBuf> {
    let path = segment::path(folder, first);
    disk::replace(&path, &segment::header(first, layout), Access::Anyone)?;
    Ok(path)
}

/// The open end of the journal.
struct Tail {
    folder: PathBuf,
    segment_bytes: u64,
    /// The number of the open segment's first commit.
    first: u64,
    path: PathBuf,
    file: File,
    offset: u64,
    /// A torn write stays until the first append, so a start that fails a later check cuts nothing.
    is_torn: bool,
    synced: Synced,
    end: watch::Sender<u64>,
    recent: Recent,
    failure: Option<LedgerError>,
}

impl Tail {
    fn append(&mut self, sequence: u64, commit: &Bytes) -> Result<()> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        } else if sequence != *self.end.borrow() {
            return Err(LedgerError::Fenced(sequence));
        }
        // A failed sync may have dropped the pages and cleared the error, so a retry could lie.
        self.write(sequence, commit).inspect_err(|error| self.failure = Some(error.clone()))?;
        let after = Parked { first: self.first, offset: self.offset, sequence: sequence + 1 };
        self.recent.push(commit.clone(), after);
        self.end.send_replace(sequence + 1);
        Ok(())
    }

    fn write(&mut self, sequence: u64, commit: &[u8]) -> Result<()> {
        let frame = segment::frame(sequence, commit)?;
        if std::mem::take(&mut self.is_torn) {
            tracing::warn!(
                "{}: dropping a torn write at byte {}; it was never acknowledged",
                self.path.display(),
                self.offset
            );
            self.file.set_len(self.offset).and_then(|()| self.file.sync_all()).at(&self.path)?;
        }
        if let Some(layout) = Layout::to_start(commit, self.offset >= self.segment_bytes) {
            self.path = create_segment(&self.folder, sequence, layout)?;
            self.file = OpenOptions::new().write(true).open(&self.path).at(&self.path)?;
            (self.first, self.offset) = (sequence, segment::HEADER_BYTES as u64);
        }
        self.file
            .write_all_at(&frame, self.offset)
            .and_then(|()| self.file.sync_data())
            .at(&self.path)?;
        self.offset += frame.len() as u64;
        self.synced.write(sequence + 1)
    }
}

#[async_trait]
impl Journal for FileJournal {
    async fn end(&self) -> Result<u64> {
        Ok(*self.end.borrow())
    }

    async fn append(&self, sequence: u64, commit: Bytes) -> Result<()> {
        let tail = Arc::clone(&self.tail);
        disk::blocking(move || tail.lock().append(sequence, &commit)).await
    }

    fn follow(&self, from: u64) -> BoxStream<'static, Result<Bytes>> {
        follow::follow(self.folder.clone(), self.end.clone(), self.recent.clone(), from)
    }
}

#[cfg(test)]
mod tests;

//! The bytes of a segment file, and reading them back. docs/ledger.md gives the layout.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
};

use bytes::{Buf, Bytes};

use super::{MOST_COMMIT_BYTES, Synced, marks::Marks};
use crate::{
    LedgerError, Newer, Result,
    disk::{self, At},
};

const MAGIC: &[u8; 8] = b"BOXMANJL";
/// No commit in a segment of the first layout is larger.
const FIRST_LAYOUT_BYTES: usize = 64 << 20;
pub(super) const HEADER_BYTES: usize = 24;
const FRAME_HEAD_BYTES: usize = 20;

/// Appends the CRC-32 of the bytes so far.
pub(super) fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
    bytes
}

pub(super) fn is_sealed(bytes: &[u8]) -> bool {
    bytes
        .split_last_chunk()
        .is_some_and(|(body, &crc)| crc32fast::hash(body) == u32::from_be_bytes(crc))
}

pub(super) fn path(folder: &Path, first: u64) -> PathBuf {
    folder.join(format!("{first:020}.seg"))
}

/// A segment has the second only if it must, so that release 1 reads all that it could have written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    First = 1,
    AnySize = 2,
}

impl Layout {
    /// That of the new segment which this commit has to start, if the open one will not do.
    pub fn to_start(commit: &[u8], is_full: bool) -> Option<Self> {
        let is_large = commit.len() > FIRST_LAYOUT_BYTES;
        is_large.then_some(Self::AnySize).or(is_full.then_some(Self::First))
    }
}

pub(super) fn header(first: u64, layout: Layout) -> Vec<u8> {
    seal([MAGIC.as_slice(), &(layout as u32).to_be_bytes(), &first.to_be_bytes()].concat())
}

pub(super) fn frame(sequence: u64, commit: &[u8]) -> Result<Vec<u8>> {
    let length = u32::try_from(commit.len()).ok().filter(|_| commit.len() <= MOST_COMMIT_BYTES);
    let length =
        length.ok_or_else(|| LedgerError::Setup(format!("commit {sequence} is over 2 GiB")))?;
    let mut head = Vec::with_capacity(FRAME_HEAD_BYTES + commit.len());
    head.extend(length.to_be_bytes());
    head.extend(sequence.to_be_bytes());
    head.extend(crc32fast::hash(commit).to_be_bytes());
    let mut frame = seal(head);
    frame.extend(commit);
    Ok(frame)
}

struct FrameHead {
    length: usize,
    sequence: u64,
    crc: u32,
}

impl FrameHead {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let mut bytes = bytes.get(..FRAME_HEAD_BYTES).filter(|head| is_sealed(head))?;
        let head = Self {
            length: bytes.get_u32() as usize,
            sequence: bytes.get_u64(),
            crc: bytes.get_u32(),
        };
        (head.length <= MOST_COMMIT_BYTES).then_some(head)
    }
}

/// The number of each segment's first commit, in order.
fn segments(folder: &Path) -> Result<Vec<u64>> {
    let names = disk::list(folder)?;
    Ok(names.iter().filter_map(|name| name.strip_suffix(".seg")?.parse().ok()).collect())
}

/// Reads a journal's commits in order, checking every checksum. It never writes.
pub struct Reader {
    folder: PathBuf,
    file: BufReader<File>,
    /// The number of the open segment's first commit.
    first: u64,
    offset: u64,
    sequence: u64,
}

/// Where a reader had got to, with no file open.
#[derive(Clone, Copy)]
pub(super) struct Parked {
    pub first: u64,
    pub offset: u64,
    pub sequence: u64,
}

impl Reader {
    pub fn open(folder: &Path, from: u64) -> Result<Self> {
        let first = segments(folder)?.into_iter().rfind(|&first| first <= from).unwrap_or(0);
        Self::at_segment(folder, first)?.skip_to(from)
    }

    pub(super) fn skip_to(mut self, sequence: u64) -> Result<Self> {
        while self.sequence < sequence {
            self.expect_commit()?;
        }
        Ok(self)
    }

    pub(super) fn place(&self) -> Parked {
        Parked { first: self.first, offset: self.offset, sequence: self.sequence }
    }

    pub(super) fn resume(
        folder: &Path,
        Parked { first, offset, sequence }: Parked,
    ) -> Result<Self> {
        let path = path(folder, first);
        let mut file = File::open(&path).at(&path)?;
        file.seek(SeekFrom::Start(offset)).at(&path)?;
        let file = BufReader::with_capacity(1 << 16, file);
        Ok(Self { folder: folder.to_owned(), file, first, offset, sequence })
    }

    fn at_segment(folder: &Path, first: u64) -> Result<Self> {
        let path = path(folder, first);
        let file = BufReader::with_capacity(1 << 16, File::open(&path).at(&path)?);
        let mut reader =
            Self { folder: folder.to_owned(), file, first, offset: 0, sequence: first };
        let found = reader.take(HEADER_BYTES)?;
        if found.len() == HEADER_BYTES && is_sealed(&found) && found.starts_with(MAGIC) {
            let version = (&found[MAGIC.len()..]).get_u32();
            Newer::check(version, || path.display().to_string())?;
        }
        if found != header(first, Layout::First) && found != header(first, Layout::AnySize) {
            return Err(reader.damage("the segment's header is not valid".into()));
        }
        reader.offset = HEADER_BYTES as u64;
        Ok(reader)
    }

    /// The number of the commit that comes next.
    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    /// The next commit, which is known to have been written.
    pub fn expect_commit(&mut self) -> Result<Bytes> {
        self.next_commit()?.ok_or_else(|| {
            self.damage(format!(
                "the journal ends before commit {}, which was synced",
                self.sequence
            ))
        })
    }

    fn next_commit(&mut self) -> Result<Option<Bytes>> {
        while self.file.fill_buf().map(<[u8]>::is_empty).at(&self.folder)? {
            if self.sequence == self.first || !path(&self.folder, self.sequence).exists() {
                return Ok(None);
            }
            *self = Self::at_segment(&self.folder, self.sequence)?;
        }
        let sequence = self.sequence;
        let head = FrameHead::parse(&self.take(FRAME_HEAD_BYTES)?).ok_or_else(|| {
            self.damage(format!("the head of commit {sequence} fails its checksum"))
        })?;
        if head.sequence != sequence {
            return Err(
                self.damage(format!("commit {} is where {sequence} should be", head.sequence))
            );
        }
        let commit = self.take(head.length)?;
        if commit.len() != head.length || crc32fast::hash(&commit) != head.crc {
            return Err(
                self.damage(format!("commit {sequence} is cut short or fails its checksum"))
            );
        }
        self.offset += (FRAME_HEAD_BYTES + head.length) as u64;
        self.sequence += 1;
        Ok(Some(commit.into()))
    }

    /// Up to `count` bytes; fewer at the end of the file.
    fn take(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count.min(FIRST_LAYOUT_BYTES));
        match self.file.by_ref().take(count as u64).read_to_end(&mut bytes) {
            Ok(_) => Ok(bytes),
            Err(error) => Err(error).at(&self.path()),
        }
    }

    fn path(&self) -> PathBuf {
        path(&self.folder, self.first)
    }

    fn damage(&self, why: String) -> LedgerError {
        LedgerError::Damaged { path: self.path(), offset: self.offset, why }
    }

    /// Only one commit is ever being written, so a torn write has no later commit behind it.
    fn is_at_last_write(&self) -> Result<bool> {
        let segment = fs::read(self.path()).at(&self.path())?;
        let rest = usize::try_from(self.offset)
            .ok()
            .and_then(|offset| segment.get(offset..))
            .unwrap_or_default();
        let own = FrameHead::parse(rest).filter(|head| head.sequence == self.sequence);
        let beyond =
            rest.get(own.map_or(0, |head| FRAME_HEAD_BYTES + head.length)..).unwrap_or_default();
        let mut heads = beyond.windows(FRAME_HEAD_BYTES).filter_map(FrameHead::parse);
        Ok(!heads.any(|head| head.sequence > self.sequence))
    }
}

/// Where a journal's whole commits end.
pub(super) struct End {
    pub commits: u64,
    /// The number of the last segment's first commit.
    pub first: u64,
    /// Anything in the segment beyond this is a torn write.
    pub offset: u64,
    /// The bytes of the last whole commit, if `synced` does not vouch for it.
    pub doubtful: Option<Range<u64>>,
    pub marks: Marks,
}

/// The first commit of the latest `count` segments, or 0 if there are no others.
pub(super) fn start_of_latest(folder: &Path, count: usize) -> Result<u64> {
    let segments = segments(folder)?;
    Ok(if segments.len() > count { segments[segments.len() - count] } else { 0 })
}

/// How many whole commits a journal has that nobody is writing, judged by its last segment alone.
pub(crate) fn count_commits(folder: &Path) -> Result<u64> {
    if is_blank(folder)? {
        return Ok(0);
    }
    Ok(scan(folder, segments(folder)?.pop().unwrap_or(0))?.commits)
}

pub(super) fn is_blank(folder: &Path) -> Result<bool> {
    Ok(segments(folder)?.is_empty() && Synced::read(folder).unwrap_or(0) == 0)
}

/// Checks every commit from the segment that starts with `first`, while nobody is writing.
pub(super) fn scan(folder: &Path, first: u64) -> Result<End> {
    let last = segments(folder)?.pop().unwrap_or(0);
    let synced = Synced::read(folder).unwrap_or(0).max(last);
    let (mut reader, mut marks) = (Reader::at_segment(folder, first)?, Marks::default());
    while reader.sequence < synced {
        reader.expect_commit()?;
        marks.note(reader.place());
    }
    let mut doubtful = None;
    loop {
        match reader.next_commit() {
            Ok(Some(commit)) => {
                doubtful =
                    Some(reader.offset - (FRAME_HEAD_BYTES + commit.len()) as u64..reader.offset);
            }
            Ok(None) => break,
            Err(LedgerError::Damaged { path, .. })
                if reader.first == last
                    && path == reader.path()
                    && reader.is_at_last_write()? =>
            {
                break;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(End {
        commits: reader.sequence,
        first: reader.first,
        offset: reader.offset,
        doubtful,
        marks,
    })
}

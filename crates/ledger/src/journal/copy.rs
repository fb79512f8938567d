//! Writing a whole journal at once, with a sync for each segment and not for each commit.

use std::path::Path;

use bytes::Bytes;

use super::{FileJournal, Synced, segment};
use crate::{
    LedgerError, Result,
    disk::{self, Access},
};

/// `folder` must hold no journal yet. It is all durable when this returns.
pub fn write_all(folder: &Path, commits: impl Iterator<Item = Result<Bytes>>) -> Result<()> {
    disk::create_folder(folder, Access::Anyone)?;
    let (mut first, mut bytes, mut count) = (0, segment::header(0), 0);
    for commit in commits {
        if bytes.len() as u64 >= FileJournal::SEGMENT_BYTES {
            disk::replace(&segment::path(folder, first), &bytes, Access::Anyone)?;
            (first, bytes) = (count, segment::header(count));
        }
        let too_large = || LedgerError::Setup(format!("commit {count} is over 64 MiB"));
        bytes.extend(segment::frame(count, &commit?).ok_or_else(too_large)?);
        count += 1;
    }
    disk::replace(&segment::path(folder, first), &bytes, Access::Anyone)?;
    Synced::open(folder)?.write(count)
}

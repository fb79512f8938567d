//! Writing a whole journal at once, with a sync for each segment and not for each commit.

use std::path::Path;

use bytes::Bytes;

use super::{
    FileJournal, Synced,
    segment::{self, Layout},
};
use crate::{
    Result,
    disk::{self, Access},
};

/// `folder` must hold no journal yet. It is all durable when this returns.
pub fn write_all(folder: &Path, commits: impl Iterator<Item = Result<Bytes>>) -> Result<()> {
    disk::create_folder(folder, Access::Anyone)?;
    let (mut first, mut bytes, mut count) = (0, segment::header(0, Layout::First), 0);
    for commit in commits {
        let (commit, is_full) = (commit?, bytes.len() as u64 >= FileJournal::SEGMENT_BYTES);
        if let Some(layout) = Layout::to_start(&commit, is_full) {
            disk::replace(&segment::path(folder, first), &bytes, Access::Anyone)?;
            (first, bytes) = (count, segment::header(count, layout));
        }
        bytes.extend(segment::frame(count, &commit)?);
        count += 1;
    }
    disk::replace(&segment::path(folder, first), &bytes, Access::Anyone)?;
    Synced::open(folder)?.write(count)
}

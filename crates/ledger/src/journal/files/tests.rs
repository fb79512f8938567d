//! What only files can suffer: torn writes and damage.

use std::fs;

use futures_util::{StreamExt, TryStreamExt};
use tempfile::TempDir;

use super::*;

/// Three commits fit in a segment.
fn open(folder: &Path) -> Result<FileJournal> {
    FileJournal::with_segment_bytes(folder, 120)
}

fn commit(sequence: u64) -> Bytes {
    format!("commit number {sequence}").into()
}

async fn journal_of(commits: u64) -> TempDir {
    let folder = TempDir::new().unwrap();
    let journal = open(folder.path()).unwrap();
    for sequence in 0..commits {
        journal.append(sequence, commit(sequence)).await.unwrap();
    }
    folder
}

/// Why a journal does not start, or else why its check of the older segments stops it.
fn failure_of(folder: &Path) -> LedgerError {
    let journal = match open(folder) {
        Ok(journal) => journal,
        Err(error) => return error,
    };
    while Arc::weak_count(&journal.tail) > 0 {
        std::thread::yield_now();
    }
    let end = *journal.end.borrow();
    let error = journal.tail.lock().append(end, &commit(end)).unwrap_err();
    assert_eq!(open(folder).err().as_ref(), Some(&error), "the next start has to refuse");
    error
}

fn set_synced(folder: &TempDir, commits: u64) {
    Synced::open(folder.path()).unwrap().write(commits).unwrap();
}

#[tokio::test]
async fn a_write_torn_anywhere_is_dropped_and_nothing_else() {
    let next = segment::frame(5, &commit(5)).unwrap();
    let cut = (1..next.len()).map(|length| next[..length].to_vec());
    let holed = (0..next.len() - 1)
        .step_by(7)
        .map(|hole| [&vec![0; hole + 4], &next[(hole + 4).min(next.len())..]].concat());
    for torn in cut.chain(holed).chain([vec![0; 4096]]) {
        let folder = journal_of(5).await;
        let last = segment::path(folder.path(), 3);
        fs::write(&last, [fs::read(&last).unwrap(), torn].concat()).unwrap();

        open(folder.path()).unwrap().append(5, "after".into()).await.unwrap();
        let reopened: &dyn Journal = &open(folder.path()).unwrap();
        let read: Vec<_> = reopened.read(4).await.unwrap().try_collect().await.unwrap();
        assert_eq!(read, [(4, commit(4)), (5, "after".into())]);
    }
}

#[tokio::test]
async fn a_whole_commit_that_was_never_acknowledged_is_kept() {
    let folder = journal_of(5).await;
    set_synced(&folder, 4);
    assert_eq!(open(folder.path()).unwrap().end().await, Ok(5));
}

#[tokio::test]
async fn any_flipped_bit_stops_the_start_with_its_place_and_cuts_nothing() {
    let folder = journal_of(5).await;
    for first in [0, 3] {
        let path = segment::path(folder.path(), first);
        let sound = fs::read(&path).unwrap();
        for at in 0..sound.len() {
            let mut damaged = sound.clone();
            damaged[at] ^= 0x10;
            fs::write(&path, &damaged).unwrap();
            let Err(LedgerError::Damaged { path: named, offset, .. }) = open(folder.path()) else {
                panic!("byte {at} of segment {first} went unnoticed");
            };
            assert_eq!(named, path);
            assert!(
                (offset..offset + 35).contains(&(at as u64)),
                "{at} is not in the frame at {offset}"
            );
            assert_eq!(fs::read(&path).unwrap(), damaged);
        }
        fs::write(&path, sound).unwrap();
    }
}

#[tokio::test]
async fn damage_is_told_from_a_torn_write_even_when_a_power_cut_lost_the_synced_file() {
    for at in [segment::HEADER_BYTES + 2, segment::HEADER_BYTES + 25] {
        let folder = journal_of(5).await;
        fs::remove_file(folder.path().join("synced")).unwrap();
        let path = segment::path(folder.path(), 3);
        let mut bytes = fs::read(&path).unwrap();
        bytes[at] ^= 1;
        fs::write(&path, bytes).unwrap();
        assert!(matches!(open(folder.path()), Err(LedgerError::Damaged { offset: 24, .. })));
    }
}

#[tokio::test]
async fn a_missing_segment_stops_the_start() {
    for missing in [vec![0], vec![3], vec![6], vec![0, 3, 6]] {
        let folder = journal_of(8).await;
        missing
            .iter()
            .for_each(|&first| fs::remove_file(segment::path(folder.path(), first)).unwrap());
        failure_of(folder.path());
    }
}

#[tokio::test]
async fn damage_far_back_stops_a_journal_that_has_started_until_the_segment_is_put_back() {
    let folder = journal_of(14).await;
    let path = segment::path(folder.path(), 3);
    let whole = fs::read(&path).unwrap();
    fs::write(&path, &whole[..whole.len() - 1]).unwrap();
    assert!(
        matches!(failure_of(folder.path()), LedgerError::Damaged { path: named, .. } if named == path)
    );
    assert!(folder.path().join(DAMAGED).exists());

    fs::write(&path, whole).unwrap();
    open(folder.path()).unwrap().append(14, commit(14)).await.unwrap();
    assert!(!folder.path().join(DAMAGED).exists());
}

#[tokio::test]
async fn a_commit_whose_sync_may_have_failed_is_written_again() {
    for (synced, is_written) in [(1, true), (2, false)] {
        let folder = journal_of(2).await;
        set_synced(&folder, synced);
        let path = segment::path(folder.path(), 0);
        let (before, file) = (fs::read(&path).unwrap(), File::open(&path).unwrap());
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        open(folder.path()).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        assert_eq!(
            (modified > std::time::UNIX_EPOCH, fs::read(&path).unwrap()),
            (is_written, before)
        );
    }
}

#[tokio::test]
async fn a_crash_just_after_starting_a_segment_loses_nothing() {
    let folder = journal_of(3).await;
    create_segment(folder.path(), 3, Layout::First).unwrap();
    open(folder.path()).unwrap().append(3, commit(3)).await.unwrap();
    assert_eq!(Reader::open(folder.path(), 3).unwrap().expect_commit(), Ok(commit(3)));
}

#[tokio::test]
async fn a_newer_segment_is_not_called_damage() {
    let folder = journal_of(1).await;
    let mut header = segment::header(0, Layout::First)[..20].to_vec();
    header[11] = 9;
    fs::write(segment::path(folder.path(), 0), segment::seal(header)).unwrap();
    assert!(matches!(open(folder.path()), Err(LedgerError::Newer(crate::Newer { found: 9, .. }))));
}

#[tokio::test]
async fn after_a_failed_write_nothing_more_is_acknowledged() {
    let folder = journal_of(3).await;
    let journal = open(folder.path()).unwrap();
    let obstacle = segment::path(folder.path(), 3).with_added_extension("draft");
    fs::create_dir(&obstacle).unwrap();
    assert!(matches!(journal.append(3, commit(3)).await, Err(LedgerError::Io { .. })));
    fs::remove_dir(&obstacle).unwrap();
    assert!(matches!(journal.append(3, commit(3)).await, Err(LedgerError::Io { .. })));
}

#[tokio::test]
async fn a_follower_misses_nothing_as_it_falls_behind_and_catches_up() {
    let folder = TempDir::new().unwrap();
    let journal = FileJournal::with_segment_bytes(folder.path(), 150_000).unwrap();
    let (mut follower, mut end) = (journal.follow(0), 0);
    let large = |sequence| Bytes::from([&commit(sequence)[..], &[0; 100_000]].concat());
    // Memory has room for two of these.
    for behind in [1, 5, 2, 1, 3, 1] {
        let written = end..end + behind;
        for sequence in written.clone() {
            journal.append(sequence, large(sequence)).await.unwrap();
        }
        for sequence in written {
            assert!(follower.next().await.unwrap().unwrap() == large(sequence), "{sequence}");
        }
        end += behind;
    }
}

#[tokio::test]
async fn only_a_commit_that_release_1_could_not_write_gets_a_segment_that_it_cannot_read() {
    let commits = [commit(0), vec![7; (64 << 20) + 1].into(), commit(2)];
    let (appended, copied) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let journal = FileJournal::open(appended.path()).unwrap();
    for (sequence, commit) in (0..).zip(commits.clone()) {
        journal.append(sequence, commit).await.unwrap();
    }
    crate::journal::write_all(copied.path(), commits.clone().into_iter().map(Ok)).unwrap();
    for folder in [appended.path(), copied.path()] {
        let journal = FileJournal::open(folder).unwrap();
        assert!(journal.follow(0).take(3).try_collect::<Vec<_>>().await.unwrap() == commits);
        let layout = |first| fs::read(segment::path(folder, first)).unwrap()[11];
        assert_eq!([0, 1, 2].map(layout), [1, 2, 1]);
    }
}

#[tokio::test]
async fn a_follower_starts_near_its_commit_and_not_at_the_top_of_the_segment() {
    let (folder, commit) = (TempDir::new().unwrap(), |fill| Bytes::from(vec![fill; 100_000]));
    let written = FileJournal::with_segment_bytes(folder.path(), 1 << 20).unwrap();
    for fill in 0..20 {
        written.append(fill.into(), commit(fill)).await.unwrap();
    }
    let journals = [written, FileJournal::open(folder.path()).unwrap()];
    let first = File::options().write(true).open(segment::path(folder.path(), 0)).unwrap();
    first.write_all_at(b"only a reader from the top meets this", 1000).unwrap();
    for journal in journals {
        assert!(journal.follow(2).try_next().await.is_err());
        for fill in 3..20 {
            assert!(journal.follow(fill.into()).try_next().await == Ok(Some(commit(fill))));
        }
    }
}

//! Journals and exports. An input to the audit is a list of edits to a real floor's files, since
//! no fuzzer would come up with its keys and hashes.

use std::{fs, path::Path};

use boxman_audit::Signatures;
use boxman_ledger::{
    Folder,
    journal::{FileJournal, Journal, Reader, write_all},
};

use crate::floor::{SAMPLE, SCRATCH, files_under};

const FIRST_SEGMENT: &str = "00000000000000000000.seg";
/// What to do, where in two bytes, and with which byte.
const EDIT_BYTES: usize = 4;

fn commits(folder: &Path) -> impl Iterator<Item = Vec<u8>> + use<> {
    let mut reader = Reader::open(folder, 0).ok();
    std::iter::from_fn(move || Some(reader.as_mut()?.expect_commit().ok()?.to_vec()))
}

fn write(folder: &Path, commits: &[Vec<u8>]) {
    let _ = fs::remove_dir_all(folder);
    write_all(folder, commits.iter().map(|commit| Ok(commit.clone().into()))).unwrap();
}

pub fn segments() -> Vec<Vec<u8>> {
    let folder = SCRATCH.join("segment");
    write(&folder, &[b"one".into(), Vec::new(), b"three".into()]);
    vec![fs::read(folder.join(FIRST_SEGMENT)).unwrap()]
}

/// A journal that opens has just the commits that can be read, and takes one more after them.
pub fn segment(bytes: &[u8]) {
    let folder = SCRATCH.join("segment");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).and_then(|()| fs::write(folder.join(FIRST_SEGMENT), bytes)).unwrap();
    let mut expected: Vec<_> = commits(&folder).collect();
    let Ok(journal) = FileJournal::open(&folder) else {
        return assert_eq!(fs::read(folder.join(FIRST_SEGMENT)).unwrap(), bytes);
    };
    let append = journal.append(expected.len() as u64, "next".into());
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(append).unwrap();
    expected.push(b"next".into());
    assert_eq!(Vec::from_iter(commits(&folder)), expected);
}

pub fn edits() -> Vec<Vec<u8>> {
    let mut luck = fastrand::Rng::with_seed(1);
    let seed = |part| vec![part, luck.u8(..), 0, luck.u8(..), luck.u8(..), luck.u8(..)];
    (0..16).map(seed).collect()
}

fn edit(bytes: &mut Vec<u8>, edits: &[u8]) {
    for &[how, high, low, byte] in edits.as_chunks::<EDIT_BYTES>().0 {
        let Some(at) = usize::from(u16::from_be_bytes([high, low])).checked_rem(bytes.len()) else {
            return;
        };
        let run = at..bytes.len().min(at + usize::from(byte));
        match how % 8 {
            0..=2 => bytes[at] = byte,
            3 => bytes.insert(at, byte),
            4 => drop(bytes.drain(run)),
            5 => drop(bytes.splice(at..at, bytes[run].to_vec())),
            // The largest number that a field can hold, in protobuf and in text.
            6 => drop(bytes.splice(at..=at, [[0xff; 9].as_slice(), &[1]].concat())),
            _ => drop(bytes.splice(at..=at, u64::MAX.to_string().into_bytes())),
        }
    }
}

/// An audit may fail or find fault, but if it passes then every entry is as it was.
fn audit(folder: &Path) {
    let report =
        boxman_evidence::open(folder).and_then(|audit| Ok(audit.run(Signatures::Enough, &|| {})?));
    if let Some(report) = report.ok().filter(|report| report.ok) {
        assert_eq!(report.heads(), SAMPLE.report.heads());
    }
}

/// The checksums are made right again, as a forger would.
pub fn journal(input: &[u8]) {
    let [partition, commit, edits @ ..] = input else { return };
    let data = Folder::existing(&SAMPLE.data).unwrap();
    let partitions = ["wagering-1", "dice", "accounting", "floor"];
    let folder = data.journal(&partitions[usize::from(*partition) % 4].parse().unwrap());
    let whole: Vec<_> = commits(&folder).collect();
    let mut changed = whole.clone();
    edit(&mut changed[usize::from(*commit) % whole.len()], edits);
    write(&folder, &changed);
    audit(&SAMPLE.data);
    write(&folder, &whole);
}

pub fn export(input: &[u8]) {
    let [file, _, edits @ ..] = input else { return };
    let files = files_under(&SAMPLE.export);
    let path = &files[usize::from(*file) % files.len()];
    let whole = fs::read(path).unwrap();
    let mut changed = whole.clone();
    edit(&mut changed, edits);
    fs::write(path, changed).unwrap();
    audit(&SAMPLE.export);
    fs::write(path, whole).unwrap();
}

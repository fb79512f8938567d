//! Reading an export, which may be anything at all.

use std::{
    collections::BTreeMap,
    fmt::Display,
    fs::{self, File},
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
};

use boxman_engine::LogName;
use boxman_ledger::{
    Attestation, End, Frontier, LedgerError, Newer, Stored,
    checkpoint::{Checkpoint, Checkpoints, Verifier, parse_hash},
    journal::MOST_COMMIT_BYTES,
};

use super::{ATTESTATION, Listed, MANIFEST, Manifest};
use crate::{
    Audit, Check, Finding, Origin, Result,
    source::{Journal, Source},
};

/// Room for the largest floor that can be configured.
const MOST_LIST_BYTES: u64 = 128 << 20;
const MOST_NOTE_BYTES: u64 = 16 << 10;

/// One log's files, and what the manifest says of them.
pub(crate) struct Exported {
    pub log: LogName,
    pub partition: LogName,
    pub floor: String,
    /// Of the entries that are left out at the start.
    pub before: Frontier,
    pub key: Result<Verifier>,
    pub day_turn: Option<Stored>,
    file: PathBuf,
    count: u64,
}

fn problem(path: &Path, why: impl Display) -> LedgerError {
    LedgerError::Setup(format!("{}: {why:.300}", path.display(), why = why.to_string()))
}

/// A pipe or a device would never end, and a link could lead out of the export.
fn plain_file(path: &Path) -> Result<(File, u64)> {
    let metadata = fs::symlink_metadata(path).map_err(|error| problem(path, error))?;
    if !metadata.is_file() {
        return Err(problem(path, "this is not a plain file"));
    }
    Ok((File::open(path).map_err(|error| problem(path, error))?, metadata.len()))
}

fn text(path: &Path, most: u64) -> Result<String> {
    let (file, length) = plain_file(path)?;
    if length > most {
        return Err(problem(path, format!("no export has more than {most} bytes here")));
    }
    io::read_to_string(file.take(most)).map_err(|error| problem(path, error))
}

fn manifest(path: &Path) -> Result<Manifest> {
    #[derive(serde::Deserialize)]
    struct Version {
        format: u32,
    }
    let text = text(path, MOST_LIST_BYTES)?;
    let unreadable = |error| problem(path, format!("this is not an export's manifest: {error}"));
    match serde_json::from_str::<Version>(&text).map_err(unreadable)?.format {
        0 => Err(problem(path, "there is no format 0")),
        found => {
            Newer::check(found, || path.display().to_string())?;
            serde_json::from_str(&text).map_err(unreadable)
        }
    }
}

/// Fails only if the manifest cannot be used. Whatever is wrong with a log will be a finding.
pub(crate) fn open(folder: &Path) -> Result<Audit> {
    let path = folder.join(MANIFEST);
    let Manifest { floor, scope, logs, .. } = manifest(&path)?;
    if floor.len() != 32 {
        return Err(problem(&path, "the floor's id is not 32 digits"));
    }
    for table in &scope.tables {
        table.parse::<LogName>().map_err(|error| problem(&path, error))?;
    }
    let mut sources = BTreeMap::new();
    for listed in logs {
        let source = source(folder, &floor, &listed, scope.days.is_some())
            .map_err(|why| problem(&path, format!("log {:.70?}: {why}", listed.log)))?;
        if sources.insert(source.name.clone(), source).is_some() {
            return Err(problem(&path, format!("{} is listed twice", listed.log)));
        }
    }

    let mut audit = Audit::new(sources, Origin::Export, scope);
    let path = folder.join(ATTESTATION);
    if path.symlink_metadata().is_ok() {
        let mut attached = Attestation::default();
        let read = attached.read(&text(&path, MOST_LIST_BYTES)?);
        read.map_err(|error| problem(&path, format!("line {error}")))?;
        audit.attached = attached;
    }
    let names = fs::read_dir(folder).map_err(|error| problem(folder, error))?.flatten();
    let logs = names.filter(|name| name.path().join("entries").exists());
    let logs = logs.filter_map(|name| name.file_name().to_str()?.parse::<LogName>().ok());
    for log in logs.filter(|log| !audit.sources.contains_key(log)).take(100).collect::<Vec<_>>() {
        let message = "the export has this log, and its manifest does not list it";
        audit.strays.push(Finding::new(Check::Registry, &log, None, message));
    }
    Ok(audit)
}

fn source(folder: &Path, floor: &str, listed: &Listed, is_by_day: bool) -> Result<Source, String> {
    let name = |text: &str| text.parse::<LogName>().map_err(|error| error.0);
    let (log, partition) = (name(&listed.log)?, name(&listed.partition)?);
    let peaks = listed.frontier.iter().map(|hash| parse_hash(hash)).collect::<Option<_>>();
    let before = peaks.and_then(|peaks| Frontier::new(listed.first_index, peaks));
    let before = before.ok_or("its frontier does not fit its first index")?;
    if listed.first_index > 0 && !is_by_day {
        return Err("only an export by gaming day can start after entry 0".into());
    }
    let size = listed.first_index.checked_add(listed.entries).filter(|&size| size < 1 << 62);
    let settled = listed.entries.checked_sub(listed.in_flight);
    let (Some(settled), Some(_), 1..) = (settled, size, listed.entries) else {
        return Err("its counts of entries are impossible".into());
    };

    let folder = folder.join(log.as_str());
    let (key, checkpoint) = (folder.join("key"), folder.join("checkpoint"));
    let key = text(&key, MOST_NOTE_BYTES)
        .and_then(|text| text.parse().map_err(|error| problem(&key, error)));
    // A crash can leave a log that has its first entry and no checkpoint.
    let checkpoints = match checkpoint.symlink_metadata() {
        Err(_) => Ok(Checkpoints::new()),
        Ok(_) => text(&checkpoint, MOST_NOTE_BYTES).and_then(|note| {
            let own = Checkpoint::parse(&note).filter(|own| own.log == log);
            let own =
                own.ok_or_else(|| problem(&checkpoint, "this is not this log's checkpoint"))?;
            Ok(Checkpoints::from([(log.clone(), own)]))
        }),
    };
    let (floor, file, count) = (floor.to_owned(), folder.join("entries"), listed.entries);
    let day_turn =
        listed.day_turn.as_ref().map(|bytes| Stored::decode(hex::decode(bytes).ok()?.into()).ok());
    let day_turn = day_turn.map(|turn| turn.ok_or("its day_turn is not an entry")).transpose()?;
    let exported =
        Exported { log: log.clone(), day_turn, partition, floor, before, key, file, count };
    let end = Ok(End { settled, commits: count });
    Ok(Source { name: log, journal: Journal::Export(exported.into()), end, checkpoints })
}

impl Exported {
    /// Nothing after an error is to be read.
    pub fn entries(&self) -> impl Iterator<Item = Result<Stored>> {
        let mut opened = plain_file(&self.file)
            .map(|(file, length)| (BufReader::with_capacity(1 << 16, file), length));
        (0..self.count).map(move |place| {
            let (file, left) = opened.as_mut().map_err(|error| error.clone())?;
            let stored = self.next(file, left).and_then(|stored| match *left {
                1.. if place + 1 == self.count => {
                    Err(format!("{left} bytes follow it, and the manifest lists no more entries"))
                }
                _ => Ok(stored),
            });
            let index = self.before.size() + place;
            stored.map_err(|why| problem(&self.file, format!("entry {index}: {why}")))
        })
    }

    fn next(&self, file: &mut impl Read, left: &mut u64) -> Result<Stored, String> {
        let mut take = |bytes: usize| {
            *left = left.checked_sub(bytes as u64).ok_or("the file ends before it does")?;
            Ok::<_, String>(())
        };
        let mut length = [0; 4];
        take(length.len())?;
        file.read_exact(&mut length).map_err(|error| error.to_string())?;
        let length = u32::from_be_bytes(length) as usize;
        if length > MOST_COMMIT_BYTES {
            return Err(format!(
                "its length is given as {length} bytes, and no entry is over 64 MiB"
            ));
        }
        take(length)?;
        let mut bytes = vec![0; length];
        file.read_exact(&mut bytes).map_err(|error| error.to_string())?;
        let stored = Stored::decode(bytes.into()).map_err(|error| error.0)?;
        if stored.entry.log != self.log.as_str() {
            return Err(format!("it is not an entry of {}", self.log));
        }
        Ok(stored)
    }
}

//! A data folder: where each thing lies, and who may write.

use std::{
    collections::BTreeMap,
    fs::{File, OpenOptions, TryLockError},
    path::{Path, PathBuf},
    thread::sleep,
    time::Duration,
};

use boxman_engine::{LogName, floor::Kind};

use crate::{
    Cut, End, Keys, LedgerError, Result, cut,
    disk::{self, Access, At},
    journal::{Reader, Synced, count_commits, write_all},
};

pub(crate) const KINDS: [Kind; 4] = [Kind::Floor, Kind::Dome, Kind::Table, Kind::Accounting];

/// The role that writes logs of this kind, and whose key signs them.
pub(crate) fn role(kind: Kind) -> &'static str {
    match kind {
        Kind::Floor => "floor",
        Kind::Dome => "dice",
        Kind::Table => "wagering",
        Kind::Accounting => "accounting",
    }
}

/// The partitions that new logs of this kind are spread over. The floor's log records where each went.
pub fn partitions_of(kind: Kind) -> Vec<LogName> {
    let names = match kind {
        Kind::Table => (1..=4).map(|number| format!("{}-{number}", role(kind))).collect(),
        _ => vec![role(kind).to_owned()],
    };
    names.iter().filter_map(|name| name.parse().ok()).collect()
}

pub fn all_partitions() -> Vec<LogName> {
    KINDS.into_iter().flat_map(partitions_of).collect()
}

/// Present in a folder whose floor has moved to a cluster.
const MOVED: &str = "moved";
/// Present in a backup from its start. It is complete once it has its cut.
const BACKUP: &str = "backup";
/// In that file, so that a backup that has lost its manifest cannot pass for one of release 1's.
const HAS_MANIFEST: &str = "It is whole only with its manifest.";

#[derive(Debug, Clone)]
pub struct Folder(pub(crate) PathBuf);

impl Folder {
    /// A folder to read. Nothing is created or changed.
    pub fn existing(path: &Path) -> Result<Self> {
        if path.metadata().at(path)?.is_file() {
            return Err(LedgerError::Setup(format!(
                "{} is a file, and this takes a folder; if it is an archive, unpack it",
                path.display()
            )));
        } else if !path.join("journal").is_dir() {
            return Err(LedgerError::Setup(format!(
                "{} is not a Boxman data folder: it has no journal/",
                path.display()
            )));
        }
        Ok(Self(path.to_owned()))
    }

    /// Opens or lays out a floor's folder for writing. The claim lasts until the file is dropped.
    pub fn claim(path: &Path) -> Result<(Self, File)> {
        disk::create_folder(path, Access::Anyone)?;
        let names = disk::list(path)?;
        let has = |name: &str| names.iter().any(|other| other == name);
        let problem = if has(BACKUP) {
            "is a backup, and serving it would fork its floor's history; use `boxman restore`"
        } else if has(MOVED) || has("cut") {
            "is a copy of a floor that runs on a cluster, and serving it would fork that floor's history"
        } else if !has("journal") && names.iter().any(|name| name != "lost+found" && name != "keys")
        {
            "is neither empty nor a Boxman data folder; choose another"
        } else {
            return Self::claim_with(
                path,
                &[
                    ("journal", Access::Anyone),
                    ("keys", Access::OwnerOnly),
                    ("private", Access::OwnerOnly),
                ],
            );
        };
        Err(LedgerError::Setup(format!("{} {problem}", path.display())))
    }

    /// A node's own files for one partition of a cluster.
    pub(crate) fn claim_partition(path: &Path) -> Result<(Self, File)> {
        Self::claim_with(path, &[])
    }

    pub(crate) fn claim_archive(path: &Path) -> Result<(Self, File)> {
        let (folder, claim) = Self::claim_with(path, &[("journal", Access::Anyone)])?;
        if !folder.cut_file().exists() {
            if !folder.partitions()?.is_empty() {
                return Err(LedgerError::Setup(format!(
                    "{} holds a floor, and is not an archive",
                    path.display()
                )));
            }
            cut::save(&folder.cut_file(), &Cut::new())?;
        }
        Ok((folder, claim))
    }

    fn claim_with(path: &Path, parts: &[(&str, Access)]) -> Result<(Self, File)> {
        for &(part, access) in parts.iter().chain(&[("checkpoints", Access::Anyone)]) {
            disk::create_folder(&path.join(part), access)?;
        }
        let folder = Self(path.to_owned());
        folder.lock().map(|lock| (folder, lock))
    }

    /// Lays out a backup in an empty folder.
    pub fn start_backup(path: &Path) -> Result<Self> {
        let words =
            format!("This is a backup. `boxman restore` makes a floor of it.\n{HAS_MANIFEST}\n");
        disk::replace(&path.join(BACKUP), words.as_bytes(), Access::Anyone)?;
        Ok(Self::claim_with(path, &[("journal", Access::Anyone), ("private", Access::OwnerOnly)])?
            .0)
    }

    pub fn finish_backup(&self, cut: &Cut) -> Result<()> {
        cut::save(&self.cut_file(), cut)
    }

    pub fn is_backup(&self) -> bool {
        self.0.join(BACKUP).exists()
    }

    pub fn promises_manifest(&self) -> bool {
        std::fs::read_to_string(self.0.join(BACKUP)).is_ok_and(|it| it.contains(HAS_MANIFEST))
    }

    /// False for a backup that broke off before its cut.
    pub fn is_complete(&self) -> bool {
        !self.is_backup() || self.cut_file().exists()
    }

    /// Copies each journal as far as the cut, and no checkpoint: without those, no log will open.
    pub fn copy_to(&self, cut: &Cut, other: &Self) -> Result<()> {
        for (partition, end) in cut.iter().filter(|(_, end)| end.commits > 0) {
            let mut reader = Reader::open(&self.journal(partition), 0)?;
            write_all(&other.journal(partition), (0..end.commits).map(|_| reader.expect_commit()))?;
        }
        Ok(())
    }

    /// From now on the folder can be audited, and never served.
    pub fn mark_moved(&self) -> Result<()> {
        disk::replace(&self.0.join(MOVED), b"This floor has moved to a cluster.\n", Access::Anyone)
    }

    fn lock(&self) -> Result<File> {
        let path = self.0.join("lock");
        let file =
            OpenOptions::new().write(true).create(true).truncate(false).open(&path).at(&path)?;
        // An audit holds the lock for a moment, to see where the journals end.
        for _ in 0..20 {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => sleep(Duration::from_millis(50)),
                Err(TryLockError::Error(error)) => return Err(error).at(&path),
            }
        }
        Err(LedgerError::Setup(format!(
            "{} is in use by another Boxman; stop that one first",
            self.0.display()
        )))
    }

    /// Whether a floor or an archive is writing it just now.
    pub fn is_in_use(&self) -> bool {
        File::open(self.0.join("lock")).as_ref().is_ok_and(is_held)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn journal(&self, partition: &LogName) -> PathBuf {
        self.0.join("journal").join(partition.as_str())
    }

    pub fn checkpoints(&self, partition: &LogName) -> PathBuf {
        self.0.join("checkpoints").join(partition.as_str())
    }

    /// The checkpoints that came with a restore. Only an audit reads them, so they open no log.
    pub fn restored_checkpoints(&self, partition: &LogName) -> PathBuf {
        self.0.join("restored").join(partition.as_str())
    }

    pub(crate) fn cache(&self) -> PathBuf {
        self.0.join("cache")
    }

    pub(crate) fn cut_file(&self) -> PathBuf {
        self.0.join("cut")
    }

    pub fn keys(&self) -> Keys {
        Keys(self.0.join("keys"))
    }

    /// Every partition that has a journal or checkpoints.
    pub fn partitions(&self) -> Result<Vec<LogName>> {
        let mut names = disk::list(&self.0.join("journal"))?;
        names.extend(disk::list(&self.0.join("checkpoints")).unwrap_or_default());
        names.sort();
        names.dedup();
        Ok(names.iter().filter_map(|name| name.parse().ok()).collect())
    }

    /// Where each journal ended at one instant, even while a floor is running. An archive says so itself.
    ///
    /// One instant matters: at any other cut, a log could mention what its peer does not have yet.
    pub fn cut(&self, partitions: &[LogName]) -> BTreeMap<LogName, Result<End>> {
        if let Some(recorded) = cut::load(&self.cut_file()).transpose() {
            let end = |name| {
                Ok(recorded
                    .as_ref()
                    .map_err(Clone::clone)?
                    .get(name)
                    .copied()
                    .unwrap_or(End::exactly(0)))
            };
            return partitions.iter().map(|name| (name.clone(), end(name))).collect();
        }
        let lock = File::open(self.0.join("lock"));
        let is_running = lock.as_ref().is_ok_and(is_held);
        let ends: Vec<_> = if is_running {
            self.synced_at_once(partitions).into_iter().map(|end| Ok(end.unwrap_or(0))).collect()
        } else {
            partitions.iter().map(|partition| count_commits(&self.journal(partition))).collect()
        };
        partitions.iter().cloned().zip(ends.into_iter().map(|end| end.map(End::exactly))).collect()
    }

    /// The counts only rise, so two equal readings were all true in the moment between them.
    fn synced_at_once(&self, partitions: &[LogName]) -> Vec<Option<u64>> {
        let folders: Vec<_> = partitions.iter().map(|partition| self.journal(partition)).collect();
        let read = || folders.iter().map(|folder| Synced::read(folder)).collect::<Vec<_>>();
        loop {
            let first = read();
            if first == read() && first == read() {
                return first;
            }
        }
    }
}

/// If it is not, no writer can start until the file is dropped.
fn is_held(lock: &File) -> bool {
    matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))
}

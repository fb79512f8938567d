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
    Key, LedgerError, Result, Secret, SecretName,
    disk::{self, Access, At},
    journal::{Synced, count_commits},
    keys,
};

const KINDS: [Kind; 4] = [Kind::Floor, Kind::Dome, Kind::Table, Kind::Accounting];

/// The role that writes logs of this kind, and whose key signs them.
fn role(kind: Kind) -> &'static str {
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

#[derive(Debug, Clone)]
pub struct Folder(PathBuf);

impl Folder {
    /// A folder to read. Nothing is created or changed.
    pub fn existing(path: &Path) -> Result<Self> {
        path.metadata().at(path)?;
        if !path.join("journal").is_dir() {
            return Err(LedgerError::Setup(format!(
                "{} is not a Boxman data folder: it has no journal/",
                path.display()
            )));
        }
        Ok(Self(path.to_owned()))
    }

    /// Opens or lays out a folder for writing. The claim lasts until the file is dropped.
    pub(crate) fn claim(path: &Path) -> Result<(Self, File)> {
        disk::create_folder(path, Access::Anyone)?;
        let names = disk::list(path)?;
        if !names.iter().any(|name| name == "journal")
            && names.iter().any(|name| name != "lost+found")
        {
            return Err(LedgerError::Setup(format!(
                "{} is neither empty nor a Boxman data folder; choose another",
                path.display()
            )));
        }
        let folder = Self(path.to_owned());
        disk::create_folder(&path.join("journal"), Access::Anyone)?;
        let lock = folder.lock()?;
        disk::create_folder(&path.join("checkpoints"), Access::Anyone)?;
        disk::create_folder(&path.join("keys"), Access::OwnerOnly)?;
        disk::create_folder(&path.join("private"), Access::OwnerOnly)?;
        Ok((folder, lock))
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

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn journal(&self, partition: &LogName) -> PathBuf {
        self.0.join("journal").join(partition.as_str())
    }

    pub fn checkpoints(&self, partition: &LogName) -> PathBuf {
        self.0.join("checkpoints").join(partition.as_str())
    }

    pub(crate) fn cache(&self) -> PathBuf {
        self.0.join("cache")
    }

    pub fn key(&self, kind: Kind) -> Result<Key> {
        keys::read_seed(&self.key_file(kind)).map(Key::from_seed)
    }

    pub fn secret(&self, name: SecretName) -> Result<Secret> {
        keys::read_seed(&self.secret_file(name)).map(Secret::from_seed)
    }

    /// Only for a new floor: on an old one, a new secret would quietly spoil every voucher.
    pub(crate) fn create_keys(&self) -> Result<()> {
        let secrets = SecretName::ALL.map(|name| self.secret_file(name));
        KINDS
            .map(|kind| self.key_file(kind))
            .iter()
            .chain(&secrets)
            .try_for_each(|path| keys::create_seed(path))
    }

    fn key_file(&self, kind: Kind) -> PathBuf {
        self.0.join("keys").join(format!("{}.key", role(kind)))
    }

    fn secret_file(&self, name: SecretName) -> PathBuf {
        self.0.join("keys").join(name.file_name())
    }

    /// Every partition that has a journal or checkpoints.
    pub fn partitions(&self) -> Result<Vec<LogName>> {
        let mut names = disk::list(&self.0.join("journal"))?;
        names.extend(disk::list(&self.0.join("checkpoints")).unwrap_or_default());
        names.sort();
        names.dedup();
        Ok(names.iter().filter_map(|name| name.parse().ok()).collect())
    }

    /// How many commits each journal had at one instant, even while a floor is running.
    ///
    /// One instant matters: at any other cut, a log could mention what its peer does not have yet.
    pub fn cut(&self, partitions: &[LogName]) -> BTreeMap<LogName, Result<u64>> {
        let lock = File::open(self.0.join("lock"));
        let is_running = lock
            .as_ref()
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)));
        let ends: Vec<_> = if is_running {
            self.synced_at_once(partitions).into_iter().map(|end| Ok(end.unwrap_or(0))).collect()
        } else {
            partitions.iter().map(|partition| count_commits(&self.journal(partition))).collect()
        };
        partitions.iter().cloned().zip(ends).collect()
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

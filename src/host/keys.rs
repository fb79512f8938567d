//! Holding keys and secrets against what a ledger shows of them.

use std::{
    fmt, fs,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use boxman_accounting::TaggedPayout;
use boxman_engine::{LogName, floor::Kind};
use boxman_ledger::{
    Access, Folder, Key, Keys, LedgerError, SecretName,
    checkpoint::{self, Checkpoint, Verifier},
    create_folder,
    jetstream::Cluster,
    journal::Reader,
    partitions_of, write_file,
};
use futures_util::{StreamExt, TryStreamExt};
use prost::bytes::Bytes;

use crate::install::{Config, Role};

/// How many of accounting's commits are read at a time, from the end, in search of a cash-out.
const STEP: u64 = 256;

#[derive(Debug, Clone, Copy)]
pub enum KeyFile {
    Signing(Kind),
    Secret(SecretName),
}

impl KeyFile {
    pub fn of(roles: &[Role]) -> Vec<Self> {
        let own = |role: &Role| [role.kind().map(Self::Signing), role.secret().map(Self::Secret)];
        roles.iter().flat_map(own).flatten().collect()
    }

    pub fn all() -> Vec<Self> {
        Self::of(&Role::SERVICES)
    }

    pub fn path(self, keys: &Keys) -> PathBuf {
        match self {
            Self::Signing(kind) => keys.key_file(kind),
            Self::Secret(name) => keys.secret_file(name),
        }
    }

    /// Copies it and reads it back. A different one is replaced only by the key that it was rotated to.
    pub fn copy(self, from: &Keys, to: &Keys) -> Result<()> {
        let (source, target) = (self.path(from), self.path(to));
        let read = |path: &Path| fs::read(path).with_context(|| path.display().to_string());
        let contents = read(&source)?;
        if target.exists() && read(&target)? != contents {
            let unrelated = || format!("{} is another, and is never overwritten", target.display());
            let Self::Signing(kind) = self else { bail!(unrelated()) };
            let (new, old) = (from.key(kind)?, to.key(kind)?);
            if old.descent_from(new.public()).is_some() {
                return Ok(());
            }
            new.descent_from(old.public()).with_context(unrelated)?;
        }
        create_folder(&to.0, Access::OwnerOnly)?;
        write_file(&target, &contents, Access::OwnerOnly)?;
        ensure!(read(&target)? == contents, "{} did not read back whole", target.display());
        Ok(())
    }
}

impl fmt::Display for KeyFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path(&Keys(PathBuf::new())).display().fmt(f)
    }
}

/// The keys in a folder, which may also be a bundle, a data folder or a backup.
pub fn keys_in(folder: &Path) -> Result<Keys> {
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    let inner = ["keys", "data/keys"].map(|inner| folder.join(inner)).into_iter();
    Ok(Keys(inner.into_iter().find(|it| it.is_dir()).unwrap_or_else(|| folder.to_owned())))
}

pub enum Found {
    /// Where it is, and what it was held against.
    Fits(Keys, &'static str),
    Wrong(anyhow::Error),
    Missing,
}

/// The latest that a ledger has of each key's work. Reading it does not take longer as a floor ages.
#[derive(Default)]
pub struct Marks {
    checkpoints: Vec<(Kind, Checkpoint)>,
    payout: Option<TaggedPayout>,
}

fn partitions() -> impl Iterator<Item = (Kind, LogName)> {
    let kinds = Role::SERVICES.into_iter().filter_map(Role::kind);
    kinds.flat_map(|kind| partitions_of(kind).into_iter().map(move |partition| (kind, partition)))
}

impl Marks {
    pub async fn of_bundle(config: &Config) -> Result<Self> {
        if config.nats.is_some() {
            let role = *config.roles.first().context("a seat's bundle cannot read the ledger")?;
            return Self::of_cluster(&config.cluster(role).await?).await;
        }
        match Folder::existing(&config.data()) {
            Ok(folder) => Ok(Self::of_folder(&folder).await),
            // The floor has never been started.
            Err(_) => Ok(Self::default()),
        }
    }

    /// Damage is the audit's to report, so whatever cannot be read is only no evidence.
    pub async fn of_folder(folder: &Folder) -> Self {
        let mut checkpoints = Vec::new();
        for (kind, partition) in partitions() {
            let files = [folder.restored_checkpoints(&partition), folder.checkpoints(&partition)];
            let signed = files.iter().flat_map(|file| checkpoint::load(file).unwrap_or_default());
            checkpoints.extend(signed.map(|(_, signed)| (kind, signed)));
        }
        let name = [LogName::accounting()];
        let end = folder.cut(&name).into_values().flatten().next().map_or(0, |end| end.commits);
        let read = async |wanted: Range<u64>| {
            let mut reader = Reader::open(&folder.journal(&name[0]), wanted.start)?;
            wanted.map(|_| reader.expect_commit()).collect()
        };
        Self { checkpoints, payout: latest_payout(0..end, read).await.unwrap_or_default() }
    }

    async fn of_cluster(cluster: &Cluster) -> Result<Self> {
        let mut checkpoints = Vec::new();
        for (kind, partition) in partitions() {
            let signed = cluster.checkpoints_or_restored(&partition).await?;
            checkpoints.extend(signed.into_values().map(|signed| (kind, signed)));
        }
        let name = LogName::accounting();
        let read = async |wanted: Range<u64>| {
            let commits = cluster.journal(&name).follow(wanted.start);
            commits.take(wanted.count()).try_collect().await
        };
        Ok(Self { checkpoints, payout: latest_payout(cluster.extent(&name).await?, read).await? })
    }

    /// For a ledger whose checkpoints may be what is damaged.
    #[must_use]
    pub fn without_checkpoints(self) -> Self {
        Self { checkpoints: Vec::new(), ..self }
    }

    /// Says what the file was held against.
    pub fn check(&self, file: KeyFile, keys: &Keys) -> Result<&'static str> {
        let misfit = format!("{} does not fit the ledger", file.path(keys).display());
        match (file, &self.payout) {
            (KeyFile::Signing(kind), _) => {
                let (key, mut how) = (keys.key(kind)?, "can be read, and has signed nothing yet");
                for (_, signed) in self.checkpoints.iter().filter(|(of, _)| *of == kind) {
                    ensure!(
                        has_signed(&key, signed),
                        "{misfit}: another key signs {}, so this is another floor's, or from before a rotation",
                        signed.log
                    );
                    how = "fits the latest checkpoints";
                }
                Ok(how)
            }
            (KeyFile::Secret(name @ SecretName::Vouchers), Some(payout)) => {
                ensure!(
                    payout.is_tagged_by(&keys.secret(name)?),
                    "{misfit}: with it, no voucher could be redeemed"
                );
                Ok("fits the latest cash-out")
            }
            (KeyFile::Secret(name), _) => {
                keys.secret(name)?;
                Ok("can be read; the ledger has nothing to hold it against")
            }
        }
    }

    /// The copy that fits, of those in some folders. Of two, it is the one that was rotated last.
    pub fn find(&self, file: KeyFile, folders: &[Keys]) -> Found {
        let rotations = |keys: &Keys| match file {
            KeyFile::Signing(kind) => keys.key(kind).map_or(0, |key| key.handovers().len()),
            KeyFile::Secret(_) => 0,
        };
        let mut found = Found::Missing;
        for keys in folders.iter().filter(|keys| file.path(keys).exists()) {
            found = match (found, self.check(file, keys)) {
                (Found::Fits(best, how), checked)
                    if checked.is_err() || rotations(&best) >= rotations(keys) =>
                {
                    Found::Fits(best, how)
                }
                (_, Ok(how)) => Found::Fits(keys.clone(), how),
                (_, Err(why)) => Found::Wrong(why),
            };
        }
        found
    }
}

/// By itself, or by a key that it was rotated from.
fn has_signed(key: &Key, signed: &Checkpoint) -> bool {
    let earlier = key.handovers().iter().map(|handover| handover.old);
    let mut line = earlier.filter(|&old| key.descent_from(old).is_some()).chain([key.public()]);
    line.any(|key| {
        signed.is_signed_by(&Verifier { floor: signed.floor, log: signed.log.clone(), key })
    })
}

async fn latest_payout(
    mut unread: Range<u64>,
    read: impl AsyncFn(Range<u64>) -> Result<Vec<Bytes>, LedgerError>,
) -> Result<Option<TaggedPayout>> {
    while !unread.is_empty() {
        let from = unread.end.saturating_sub(STEP).max(unread.start);
        let commits = read(from..unread.end).await?;
        if let Some(payout) = commits.into_iter().rev().find_map(TaggedPayout::last_in) {
            return Ok(Some(payout));
        }
        unread.end = from;
    }
    Ok(None)
}

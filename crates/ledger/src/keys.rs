//! The signing keys and HMAC secrets in a `keys/` folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use boxman_engine::{Handover, Hash, PublicKey, floor::Kind};
use boxman_proto::Record;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::{
    Key, LedgerError, Result,
    disk::{self, Access, At},
    folder::{KINDS, role},
};

#[derive(Debug, Clone, Copy)]
pub enum SecretName {
    /// Accounting's, for validation numbers and their tags.
    Vouchers,
    /// The terminal's, for session tokens.
    Sessions,
}

/// A key for HMAC-SHA-256.
#[derive(Clone)]
pub struct Secret(Hmac<Sha256>);

impl Secret {
    pub fn tag(&self, message: &str) -> Hash {
        Hash(self.0.clone().chain_update(message).finalize().into_bytes().into())
    }

    /// Whether `prefix` starts the tag of `message`. It takes the same time for any wrong guess.
    pub fn vouches_for(&self, message: &str, prefix: &[u8; 16]) -> bool {
        self.0.clone().chain_update(message).verify_truncated_left(prefix).is_ok()
    }
}

/// A file's first line is 32 bytes in hexadecimal. In a key's, each further line is a handover.
#[derive(Debug, Clone)]
pub struct Keys(pub PathBuf);

impl Keys {
    pub fn key_file(&self, kind: Kind) -> PathBuf {
        self.0.join(format!("{}.key", role(kind)))
    }

    pub fn secret_file(&self, name: SecretName) -> PathBuf {
        self.0.join(match name {
            SecretName::Vouchers => "vouchers.secret",
            SecretName::Sessions => "sessions.secret",
        })
    }

    /// Makes whichever are missing. Only for a new floor: on an old one, a new secret would quietly
    /// spoil every voucher.
    pub fn create(&self) -> Result<()> {
        disk::create_folder(&self.0, Access::OwnerOnly)?;
        for path in self.files().filter(|path| !path.exists()) {
            write(&path, random()?, &[])?;
        }
        Ok(())
    }

    /// The names of a whole floor's keys and secrets that cannot be read here.
    pub fn lacking(&self) -> Vec<String> {
        let unread = self.files().filter(|path| read(path).is_err());
        unread.filter_map(|path| Some(path.file_name()?.display().to_string())).collect()
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let secrets =
            [SecretName::Vouchers, SecretName::Sessions].map(|name| self.secret_file(name));
        KINDS.map(|kind| self.key_file(kind)).into_iter().chain(secrets)
    }

    pub fn key(&self, kind: Kind) -> Result<Key> {
        let (seed, handovers) = read(&self.key_file(kind))?;
        Ok(Key::new(&seed, handovers))
    }

    pub fn secret(&self, name: SecretName) -> Result<Secret> {
        // HMAC pads a short key with zeros to its block, so this is the 32-byte key itself.
        let mut block = [0; 64];
        block[..32].copy_from_slice(&read(&self.secret_file(name))?.0);
        Ok(Secret(Hmac::new(&block.into())))
    }

    /// Replaces a role's key. Each of its logs records the handover when the role next starts.
    pub fn rotate(&self, kind: Kind) -> Result<PublicKey> {
        let (old, seed) = (self.key(kind)?, random()?);
        let new = Key::new(&seed, Vec::new());
        let statement = Handover::statement(old.public(), new.public());
        let handover = Handover {
            old: old.public(),
            new: new.public(),
            by_old: old.sign(&statement),
            by_new: new.sign(&statement),
        };
        write(&self.key_file(kind), seed, &[old.handovers(), &[handover]].concat())?;
        Ok(new.public())
    }
}

/// From the operating system's cryptographic generator.
pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|error| LedgerError::Setup(format!("the system gave no random bytes: {error}")))?;
    Ok(bytes)
}

fn write(path: &Path, seed: [u8; 32], handovers: &[Handover]) -> Result<()> {
    let lines = [hex::encode(seed)]
        .into_iter()
        .chain(handovers.iter().map(|handover| hex::encode(handover.encode())));
    disk::replace(
        path,
        lines.map(|line| line + "\n").collect::<String>().as_bytes(),
        Access::OwnerOnly,
    )
}

fn read(path: &Path) -> Result<([u8; 32], Vec<Handover>)> {
    let text = fs::read_to_string(path).at(path)?;
    let parse = || {
        let mut lines = text.split_whitespace().map(|line| hex::decode(line).ok());
        let seed = lines.next()??.try_into().ok()?;
        Some((seed, lines.map(|line| Handover::decode(&line?).ok()).collect::<Option<_>>()?))
    };
    parse().ok_or_else(|| {
        LedgerError::Setup(format!(
            "{} does not hold a key; restore it from a backup",
            path.display()
        ))
    })
}

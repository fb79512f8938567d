//! The signing keys and HMAC secrets in a data folder's `keys/`.

use std::{fs, path::Path};

use boxman_engine::{Hash, PublicKey, Signature};
use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::{
    LedgerError, Result,
    disk::{self, Access, At},
};

/// One role's Ed25519 key.
#[derive(Clone)]
pub struct Key(SigningKey);

impl Key {
    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&seed))
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    pub fn sign(&self, message: &[u8]) -> Signature {
        Signature(self.0.sign(message).to_bytes())
    }
}

pub fn verify(key: PublicKey, message: &[u8], signature: Signature) -> bool {
    let signature = ed25519_dalek::Signature::from_bytes(&signature.0);
    VerifyingKey::from_bytes(&key.0).is_ok_and(|key| key.verify_strict(message, &signature).is_ok())
}

#[derive(Debug, Clone, Copy)]
pub enum SecretName {
    /// Accounting's, for validation numbers and their tags.
    Vouchers,
    /// The terminal's, for session tokens.
    Sessions,
}

impl SecretName {
    pub(crate) const ALL: [Self; 2] = [Self::Vouchers, Self::Sessions];

    pub(crate) fn file_name(self) -> &'static str {
        match self {
            Self::Vouchers => "vouchers.secret",
            Self::Sessions => "sessions.secret",
        }
    }
}

/// A key for HMAC-SHA-256.
#[derive(Clone)]
pub struct Secret(Hmac<Sha256>);

impl Secret {
    pub(crate) fn from_seed(seed: [u8; 32]) -> Self {
        // HMAC pads a short key with zeros to its block, so this is the 32-byte key itself.
        let mut block = [0; 64];
        block[..32].copy_from_slice(&seed);
        Self(Hmac::new(&block.into()))
    }

    pub fn tag(&self, message: &str) -> Hash {
        Hash(self.0.clone().chain_update(message).finalize().into_bytes().into())
    }

    /// Whether `prefix` starts the tag of `message`. It takes the same time for any wrong guess.
    pub fn vouches_for(&self, message: &str, prefix: &[u8; 16]) -> bool {
        self.0.clone().chain_update(message).verify_truncated_left(prefix).is_ok()
    }
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|error| LedgerError::Setup(format!("the system gave no random bytes: {error}")))?;
    Ok(bytes)
}

pub(crate) fn create_seed(path: &Path) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    disk::replace(path, format!("{}\n", hex::encode(random::<32>()?)).as_bytes(), Access::OwnerOnly)
}

pub(crate) fn read_seed(path: &Path) -> Result<[u8; 32]> {
    let mut seed = [0; 32];
    hex::decode_to_slice(fs::read_to_string(path).at(path)?.trim(), &mut seed).map_err(|_| {
        LedgerError::Setup(format!(
            "{} does not hold 64 hexadecimal digits; restore it from a backup",
            path.display()
        ))
    })?;
    Ok(seed)
}

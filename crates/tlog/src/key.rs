//! Ed25519 keys, and the handovers from one to the next.

use std::sync::Arc;

use boxman_engine::{Handover, PublicKey, Signature};
use ed25519_dalek::{Signer, SigningKey, VerifyingKey};

/// One role's Ed25519 key, with the handovers that led to it.
#[derive(Clone)]
pub struct Key {
    signing: SigningKey,
    handovers: Arc<[Handover]>,
}

impl Key {
    pub fn new(seed: &[u8; 32], handovers: Vec<Handover>) -> Self {
        Self { signing: SigningKey::from_bytes(seed), handovers: handovers.into() }
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.signing.verifying_key().to_bytes())
    }

    pub fn sign(&self, message: &[u8]) -> Signature {
        Signature(self.signing.sign(message).to_bytes())
    }

    /// Oldest first.
    pub fn handovers(&self) -> &[Handover] {
        &self.handovers
    }

    /// The handovers from `earlier` to this key, if this key descends from it or is it.
    pub fn descent_from(&self, earlier: PublicKey) -> Option<&[Handover]> {
        let first = self.handovers.iter().position(|handover| handover.old == earlier);
        let descent = &self.handovers[first.unwrap_or(self.handovers.len())..];
        (key_after(earlier, descent) == Some(self.public())).then_some(descent)
    }
}

pub fn verify(key: PublicKey, message: &[u8], signature: Signature) -> bool {
    let signature = ed25519_dalek::Signature::from_bytes(&signature.0);
    VerifyingKey::from_bytes(&key.0).is_ok_and(|key| key.verify_strict(message, &signature).is_ok())
}

/// Where some handovers lead from `key`, if each follows the last and bears both its signatures.
pub fn key_after(key: PublicKey, handovers: &[Handover]) -> Option<PublicKey> {
    handovers.iter().try_fold(key, |key, &Handover { old, new, by_old, by_new }| {
        let statement = Handover::statement(old, new);
        (old == key && verify(old, &statement, by_old) && verify(new, &statement, by_new))
            .then_some(new)
    })
}

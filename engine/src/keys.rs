//! Public keys and signatures as plain data. The services and the audit verify them.

use std::fmt;

/// An Ed25519 public key.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct PublicKey(pub [u8; 32]);

/// An Ed25519 signature.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Signature(pub [u8; 64]);

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// A role's change of key, signed by both so that neither can be slipped in alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Handover {
    pub old: PublicKey,
    pub new: PublicKey,
    pub by_old: Signature,
    pub by_new: Signature,
}

impl Handover {
    /// The bytes that both keys sign.
    pub fn statement(old: PublicKey, new: PublicKey) -> Vec<u8> {
        [b"boxman handover 1\n".as_slice(), &old.0, &new.0].concat()
    }
}

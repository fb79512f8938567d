//! The random secrets that people are handed. The ledger has only their hashes.

use boxman_engine::Hash;
use boxman_ledger::{LedgerError, leaf_hash, random};

/// A link, a code or a session's token.
pub struct Token(pub String);

impl Token {
    pub fn random() -> Result<Self, LedgerError> {
        Ok(Self(hex::encode(random::<32>()?)))
    }

    /// Short enough to read out. Its hash is in the ledger, so it still needs 80 bits.
    pub(crate) fn code() -> Result<Self, LedgerError> {
        Ok(Self(random::<10>()?.chunks(2).map(hex::encode).collect::<Vec<_>>().join("-")))
    }

    /// Capitals, spaces and hyphens make no difference.
    pub fn hash(&self) -> Hash {
        let plain = self.0.replace(|mark: char| mark == '-' || mark.is_whitespace(), "");
        leaf_hash(plain.to_ascii_lowercase().as_bytes())
    }
}

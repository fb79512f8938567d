//! The Merkle tree of RFC 6962, kept as its right-hand edge.

use boxman_engine::Hash;
use sha2::{Digest, Sha256};

/// The one hash of an entry: its link in the chain, and its leaf in the tree.
pub fn leaf_hash(stored: &[u8]) -> Hash {
    Hash(Sha256::new().chain_update([0]).chain_update(stored).finalize().into())
}

pub(crate) fn node_hash(left: Hash, right: Hash) -> Hash {
    Hash(
        Sha256::new()
            .chain_update([1])
            .chain_update(left.0)
            .chain_update(right.0)
            .finalize()
            .into(),
    )
}

/// The roots of a tree's perfect subtrees, largest first: enough to go on appending.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Frontier {
    size: u64,
    peaks: Vec<Hash>,
}

impl Frontier {
    /// `None` unless there is one peak for each bit set in `size`.
    pub fn new(size: u64, peaks: Vec<Hash>) -> Option<Self> {
        (peaks.len() == size.count_ones() as usize).then_some(Self { size, peaks })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn peaks(&self) -> &Vec<Hash> {
        &self.peaks
    }

    pub fn push(&mut self, leaf: Hash) {
        let kept = self.peaks.len() - self.size.trailing_ones() as usize;
        let merged = self.peaks.drain(kept..).rfold(leaf, |right, left| node_hash(left, right));
        self.peaks.push(merged);
        self.size += 1;
    }

    pub fn root(&self) -> Hash {
        let root = self.peaks.iter().copied().rev().reduce(|right, left| node_hash(left, right));
        root.unwrap_or_else(|| Hash(Sha256::digest([]).into()))
    }
}

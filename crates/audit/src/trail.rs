//! A fixed-size summary of what a log has said, for comparing it with another's.

use std::{collections::VecDeque, hash::Hash as _};

use boxman_engine::Hash;
use sha2::{Digest, Sha256};

use crate::facts::Said;

/// All that one log has said on one topic: the latest facts themselves, and a digest of the rest.
#[derive(Clone, Default)]
pub(crate) struct Trail {
    pub count: u64,
    /// How many of them are early enough that the other log must have their causes.
    pub settled: u64,
    pub latest: VecDeque<Said>,
    earlier: Digester,
}

impl Trail {
    /// More than is ever in flight between two healthy logs.
    const LATEST: usize = 16;

    pub fn push(&mut self, said: Said, is_settled: bool) {
        self.count += 1;
        self.settled += u64::from(is_settled);
        self.latest.push_back(said);
        if self.latest.len() > Self::LATEST {
            self.latest
                .pop_front()
                .into_iter()
                .for_each(|oldest| oldest.fact.hash(&mut self.earlier));
        }
    }

    /// True only if this trail certainly repeats `original`, as far as both go and at least as far as it is settled.
    pub fn repeats(&self, original: &Self) -> bool {
        let common = self.count.min(original.count);
        self.settled <= common
            && self
                .digest_of_first(common)
                .is_some_and(|digest| Some(digest) == original.digest_of_first(common))
    }

    fn digest_of_first(&self, count: u64) -> Option<Hash> {
        let left_out = usize::try_from(self.count.checked_sub(count)?).ok()?;
        let mut digest = self.earlier.clone();
        self.latest
            .iter()
            .take(self.latest.len().checked_sub(left_out)?)
            .for_each(|said| said.fact.hash(&mut digest));
        Some(Hash(digest.0.finalize().into()))
    }
}

/// Feeds a value's derived `Hash` into SHA-256. The result never leaves this process.
#[derive(Clone, Default)]
struct Digester(Sha256);

impl std::hash::Hasher for Digester {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.clone().finalize().iter().fold(0, |sum, &byte| (sum << 8) | u64::from(byte))
    }
}

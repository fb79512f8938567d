//! Telling from the ledger whether a secret is the one that its vouchers were made with.

use boxman_engine::{
    Hash, LogName,
    cage::{Command, Payout},
    floor::Kind,
};
use boxman_ledger::Secret;
use prost::bytes::Bytes;

use crate::{
    books::{Body, Entry},
    numbers::ValidationNumber,
};

/// A payout as the cage received it.
pub struct TaggedPayout(Payout, Hash);

impl TaggedPayout {
    /// The last in one of accounting's commits.
    pub fn last_in(commit: Bytes) -> Option<Self> {
        let mut entries = Vec::new();
        Entry::read_commit(Kind::Accounting, &LogName::accounting(), commit, &mut entries).ok()?;
        entries.into_iter().rev().find_map(|entry| {
            let Body::Cage(command, _) = entry.body else { return None };
            let Command::Receive { payout, tag, .. } = *command else { return None };
            Some(Self(payout, tag))
        })
    }

    pub fn is_tagged_by(&self, secret: &Secret) -> bool {
        let Self(Payout { table, session, purpose, .. }, tag) = self;
        ValidationNumber::derive(secret, table, *session, *purpose).tag(secret) == *tag
    }
}

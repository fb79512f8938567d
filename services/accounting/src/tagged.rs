//! Telling from the ledger whether a secret is the one that its vouchers were made with.

use boxman_engine::{
    Hash, LogName,
    cage::{Cage, Command, Payout},
    floor::Kind,
};
use boxman_faults::Fault;
use boxman_ledger::Secret;
use prost::bytes::Bytes;

use crate::{
    books::{Body, Entry},
    numbers::ValidationNumber,
};

/// How many unpaid vouchers a start tries. They are in the order of their tags, which is random.
const SAMPLE: usize = 1000;

/// Gives a fault if the secret fits no unpaid voucher. Accounting starts all the same, since a floor
/// that has lost its secret for good has to go on.
pub(crate) fn check_secret(cage: &Cage, secret: &Secret) -> Option<Fault> {
    let sample = cage.vouchers.values().take(SAMPLE);
    let tried = sample.len();
    let misfits = sample.filter(|it| !TaggedPayout(it.payout.clone(), it.tag).is_tagged_by(secret));
    let misfits = Some(misfits.count()).filter(|&count| count > 0)?;
    let why = format!(
        "it does not fit {misfits} of {tried} unpaid vouchers tried, so those cannot be redeemed; put back the right one from a key backup, and restart"
    );
    tracing::error!("vouchers.secret: {why}");
    (misfits == tried).then(|| Fault::new(boxman_faults::Kind::Secret, "vouchers.secret", why))
}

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

//! Vouchers that can still be spent. Each leaves once: paid, expired or voided.

use super::{Attempt, Cage, Event, Funds, Objection, Payout, Rejection, Transfer};
use crate::{Cents, Hash, Moment};

/// No entry expires more than this many, so that none grows without bound.
const SWEPT_AT_ONCE: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Voucher {
    pub serial: u64,
    /// An HMAC of the validation number, which is bearer money and never enters a log.
    pub tag: Hash,
    pub payout: Payout,
    pub issued: Moment,
    pub expires: Moment,
    pub reprints: u32,
}

impl Cage {
    pub fn tagged(&self, tag: Hash) -> impl Iterator<Item = &Voucher> {
        self.vouchers.range((tag, 0)..=(tag, u64::MAX)).map(|(_, voucher)| voucher)
    }

    /// What the unpaid vouchers are worth, leaving out those reserved for a transfer.
    pub fn liability(&self) -> Cents {
        let reserved = self.open.values().filter(|open| open.tag().is_some());
        let all = self.vouchers.values().map(|voucher| voucher.payout.amount);
        all.sum::<Cents>() - reserved.map(|open| open.amount).sum()
    }

    /// A voucher that no seat is redeeming just now.
    pub(super) fn free<'a>(&self, found: Option<&'a Voucher>) -> Result<&'a Voucher, Objection> {
        let voucher = found.ok_or(Objection::NotOutstanding)?;
        match self.open.values().any(|open| open.tag() == Some(voucher.tag)) {
            true => Err(Objection::InUse),
            false => Ok(voucher),
        }
    }

    pub(super) fn payable(&self, tag: Hash, now: Moment) -> Result<&Voucher, Objection> {
        let voucher = self.free(self.tagged(tag).next())?;
        if now < voucher.expires { Ok(voucher) } else { Err(Objection::Expired) }
    }

    pub(super) fn redeem(
        &self,
        attempt: &Attempt,
        tag: Hash,
        now: Moment,
    ) -> Result<Event, Rejection> {
        let is_its = |open: &Transfer| open.attempt == *attempt && open.tag() == Some(tag);
        if self.tried_voucher(attempt, tag).is_some() || self.open.values().any(is_its) {
            return Err(Rejection::AlreadyDone);
        }
        Ok(match self.payable(tag, now) {
            Ok(voucher) => self.reserve(
                attempt,
                voucher.payout.amount,
                Funds::Voucher { voucher: voucher.clone() },
            ),
            Err(objection) => Event::Objected { objection },
        })
    }

    pub(super) fn expire(&self, now: Moment) -> Result<Vec<Event>, Rejection> {
        let is_due =
            |voucher: &&Voucher| now >= voucher.expires && self.free(Some(voucher)).is_ok();
        let due = self.vouchers.values().filter(is_due).take(SWEPT_AT_ONCE);
        let events: Vec<_> =
            due.map(|voucher| Event::Expired { voucher: voucher.clone() }).collect();
        if events.is_empty() { Err(Rejection::AlreadyDone) } else { Ok(events) }
    }
}

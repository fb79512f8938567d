//! Going back from a wrong date: the gaming day, its closes, and the vouchers that it expired.

use super::{Cage, Event, Rejection, Voucher};
use crate::{Cents, orders::TurnBack};

impl Cage {
    pub(super) fn go_back(&self, turn_back: &TurnBack) -> Result<Event, Rejection> {
        TurnBack::check_known(self.version)?;
        if turn_back.approval.number <= self.last_turn_back {
            return Err(Rejection::AlreadyDone);
        }
        Ok(Event::TurnedBack { turn_back: turn_back.clone() })
    }

    /// Leaves the days as if none had turned past the true one. An exclusion then holds again by itself.
    pub(super) fn note_turn_back(&mut self, turn_back: &TurnBack) {
        let day = turn_back.day;
        (self.last_turn_back, self.reinstating) = (turn_back.approval.number, Some(0));
        (self.day, self.open_from) = (self.day.min(day), self.open_from.min(day));
        let mut start = self.open_from;
        self.endings.retain_mut(|ending| {
            let began_earlier = std::mem::replace(&mut start, ending.next_day) < day;
            ending.next_day = ending.next_day.min(day);
            began_earlier
        });
        for counts in self.counts.values_mut() {
            counts.first_close.take_if(|first| *first >= day);
            counts.outstanding_since.take_if(|since| *since >= day);
            counts.excused_through.take_if(|through| *through >= day);
        }
    }

    /// The cage has forgotten these, so it is the audit that finds the entry in which each expired.
    /// Rising serials keep one that has come back and been paid from coming back again.
    pub(super) fn reinstate(&self, vouchers: &[Voucher]) -> Result<Vec<Event>, Rejection> {
        TurnBack::check_known(self.version)?;
        let mut latest = self.reinstating.ok_or(Rejection::AlreadyDone)?;
        let mut left = self.till.lapsed;
        for voucher in vouchers {
            left -= voucher.payout.amount;
            let is_next = std::mem::replace(&mut latest, voucher.serial) < voucher.serial;
            let has_lapsed = voucher.serial <= self.last_serial
                && self.tagged(voucher.tag).all(|unpaid| unpaid.serial != voucher.serial)
                && voucher.payout.amount >= Cents::ZERO
                && left >= Cents::ZERO;
            Rejection::unless(is_next && has_lapsed, "only an expired voucher comes back, once")?;
        }
        let back = vouchers.iter().map(|voucher| Event::Reinstated { voucher: voucher.clone() });
        Ok(back.chain(vouchers.is_empty().then_some(Event::AllReinstated)).collect())
    }
}

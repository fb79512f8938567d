//! Handpays, which the host is told of one at a time and in order.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Answer, Machine, Receipt};
use crate::{Handpay, Order, Seat, fields::Fields, poll::HandpayPoll};

const DONE: u8 = 0x00;
const UNABLE: u8 = 0x01;
const THERE_IS_NONE: u8 = 0x02;
const RECORD_BYTES: usize = 20;

/// Each stays until the host has both read it and heard that it is paid.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Handpays {
    queue: VecDeque<Queued>,
    latest: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Queued {
    handpay: Handpay,
    is_read: bool,
    /// By the host, whose retry must not reset the next.
    is_reset: bool,
    to_credit: bool,
}

impl Handpays {
    pub fn unread(&self) -> Option<u64> {
        self.queue.front().filter(|first| !first.is_read).map(|first| first.handpay.number)
    }

    pub fn finished(&self) -> Option<u64> {
        let first = self.queue.front()?;
        (first.is_read && first.handpay.is_paid).then_some(first.handpay.number)
    }

    pub fn mark_read(&mut self, number: u64) {
        if let Some(first) = self.queue.front_mut().filter(|it| it.handpay.number == number) {
            first.is_read = true;
        }
    }

    pub fn remove(&mut self, number: u64) {
        self.queue.pop_front_if(|first| first.handpay.number == number);
    }
}

impl Machine {
    pub(super) fn observe_handpays(&mut self, seat: &Seat) {
        let mut handpays = self.memory.handpays.clone();
        for queued in &mut handpays.queue {
            let now = seat.handpays.iter().find(|it| it.number == queued.handpay.number);
            queued.handpay = now.copied().unwrap_or(Handpay { is_paid: true, ..queued.handpay });
        }
        for &handpay in &seat.handpays {
            if Some(handpay.number) > handpays.latest {
                let (is_read, is_reset, to_credit) = Default::default();
                handpays.queue.push_back(Queued { handpay, is_read, is_reset, to_credit });
                handpays.latest = Some(handpay.number);
            }
        }
        if handpays != self.memory.handpays {
            self.memory.note().handpays = handpays;
        }
    }

    pub(super) fn answer_handpay(&mut self, poll: HandpayPoll) -> Answer {
        let (first, may_reset) =
            (self.memory.handpays.queue.front(), self.setup.host_resets_handpays);
        let result = match (poll, first.cloned()) {
            (HandpayPoll::Read, Some(Queued { handpay, is_read: false, .. })) => {
                let fields = Fields::new().byte(0).byte(if handpay.is_win { 0x00 } else { 0x80 });
                let fields = fields.bcd(handpay.amount, 5).zeros(2);
                let fields = fields.byte(u8::from(may_reset && handpay.may_go_to_credit)).zeros(10);
                return Answer::Record(fields, Receipt::Handpay { number: handpay.number });
            }
            (HandpayPoll::Read, _) => return Answer::Data(Fields::new().zeros(RECORD_BYTES)),
            (HandpayPoll::Reset, Some(Queued { is_reset: true, .. })) => DONE,
            (_, None | Some(Queued { handpay: Handpay { is_paid: true, .. }, .. })) => {
                THERE_IS_NONE
            }
            // A host that has not read this one means some other.
            (_, Some(first)) if !may_reset || !first.is_read || first.is_reset => UNABLE,
            (HandpayPoll::ResetToCredit(true), Some(first)) if !first.handpay.may_go_to_credit => {
                UNABLE
            }
            (HandpayPoll::ResetToCredit(to_credit), Some(first)) => {
                self.memory.promise().handpays.queue[0] = Queued { to_credit, ..first };
                DONE
            }
            (HandpayPoll::Reset, Some(first)) => {
                self.memory.promise().handpays.queue[0] = Queued { is_reset: true, ..first };
                DONE
            }
        };
        Answer::Data(Fields::new().byte(result))
    }

    pub(super) fn handpay_order(&self) -> Option<Order> {
        let first =
            self.memory.handpays.queue.front().filter(|it| it.is_reset && !it.handpay.is_paid)?;
        Some(Order::PayHandpay { number: first.handpay.number, to_credit: first.to_credit })
    }
}

//! Holding a seat still for a transfer, and what poll 74 says of it.

use std::time::Duration;

use super::{Answer, Machine, cashless::HISTORY};
use crate::{Order, fields::Fields};

const LOCKED: u8 = 0x00;
const PENDING: u8 = 0x40;
const NOT_LOCKED: u8 = 0xFF;
const TO_MACHINE: u8 = 1;
const TO_HOST: u8 = 1 << 1;
/// Part of an amount can go to the host, in-house transfers are on, and so is AFT.
const ABILITIES: u8 = 0x92;
const REGISTERED: u8 = 1 << 3;

/// It does not outlive a restart.
#[derive(Clone, Copy)]
pub(super) struct Lock {
    cycle: u64,
    until: Duration,
}

impl Machine {
    fn possible_transfers(&self) -> u8 {
        let is_in_play = self.seat.as_ref().is_some_and(|seat| seat.is_in_play);
        let is_offered = self.seat.is_some() && self.cash_out_for_host().is_some();
        match () {
            () if self.has_open_transfer() => 0,
            () if is_offered => TO_HOST,
            () if self.receptive_seat().is_some() => TO_MACHINE | TO_HOST,
            () if is_in_play => TO_HOST,
            () => 0,
        }
    }

    pub(super) fn lock_for(&mut self, hundredths: u64) {
        let cycle = self.lock.map(|lock| lock.cycle).unwrap_or_else(|| self.memory.new_cycle());
        let until = self.now.steady + Duration::from_millis(hundredths * 10);
        self.lock = Some(Lock { cycle, until });
    }

    /// The lock's cycle, once the table holds the seat.
    pub(super) fn held_lock(&self) -> Option<u64> {
        self.seat.as_ref()?.hold.filter(|&held| self.lock.is_some_and(|lock| lock.cycle == held))
    }

    pub(super) fn advance_lock(&mut self) {
        let is_in_play = self.seat.as_ref().is_some_and(|seat| seat.is_in_play);
        let is_over = self.lock.is_some_and(|lock| self.now.steady >= lock.until);
        if !is_in_play || self.is_link_down() || (is_over && !self.is_transferring()) {
            self.lock = None;
        }
    }

    pub(super) fn answer_lock(&mut self, code: u8, conditions: u8, hundredths: u64) -> Answer {
        let possible = self.possible_transfers();
        match code {
            0x00 if possible != 0 && conditions & !possible == 0 => self.lock_for(hundredths),
            0x80 => self.lock = None,
            0x00 | 0xFF => {}
            _ => return Answer::Nack,
        }
        self.advance_lock();
        let Some(seat) = &self.seat else { return Answer::Busy };
        let lock = self.lock.map_or(NOT_LOCKED, |_| self.held_lock().map_or(PENDING, |_| LOCKED));
        let host = self.host_cash_out();
        let cash_outs = 1 | u8::from(host.is_on) << 1 | u8::from(host.is_only_way) << 2;
        let abilities = ABILITIES | if self.is_registered() { REGISTERED } else { 0 };
        let fields = Fields::new().binary(self.setup.asset, 4);
        let fields = fields.bytes(&[lock, possible, cash_outs, abilities, HISTORY]);
        let fields = fields.capped_bcd(self.cashable(seat), 5).zeros(10);
        Answer::Data(fields.capped_bcd(self.transfer_room(seat), 5).zeros(6).counted())
    }

    pub(super) fn hold_order(&self) -> Option<Order> {
        let wanted = self.lock.map(|lock| lock.cycle);
        (self.seat.as_ref()?.hold != wanted).then_some(Order::Hold(wanted))
    }
}

//! A validator's end of ID-003.

use std::{mem::take, time::Duration};

use super::{
    Device,
    transport::{Step, Transport},
};
use crate::{
    Ending, Order, Paper, Takes,
    assumed::id003 as assumed,
    validator::{
        Deframer,
        id003::{BARCODE, BILLS, START, frame, is_whole, order, parts, status},
    },
};

const VERSION: &[u8] = b"BOXMAN EMULATOR ID003 V1";
const STACK_INTO_BOX: u8 = 0x42;
/// Reasons that go with a rejection and with a failure.
const UNREADABLE: u8 = 0x71;
const MOTOR: u8 = 0xA2;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Until it is reset.
    PoweredUp,
    /// Until it is switched on or off, which is the last of its settings.
    Starting,
    Working,
}

pub(super) struct Id003 {
    transport: Transport,
    deframer: Deframer,
    phase: Phase,
    /// A stacking has not been acknowledged.
    is_vend_valid: bool,
    /// The status that is shown once, next.
    once: Option<u8>,
    is_holding: bool,
    has_power_recovery: bool,
    is_off: bool,
    barred: u8,
}

impl Id003 {
    pub fn new(transport: Transport) -> Self {
        Self {
            transport,
            deframer: Deframer::default(),
            phase: Phase::PoweredUp,
            is_vend_valid: false,
            once: None,
            is_holding: false,
            has_power_recovery: false,
            is_off: true,
            barred: 0,
        }
    }

    fn status(&mut self) -> Vec<u8> {
        use status::*;
        let it = &self.transport;
        let code = match (self.phase, it.paper) {
            (Phase::PoweredUp, Some((_, Step::Stacking))) => POWER_UP_IN_STACKER,
            (Phase::PoweredUp, _) if self.is_vend_valid => POWER_UP_IN_STACKER,
            (Phase::PoweredUp, None | Some((_, Step::Jammed))) => POWER_UP,
            (Phase::PoweredUp, _) => POWER_UP_IN_HEAD,
            (Phase::Starting, _) => STARTING,
            _ if self.is_vend_valid => VEND_VALID,
            (_, Some((_, Step::Jammed))) => JAM_IN_STACKER,
            _ if it.is_box_out => BOX_OUT,
            _ if it.is_full => FULL,
            _ if it.has_failed => return frame(FAILED, &[MOTOR]),
            (_, None) => self.once.take().unwrap_or(if self.is_off { OFF } else { IDLE }),
            (_, Some((_, Step::Accepting))) => ACCEPTING,
            (_, Some((_, Step::Escrow))) if self.is_holding => HOLDING,
            (_, Some((Paper::Ticket(barcode), Step::Escrow))) => {
                return frame(ESCROW, &[&[BARCODE], barcode.reveal().as_bytes()].concat());
            }
            (_, Some((paper, Step::Escrow))) => {
                let bill = BILLS.iter().find(|(_, it)| paper == Paper::Bill { cents: it * 100 });
                return frame(ESCROW, &[bill.map_or(0, |(code, _)| *code)]);
            }
            (_, Some((_, Step::Stacking))) => STACKING,
            (_, Some((_, Step::Returning(Ending::Returned)))) => RETURNING,
            (_, Some((_, Step::Returning(Ending::Cheated)))) => CHEATED,
            (_, Some((_, Step::Returning(_)))) => return frame(REJECTING, &[UNREADABLE]),
        };
        frame(code, &[])
    }

    fn answer(&mut self, code: u8, data: &[u8]) -> Vec<u8> {
        let (is_working, it) = (self.phase == Phase::Working, &mut self.transport);
        it.polled_at = it.now;
        let is_obeyed = match (code, data) {
            (order::STATUS, []) => return self.status(),
            (order::ACK, []) => {
                if is_working && take(&mut self.is_vend_valid) {
                    self.once = Some(status::STACKED);
                }
                return Vec::new();
            }
            (order::VERSION, []) => return frame(code, VERSION),
            (0xC0..=0xC7, [first, ..]) if self.phase != Phase::PoweredUp => {
                self.set(code, *first);
                return frame(code, data);
            }
            (order::RESET, []) => {
                (self.phase, it.has_failed) = (Phase::Starting, false);
                true
            }
            (order::STACK | STACK_INTO_BOX, []) => is_working && it.order(Order::Stack),
            (order::RETURN, []) => is_working && it.order(Order::Return),
            (order::HOLD, []) if is_working && it.step() == Some(Step::Escrow) => {
                (self.is_holding, it.since) = (true, it.now);
                true
            }
            _ => false,
        };
        frame(if is_obeyed { order::ACK } else { status::BAD_ORDER }, &[])
    }

    fn set(&mut self, code: u8, value: u8) {
        match code {
            order::OPTIONS => self.has_power_recovery = value & assumed::POWER_RECOVERY[0] != 0,
            order::BAR => self.barred = value,
            order::SWITCH_OFF => self.is_off = value != 0,
            _ => {}
        }
        let takes = |bit: u8| !self.is_off && self.barred & bit == 0;
        self.transport.takes = Takes { bills: takes(1), tickets: takes(2) };
        if code == order::SWITCH_OFF && self.phase == Phase::Starting {
            self.phase = Phase::Working;
            let is_stacked = self.transport.step() == Some(Step::Stacking);
            if self.transport.step() != Some(Step::Jammed) {
                self.transport.leave(is_stacked);
            }
            self.is_vend_valid = (self.is_vend_valid || is_stacked) && self.has_power_recovery;
        }
    }
}

impl Device for Id003 {
    fn advance(&mut self, now: Duration) -> Vec<u8> {
        let it = &mut self.transport;
        it.now = now;
        if self.phase == Phase::Working {
            it.advance(now, !self.is_vend_valid && self.once.is_none());
            self.is_vend_valid |= matches!(it.ending.take(), Some(Ending::Stacked(_)));
            if now >= it.polled_at + assumed::ESCROW_UNPOLLED
                || now >= it.since + assumed::ESCROW_UNORDERED
            {
                it.order(Order::Return);
            }
            self.is_holding &= it.step() == Some(Step::Escrow);
        }
        Vec::new()
    }

    fn hear(&mut self, bytes: &[u8]) -> Vec<u8> {
        let frames = self.deframer.feed(bytes, START, is_whole);
        frames
            .iter()
            .map(|frame| parts(frame))
            .flat_map(|(code, data)| self.answer(code, data))
            .collect()
    }

    fn power_cycle(&mut self) {
        let mut transport = take(&mut self.transport);
        transport.lose_power();
        *self = Self { is_vend_valid: self.is_vend_valid, ..Self::new(transport) };
    }

    fn obey(&mut self, words: &[&str]) -> bool {
        self.transport.obey(words, |dollars| BILLS.iter().any(|(_, known)| *known == dollars))
    }

    fn news(&mut self) -> Vec<String> {
        take(&mut self.transport.news)
    }

    fn in_box(&self) -> &[Paper] {
        &self.transport.in_box
    }
}

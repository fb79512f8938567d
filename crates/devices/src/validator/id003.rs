//! ID-003. A status repeats until it changes, and the one that confirms a stacking until it is acknowledged.

use crc::{CRC_16_KERMIT, Crc};

use super::{Deframer, Ending, Order, Paper, Path, Reading, Takes, Validator, Wish};
use crate::{Fault, assumed::id003 as assumed, legible};

pub(crate) const START: u8 = 0xFC;
const CRC: Crc<u16> = Crc::<u16>::new(&CRC_16_KERMIT);
pub(crate) const BILLS: [(u8, u64); 6] =
    [(0x61, 1), (0x63, 5), (0x64, 10), (0x65, 20), (0x66, 50), (0x67, 100)];
pub(crate) const BARCODE: u8 = 0x6F;

pub(crate) mod order {
    pub const STATUS: u8 = 0x11;
    pub const RESET: u8 = 0x40;
    pub const STACK: u8 = 0x41;
    pub const RETURN: u8 = 0x43;
    pub const HOLD: u8 = 0x44;
    pub const ACK: u8 = 0x50;
    pub const VERSION: u8 = 0x88;
    pub const SWITCH_OFF: u8 = 0xC3;
    pub const OPTIONS: u8 = 0xC5;
    pub const BAR: u8 = 0xC7;
}

pub(crate) mod status {
    pub const IDLE: u8 = 0x11;
    pub const ACCEPTING: u8 = 0x12;
    pub const ESCROW: u8 = 0x13;
    pub const STACKING: u8 = 0x14;
    pub const VEND_VALID: u8 = 0x15;
    pub const STACKED: u8 = 0x16;
    pub const REJECTING: u8 = 0x17;
    pub const RETURNING: u8 = 0x18;
    pub const HOLDING: u8 = 0x19;
    pub const OFF: u8 = 0x1A;
    pub const STARTING: u8 = 0x1B;
    pub const POWER_UP: u8 = 0x40;
    pub const POWER_UP_IN_HEAD: u8 = 0x41;
    pub const POWER_UP_IN_STACKER: u8 = 0x42;
    pub const FULL: u8 = 0x43;
    pub const BOX_OUT: u8 = 0x44;
    pub const JAM_IN_HEAD: u8 = 0x45;
    pub const JAM_IN_STACKER: u8 = 0x46;
    pub const CHEATED: u8 = 0x48;
    pub const FAILED: u8 = 0x49;
    pub const BAD_ORDER: u8 = 0x4B;
}

/// Dollars, ordinary security, polled, any way up, power recovery, and barcodes of 18 digits.
const SETTINGS: [(u8, &[u8]); 7] = [
    (order::VERSION, &[]),
    (0xC0, &[0x82, 0x00]),
    (0xC1, &[0x00, 0x00]),
    (0xC2, &[0x00]),
    (0xC4, &[0x00]),
    (order::OPTIONS, &assumed::POWER_RECOVERY),
    (0xC6, &[0x01, 0x12]),
];

pub(crate) fn frame(code: u8, data: &[u8]) -> Vec<u8> {
    let checked = [&[START, u8::try_from(data.len() + 5).unwrap_or(u8::MAX), code], data].concat();
    [&checked[..], &CRC.checksum(&checked).to_le_bytes()].concat()
}

pub(crate) fn is_whole(frame: &[u8]) -> bool {
    frame
        .split_last_chunk()
        .is_some_and(|(checked, crc)| CRC.checksum(checked).to_le_bytes() == *crc)
}

/// Its code and its data.
pub(crate) fn parts(frame: &[u8]) -> (u8, &[u8]) {
    (frame[2], &frame[3..frame.len() - 2])
}

#[derive(Default)]
pub(crate) struct Id003 {
    deframer: Deframer,
    status: Option<u8>,
    /// The last frame had its answer, so the status still stands. Otherwise it is asked for again.
    is_current: bool,
    /// The settings that the device has yet to echo. The first has been sent if `is_setting`.
    unset: Vec<(u8, Vec<u8>)>,
    is_setting: bool,
    /// What it has been, or is being, told to take. With nothing, it needs all its settings.
    takes: Option<Takes>,
    /// It powered up with paper in its head, which it has yet to give back.
    had_paper_in_head: bool,
    unheld_turns: u32,
    version: Option<String>,
}

impl Id003 {
    pub fn new(mark: u8) -> Self {
        Self { had_paper_in_head: mark != 0, ..Self::default() }
    }

    fn setting(&mut self, status: u8, takes: Takes) -> Option<Vec<u8>> {
        let is_off = takes == Takes::default();
        let has_forgotten = status == if is_off { status::IDLE } else { status::OFF };
        if self.unset.is_empty() && !self.is_setting && (self.takes != Some(takes) || has_forgotten)
        {
            if self.takes.replace(takes).is_none() {
                self.unset.extend(SETTINGS.map(|(code, data)| (code, data.to_vec())));
            }
            let barred = u8::from(!takes.bills) | u8::from(!takes.tickets) << 1;
            self.unset
                .extend([(order::BAR, vec![barred]), (order::SWITCH_OFF, vec![is_off.into()])]);
        }
        self.unset.first().map(|(code, data)| frame(*code, data))
    }

    fn order(&mut self, status: u8, order: Option<Order>) -> Option<u8> {
        use status::*;
        match (status, order) {
            (VEND_VALID, _) => Some(order::ACK),
            (POWER_UP..=POWER_UP_IN_STACKER, _) => Some(order::RESET),
            (ESCROW | HOLDING, Some(Order::Stack)) => Some(order::STACK),
            (ESCROW | HOLDING, Some(Order::Return)) => Some(order::RETURN),
            (ESCROW | HOLDING, None) => {
                self.unheld_turns = (self.unheld_turns + 1) % assumed::TURNS_BETWEEN_HOLDS;
                (self.unheld_turns == 0).then_some(order::HOLD)
            }
            _ => None,
        }
    }

    fn read(&mut self, code: u8, data: &[u8]) -> Reading {
        use status::*;
        let is_new = self.status.replace(code) != Some(code);
        let path = match (code, data) {
            (IDLE | OFF, _) => Path::Empty,
            (HOLDING, _) => Path::Escrow(None),
            (ESCROW, [BARCODE, digits @ ..]) => Path::Escrow(Some(Paper::barcode(digits))),
            (ESCROW, _) => {
                let bill = BILLS.iter().find(|(code, _)| data == [*code]);
                Path::Escrow(Some(Paper::dollars(bill.map(|(_, dollars)| *dollars))))
            }
            _ => Path::Busy,
        };
        let ending = match code {
            VEND_VALID => Some(Ending::Stacked(None)),
            REJECTING if is_new => Some(Ending::Rejected),
            RETURNING if is_new => Some(Ending::Returned),
            CHEATED if is_new => Some(Ending::Cheated),
            IDLE | OFF if self.had_paper_in_head => Some(Ending::Returned),
            _ => None,
        };
        self.had_paper_in_head = match code {
            POWER_UP_IN_HEAD => assumed::RESET_RETURNS_THE_HEAD,
            POWER_UP | STARTING => self.had_paper_in_head,
            _ => false,
        };
        if matches!(code, POWER_UP..=POWER_UP_IN_STACKER) || (code == STARTING && is_new) {
            (self.takes, self.unset) = (None, Vec::new());
        }
        let fault = match code {
            FULL => Some(Fault::BoxFull),
            BOX_OUT => Some(Fault::BoxOut),
            JAM_IN_HEAD | JAM_IN_STACKER => Some(Fault::Jam),
            FAILED => Some(Fault::Failed),
            _ => None,
        };
        Reading { ending, path, faults: Vec::from_iter(fault) }
    }
}

impl Validator for Id003 {
    fn ask(&mut self, wish: Wish) -> Vec<u8> {
        let status = self.status.filter(|_| std::mem::take(&mut self.is_current));
        let setting = match status {
            Some(status @ (status::IDLE | status::OFF | status::STARTING)) if !wish.resets => {
                self.setting(status, wish.takes)
            }
            _ => None,
        };
        self.is_setting = setting.is_some();
        setting.unwrap_or_else(|| {
            let order = status.and_then(|status| self.order(status, wish.order));
            frame(if wish.resets { order::RESET } else { order.unwrap_or(order::STATUS) }, &[])
        })
    }

    fn hear(&mut self, bytes: &[u8]) -> Vec<Reading> {
        let mut readings = Vec::new();
        for frame in self.deframer.feed(bytes, START, is_whole) {
            let (code, data) = parts(&frame);
            let awaited = self.unset.first().map(|(code, _)| *code).filter(|_| self.is_setting);
            // A setting that the device does not know is done without.
            if awaited.is_some_and(|awaited| [awaited, status::BAD_ORDER].contains(&code)) {
                self.unset.remove(0);
                self.is_current = true;
                if code == order::VERSION {
                    self.version = Some(legible(data));
                }
            } else if matches!(code, status::IDLE..=status::STARTING | 0x40..=status::FAILED) {
                self.is_current = true;
                readings.push(self.read(code, data));
            }
        }
        readings
    }

    fn mark(&self) -> u8 {
        self.had_paper_in_head.into()
    }

    fn version(&self) -> Option<String> {
        self.version.clone()
    }
}

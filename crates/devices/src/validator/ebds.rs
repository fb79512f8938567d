//! EBDS. A toggle in each frame acknowledges the last reply, and with it any event that comes only once.

use super::{Deframer, Ending, Order, Paper, Path, Reading, Validator, Wish};
use crate::{DOLLARS, Fault, assumed::ebds as assumed};

pub(crate) const START: u8 = 0x02;
const END: u8 = 0x03;

/// A frame's type, and an extended one's subtype.
pub(crate) mod kind {
    pub const POLL: u8 = 0x10;
    pub const REPLY: u8 = 0x20;
    pub const AUXILIARY: u8 = 0x60;
    pub const EXTENDED: u8 = 0x70;
    pub const BARCODE: u8 = 0x01;
    pub const NOTE: u8 = 0x02;
    pub const TIME_OUTS: u8 = 0x04;
}

/// The bits of a poll's three bytes, read as one number with the first lowest.
pub(crate) mod poll {
    pub const BILLS: u32 = 0x7F;
    pub const ANY_WAY_UP_WITH_ESCROW: u32 = 0x1C << 8;
    pub const STACK: u32 = 0x20 << 8;
    pub const RETURN: u32 = 0x40 << 8;
    pub const BARCODES: u32 = 0x02 << 16;
}

/// The same for a reply's first four.
pub(crate) mod reply {
    pub const IDLE: u32 = 0x01;
    pub const ACCEPTING: u32 = 0x02;
    pub const ESCROW: u32 = 0x04;
    pub const STACKING: u32 = 0x08;
    pub const STACKED: u32 = 0x10;
    pub const RETURNING: u32 = 0x20;
    pub const RETURNED: u32 = 0x40;
    pub const CHEATED: u32 = 0x01 << 8;
    pub const REJECTED: u32 = 0x02 << 8;
    pub const JAM: u32 = 0x04 << 8;
    pub const FULL: u32 = 0x08 << 8;
    pub const BOX_IN: u32 = 0x10 << 8;
    pub const PAUSED: u32 = 0x20 << 8;
    pub const POWERING_UP: u32 = 0x01 << 16;
    pub const FAILED: u32 = 0x04 << 16;
    pub const BILL_SHIFT: u32 = 19;
    pub const PATH_OPEN: u32 = 0x40 << 16;
    pub const STALLED: u32 = 0x01 << 24;
}

pub(crate) const RESET: [u8; 3] = [0x7F; 3];
/// A device that has not answered the time-outs by now does not know them.
const TRIES_AT_TIME_OUTS: u32 = 3;

fn check(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, byte| sum ^ byte)
}

pub(crate) fn frame(control: u8, data: &[u8]) -> Vec<u8> {
    let checked = [&[u8::try_from(data.len() + 5).unwrap_or(u8::MAX), control], data].concat();
    [&[START], &checked[..], &[END, check(&checked)]].concat()
}

pub(crate) fn is_whole(frame: &[u8]) -> bool {
    matches!(frame, [_, checked @ .., END, sum] if check(checked) == *sum)
}

/// Its type, its toggle and its data.
pub(crate) fn parts(frame: &[u8]) -> (u8, bool, &[u8]) {
    (frame[2] & 0x70, frame[2] & 1 == 1, &frame[3..frame.len() - 2])
}

#[derive(Default)]
pub(crate) struct Ebds {
    deframer: Deframer,
    toggle: bool,
    /// The frame that has had no reply yet, and how often it has gone.
    unanswered: Option<(Vec<u8>, u32)>,
    /// Since then it has shown neither paper in escrow nor an empty path.
    has_powered_up: bool,
    /// A reply that was asked for twice, or is the first since a restart, may be an old one.
    fresh_path: Option<Path>,
    has_time_outs: bool,
    model_and_revision: Option<[u8; 2]>,
}

impl Ebds {
    pub fn new(mark: u8) -> Self {
        Self { toggle: mark & 1 != 0, has_powered_up: mark & 2 != 0, ..Self::default() }
    }

    fn poll(&self, wish: Wish) -> [u8; 3] {
        let order = wish.order.filter(|_| matches!(self.fresh_path, Some(Path::Escrow(_))));
        let bits = [
            (true, poll::ANY_WAY_UP_WITH_ESCROW | u32::from(assumed::POWER_UP_POLICY) << 18),
            (wish.takes.bills, poll::BILLS),
            (wish.takes.tickets, poll::BARCODES),
            (order == Some(Order::Stack), poll::STACK),
            (order == Some(Order::Return), poll::RETURN),
        ];
        let bits: u32 = bits.iter().filter(|(is_set, _)| *is_set).map(|(_, bits)| bits).sum();
        let [first, second, third, _] = bits.to_le_bytes();
        [first, second, third]
    }

    fn read(&mut self, bits: u32, extra: Option<Paper>) -> Reading {
        use reply::*;
        let has = |bit: u32| bits & bit != 0;
        let value = (bits >> BILL_SHIFT & 7).checked_sub(1).map(|place| DOLLARS[place as usize]);
        let paper = extra.or(value.map(|dollars| Paper::dollars(Some(dollars))));
        self.has_powered_up |= has(POWERING_UP);
        self.has_time_outs &= !has(POWERING_UP);
        // With more paper in escrow already, the value is that one's.
        let stacked = paper.filter(|_| !has(ESCROW));
        let ending = match () {
            () if has(STACKED) && has(CHEATED | REJECTED | RETURNED) => Some(Ending::Unvouched),
            () if has(STACKED) && self.has_powered_up && stacked.is_none() => {
                Some(Ending::Unvouched)
            }
            () if has(STACKED) => Some(Ending::Stacked(stacked)),
            () if has(CHEATED) => Some(Ending::Cheated),
            () if has(REJECTED) => Some(Ending::Rejected),
            () => has(RETURNED).then_some(Ending::Returned),
        };
        let faults = [
            (has(JAM | STALLED), Fault::Jam),
            (has(FULL), Fault::BoxFull),
            (!has(BOX_IN | POWERING_UP), Fault::BoxOut),
            (has(PATH_OPEN), Fault::PathOpen),
            (has(FAILED), Fault::Failed),
        ];
        let is_busy = has(ACCEPTING | STACKING | RETURNING | PAUSED | POWERING_UP);
        let path = match () {
            () if has(ESCROW) => Path::Escrow(Some(paper.unwrap_or(Paper::Unknown))),
            () if has(IDLE) && !is_busy => Path::Empty,
            () => Path::Busy,
        };
        self.has_powered_up &= path == Path::Busy;
        let faults = faults.into_iter().filter_map(|(has, fault)| has.then_some(fault)).collect();
        Reading { ending, path, faults }
    }
}

/// A reply's six bytes, and the paper that an extended one describes.
fn split(kind: u8, data: &[u8]) -> Option<([u8; 6], Option<Paper>)> {
    if kind == kind::REPLY {
        return Some((data.try_into().ok()?, None));
    }
    let (subtype, data) = data.split_first().filter(|_| kind == kind::EXTENDED)?;
    let (six, rest) = data.split_first_chunk()?;
    let paper = match (*subtype, rest.len()) {
        (kind::BARCODE, assumed::BARCODE_LENGTH) => {
            rest.split(|&byte| byte == assumed::BARCODE_FILL).next().map(Paper::barcode)
        }
        (kind::NOTE, 18) if rest.iter().all(|&byte| byte == 0) => None,
        (kind::NOTE, 18) => Some(Paper::dollars(note(&rest[1..10]))),
        (kind::TIME_OUTS, 0) => None,
        _ => return None,
    };
    Some((*six, paper))
}

/// `USD002+01` is $20.
fn note(text: &[u8]) -> Option<u64> {
    let (base, power) = str::from_utf8(text).ok()?.strip_prefix("USD")?.split_once('+')?;
    let dollars = base.parse::<u64>().ok()?.checked_mul(10_u64.checked_pow(power.parse().ok()?)?);
    dollars.filter(|dollars| DOLLARS.contains(dollars))
}

impl Validator for Ebds {
    fn ask(&mut self, wish: Wish) -> Vec<u8> {
        let (poll, toggle) = (self.poll(wish), u8::from(self.toggle));
        if wish.resets {
            self.unanswered = None;
            return frame(kind::AUXILIARY, &RESET);
        }
        let is_idle = self.fresh_path.take() == Some(Path::Empty);
        let is_unknown = |(sent, tries): &(Vec<u8>, u32)| {
            parts(sent).0 == kind::EXTENDED && *tries >= TRIES_AT_TIME_OUTS
        };
        let (sent, tries) = match self.unanswered.take() {
            Some(last) if !is_unknown(&last) => last,
            None if is_idle && !self.has_time_outs => {
                self.has_time_outs = true;
                let data = [&[kind::TIME_OUTS], &poll[..], &assumed::ESCROW_SECONDS].concat();
                (frame(kind::EXTENDED | toggle, &data), 0)
            }
            last => (frame(kind::POLL | toggle, &poll), last.map_or(0, |(_, tries)| tries)),
        };
        self.unanswered = Some((sent.clone(), tries.saturating_add(1)));
        sent
    }

    fn hear(&mut self, bytes: &[u8]) -> Vec<Reading> {
        let frames = self.deframer.feed(bytes, START, is_whole);
        let reply = frames
            .iter()
            .map(|frame| parts(frame))
            .find_map(|(kind, toggle, data)| split(kind, data).filter(|_| toggle == self.toggle));
        let Some(([a, b, c, d, model, revision], paper)) = reply else { return Vec::new() };
        let Some((_, tries)) = self.unanswered.take() else { return Vec::new() };
        let reading = self.read(u32::from_le_bytes([a, b, c, d]), paper);
        let is_first = self.model_and_revision.replace([model, revision]).is_none();
        let may_be_old = assumed::REPEATS_ITS_REPLY && (is_first || tries > 1);
        self.fresh_path = (!may_be_old).then_some(reading.path);
        self.toggle = !self.toggle;
        vec![reading]
    }

    fn mark(&self) -> u8 {
        u8::from(self.toggle) | u8::from(self.has_powered_up) << 1
    }

    fn version(&self) -> Option<String> {
        let [model, revision] = self.model_and_revision?;
        Some(format!("model {model}, revision {revision}"))
    }
}

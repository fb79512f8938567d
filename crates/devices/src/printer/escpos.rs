//! ESC/POS, for receipt printers with 80 mm paper.

use super::{Job, Printer, PrinterTrouble, Status, trouble_among};
use crate::{Slip, assumed::escpos as assumed, legible, slip::lines};

/// Each is answered at once with one byte, even in the middle of a job.
const ASK: [u8; 12] = [0x10, 0x04, 1, 0x10, 0x04, 2, 0x10, 0x04, 3, 0x10, 0x04, 4];
const START_CENTRED: [u8; 5] = [0x1B, 0x40, 0x1B, 0x61, 0x01];
const LARGE: [u8; 6] = [0x1B, 0x45, 0x01, 0x1D, 0x21, 0x11];
const USUAL: [u8; 6] = [0x1B, 0x45, 0x00, 0x1D, 0x21, 0x00];
/// 120 dots high, 3 to a narrow bar, with no digits of its own; then 18 of interleaved 2 of 5.
const BARCODE: [u8; 13] =
    [0x1D, 0x68, 0x78, 0x1D, 0x77, 0x03, 0x1D, 0x48, 0x00, 0x1D, 0x6B, 0x46, 0x12];
const FEED_AND_CUT: [u8; 4] = [0x1D, 0x56, 0x42, 0x00];
/// It is answered only in its turn, which is when all before it is on paper.
const CONFIRM: [u8; 3] = [0x1D, 0x72, 0x01];
/// No text, however long, makes more lines than this.
const MOST_LINES: usize = 4;

/// The bits of the four status bytes, read as one number with the first lowest.
pub(crate) mod flag {
    pub const ALWAYS: u32 = 0x1212_1212;
    pub const OFFLINE: u32 = 0x08;
    pub const COVER_OPEN: u32 = 0x04 << 8;
    pub const STOPPED_FOR_PAPER: u32 = 0x20 << 8;
    pub const ERROR: u32 = 0x40 << 8;
    pub const CUTTER: u32 = 0x08 << 16;
    pub const FATAL: u32 = 0x20 << 16;
    pub const PAPER_LOW: u32 = 0x0C << 24;
    pub const PAPER_OUT: u32 = 0x60 << 24;
}

#[derive(Default)]
pub(crate) struct EscPos {
    /// What has come of the status that was asked for.
    status: Option<Vec<u8>>,
    /// While there is a job: whether it has been confirmed.
    job: Option<bool>,
    is_online: bool,
    was_asked_its_name: bool,
    name: Option<Vec<u8>>,
    names: Vec<String>,
}

impl EscPos {
    fn read(&mut self, flags: u32) -> Status {
        use flag::*;
        let has = |bits: u32| flags & bits != 0;
        let trouble = trouble_among([
            (has(PAPER_OUT | STOPPED_FOR_PAPER), PrinterTrouble::PaperOut),
            (has(COVER_OPEN), PrinterTrouble::Open),
            (has(CUTTER), PrinterTrouble::Jam),
            (has(OFFLINE | ERROR | FATAL), PrinterTrouble::Failed),
        ]);
        self.is_online = trouble.is_none();
        // A printer with a fault keeps its job, so only silence can say that one was lost.
        let job = (self.job == Some(true)).then_some(Job::Done);
        Status { trouble, is_paper_low: has(PAPER_LOW), is_busy: false, job }
    }

    fn take(&mut self, byte: u8) -> Option<Status> {
        let [opens, closes] = assumed::NAME_BETWEEN;
        if let Some(name) = self.name.take_if(|name| byte == closes || name.len() > 80) {
            self.names.push(legible(&name));
            self.names.truncate(2);
        } else if let Some(name) = &mut self.name {
            name.push(byte);
        } else if byte == opens {
            self.name = Some(Vec::new());
        } else if byte & 0xF0 == 0 {
            self.job = self.job.map(|_| true);
        } else if byte & 0x93 == 0x12 {
            self.status.as_mut()?.push(byte);
            let flags = *self.status.as_ref()?.first_chunk()?;
            self.status = None;
            return Some(self.read(u32::from_le_bytes(flags)));
        }
        None
    }
}

fn text(text: &str, width: usize) -> Vec<u8> {
    let lines = lines(text, width).into_iter().take(MOST_LINES);
    lines.flat_map(|line| (line + "\n").into_bytes()).collect()
}

fn usual(line: &str) -> Vec<u8> {
    text(line, assumed::COLUMNS)
}

fn large(line: &str) -> Vec<u8> {
    [&LARGE[..], &text(line, assumed::COLUMNS / 2), &USUAL].concat()
}

impl Printer for EscPos {
    fn ask(&mut self) -> Vec<u8> {
        // A line that dies can look like a confirmation, so one counts only if a status follows it.
        if self.status.replace(Vec::new()).is_some() {
            (self.job, self.name) = (self.job.map(|_| false), None);
        }
        let asks_name = self.is_online && self.job.is_none() && !self.was_asked_its_name;
        self.was_asked_its_name |= asks_name;
        [if asks_name { &assumed::IDENTIFY[..] } else { &[] }, &ASK].concat()
    }

    fn print(&mut self, slip: &Slip) -> Vec<u8> {
        self.job = Some(false);
        let barcode = slip.barcode.map(|it| [&BARCODE, it.reveal().as_bytes(), b"\n"].concat());
        let parts = [
            START_CENTRED.to_vec(),
            slip.place.iter().flat_map(|line| usual(line)).collect(),
            b"\n".to_vec(),
            large(slip.title()),
            large(if slip.is_reprint { "REPRINT" } else { "" }),
            b"\n".to_vec(),
            barcode.unwrap_or_default(),
            usual(&slip.number()),
            large(&slip.amount()),
            usual(&slip.words()),
            usual(&slip.note),
            b"\n".to_vec(),
            usual(&slip.date_and_time().join(" ")),
            usual(&slip.serial),
            usual(&slip.machine),
            usual(&if slip.expiry.is_empty() {
                String::new()
            } else {
                format!("Expires: {}", slip.expiry)
            }),
            [&FEED_AND_CUT[..], &CONFIRM].concat(),
        ];
        parts.concat()
    }

    fn forget(&mut self) {
        self.job = None;
    }

    fn hear(&mut self, bytes: &[u8]) -> Option<Status> {
        bytes.iter().fold(None, |status, &byte| self.take(byte).or(status))
    }

    fn version(&self) -> Option<String> {
        (!self.names.is_empty()).then(|| self.names.join(", "))
    }
}

//! TCL, the language of casinos' ticket printers. A ticket is the fields of a template in the printer.

use super::{Job, Printer, PrinterTrouble, Status, trouble_among};
use crate::{
    Kind, Slip,
    assumed::tcl as assumed,
    legible,
    slip::{lines, plain},
};

pub(crate) const ASK: &[u8] = b"^Se|^";
pub(crate) const CLEAR: &[u8] = b"^C|^";
const STATUS_LENGTH: usize = 29;
const XON_XOFF: [u8; 2] = [0x11, 0x13];

/// The bits of the five flag bytes, read as one number with the first lowest.
pub(crate) mod flag {
    use super::assumed;

    pub const ALWAYS: u64 = 0x40_4040_4040;
    pub const BUSY: u64 = 0x20;
    pub const ANY_ERROR: u64 = 0x10;
    pub const HEAD_UP: u64 = 0x08;
    pub const PAPER_OUT: u64 = 0x04;
    /// The head, the voltage, heat, fonts, flash, being offline, the wrong paper, plain-text mode.
    pub const BROKEN: u64 = 0x03 | 0x20 << 8 | 0x17 << 16 | 0x08 << 24;
    pub const NO_TEMPLATE: u64 = 0x10 << 8;
    /// That, a field, loading, the buffer, the job's size, a command.
    pub const BAD_JOB: u64 = 0x1F << 8 | 0x20 << 16;
    pub const CUTTER: u64 = 0x04 << 24;
    pub const JAM: u64 = 0x02 << 24;
    pub const PAPER_LOW: u64 = 0x01 << 24;
    pub const BARCODE_PRINTED: u64 = (assumed::BARCODE_PRINTED as u64) << 32;
    pub const TOP_OF_FORM: u64 = (assumed::TOP_OF_FORM as u64) << 32;
    pub const DRAWER_OPEN: u64 = (assumed::DRAWER_OPEN as u64) << 32;
    pub const WAS_RESET: u64 = (assumed::WAS_RESET as u64) << 32;
}

pub(crate) struct Tcl {
    template: char,
    heard: Vec<u8>,
    flags: u64,
    job: Option<Progress>,
    version: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    /// The flags may still speak of the ticket before.
    Sent,
    Begun,
}

impl Tcl {
    pub fn new(template: char) -> Self {
        Self { template, heard: Vec::new(), flags: 0, job: None, version: None }
    }

    fn read(&mut self, flags: u64) -> Status {
        use flag::*;
        let has = |bits: u64| flags & bits != 0;
        let trouble = trouble_among([
            (has(PAPER_OUT), PrinterTrouble::PaperOut),
            (has(HEAD_UP | DRAWER_OPEN), PrinterTrouble::Open),
            (has(JAM | CUTTER), PrinterTrouble::Jam),
            (has(BAD_JOB), PrinterTrouble::RefusesJob),
            (has(BROKEN | ANY_ERROR), PrinterTrouble::Failed),
        ]);
        let is_reset = flags & !self.flags & WAS_RESET != 0;
        self.flags = flags;
        self.job = self.job.map(|progress| if has(BUSY) { Progress::Begun } else { progress });
        let is_out = !has(BUSY) && has(TOP_OF_FORM) && has(BARCODE_PRINTED);
        let job = match self.job {
            Some(_) if trouble.is_some() || is_reset => Some(Job::Failed),
            Some(Progress::Begun) if is_out => Some(Job::Done),
            _ => None,
        };
        Status { trouble, is_paper_low: has(PAPER_LOW), is_busy: has(BUSY), job }
    }
}

/// The marks that frame a command become spaces.
fn field_lines(text: &str) -> [String; 2] {
    let plain = plain(text).replace(['^', '|', '~'], " ");
    let mut lines = lines(&plain, assumed::LONGEST_FIELD).into_iter();
    [lines.next(), lines.next()].map(Option::unwrap_or_default)
}

fn fields(slip: &Slip) -> [String; 17] {
    let [first, second] = match slip.kind {
        Kind::CashOut if slip.note.is_empty() => field_lines(&slip.words()),
        _ => [slip.title().into(), slip.note.clone()],
    };
    let mark = if slip.is_reprint { "REPRINT " } else { "" };
    let ([name, street, town], [date, time]) = (slip.place.clone(), slip.date_and_time());
    let digits = slip.barcode.map_or_else(|| "0".repeat(18), |barcode| barcode.reveal());
    let blank = String::new;
    let fields = [
        slip.number(),
        name,
        street,
        town,
        blank(),
        blank(),
        slip.number(),
        date,
        time,
        format!("{mark}{}", slip.serial),
        first,
        second,
        slip.amount(),
        blank(),
        slip.expiry.clone(),
        slip.machine.clone(),
        digits,
    ];
    fields.map(|text| field_lines(&text)).map(|[line, _]| line)
}

impl Printer for Tcl {
    /// An error stays until it is cleared, and comes back if its cause is still there.
    fn ask(&mut self) -> Vec<u8> {
        if self.job.is_some() { ASK.to_vec() } else { [CLEAR, ASK].concat() }
    }

    fn print(&mut self, slip: &Slip) -> Vec<u8> {
        let is_clear = self.flags & flag::BARCODE_PRINTED == 0;
        self.job = Some(if is_clear { Progress::Begun } else { Progress::Sent });
        format!("^P|{}|1|{}|^", self.template, fields(slip).join("|")).into_bytes()
    }

    fn forget(&mut self) {
        self.job = None;
    }

    /// By offset, since a flag byte can be a bar.
    fn hear(&mut self, bytes: &[u8]) -> Option<Status> {
        self.heard.extend(bytes.iter().filter(|byte| !XON_XOFF.contains(byte)));
        let is_status = |it: &&[u8]| {
            let is_flag = |place: usize| it[place] & 0xC0 == 0x40 && it[place - 1] == b'|';
            it.starts_with(b"*S|") && it.ends_with(b"|*") && (15..=23).step_by(2).all(is_flag)
        };
        let latest = self.heard.windows(STATUS_LENGTH).rfind(is_status).map(<[u8]>::to_vec);
        self.heard.drain(..self.heard.len().saturating_sub(STATUS_LENGTH - 1));
        let status = latest?;
        self.version = Some(legible(&status[5..14]));
        let flags = status[15..=23].iter().step_by(2).rev();
        Some(self.read(flags.fold(0, |flags, &byte| flags << 8 | u64::from(byte))))
    }

    fn version(&self) -> Option<String> {
        self.version.clone()
    }
}

//! What a printer's protocol has to do. Another maker is one more file here, and a name below.

pub(crate) mod escpos;
pub(crate) mod tcl;

use std::fmt;

use serde::Deserialize;

use crate::{Slip, Wiring, assumed};

pub trait Printer: Send + Sync {
    /// Asks for the status. An earlier question that is still unanswered is given up.
    fn ask(&mut self) -> Vec<u8>;

    /// Starts a job, which each status then speaks of until it has ended or is forgotten.
    fn print(&mut self, slip: &Slip) -> Vec<u8>;

    fn forget(&mut self);

    fn hear(&mut self, bytes: &[u8]) -> Option<Status>;

    fn version(&self) -> Option<String>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PrinterProtocol {
    Tcl,
    #[serde(alias = "escpos", alias = "esc/pos")]
    EscPos,
}

impl PrinterProtocol {
    pub const ALL: [Self; 2] = [Self::Tcl, Self::EscPos];

    /// Only TCL has templates, which differ by firmware.
    pub fn start(self, template: Option<char>) -> Box<dyn Printer> {
        match self {
            Self::Tcl => Box::new(tcl::Tcl::new(template.unwrap_or(assumed::tcl::TEMPLATE))),
            Self::EscPos => Box::new(escpos::EscPos::default()),
        }
    }

    pub fn wiring(self) -> Wiring {
        let (baud, has_xon_xoff) = match self {
            Self::Tcl => (38_400, assumed::tcl::HAS_XON_XOFF),
            Self::EscPos => (assumed::escpos::BAUD, false),
        };
        Wiring { baud, has_seven_bits: false, has_even_parity: false, has_xon_xoff }
    }
}

impl fmt::Display for PrinterProtocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tcl => "TCL",
            Self::EscPos => "ESC/POS",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Status {
    pub trouble: Option<PrinterTrouble>,
    pub is_paper_low: bool,
    /// Paper is moving, for this job or an earlier one.
    pub is_busy: bool,
    /// Once it has ended.
    pub job: Option<Job>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Done,
    Failed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PrinterTrouble {
    PaperOut,
    Open,
    Jam,
    /// It has no such template, or does not like what was sent.
    RefusesJob,
    Failed,
    Silent,
}

/// As the end of a sentence that starts "The printer".
impl fmt::Display for PrinterTrouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PaperOut => "is out of paper",
            Self::Open => "is open",
            Self::Jam => "is jammed",
            Self::RefusesJob => "refuses the ticket, and may not have its template",
            Self::Failed => "has a fault",
            Self::Silent => "is not answering",
        })
    }
}

/// The first that holds.
fn trouble_among<const N: usize>(all: [(bool, PrinterTrouble); N]) -> Option<PrinterTrouble> {
    all.into_iter().find_map(|(holds, trouble)| holds.then_some(trouble))
}

//! Bill validators and ticket printers. Bytes go in, and bytes and errands come out.
//!
//! A [`Validator`] or a [`Printer`] is one maker's protocol, and no more. What has to hold whoever
//! the maker is lies in the [`Acceptor`] and the [`Spooler`]. Their owner gives each a turn every
//! [`TURN`], sends what it says, and feeds it what comes back. They count turns and read no clock,
//! so a process that was held up does not take its device for dead.
//!
//! None of this has met real hardware. What is unconfirmed is in `assumed.rs`.

mod acceptor;
mod assumed;
pub mod emulator;
mod printer;
mod slip;
mod spooler;
#[cfg(test)]
mod tests;
mod validator;

pub use acceptor::{Acceptor, Answer, BillStage, Errand, Fault, Issuer, Memory, Seat};
pub use assumed::TURN;
pub use boxman_sas::Barcode;
pub use printer::{Job, Printer, PrinterProtocol, PrinterTrouble, Status};
pub use slip::{Kind, Slip};
pub use spooler::{Health, Outcome, Spooler};
pub use validator::{
    Ending, Order, Paper, Path, Reading, Takes, Validator, ValidatorProtocol, Wish,
};

/// The bills that there are.
pub const DOLLARS: [u64; 7] = [1, 2, 5, 10, 20, 50, 100];

/// How a protocol wants its serial line. Each has one stop bit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wiring {
    pub baud: u32,
    pub has_seven_bits: bool,
    pub has_even_parity: bool,
    pub has_xon_xoff: bool,
}

/// What a device says of itself, fit for a terminal or a log.
fn legible(bytes: &[u8]) -> String {
    let shown = bytes.iter().filter(|byte| (b' '..=b'~').contains(byte)).take(80);
    String::from_iter(shown.copied().map(char::from)).trim().to_owned()
}

//! A printer's end of ESC/POS, as far as the driver uses it. With a fault it keeps its job.

use std::{mem::take, time::Duration};

use super::{Device, press::Press};
use crate::{PrinterTrouble, assumed::escpos as assumed, legible, printer::escpos::flag};

const BUFFER: usize = 4096;

pub(super) struct EscPos {
    press: Press,
    /// What waits for its turn.
    buffer: Vec<u8>,
    /// How much has come of a question that is answered at once.
    question: usize,
    line: Vec<u8>,
    lines: Vec<String>,
}

impl EscPos {
    pub fn new(press: Press) -> Self {
        Self { press, buffer: Vec::new(), question: 0, line: Vec::new(), lines: Vec::new() }
    }

    fn status(&self) -> [u8; 4] {
        use flag::*;
        let trouble = match self.press.trouble {
            Some(PrinterTrouble::PaperOut) => OFFLINE | STOPPED_FOR_PAPER | PAPER_OUT | PAPER_LOW,
            Some(PrinterTrouble::Open) => OFFLINE | COVER_OPEN,
            Some(PrinterTrouble::Jam) => OFFLINE | ERROR | CUTTER,
            Some(_) => OFFLINE | ERROR | FATAL,
            None => 0,
        };
        (ALWAYS | trouble | if self.press.is_paper_low { PAPER_LOW } else { 0 }).to_le_bytes()
    }

    fn work(&mut self) -> Vec<u8> {
        let mut said = Vec::new();
        while !self.press.is_busy() && self.press.trouble.is_none() {
            let length = match self.buffer[..] {
                [0x1B, 0x40, ..] => 2,
                [0x1D, 0x56, ..] => 4,
                [0x1D, 0x6B, _, digits, ..] => 4 + usize::from(digits),
                [0x1D, 0x6B, ..] => 4,
                [0x1B | 0x1D, ..] => 3,
                _ => 1,
            };
            if length > self.buffer.len() {
                break;
            }
            let [opens, closes] = assumed::NAME_BETWEEN;
            match Vec::from_iter(self.buffer.drain(..length))[..] {
                [0x1B, 0x40] => (self.line, self.lines) = Default::default(),
                [0x1D, 0x56, ..] => self.press.start(take(&mut self.lines)),
                [0x1D, 0x6B, _, _, ref digits @ ..] => {
                    self.lines.push(format!("barcode {}", legible(digits)));
                }
                [0x1D, 0x72, _] => said.push(if self.press.is_paper_low { 0x03 } else { 0 }),
                [0x1D, 0x49, 0x43] => said.extend([&[opens], &b"EMULATOR"[..], &[closes]].concat()),
                [0x1D, 0x49, _] => said.extend([opens, b'1', closes]),
                [b'\n'] if !self.line.is_empty() => self.lines.push(legible(&take(&mut self.line))),
                [byte @ b' '..=b'~'] if self.line.len() < BUFFER => self.line.push(byte),
                _ => {}
            }
            self.lines.truncate(BUFFER);
        }
        said
    }
}

impl Device for EscPos {
    fn advance(&mut self, now: Duration) -> Vec<u8> {
        let was_busy = self.press.is_busy();
        // Whoever clears a jam that has torn the paper switches the printer off to do it.
        if !self.press.advance(now) && was_busy && !self.press.is_busy() {
            self.buffer.clear();
        }
        self.work()
    }

    fn hear(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut said = Vec::new();
        for &byte in bytes {
            match (take(&mut self.question), byte) {
                (_, 0x10) => self.question = 1,
                (1, 0x04) => self.question = 2,
                (2, 1..=4) => said.push(self.status()[usize::from(byte) - 1]),
                _ if self.buffer.len() < BUFFER => self.buffer.push(byte),
                _ => {}
            }
            said.extend(self.work());
        }
        said
    }

    fn power_cycle(&mut self) {
        self.press.spoil();
        *self = Self::new(take(&mut self.press));
    }

    fn obey(&mut self, words: &[&str]) -> bool {
        self.press.obey(words)
    }

    fn news(&mut self) -> Vec<String> {
        take(&mut self.press.news)
    }
}

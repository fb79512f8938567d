//! A printer's end of TCL. It has one template, and a fault loses the job.

use std::{mem::take, time::Duration};

use super::{Device, press::Press};
use crate::{
    PrinterTrouble,
    assumed::tcl as assumed,
    printer::tcl::{ASK, CLEAR, flag},
};

const LONGEST_COMMAND: usize = 2048;
const BAD_FIELD: u64 = 0x08 << 8;
const BAD_COMMAND: u64 = 0x20 << 16;
const HEAD_FAILED: u64 = 0x02;

pub(super) struct Tcl {
    press: Press,
    command: Vec<u8>,
    /// The flags that stay until they are cleared.
    latched: u64,
}

impl Tcl {
    pub fn new(press: Press) -> Self {
        Self { press, command: Vec::new(), latched: flag::WAS_RESET }
    }

    fn status(&self) -> Vec<u8> {
        let trouble = match self.press.trouble {
            Some(PrinterTrouble::PaperOut) => flag::PAPER_OUT | flag::ANY_ERROR,
            Some(PrinterTrouble::Open) => flag::HEAD_UP | flag::ANY_ERROR,
            Some(PrinterTrouble::Jam) => flag::JAM | flag::ANY_ERROR,
            Some(_) => HEAD_FAILED | flag::ANY_ERROR,
            None => 0,
        };
        let motion = if self.press.is_busy() { flag::BUSY } else { flag::TOP_OF_FORM };
        let paper = if self.press.is_paper_low { flag::PAPER_LOW } else { 0 };
        let flags = (flag::ALWAYS | self.latched | trouble | motion | paper).to_le_bytes();
        let flags = Vec::from_iter(flags[..5].iter().flat_map(|&byte| [byte, b'|']));
        [b"*S|0|EMULATOR1|", &flags[..], b"P0|*"].concat()
    }

    fn run(&mut self, command: &[u8]) -> Vec<u8> {
        let text = String::from_utf8_lossy(command);
        match Vec::from_iter(text.split('|'))[..] {
            _ if command == ASK => return self.status(),
            _ if command == CLEAR => self.latched = 0,
            ["^P", template, ..] if template != assumed::TEMPLATE.to_string() => {
                self.latched |= flag::NO_TEMPLATE | flag::ANY_ERROR;
            }
            ["^P", _, "1", ref fields @ .., barcode, "^"] if fields.len() == 16 => {
                let shown = fields[1..].iter().filter(|field| !field.is_empty());
                let barcode = format!("barcode {barcode}");
                self.press.start(shown.map(|&field| field.into()).chain([barcode]).collect());
            }
            ["^P", ..] => self.latched |= BAD_FIELD | flag::ANY_ERROR,
            _ => self.latched |= BAD_COMMAND | flag::ANY_ERROR,
        }
        Vec::new()
    }
}

impl Device for Tcl {
    fn advance(&mut self, now: Duration) -> Vec<u8> {
        if self.press.trouble.is_some() {
            self.press.spoil();
        }
        if self.press.advance(now) {
            self.latched |= flag::BARCODE_PRINTED;
        }
        Vec::new()
    }

    fn hear(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut said = Vec::new();
        for &byte in bytes {
            if byte == b'^' && self.command.ends_with(b"|") {
                let command = [take(&mut self.command), vec![byte]].concat();
                said.extend(self.run(&command));
            } else if byte == b'^' {
                self.command = vec![byte];
            } else if (1..LONGEST_COMMAND).contains(&self.command.len()) {
                self.command.push(byte);
            }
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

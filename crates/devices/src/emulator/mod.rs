//! The devices' ends of their lines, which misbehave to order. They rest on the same beliefs as the drivers.

mod ebds;
mod escpos;
mod id003;
mod press;
mod tcl;
mod transport;

use std::time::Duration;

pub use press::PRINTER_ORDERS;
pub use transport::VALIDATOR_ORDERS;

use crate::{Paper, PrinterProtocol, ValidatorProtocol};

pub const LINE_ORDERS: &str = "\
Orders for any device, one a line on standard input:
  cut, join      Cut the line, and join it again
  garble         Spoil the next reply
  power-cycle    Switch the device off and on";

/// A device behind its protocol.
trait Device: Send {
    fn advance(&mut self, now: Duration) -> Vec<u8>;
    fn hear(&mut self, bytes: &[u8]) -> Vec<u8>;
    fn power_cycle(&mut self);
    /// Whether it knows the order.
    fn obey(&mut self, words: &[&str]) -> bool;
    fn news(&mut self) -> Vec<String>;

    fn in_box(&self) -> &[Paper] {
        &[]
    }
}

pub struct Emulator {
    device: Box<dyn Device>,
    is_cut: bool,
    garbles: bool,
}

impl Emulator {
    fn of(device: Box<dyn Device>) -> Self {
        Self { device, is_cut: false, garbles: false }
    }

    /// Paper takes `step` to move from one place to the next.
    pub fn validator(protocol: ValidatorProtocol, step: Duration) -> Self {
        let transport = transport::Transport::new(step);
        Self::of(match protocol {
            ValidatorProtocol::Ebds => Box::new(ebds::Ebds::new(transport)),
            ValidatorProtocol::Id003 => Box::new(id003::Id003::new(transport)),
        })
    }

    /// A job takes `step`.
    pub fn printer(protocol: PrinterProtocol, step: Duration) -> Self {
        let press = press::Press::new(step);
        Self::of(match protocol {
            PrinterProtocol::Tcl => Box::new(tcl::Tcl::new(press)),
            PrinterProtocol::EscPos => Box::new(escpos::EscPos::new(press)),
        })
    }

    /// Lets time pass, takes what came down the line, if anything, and gives what goes back.
    pub fn hear(&mut self, bytes: &[u8], now: Duration) -> Vec<u8> {
        let mut said = self.device.advance(now);
        if self.is_cut {
            return Vec::new();
        }
        said.extend(self.device.hear(bytes));
        if let Some(last) = said.last_mut().filter(|_| self.garbles) {
            *last ^= 0x81;
            self.garbles = false;
        }
        said
    }

    /// Whether it knows the order.
    pub fn obey(&mut self, order: &str) -> bool {
        match Vec::from_iter(order.split_whitespace())[..] {
            ["cut"] => self.is_cut = true,
            ["join"] => self.is_cut = false,
            ["garble"] => self.garbles = true,
            ["power-cycle"] => self.device.power_cycle(),
            ref words => return self.device.obey(words),
        }
        true
    }

    /// What somebody who stood by would have seen since the last call, a line for each thing.
    pub fn news(&mut self) -> Vec<String> {
        self.device.news()
    }

    pub fn in_box(&self) -> &[Paper] {
        self.device.in_box()
    }
}

//! The dome's end of the wire, on a pty or a socket, with faults to order.

mod firmware;
mod order;

use std::{
    io,
    time::{Duration, Instant},
};

use boxman_engine::Dice;
pub use boxman_port::Plug;
use fastrand::Rng;
use firmware::Firmware;
use order::Kind;
pub use order::{ORDERS, Order};

use crate::protocol::{Deframer, Key, random};

pub struct Emulator {
    firmware: Firmware,
    deframer: Deframer,
    plug: Plug,
}

impl Emulator {
    pub fn new(plug: Plug, key: Key, throw_time: Duration, seed: Option<u64>) -> io::Result<Self> {
        let fresh = || random().map(u64::from_be_bytes).map_err(io::Error::other);
        let (dice, chance) =
            (Rng::with_seed(seed.map_or_else(fresh, Ok)?), Rng::with_seed(fresh()?));
        let firmware = Firmware::new(key, throw_time, dice, chance);
        Ok(Self { firmware, deframer: Deframer::default(), plug })
    }

    pub fn obey(&mut self, Order(order): Order) -> io::Result<()> {
        self.firmware.obey(order, Instant::now());
        if order == Kind::HangUp { self.plug.hang_up() } else { Ok(()) }
    }

    /// Answers the service until it has thrown, and gives the pop's number and the true faces.
    /// It can be cancelled at any point and called again.
    pub async fn next_throw(&mut self) -> io::Result<(u64, Dice)> {
        while self.firmware.thrown.is_empty() {
            for frame in self.deframer.feed(&self.plug.receive().await?) {
                self.plug.send(self.firmware.answer(&frame, Instant::now()));
            }
        }
        let (number, [first, second]) = self.firmware.thrown.remove(0);
        Ok((number, Dice { first, second }))
    }
}

//! A small SAS host, for installers and tests. It keeps books of its own, in memory.
//!
//! It is written from the same understanding of SAS as Boxman's machine, so agreeing with it proves
//! nothing about any casino's host.

mod exceptions;
mod orders;
mod tickets;
mod transfers;
mod wire;

use std::{collections::BTreeMap, io};

use boxman_engine::Cents;
use boxman_sas::{Barcode, fields::Fields};
use boxman_sas_line::Line;
pub use orders::{ORDERS, Order};
pub use tickets::{Ticket, TicketState};
pub use wire::{Shape, Wire};

pub struct Host {
    pub wire: Wire,
    pub books: Books,
    /// Whether it gives cash-outs their numbers, and pays its tickets.
    validates: bool,
    redeems: bool,
    /// What it will pay for the next ticket that it does not know.
    stranger: Option<u64>,
    machines: BTreeMap<u8, Machine>,
    luck: fastrand::Rng,
    say: Box<dyn FnMut(u8, String) + Send>,
}

/// In cents.
#[derive(Debug, Default)]
pub struct Books {
    pub tickets: BTreeMap<Barcode, Ticket>,
    /// By transfer, to machines and from them.
    pub sent: u64,
    pub received: u64,
}

/// What the host has under way with one address.
#[derive(Default)]
struct Machine {
    is_answering: bool,
    /// It may take a ticket's record for read, though no reply got here.
    has_lost_record: bool,
    /// The ticket in its escrow, and the verdict on that.
    redeeming: Option<(Barcode, u8, u64)>,
    transfer: Option<transfers::Transfer>,
}

fn dollars(cents: u64) -> String {
    i64::try_from(cents).ok().and_then(Cents::new).unwrap_or_default().pretty()
}

impl Host {
    /// `say` is given an address, and a line about it. Tickets' numbers and transfers' names come from `luck`.
    pub fn new(
        wire: Wire,
        luck: fastrand::Rng,
        say: impl FnMut(u8, String) + Send + 'static,
    ) -> Self {
        let (books, stranger, machines) = Default::default();
        Self {
            wire,
            books,
            validates: true,
            redeems: true,
            stranger,
            machines,
            luck,
            say: Box::new(say),
        }
    }

    /// Goes on with all that is open, on another connection.
    pub fn reconnect(&mut self, line: Line) {
        self.wire.line = line;
    }

    fn machine(&mut self, address: u8) -> &mut Machine {
        self.machines.entry(address).or_default()
    }

    fn say(&mut self, address: u8, line: impl Into<String>) {
        (self.say)(address, line.into());
    }

    pub fn is_answering(&self, address: u8) -> bool {
        self.machines.get(&address).is_some_and(|machine| machine.is_answering)
    }

    /// Whether a transfer or a ticket's redemption has yet to end there.
    pub fn is_busy(&self, address: u8) -> bool {
        self.machines
            .get(&address)
            .is_some_and(|it| it.transfer.is_some() || it.redeeming.is_some())
    }

    /// One general poll, and whatever follows from it. Says whether the machine had anything to tell.
    pub async fn visit(&mut self, address: u8) -> io::Result<bool> {
        if !self.is_answering(address) && !self.greet(address).await? {
            return Ok(false);
        }
        let Some(code) = self.wire.general_poll(address).await? else {
            self.machine(address).is_answering = false;
            self.say(address, "does not answer");
            return Ok(false);
        };
        self.follow_up(address, code).await?;
        if self.machine(address).has_lost_record {
            self.read_every_record(address).await?;
        }
        if self.machine(address).redeeming.is_some() {
            self.settle_ticket(address).await?;
        }
        if self.machine(address).transfer.is_some() {
            self.settle_transfer(address).await?;
        }
        Ok(code != 0)
    }

    /// Turns off real-time events, which an earlier host may have left on, and asks for the asset number.
    async fn greet(&mut self, address: u8) -> io::Result<bool> {
        if !self.wire.set(address, 0x0E, Fields::new().byte(0)).await? {
            return Ok(false);
        }
        let asset = self.read_asset(address).await?;
        let name = asset.map_or(String::new(), |asset| format!(", as asset {asset}"));
        self.machine(address).is_answering = true;
        self.say(address, format!("answers{name}"));
        Ok(true)
    }
}

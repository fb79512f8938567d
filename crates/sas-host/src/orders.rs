//! What can be typed to a host.

use std::{io, str::FromStr};

use boxman_engine::Cents;
use boxman_sas::fields::{Fields, Reader};

use crate::{
    Host, Shape, TicketState, dollars,
    transfers::{ALL, CASH_OUTS_TO_HOST, SETS_CASH_OUTS, THEN_CASH_OUT},
};

pub const ORDERS: &str = "\
  meters                   read the meters
  lock, unlock             stop the seat's new bets and money, or allow them
  bills on|off             bills and tickets
  game on|off              new bets
  hold SECONDS             keep the seat still for a transfer
  transfer in DOLLARS      move money to the seat
  transfer out DOLLARS|all take free credit back
  cashouts host|ticket     where Cash Out sends the money
  cashout                  cash the seat out, as its button would
  validate on|off          give cash-outs their ticket numbers, or refuse them [on]
  redeem on|off            pay this host's tickets, or refuse them [on]
  redeem DOLLARS           pay this much for the next ticket that it does not know
  tickets                  list the unpaid tickets, with their whole numbers
  reset                    settle the oldest handpay";

/// Each with its code, and whether it is money.
const METERS: [(&str, u8, bool); 12] = [
    ("credits", 0x0C, true),
    ("coin in", 0x00, true),
    ("coin out", 0x01, true),
    ("jackpots", 0x02, true),
    ("drop", 0x24, true),
    ("cancelled", 0x04, true),
    ("bills in", 0x0B, true),
    ("tickets in", 0x15, true),
    ("tickets out", 0x16, true),
    ("cashless in", 0x17, true),
    ("cashless out", 0x18, true),
    ("games", 0x05, false),
];

/// Amounts are cents.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Meters,
    Lock(bool),
    Bills(bool),
    Game(bool),
    Hold {
        seconds: u8,
    },
    TransferIn(u64),
    /// With no amount, all that is free.
    TransferOut(Option<u64>),
    CashOutsToHost(bool),
    CashOut,
    Validate(bool),
    Redeem(bool),
    RedeemStranger(u64),
    Tickets,
    ResetHandpay,
}

impl FromStr for Order {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let cents = |dollars: &str| {
            let cents = dollars.parse::<Cents>().map_err(|why| why.0)?.get().try_into();
            cents
                .ok()
                .filter(|cents| (1..ALL).contains(cents))
                .ok_or("give from $0.01 to $99,999,999".to_owned())
        };
        let line = line.to_lowercase();
        Ok(match Vec::from_iter(line.split_whitespace())[..] {
            ["meters"] => Self::Meters,
            [word @ ("lock" | "unlock")] => Self::Lock(word == "lock"),
            ["bills", word @ ("on" | "off")] => Self::Bills(word == "on"),
            ["game", word @ ("on" | "off")] => Self::Game(word == "on"),
            ["hold", seconds] => {
                let seconds = seconds.parse().ok().filter(|seconds| (1..100).contains(seconds));
                Self::Hold { seconds: seconds.ok_or("give from 1 to 99 seconds")? }
            }
            ["transfer", "in", dollars] => Self::TransferIn(cents(dollars)?),
            ["transfer", "out", "all"] => Self::TransferOut(None),
            ["transfer", "out", dollars] => Self::TransferOut(Some(cents(dollars)?)),
            ["cashouts", word @ ("host" | "ticket")] => Self::CashOutsToHost(word == "host"),
            ["cashout"] => Self::CashOut,
            ["validate", word @ ("on" | "off")] => Self::Validate(word == "on"),
            ["redeem", word @ ("on" | "off")] => Self::Redeem(word == "on"),
            ["redeem", dollars] => Self::RedeemStranger(cents(dollars)?),
            ["tickets"] => Self::Tickets,
            ["reset"] => Self::ResetHandpay,
            _ => return Err("that is no order; type help".into()),
        })
    }
}

impl Host {
    /// A transfer is only begun: [`visit`](Self::visit) until the address is no longer busy.
    pub async fn obey(&mut self, address: u8, order: Order) -> io::Result<()> {
        match order {
            Order::Meters => self.tell_meters(address).await?,
            Order::Tickets => self.tell_tickets(address),
            Order::TransferIn(cents) => self.begin_transfer(address, false, cents, 0),
            Order::TransferOut(cents) => {
                self.begin_transfer(address, true, cents.unwrap_or(ALL), 0)
            }
            Order::CashOut => self.begin_transfer(address, true, 0, THEN_CASH_OUT),
            Order::CashOutsToHost(is_on) => {
                let flags = SETS_CASH_OUTS | if is_on { CASH_OUTS_TO_HOST } else { 0 };
                self.begin_transfer(address, false, 0, flags)
            }
            _ => {
                let is_done = self.switch(address, order).await?;
                self.say(address, if is_done { "done" } else { "did not do it" })
            }
        }
        Ok(())
    }

    /// For an order that ends at once. Says whether it was done.
    async fn switch(&mut self, address: u8, order: Order) -> io::Result<bool> {
        let (wire, none) = (&mut self.wire, Fields::new());
        match order {
            Order::Lock(is_on) => {
                return wire.set(address, if is_on { 0x01 } else { 0x02 }, none).await;
            }
            Order::Bills(is_on) => {
                return wire.set(address, if is_on { 0x06 } else { 0x07 }, none).await;
            }
            Order::Game(is_on) => {
                return wire.set(address, 0x09, none.bcd(1, 2).byte(is_on.into())).await;
            }
            Order::Hold { seconds } => {
                let lock = Some(none.zeros(2).bcd(u64::from(seconds) * 100, 2));
                let status = wire.ask(address, 0x74, lock, Shape::Counted).await?;
                return Ok(status.is_some_and(|status| matches!(status.get(4), Some(0x00 | 0x40))));
            }
            Order::ResetHandpay => {
                return Ok(
                    wire.ask(address, 0x94, Some(none), Shape::Fixed(1)).await? == Some(vec![0])
                );
            }
            Order::Validate(is_on) => self.validates = is_on,
            Order::Redeem(is_on) => self.redeems = is_on,
            Order::RedeemStranger(cents) => (self.redeems, self.stranger) = (true, Some(cents)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Those that it knows, by code. `None` if it is silent or busy.
    pub async fn read_meters(
        &mut self,
        address: u8,
        codes: &[u8],
    ) -> io::Result<Option<Vec<(u8, u64)>>> {
        let asked =
            codes.iter().fold(Fields::new().zeros(2), |it, &code| it.binary(code.into(), 2));
        let reply = self.wire.ask(address, 0x6F, Some(asked.counted()), Shape::Counted).await?;
        Ok(reply.and_then(|reply| {
            let mut reply = Reader(reply.get(2..)?);
            let next = || {
                let ([code, _], size) = (reply.array()?, reply.byte().filter(|&size| size <= 9)?);
                Some((code, reply.bcd(size.into())?))
            };
            Some(std::iter::from_fn(next).collect())
        }))
    }

    async fn tell_meters(&mut self, address: u8) -> io::Result<()> {
        let Some(readings) = self.read_meters(address, &METERS.map(|meter| meter.1)).await? else {
            self.say(address, "gave no meters");
            return Ok(());
        };
        for (name, code, is_money) in METERS {
            for &(_, value) in readings.iter().filter(|reading| reading.0 == code) {
                let value = if is_money { dollars(value) } else { value.to_string() };
                self.say(address, format!("{name:<13}{value:>14}"));
            }
        }
        Ok(())
    }

    fn tell_tickets(&mut self, address: u8) {
        let unpaid = self
            .books
            .tickets
            .iter()
            .filter(|(_, it)| it.is_printed && it.state == TicketState::Unpaid);
        let lines = unpaid
            .map(|(barcode, it)| format!("unpaid: {} for {}", barcode.reveal(), dollars(it.cents)));
        let lines = Vec::from_iter(lines);
        if lines.is_empty() {
            self.say(address, "no ticket is unpaid");
        }
        lines.into_iter().for_each(|line| self.say(address, line));
    }
}

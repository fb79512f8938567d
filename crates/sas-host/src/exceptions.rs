//! What each exception means, and what a host does about it.

use std::io;

use boxman_sas::fields::{Fields, Reader};

use crate::{Host, Shape, dollars};

fn words(code: u8) -> Option<&'static str> {
    Some(match code {
        0x11 => "the dome is open",
        0x12 => "the dome is shut",
        0x17 => "power is on",
        0x18 => "power was lost",
        0x19 => "the bill box's door is open",
        0x1A => "the bill box's door is shut",
        0x1B => "the bill box is out",
        0x1C => "the bill box is in",
        0x20 => "tilt",
        0x27 => "the bill box is full",
        0x28 => "a bill is jammed",
        0x29 => "the validator has failed",
        0x2B => "a bill was rejected",
        0x2C => "a bill was counterfeit",
        0x3C => "its options have changed",
        0x47 => "took $1",
        0x48 => "took $5",
        0x49 => "took $10",
        0x4A => "took $20",
        0x4B => "took $50",
        0x4C => "took $100",
        0x4D => "took $2",
        0x52 => "the handpay is settled",
        0x60 => "the printer does not answer",
        0x61 => "the printer is out of paper",
        0x66 => "Cash Out was pressed",
        0x6F => "is held for a transfer",
        0x70 => "has lost some exceptions",
        0x71 => "calls an attendant",
        0x72 => "no longer calls an attendant",
        0x74 => "the printer is low on paper",
        0x75 => "the printer is off",
        0x76 => "the printer is on",
        0x78 => "the printer is jammed",
        0x7B => "the drop was pulled",
        0x7E => "a game has started",
        0x7F => "the game has ended",
        0x86 => "is out of service",
        _ => return None,
    })
}

impl Host {
    pub(crate) async fn follow_up(&mut self, address: u8, code: u8) -> io::Result<()> {
        match code {
            0x00 => {}
            0x3D => self.read_oldest_record(address).await?,
            0x3F => self.give_validation_id(address).await?,
            0x51 => self.read_handpay(address).await?,
            0x57 => self.give_ticket_number(address).await?,
            0x67 => self.judge_ticket(address).await?,
            0x68 => self.settle_ticket(address).await?,
            0x69 => self.settle_transfer(address).await?,
            0x6A => self.take_cash_out(address),
            _ => {
                self.say(address, words(code).map_or(format!("exception {code:02X}"), String::from))
            }
        }
        Ok(())
    }

    async fn read_handpay(&mut self, address: u8) -> io::Result<()> {
        let record =
            self.wire.ask(address, 0x1B, None, Shape::Fixed(20)).await?.unwrap_or_default();
        let mut record = Reader(&record);
        if let (Some([_, level]), Some(amount @ 1..)) = (record.array(), record.bcd(5)) {
            let kind = if level == 0x80 { "cancelled credit" } else { "a win" };
            self.say(address, format!("handpay of {}, for {kind}", dollars(amount)));
        }
        Ok(())
    }

    /// A machine that has transfers gives it in poll 73, and one that has only tickets in 7B.
    pub(crate) async fn read_asset(&mut self, address: u8) -> io::Result<Option<u32>> {
        let features =
            self.wire.ask(address, 0xA0, Some(Fields::new().zeros(2)), Shape::Fixed(8)).await?;
        let (command, asked, before) = match features.as_deref() {
            Some(&[_, _, _, second, ..]) if second & 0x40 != 0 => {
                (0x73, Fields::new().byte(0xFF), 1)
            }
            Some(&[_, _, first, ..]) if first & 0x10 != 0 => (0x7B, Fields::new().zeros(8), 0),
            _ => return Ok(None),
        };
        let reply = self.wire.ask(address, command, Some(asked.counted()), Shape::Counted).await?;
        Ok(reply.and_then(|reply| Reader(reply.get(before..)?).binary(4)))
    }
}

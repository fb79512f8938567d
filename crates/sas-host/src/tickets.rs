//! Numbering a machine's cash-outs, and paying each ticket once.

use std::io;

use boxman_sas::{
    Barcode,
    fields::{Fields, Reader},
};

use crate::{Host, Shape, dollars};

const SYSTEM: u64 = 1;
const SLOTS: u8 = 31;
const NUMBERS: u64 = 10_u64.pow(16);

const PAYS: u8 = 0x00;
const CANNOT_VALIDATE: u8 = 0x80;
const UNKNOWN: u8 = 0x82;
const PENDING: u8 = 0x83;
const PAID: u8 = 0x84;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    pub cents: u64,
    /// A machine has reported printing it.
    pub is_printed: bool,
    pub state: TicketState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TicketState {
    Unpaid,
    /// A machine has been told that it may take it.
    Promised,
    Paid,
}

fn barcode(digits: u64) -> Option<Barcode> {
    Barcode::parse(&format!("{digits:018}"))
}

fn why_not(status: u8) -> String {
    String::from(match status {
        0x80 => "this host refused it",
        0x84 => "it is over the credit limit",
        0x87 => "the seat cannot take it now",
        0x88 => "this host was too slow",
        0x89 => "the link was down",
        0x8A => "tickets are switched off",
        0x8B => "the validator did not stack it",
        _ => return format!("status {status:02X}"),
    })
}

impl Host {
    pub(crate) async fn give_ticket_number(&mut self, address: u8) -> io::Result<()> {
        let owed = self.wire.ask(address, 0x57, None, Shape::Fixed(6)).await?.unwrap_or_default();
        let mut owed = Reader(&owed);
        let (Some(0), Some(cents)) = (owed.byte(), owed.bcd(5)) else { return Ok(()) };
        let digits = if self.validates { SYSTEM * NUMBERS + self.luck.u64(..NUMBERS) } else { 0 };
        // It may be printed though no answer comes.
        if let Some(barcode) = barcode(digits).filter(|_| self.validates) {
            let ticket = Ticket { cents, is_printed: false, state: TicketState::Unpaid };
            self.books.tickets.insert(barcode, ticket);
        } else {
            self.say(address, format!("is refused a ticket for {}", dollars(cents)));
        }
        self.wire
            .ask(address, 0x58, Some(Fields::new().bcd(digits, 9)), Shape::Fixed(1))
            .await
            .map(drop)
    }

    pub(crate) async fn give_validation_id(&mut self, address: u8) -> io::Result<()> {
        let id = Fields::new().binary(self.luck.u32(1..1 << 24), 3).zeros(3);
        if self.wire.ask(address, 0x4C, Some(id), Shape::Fixed(6)).await?.is_some() {
            self.say(address, "now numbers its own tickets");
        }
        Ok(())
    }

    pub(crate) async fn read_oldest_record(&mut self, address: u8) -> io::Result<()> {
        let is_read = self.read_record(address, 0).await?;
        self.machine(address).has_lost_record |= !is_read;
        Ok(())
    }

    pub(crate) async fn read_every_record(&mut self, address: u8) -> io::Result<()> {
        for slot in 1..=SLOTS {
            if !self.read_record(address, slot).await? {
                return Ok(());
            }
        }
        self.machine(address).has_lost_record = false;
        Ok(())
    }

    /// Says whether the machine answered.
    async fn read_record(&mut self, address: u8, which: u8) -> io::Result<bool> {
        let asked = self.wire.ask(address, 0x4D, Some(Fields::new().byte(which)), Shape::Fixed(31));
        let Some(record) = asked.await? else { return Ok(false) };
        let read = |mut record: Reader<'_>| {
            record.bytes(9)?;
            let (number, cents, _) = (record.bcd(8)?, record.bcd(5)?, record.binary(2)?);
            Some((barcode(record.bcd(1)? * NUMBERS + number)?, cents)).filter(|_| cents > 0)
        };
        if let Some((barcode, cents)) = read(Reader(&record)) {
            let new = Ticket { cents, is_printed: false, state: TicketState::Unpaid };
            if !std::mem::replace(
                &mut self.books.tickets.entry(barcode).or_insert(new).is_printed,
                true,
            ) {
                self.say(address, format!("printed ticket {barcode:?} for {}", dollars(cents)));
            }
        }
        Ok(true)
    }

    pub(crate) async fn judge_ticket(&mut self, address: u8) -> io::Result<()> {
        let offer = self.wire.ask(address, 0x70, None, Shape::Counted).await?.unwrap_or_default();
        let offered = offer.get(7..).and_then(|digits| barcode(Reader(digits).bcd(9)?));
        let Some(barcode) = offered.filter(|_| self.machine(address).redeeming.is_none()) else {
            return Ok(());
        };
        if !self.books.tickets.contains_key(&barcode)
            && let Some(cents) = self.stranger.take()
        {
            let ticket = Ticket { cents, is_printed: false, state: TicketState::Unpaid };
            self.books.tickets.insert(barcode, ticket);
        }
        let (code, cents) = match self.books.tickets.get_mut(&barcode) {
            _ if !self.redeems => (CANNOT_VALIDATE, 0),
            None => (UNKNOWN, 0),
            Some(Ticket { state: TicketState::Promised, .. }) => (PENDING, 0),
            Some(Ticket { state: TicketState::Paid, .. }) => (PAID, 0),
            Some(ticket) => {
                ticket.state = TicketState::Promised;
                (PAYS, ticket.cents)
            }
        };
        self.machine(address).redeeming = Some((barcode, code, cents));
        Ok(())
    }

    /// A ticket that was promised is freed only when the machine says that it did not take it.
    pub(crate) async fn settle_ticket(&mut self, address: u8) -> io::Result<()> {
        let only_ask = Some(Fields::new().byte(0xFF).counted());
        let report =
            self.wire.ask(address, 0x71, only_ask, Shape::Counted).await?.unwrap_or_default();
        let read = |mut report: Reader<'_>| {
            Some((report.byte()?, report.bcd(5)?, report.byte().and(report.bcd(9))?))
        };
        let (Some((status, credited, digits)), Some((asked, code, cents))) =
            (read(Reader(&report)), self.machine(address).redeeming)
        else {
            return Ok(());
        };
        let (state, line) = match status {
            _ if barcode(digits) != Some(asked) => return Ok(()),
            0x20 => {
                let verdict =
                    Fields::new().byte(code).bcd(cents, 5).byte(0).bcd(digits, 9).counted();
                return self.wire.ask(address, 0x71, Some(verdict), Shape::Counted).await.map(drop);
            }
            0x40 => return Ok(()),
            0x00 => (TicketState::Paid, format!("took ticket {asked:?} for {}", dollars(credited))),
            _ => {
                let why = match code {
                    UNKNOWN => "this host does not know it".into(),
                    PAID => "it has been paid".into(),
                    _ => why_not(status),
                };
                (TicketState::Unpaid, format!("gave back ticket {asked:?}: {why}"))
            }
        };
        if let Some(ticket) = self.books.tickets.get_mut(&asked).filter(|_| code == PAYS) {
            ticket.state = state;
        }
        self.machine(address).redeeming = None;
        self.say(address, line);
        Ok(())
    }
}

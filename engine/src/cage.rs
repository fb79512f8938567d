//! The cage: vouchers that can still be spent, and transfers on their way to a seat.

use std::collections::BTreeMap;

use crate::{
    Breach, Cents, Hash, LogName, Machine, Moment, Position, Seat, Session, TransferNumber,
    table::{Purpose, Refusal},
};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cage {
    /// Unpaid vouchers by tag and serial. Two that share a validation number are paid in turn.
    pub vouchers: BTreeMap<(Hash, u64), Voucher>,
    /// The transfers that a table has neither applied nor rejected, as far as the cage has heard.
    pub open: BTreeMap<(LogName, TransferNumber), Redemption>,
    pub counts: BTreeMap<LogName, Counts>,
    pub last_serial: u64,
}

/// The latest transfer that the cage has recorded in each direction for one table.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub to_table: TransferNumber,
    pub from_table: TransferNumber,
}

/// Money that a table has recorded as leaving it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Payout {
    pub table: LogName,
    pub number: TransferNumber,
    pub session: Session,
    pub seat: Seat,
    pub purpose: Purpose,
    pub amount: Cents,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Voucher {
    pub serial: u64,
    /// An HMAC of the validation number, which is bearer money and never enters a log.
    pub tag: Hash,
    pub payout: Payout,
    pub issued: Moment,
    pub expires: Moment,
}

/// A voucher being put into a seat.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Insertion {
    pub tag: Hash,
    pub table: LogName,
    pub session: Session,
    /// Tells a retry from a second try with the same voucher.
    pub attempt: u64,
}

/// A voucher reserved for a transfer to a table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redemption {
    pub insertion: Insertion,
    pub number: TransferNumber,
    pub serial: u64,
    pub amount: Cents,
}

/// Why a voucher was not accepted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Objection {
    /// Never issued, or paid. Only the history can say which.
    NotOutstanding,
    Expired,
    /// Another seat has it.
    InUse,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    Issue {
        payout: Payout,
        tag: Hash,
        now: Moment,
        expires: Moment,
    },
    Redeem {
        insertion: Insertion,
        now: Moment,
    },
    /// The table's log shows the transfer applied, or rejected for this reason.
    Finish {
        table: LogName,
        number: TransferNumber,
        rejected: Option<Refusal>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Issued { voucher: Voucher },
    Reserved { redemption: Redemption },
    Objected { objection: Objection },
    Paid { redemption: Redemption },
    Released { redemption: Redemption, reason: Refusal },
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("this transfer has been recorded already")]
    AlreadyDone,
    #[error("{table} recorded transfer {got} out, but accounting has only seen up to {seen}")]
    Gap { table: LogName, got: TransferNumber, seen: TransferNumber },
    #[error("{table} decided transfer {number} in, which accounting never reserved")]
    NeverReserved { table: LogName, number: TransferNumber },
}

impl Cage {
    pub fn counts(&self, table: &LogName) -> Counts {
        self.counts.get(table).copied().unwrap_or_default()
    }

    pub fn tagged(&self, tag: Hash) -> impl Iterator<Item = &Voucher> {
        self.vouchers.range((tag, 0)..=(tag, u64::MAX)).map(|(_, voucher)| voucher)
    }

    pub fn open_for(&self, insertion: &Insertion) -> Option<&Redemption> {
        self.open.values().find(|open| open.insertion == *insertion)
    }

    /// What the unpaid vouchers are worth, leaving out those reserved for a transfer.
    pub fn liability(&self) -> Cents {
        let reserved = self.open.values().map(|open| open.amount).sum();
        self.vouchers.values().map(|voucher| voucher.payout.amount).sum::<Cents>() - reserved
    }

    fn issue(
        &self,
        payout: &Payout,
        tag: Hash,
        issued: Moment,
        expires: Moment,
    ) -> Result<Event, Rejection> {
        let (got, seen) = (payout.number, self.counts(&payout.table).from_table);
        if got <= seen {
            return Err(Rejection::AlreadyDone);
        } else if got != seen.next() {
            return Err(Rejection::Gap { table: payout.table.clone(), got, seen });
        }
        let serial = self.last_serial.saturating_add(1);
        Ok(Event::Issued {
            voucher: Voucher { serial, tag, payout: payout.clone(), issued, expires },
        })
    }

    fn redeem(&self, insertion: &Insertion, now: Moment) -> Result<Event, Rejection> {
        if self.open_for(insertion).is_some() {
            return Err(Rejection::AlreadyDone);
        }
        let objection = match self.tagged(insertion.tag).next() {
            None => Objection::NotOutstanding,
            Some(voucher) if self.open.values().any(|open| open.serial == voucher.serial) => {
                Objection::InUse
            }
            Some(voucher) if now >= voucher.expires => Objection::Expired,
            Some(voucher) => {
                let redemption = Redemption {
                    insertion: insertion.clone(),
                    number: self.counts(&insertion.table).to_table.next(),
                    serial: voucher.serial,
                    amount: voucher.payout.amount,
                };
                return Ok(Event::Reserved { redemption });
            }
        };
        Ok(Event::Objected { objection })
    }

    fn finish(
        &self,
        table: &LogName,
        number: TransferNumber,
        rejected: Option<Refusal>,
    ) -> Result<Event, Rejection> {
        match (self.open.get(&(table.clone(), number)).cloned(), rejected) {
            (Some(redemption), None) => Ok(Event::Paid { redemption }),
            (Some(redemption), Some(reason)) => Ok(Event::Released { redemption, reason }),
            (None, _) if number <= self.counts(table).to_table => Err(Rejection::AlreadyDone),
            (None, _) => Err(Rejection::NeverReserved { table: table.clone(), number }),
        }
    }

    fn close(&mut self, redemption: &Redemption) -> Result<(), Breach> {
        let open = self.open.remove(&redemption.key());
        Breach::unless(open.as_ref() == Some(redemption), || format!("{redemption:?} is not open"))
    }
}

impl Redemption {
    pub fn key(&self) -> (LogName, TransferNumber) {
        (self.insertion.table.clone(), self.number)
    }
}

impl Machine for Cage {
    type Command = Command;
    type Event = Event;
    type Rejection = Rejection;

    fn is_new(&self) -> bool {
        *self == Self::default()
    }

    fn decide(&self, command: &Command) -> Result<Vec<Event>, Rejection> {
        let event = match *command {
            Command::Issue { ref payout, tag, now, expires } => {
                self.issue(payout, tag, now, expires)
            }
            Command::Redeem { ref insertion, now } => self.redeem(insertion, now),
            Command::Finish { ref table, number, rejected } => self.finish(table, number, rejected),
        };
        Ok(vec![event?])
    }

    fn apply(&mut self, _: &Command, events: &[Event], _: Position) -> Result<(), Breach> {
        for event in events {
            match event {
                Event::Issued { voucher } => {
                    let payout = &voucher.payout;
                    self.counts.entry(payout.table.clone()).or_default().from_table = payout.number;
                    self.last_serial = voucher.serial;
                    self.vouchers.insert((voucher.tag, voucher.serial), voucher.clone());
                }
                Event::Reserved { redemption } => {
                    let (table, number) = redemption.key();
                    self.counts.entry(table).or_default().to_table = number;
                    self.open.insert(redemption.key(), redemption.clone());
                }
                Event::Paid { redemption } => {
                    self.close(redemption)?;
                    let paid = self.vouchers.remove(&(redemption.insertion.tag, redemption.serial));
                    Breach::unless(paid.is_some(), || {
                        format!("voucher {} was paid twice", redemption.serial)
                    })?;
                }
                Event::Released { redemption, .. } => self.close(redemption)?,
                Event::Objected { .. } => {}
            }
        }
        Ok(())
    }
}

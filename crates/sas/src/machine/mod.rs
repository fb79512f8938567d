//! One seat, as a host sees it: a machine with an address of its own.

mod about;
mod cashless;
mod exceptions;
mod handpays;
mod line;
mod lock;
mod memory;
mod printing;
mod readings;
mod settings;
mod ticket_in;
mod ticket_out;

use std::time::Duration;

use jiff::civil::DateTime;
pub use memory::{Memory, Revision};
pub use printing::Ticket;

use self::{
    exceptions::Urgent,
    line::{Line, Reply},
    memory::Tracked,
};
use crate::{
    Condition, Event, Heard, Order, Seat, Setup, Speech,
    fields::Fields,
    poll::{Poll, Unusable},
};

const NACK: u8 = 0x80;

#[derive(Debug, Clone, Copy)]
pub struct Now {
    /// By a clock that never steps.
    pub steady: Duration,
    /// By the floor's clock, in its time zone.
    pub local: DateTime,
}

/// Something that a machine and its host have begun and not finished.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Open {
    TicketIn,
    CashOut,
    Printing,
    TicketUnread,
    Transfer,
    TransferUnread,
    HandpayUnread,
    NoValidationId,
}

pub struct Machine {
    setup: Setup,
    memory: Tracked,
    /// `None` while its table cannot be reached.
    seat: Option<Seat>,
    now: Now,
    line: Line,
    /// What waits to be said, and until when.
    unsaid: Option<(Reply, Duration)>,
    reported: exceptions::Reported,
    lock: Option<lock::Lock>,
    ticket_in: ticket_in::Wait,
    ticket_out: ticket_out::Wait,
}

enum Answer {
    Silence,
    Ack,
    Nack,
    /// Nothing was done, and the host should ask again.
    Busy,
    Data(Fields),
    /// Data that is dropped, or marked as read, once the host has it.
    Record(Fields, Receipt),
}

/// What follows once the host has shown that it received a reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Receipt {
    Queued { serial: u64 },
    Urgent { urgent: Urgent, cause: u64 },
    Handpay { number: u64 },
    TicketRecord { serial: u64 },
    TicketEnd { cycle: u64 },
    TransferEnd { cycle: u64 },
}

impl Machine {
    /// Show it its seat before it hears anything or is asked for orders.
    pub fn start(setup: Setup, memory: Memory, now: Now) -> Self {
        let (line, memory) = (Line::new(setup.address, now.steady), Tracked::new(memory));
        let (seat, unsaid, reported, lock, ticket_in, ticket_out) = Default::default();
        let mut machine =
            Self { setup, memory, seat, now, line, unsaid, reported, lock, ticket_in, ticket_out };
        machine.raise(Event::Plain(Condition::PowerLost));
        machine.raise(Event::Plain(Condition::PowerOn));
        machine.abandon_ticket_in();
        machine.print_failed();
        machine
    }

    /// For a change of game or of the floor's settings.
    pub fn set_up(&mut self, setup: Setup) {
        if setup.address != self.setup.address {
            self.line = Line::new(setup.address, self.now.steady);
        }
        self.setup = setup;
    }

    /// Takes in the seat as it now stands, before what has happened there is [raised](Self::raise). States
    /// may be skipped, but never shown out of order.
    pub fn observe(&mut self, seat: Seat) {
        self.observe_handpays(&seat);
        self.observe_ticket_in(&seat);
        self.observe_transfer(&seat);
        self.observe_cash_out(&seat);
        self.seat = Some(seat);
    }

    /// Until the next [`observe`](Self::observe), meters are busy, new cycles are refused, and open
    /// ones stay pending.
    pub fn lose_table(&mut self) {
        self.seat = None;
    }

    /// What is to be saved, unless it all is. Tell [`saved`](Self::saved) once it is durable.
    pub fn unsaved(&self) -> Option<(Revision, &Memory)> {
        self.memory.unsaved()
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub fn open(&self) -> Vec<Open> {
        let all = [
            (Open::TicketIn, self.memory.ticket_in.is_some_and(|it| it.is_open())),
            (Open::CashOut, self.memory.ticket_out.is_owed()),
            (Open::Printing, self.memory.ticket_out.printed.is_behind()),
            (Open::TicketUnread, self.unread_ticket().is_some()),
            (Open::Transfer, self.is_transferring()),
            (Open::TransferUnread, self.unread_transfer_end().is_some()),
            (Open::HandpayUnread, self.memory.handpays.unread().is_some()),
            (Open::NoValidationId, self.lacks_validation_id()),
        ];
        all.into_iter().filter_map(|(open, is_so)| is_so.then_some(open)).collect()
    }

    pub fn saved(&mut self, revision: Revision) {
        self.memory.note_saved(revision);
    }

    /// Whether the host has been heard, and is not given up for lost.
    pub fn is_polled(&self) -> bool {
        self.line.is_synchronized && !self.is_link_down()
    }

    pub fn is_link_down(&self) -> bool {
        self.line.is_down(self.now.steady)
    }

    /// Takes in any message on its line, whoever that is for.
    pub fn hear(&mut self, heard: &Heard, now: Now) {
        self.advance(now);
        self.unsaid = None;
        let turn = self.line.hear(heard, now.steady);
        if let Some(receipt) = turn.received {
            self.take_receipt(receipt);
        }
        if turn.is_addressed {
            // Anything but a record is answered as it now stands, and no poll acts twice.
            let record = turn.repeated.filter(|sent| sent.receipt.is_some());
            let reply = record.unwrap_or_else(|| self.reply_to(heard));
            self.unsaid = Some((reply, now.steady + self.setup.reply_within));
        } else if let Heard::Long { address: 0, command, data } = heard
            && let Ok(poll) = Poll::read(*command, data)
            && poll.may_be_broadcast()
        {
            self.answer(poll);
        }
    }

    /// What to send now. Ask after each message and each save, and otherwise every 100 ms.
    pub fn speak(&mut self, now: Now) -> Option<Speech> {
        self.advance(now);
        self.unsaid.take_if(|(_, deadline)| now.steady > *deadline);
        if let Some((reply, _)) = self.unsaid.take_if(|_| self.memory.has_kept_its_promises()) {
            self.line.note_sent(reply.clone());
            return (!reply.bytes.is_empty()).then_some(Speech::Reply(reply.bytes));
        }
        let chirps = self.setup.chirps && self.line.is_chirp_due(now.steady);
        chirps.then_some(Speech::Chirp(self.setup.address))
    }

    /// All that the table and the devices have yet to do.
    pub fn orders(&self) -> Vec<Order> {
        if !self.memory.has_kept_its_promises() {
            return Vec::new();
        }
        let orders = [
            self.switch_order(),
            self.hold_order(),
            self.transfer_order(),
            self.handpay_order(),
            self.cash_out_order(),
            self.print_order(),
            self.ticket_in_order(),
        ];
        orders.into_iter().flatten().collect()
    }

    fn advance(&mut self, now: Now) {
        self.now = now;
        self.line.advance(now.steady);
        self.advance_lock();
        self.advance_ticket_in();
        self.advance_cash_out();
    }

    fn since(&self, earlier: Duration) -> Duration {
        self.now.steady.saturating_sub(earlier)
    }

    /// The seat, if money can be put on it now.
    fn receptive_seat(&self) -> Option<&Seat> {
        let is_unlocked = self.memory.settings.switches.is_unlocked;
        self.seat.as_ref().filter(|seat| seat.is_in_play && !seat.is_closed && is_unlocked)
    }

    fn reply_to(&mut self, heard: &Heard) -> Reply {
        let (command, poll) = match heard {
            Heard::Long { command, data, .. } => (*command, Poll::read(*command, data)),
            Heard::BadCrc { command, .. } => match Poll::read(*command, &[]) {
                Err(Unusable::Unsupported) => (*command, Err(Unusable::Unsupported)),
                _ => (*command, Err(Unusable::BadData)),
            },
            Heard::General { .. } | Heard::Fragment => return self.report_exception(),
        };
        let answer = match poll {
            Err(Unusable::Unsupported) => Answer::Silence,
            Err(Unusable::BadData) => Answer::Nack,
            // The host asks again once it has taken the event.
            Ok(_) if self.has_real_time_event() => return self.report_exception(),
            Ok(poll) => self.answer(poll),
        };
        let address = self.setup.address;
        let (bytes, receipt) = match answer {
            Answer::Silence => (Vec::new(), None),
            Answer::Ack => (vec![address], None),
            Answer::Nack => (vec![NACK | address], None),
            Answer::Busy => (vec![address, 0], None),
            Answer::Data(fields) => (fields.framed(address, command), None),
            Answer::Record(fields, receipt) => (fields.framed(address, command), Some(receipt)),
        };
        Reply { bytes, receipt }
    }

    fn answer(&mut self, poll: Poll) -> Answer {
        let (has_tickets, has_transfers) =
            (self.setup.tickets.is_some(), self.setup.transfer_limit.is_some());
        match poll {
            Poll::Setting(setting) => self.set(setting),
            Poll::Meters(reading) => self.read_meters(&reading),
            Poll::About(question, game) => self.describe(question, game),
            Poll::Handpay(poll) => self.answer_handpay(poll),
            Poll::TicketOut(poll) if has_tickets => self.answer_ticket_out(poll),
            Poll::TicketIn(poll) if has_tickets => self.answer_ticket_in(poll),
            Poll::Cashless(poll) if has_transfers => self.answer_cashless(poll),
            Poll::TicketOut(_) | Poll::TicketIn(_) | Poll::Cashless(_) => Answer::Silence,
        }
    }

    fn take_receipt(&mut self, receipt: Receipt) {
        match receipt {
            Receipt::Queued { serial } => self.memory.note().queue.remove(serial),
            Receipt::Urgent { urgent, cause } => self.note_reported(urgent, cause),
            Receipt::Handpay { number } => self.memory.note().handpays.mark_read(number),
            Receipt::TicketRecord { serial } => self.mark_ticket_read(serial),
            Receipt::TicketEnd { cycle } => self.close_ticket_in(cycle),
            Receipt::TransferEnd { cycle } => self.close_transfer(cycle),
        }
    }
}

//! A ticket that is put in: from escrow, through the host's verdict, to credit or back to the player.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Answer, Machine, Receipt};
use crate::{
    Barcode, Order, Seat, TicketState, Unmoved, assumed, fields::Fields, poll::TicketInPoll,
};

const REDEEMED: u8 = 0x00;
const WAITING: u8 = 0x20;
const PENDING: u8 = 0x40;
const HOST_REFUSED: u8 = 0x80;
const ANOTHER_NUMBER: u8 = 0x81;
const BAD_CODE: u8 = 0x82;
const BAD_AMOUNT: u8 = 0x83;
const OVER_LIMIT: u8 = 0x84;
const NOT_NOW: u8 = 0x87;
const TIMED_OUT: u8 = 0x88;
const LINK_DOWN: u8 = 0x89;
const SWITCHED_OFF: u8 = 0x8A;
const VALIDATOR_FAILED: u8 = 0x8B;
const NOT_THIS_CYCLES: u8 = 0xC0;
const NO_TICKET: u8 = 0xFF;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Cycle {
    number: u64,
    barcode: Barcode,
    verdict: Verdict,
    paper: Paper,
    /// The table has credited it, or never will.
    has_ended: bool,
    /// The host has read that.
    is_closed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Verdict {
    Awaited,
    Approved { amount: u64 },
    Refused { status: u8 },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Paper {
    InEscrow,
    Stacked,
    Returned,
}

#[derive(Default)]
pub(super) struct Wait {
    since: Duration,
    was_asked: bool,
}

impl Cycle {
    pub fn is_open(&self) -> bool {
        !self.is_closed || self.paper == Paper::InEscrow
    }

    fn report(&self) -> Fields {
        let (status, amount) = match self.verdict {
            Verdict::Awaited => (WAITING, 0),
            Verdict::Approved { amount } => {
                (if self.has_ended { REDEEMED } else { PENDING }, amount)
            }
            Verdict::Refused { status } => (status, 0),
        };
        Fields::new().byte(status).bcd(amount, 5).byte(0).bcd(self.barcode.0, 9).counted()
    }
}

impl Machine {
    /// Whether a ticket that came into escrow now would be offered to the host.
    pub fn takes_tickets(&self) -> bool {
        self.is_ticket_in_on()
            && self.receptive_seat().is_some()
            && !self.is_link_down()
            && self.memory.ticket_in.is_none_or(|it| !it.is_open())
    }

    /// `false` means that the validator is to give it back at once.
    pub fn offer_ticket(&mut self, barcode: Barcode) -> bool {
        let is_taken = self.takes_tickets();
        if is_taken {
            let (number, verdict, paper) =
                (self.memory.new_cycle(), Verdict::Awaited, Paper::InEscrow);
            let cycle =
                Cycle { number, barcode, verdict, paper, has_ended: false, is_closed: false };
            self.memory.promise().ticket_in = Some(cycle);
            self.ticket_in = Wait { since: self.now.steady, was_asked: false };
        }
        is_taken
    }

    /// The validator's own word on where the ticket went. If it cannot tell, say nothing, and the
    /// host is told "pending" until staff have settled it at the table.
    pub fn ticket_left(&mut self, is_stacked: bool) {
        let Some(cycle) = self.memory.ticket_in.filter(|it| it.paper == Paper::InEscrow) else {
            return;
        };
        let verdict = match cycle.verdict {
            Verdict::Approved { .. } if is_stacked || cycle.has_ended => cycle.verdict,
            Verdict::Refused { .. } => cycle.verdict,
            _ => Verdict::Refused { status: VALIDATOR_FAILED },
        };
        let paper = if is_stacked { Paper::Stacked } else { Paper::Returned };
        self.memory.promise().ticket_in = Some(Cycle { verdict, paper, ..cycle });
    }

    fn is_ticket_in_on(&self) -> bool {
        self.setup.tickets.is_some()
            && self.memory.settings.switches.takes_bills
            && !self.memory.ticket_out.options.refuses_tickets
    }

    fn awaiting_verdict(&self) -> Option<Cycle> {
        self.memory.ticket_in.filter(|cycle| cycle.verdict == Verdict::Awaited)
    }

    fn give_verdict(&mut self, verdict: Verdict) {
        if let Some(cycle) = self.awaiting_verdict() {
            self.memory.promise().ticket_in = Some(Cycle { verdict, ..cycle });
        }
    }

    /// After a restart. One that was approved goes on, since the validator may have stacked it.
    pub(super) fn abandon_ticket_in(&mut self) {
        self.give_verdict(Verdict::Refused { status: VALIDATOR_FAILED });
    }

    pub(super) fn advance_ticket_in(&mut self) {
        let patience = match self.ticket_in.was_asked {
            true => assumed::WAIT_FOR_TICKET_VERDICT,
            false => assumed::WAIT_FOR_TICKET_QUERY,
        };
        let status = match () {
            () if self.is_link_down() && assumed::RETURNS_TICKETS_WITH_LINK_DOWN => LINK_DOWN,
            () if !self.is_ticket_in_on() => SWITCHED_OFF,
            () if self.since(self.ticket_in.since) >= patience => TIMED_OUT,
            () => return,
        };
        self.give_verdict(Verdict::Refused { status });
    }

    pub(super) fn observe_ticket_in(&mut self, seat: &Seat) {
        let Some(cycle) = self.memory.ticket_in.filter(|cycle| !cycle.has_ended) else { return };
        let verdict = match (seat.ticket.filter(|it| it.0 == cycle.number), cycle.verdict) {
            (Some((_, TicketState::Credited)), verdict)
            | (Some((_, TicketState::Released(_))), verdict @ Verdict::Refused { .. }) => verdict,
            (Some((_, TicketState::Released(why))), _) => Verdict::Refused {
                status: match why {
                    Some(Unmoved::OverLimit) => OVER_LIMIT,
                    Some(_) => NOT_NOW,
                    None => VALIDATOR_FAILED,
                },
            },
            _ => return,
        };
        // Staff who credit a ticket have found it in the box.
        let is_credited = matches!(verdict, Verdict::Approved { .. });
        let paper = if is_credited { Paper::Stacked } else { cycle.paper };
        self.memory.note().ticket_in = Some(Cycle { verdict, paper, has_ended: true, ..cycle });
    }

    fn at_table(&self, cycle: &Cycle) -> Option<TicketState> {
        self.seat.as_ref()?.ticket.filter(|it| it.0 == cycle.number).map(|it| it.1)
    }

    pub(super) fn ticket_to_announce(&self) -> Option<u64> {
        let cycle = self.awaiting_verdict().filter(|_| !self.ticket_in.was_asked)?;
        self.at_table(&cycle).map(|_| cycle.number)
    }

    pub(super) fn unread_ticket_end(&self) -> Option<u64> {
        self.memory.ticket_in.filter(|it| it.has_ended && !it.is_closed).map(|it| it.number)
    }

    pub(super) fn close_ticket_in(&mut self, number: u64) {
        if let Some(cycle) = self.memory.ticket_in.filter(|cycle| cycle.number == number) {
            self.memory.note().ticket_in = Some(Cycle { is_closed: true, ..cycle });
        }
    }

    pub(super) fn answer_ticket_in(&mut self, poll: TicketInPoll) -> Answer {
        let alone = |status| Answer::Data(Fields::new().byte(status).counted());
        let Some(cycle) = self.memory.ticket_in else { return alone(NO_TICKET) };
        match poll {
            TicketInPoll::Barcode if cycle.verdict != Verdict::Awaited => alone(NO_TICKET),
            TicketInPoll::Barcode => {
                self.ticket_in.was_asked = true;
                Answer::Data(Fields::new().zeros(7).bcd(cycle.barcode.0, 9).counted())
            }
            TicketInPoll::Status if cycle.has_ended => {
                Answer::Record(cycle.report(), Receipt::TicketEnd { cycle: cycle.number })
            }
            TicketInPoll::Status => Answer::Data(cycle.report()),
            TicketInPoll::Verdict { code, amount, barcode } => {
                let is_another = barcode.is_some_and(|barcode| barcode != cycle.barcode);
                if cycle.is_closed || (is_another && cycle.verdict != Verdict::Awaited) {
                    return alone(NOT_THIS_CYCLES);
                }
                self.give_verdict(self.judge(code, amount, barcode == Some(cycle.barcode)));
                Answer::Data(self.memory.ticket_in.unwrap_or(cycle).report())
            }
        }
    }

    fn judge(&self, code: u8, amount: Option<u64>, is_this_ticket: bool) -> Verdict {
        let status = match (code, amount, self.receptive_seat()) {
            (0x80..=0x88, ..) => HOST_REFUSED,
            // A seat has only cashable credit.
            (0x01.., ..) => BAD_CODE,
            _ if !is_this_ticket => ANOTHER_NUMBER,
            (_, None | Some(0), _) => BAD_AMOUNT,
            (.., None) => NOT_NOW,
            (_, Some(amount), Some(seat)) if amount > seat.room => OVER_LIMIT,
            (_, Some(amount), _) => return Verdict::Approved { amount },
        };
        Verdict::Refused { status }
    }

    pub(super) fn ticket_in_order(&self) -> Option<Order> {
        let ticket = self.memory.ticket_in?;
        let (cycle, barcode) = (ticket.number, ticket.barcode);
        Some(match (ticket.verdict, ticket.paper, self.at_table(&ticket)) {
            (Verdict::Refused { .. }, Paper::InEscrow, _) => Order::ReturnTicket,
            _ if ticket.has_ended => return None,
            (Verdict::Refused { .. }, ..) => Order::ReleaseTicket { cycle },
            (Verdict::Awaited, _, None) => Order::HoldTicket { cycle },
            (Verdict::Awaited, ..) => return None,
            (_, Paper::InEscrow, Some(TicketState::Reserved)) => Order::StackTicket,
            (_, _, Some(TicketState::Reserved)) => Order::CreditTicket { cycle },
            (Verdict::Approved { amount }, ..) => Order::ReserveTicket { cycle, barcode, amount },
        })
    }
}

//! A ticket of the host's on its way in. Like a bill, it is credited only once it is stacked.

use super::{HostPayment, HostSeat, Way};
use crate::{
    Cents, Hash, Seat, Session,
    table::{Event, Refusal, Rejection, Table},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HostTicket {
    /// 0 if its link has lost its memory, so that only staff can end it.
    pub cycle: u64,
    /// Whoever sat there when it went in, or 0.
    pub session: Session,
    pub stage: TicketStage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TicketStage {
    /// The host has yet to say what it is worth.
    Held,
    /// The validator may stack it.
    Reserved {
        tag: Hash,
        amount: Cents,
    },
    Credited,
    /// It will never be credited. With a reason, it was the table that said no.
    Released {
        reason: Option<Refusal>,
    },
}

impl HostTicket {
    pub fn is_open(&self) -> bool {
        matches!(self.stage, TicketStage::Held | TicketStage::Reserved { .. })
    }
}

impl HostSeat {
    pub fn holds_a_ticket(&self) -> bool {
        self.ticket.is_some_and(|ticket| ticket.is_open())
    }

    pub(super) fn reserved(&self) -> Cents {
        match self.ticket {
            Some(HostTicket { stage: TicketStage::Reserved { amount, .. }, .. }) => amount,
            _ => Cents::ZERO,
        }
    }

    /// The ticket of this cycle, or `None` if it is new to the table.
    fn ticket_of(&self, cycle: u64) -> Result<Option<HostTicket>, Rejection> {
        match self.ticket {
            Some(last) if last.cycle == cycle => Ok(Some(last)),
            Some(last) if last.cycle > cycle => Err(Rejection::AlreadyDone),
            Some(last) if last.is_open() => Err(Refusal::BillInEscrow.into()),
            _ => Ok(None),
        }
    }
}

impl Table {
    pub(super) fn hold_ticket(
        &self,
        seat: Seat,
        host: &HostSeat,
        cycle: u64,
    ) -> Result<Vec<Event>, Rejection> {
        match host.ticket_of(cycle)? {
            Some(_) => Err(Rejection::AlreadyDone),
            // No ticket is worth less.
            None => Ok(self.admit_ticket(seat, cycle, Cents::CENT, TicketStage::Held)),
        }
    }

    pub(super) fn reserve_ticket(
        &self,
        seat: Seat,
        host: &HostSeat,
        cycle: u64,
        tag: Hash,
        amount: Cents,
    ) -> Result<Vec<Event>, Rejection> {
        match host.ticket_of(cycle)?.map(|ticket| ticket.stage) {
            None | Some(TicketStage::Held) => {
                Ok(self.admit_ticket(seat, cycle, amount, TicketStage::Reserved { tag, amount }))
            }
            Some(_) => Err(Rejection::AlreadyDone),
        }
    }

    fn admit_ticket(&self, seat: Seat, cycle: u64, amount: Cents, next: TicketStage) -> Vec<Event> {
        let taker = self.occupant(seat);
        let checked = taker.ok_or(Refusal::NotSeated).and_then(|(_, player)| {
            Refusal::BillInEscrow.when(self.stations[seat].holds_a_bill())?;
            self.check_money_in(player, amount, Way::HostTicket)
        });
        let stage = checked.map_or_else(|it| TicketStage::Released { reason: Some(it) }, |()| next);
        let session = taker.map_or(Session(0), |(session, _)| session);
        vec![Event::HostTicketMoved { seat, ticket: HostTicket { cycle, session, stage } }]
    }

    /// One that is in the box is its player's, whatever has happened to the table since it was reserved.
    pub(super) fn end_ticket(
        &self,
        seat: Seat,
        host: &HostSeat,
        cycle: u64,
        stacked: bool,
    ) -> Result<Vec<Event>, Rejection> {
        let unheard = HostTicket { cycle, session: Session(0), stage: TicketStage::Held };
        let ticket = host.ticket_of(cycle)?.unwrap_or(unheard);
        let moved = |stage| Event::HostTicketMoved { seat, ticket: HostTicket { stage, ..ticket } };
        match (ticket.stage, stacked) {
            (TicketStage::Reserved { tag, amount }, true) => {
                let (session, by) = (ticket.session, HostPayment::Ticket { tag });
                Ok(vec![
                    moved(TicketStage::Credited),
                    Event::HostPaidIn { session, seat, amount, by },
                ])
            }
            (_, false) if ticket.is_open() => {
                Ok(vec![moved(TicketStage::Released { reason: None })])
            }
            (TicketStage::Credited, true) | (TicketStage::Released { .. }, false) => {
                Err(Rejection::AlreadyDone)
            }
            _ => Err(Rejection::TicketEnded),
        }
    }
}

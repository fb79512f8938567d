//! How each event changes what a table keeps for the host.

use super::{HostHandpay, HostPayment, HostSeat, HostTerms, HostTicket, HostTransfer, TicketStage};
use crate::{
    Breach, Cents, Seat,
    table::{Event, Handpay, Table},
};

/// A link that was down can still report this many that were paid meanwhile.
const PAID_KEPT: usize = 8;

fn count(counter: &mut u64, amount: Cents) {
    *counter = counter.saturating_add(amount.is_positive().into());
}

impl Table {
    /// Called before the event is applied, while its session still exists.
    pub(in crate::table) fn follow_for_host(&mut self, event: &Event) -> Result<(), Breach> {
        use Event::*;
        let (seat, needs_host) = match *event {
            HostSet { ref seats } => {
                self.set_terms(seats);
                return Ok(());
            }
            DropPulled { .. } => {
                let hosts = self.stations.0.iter_mut().filter_map(|it| it.host.as_mut());
                hosts.for_each(|host| host.counts.bills_in_box = 0);
                return Ok(());
            }
            BoughtIn { session, .. } | TransferApplied { session, .. } => {
                (self.player(session)?.seat, false)
            }
            Left { seat, .. } | TransferredOut { seat, .. } | CreditCancelled { seat, .. } => {
                (seat, false)
            }
            HandpayLocked { handpay } | HandpayPaid { handpay, .. } => (handpay.seat, false),
            HandpayOwed { handpay: Handpay { seat, .. } }
            | LinkAttached { seat, .. }
            | HostBarred { seat, .. }
            | HostHeld { seat, .. }
            | CashOutOwed { seat, .. }
            | HostTicketMoved { seat, .. }
            | HostPaidIn { seat, .. }
            | HostPaidOut { seat, .. }
            | HostTransferRefused { seat, .. } => (seat, true),
            _ => return Ok(()),
        };
        let is_seated = event.private_to().and_then(|it| self.seated_player(it)).is_some();
        let Some(host) = &mut self.stations[seat].host else {
            return Breach::unless(!needs_host, || format!("seat {seat} has no host"));
        };
        host.evolve(event, is_seated);
        Ok(())
    }

    fn set_terms(&mut self, seats: &[HostTerms]) {
        for seat in self.last_seat.and_before() {
            let terms = seats.iter().find(|terms| terms.seat == seat).copied();
            if terms.is_some() && self.host(seat).is_none() {
                self.stations[seat].host = Some(self.new_host(seat));
            }
            let Some(host) = self.stations[seat].host.as_mut().filter(|it| it.terms != terms)
            else {
                continue;
            };
            // A cash-out was owed under the old terms. Its money is still credit, so nothing is lost.
            (host.terms, host.owed, host.hold) = (terms, None, None);
            if terms.is_none() {
                host.barred = Default::default();
            }
        }
    }

    fn new_host(&self, seat: Seat) -> HostSeat {
        let mut host = HostSeat::default();
        host.counts.keyed_to_credit = self.keyed_so_far(seat);
        for handpay in self.handpays.iter().filter(|handpay| handpay.seat == seat) {
            host.list(Some(handpay.number), handpay.amount, false);
        }
        host
    }
}

impl HostSeat {
    /// `is_seated` is whether the event is about whoever sits there now.
    fn evolve(&mut self, event: &Event, is_seated: bool) {
        use Event::*;
        let counts = &mut self.counts;
        match *event {
            LinkAttached { link, .. } => self.attach(link),
            HostBarred { barred, .. } => self.barred = barred,
            HostHeld { cycle, .. } => self.hold = cycle,
            HostTicketMoved { ticket, .. } => self.ticket = Some(ticket),
            CashOutOwed { owed, .. } => (self.owed, self.last_cash_out) = (Some(owed), owed.number),
            Left { .. } => (self.owed, self.hold) = (None, None),
            HostTransferRefused { cycle, reason, .. } => {
                self.transfer =
                    Some(HostTransfer { cycle, moved: Cents::ZERO, refusal: Some(reason) })
            }
            HostPaidIn { amount, ref by, .. } => {
                let is_ticket = matches!(by, HostPayment::Ticket { .. });
                count(
                    if is_ticket { &mut counts.tickets_in } else { &mut counts.cashless_in },
                    amount,
                );
                self.money.paid_in += amount;
                self.note_transfer(by, amount);
            }
            HostPaidOut { amount, ref by, cash_out, .. } => {
                let is_ticket = matches!(by, HostPayment::Ticket { .. });
                count(
                    if is_ticket { &mut counts.tickets_out } else { &mut counts.cashless_out },
                    amount,
                );
                self.money.paid_out += amount;
                self.note_transfer(by, amount);
                self.last_ticketed = cash_out.filter(|_| is_ticket).unwrap_or(self.last_ticketed);
                if let Some(owed) = self.owed.as_mut().filter(|_| cash_out.is_some()) {
                    owed.amount -= amount;
                }
                self.owed.take_if(|owed| !owed.amount.is_positive());
            }

            BoughtIn { amount, .. } => {
                count(&mut counts.bills_in_box, amount);
                counts.last_bill = amount;
            }
            TransferApplied { amount, account: None, .. } => count(&mut counts.tickets_in, amount),
            TransferApplied { amount, .. } => count(&mut counts.cashless_in, amount),
            TransferredOut { amount, patron: None, .. } => count(&mut counts.tickets_out, amount),
            TransferredOut { amount, .. } => count(&mut counts.cashless_out, amount),

            CreditCancelled { amount, .. } => self.list(None, amount, true),
            HandpayLocked { handpay } => self.list(Some(handpay.number), handpay.amount, false),
            HandpayOwed { handpay } => {
                self.list(Some(handpay.number), handpay.amount, true);
                self.owed.take_if(|_| is_seated);
            }
            HandpayPaid { handpay, to_credit } => {
                counts.keyed_to_credit += if to_credit { handpay.amount } else { Cents::ZERO };
                for listed in &mut self.handpays {
                    listed.unpaid.take_if(|number| *number == handpay.number);
                }
            }
            _ => {}
        }
    }

    /// The new link numbers its cycles afresh, and knows of nothing that is over.
    fn attach(&mut self, link: u64) {
        (self.link, self.hold, self.transfer) = (link, None, None);
        let reserved = self.ticket.filter(|it| matches!(it.stage, TicketStage::Reserved { .. }));
        self.ticket = reserved.map(|ticket| HostTicket { cycle: 0, ..ticket });
        self.handpays.retain(|handpay| handpay.unpaid.is_some());
    }

    fn note_transfer(&mut self, by: &HostPayment, moved: Cents) {
        if let HostPayment::Transfer { cycle, ref id } = *by {
            self.transfer = Some(HostTransfer { cycle, moved, refusal: None });
            if moved.is_positive() {
                self.last_id.clone_from(id);
            }
        }
    }

    fn list(&mut self, unpaid: Option<u64>, amount: Cents, is_cancelled_credit: bool) {
        let is_paid = |handpay: &HostHandpay| handpay.unpaid.is_none();
        while self.handpays.iter().filter(|it| is_paid(it)).count() >= PAID_KEPT
            && let Some(oldest) = self.handpays.iter().position(is_paid)
        {
            self.handpays.remove(oldest);
        }
        self.last_handpay = self.last_handpay.saturating_add(1);
        let serial = self.last_handpay;
        self.handpays.push(HostHandpay { serial, unpaid, amount, is_cancelled_credit });
    }
}

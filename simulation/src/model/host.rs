//! What a seat's events move to and from a SAS host.

use std::collections::BTreeSet;

use boxman_engine::table::{Event, HostPayment, HostTicket, TicketStage};
use boxman_sas_host::{Books, TicketState};

use super::{Model, Party};
use crate::{
    Seen,
    failure::{Checked, require},
};

#[derive(Default)]
pub(crate) struct Dealings {
    pub is_set: bool,
    sent: i64,
    received: i64,
    /// Each ticket's amount, in order.
    tickets_in: Vec<i64>,
    tickets_out: Vec<i64>,
    ids: BTreeSet<String>,
}

fn sorted(amounts: impl IntoIterator<Item = impl TryInto<i64>>) -> Vec<i64> {
    let mut amounts = Vec::from_iter(amounts.into_iter().filter_map(|it| it.try_into().ok()));
    amounts.sort_unstable();
    amounts
}

impl Dealings {
    pub(super) fn owed(&self) -> i64 {
        self.sent - self.received + self.tickets_in.iter().sum::<i64>()
            - self.tickets_out.iter().sum::<i64>()
    }

    /// `printed` has the amount of each different number that came out on paper.
    pub fn compare(&self, books: &Books, printed: Vec<u64>, in_box: usize) -> Checked {
        let (ours, theirs) = (sorted([self.sent]), sorted([books.sent]));
        require!(
            ours == theirs,
            Money,
            "the seat got {ours:?} by transfer, but the host sent {theirs:?}"
        );
        let (ours, theirs) = (sorted([self.received]), sorted([books.received]));
        require!(
            ours == theirs,
            Money,
            "the seat sent {ours:?} by transfer, but the host got {theirs:?}"
        );

        let (ours, on_paper) = (sorted(self.tickets_out.clone()), sorted(printed));
        require!(
            ours == on_paper,
            Once,
            "the seat paid {ours:?} by ticket, but printed {on_paper:?}"
        );
        let tickets = || books.tickets.values();
        let theirs = sorted(tickets().filter(|it| it.is_printed).map(|it| it.cents));
        require!(
            ours == theirs,
            Money,
            "the seat printed {ours:?}, but the host knows of {theirs:?}"
        );

        let ours = sorted(self.tickets_in.clone());
        let theirs =
            sorted(tickets().filter(|it| it.state != TicketState::Unpaid).map(|it| it.cents));
        require!(
            ours == theirs,
            Money,
            "the seat credited tickets of {ours:?}, but the host paid {theirs:?}"
        );
        require!(
            ours.len() == in_box,
            Money,
            "the seat credited {ours:?}, with {in_box} in its box"
        );
        Ok(())
    }
}

impl Model {
    pub(super) fn follow_host(&mut self, number: usize, event: &Event) -> Checked {
        use Event::*;
        let host = &mut self.host;
        let (session, gain, by) = match *event {
            HostPaidIn { session, amount, ref by, .. } => (session, amount.get(), by),
            HostPaidOut { session, amount, ref by, .. } => (session, -amount.get(), by),
            _ => {
                self.note_host_step(number, event);
                return Ok(());
            }
        };
        self.cabinets[number].player(session)?.credit += gain;
        self.between_steps.push(Party::Table(number));
        match by {
            HostPayment::Transfer { id, .. } => {
                require!(
                    host.ids.insert(id.clone()),
                    Once,
                    "the host's transfer {id} has run before"
                );
                *(if gain > 0 { &mut host.sent } else { &mut host.received }) += gain.abs();
                self.seen.extend((gain != 0).then_some(if gain > 0 {
                    Seen::HostSent
                } else {
                    Seen::HostReceived
                }));
            }
            HostPayment::Ticket { .. } => {
                (if gain > 0 { &mut host.tickets_in } else { &mut host.tickets_out })
                    .push(gain.abs());
                self.seen.push(if gain > 0 { Seen::HostTicketIn } else { Seen::HostTicketOut });
            }
        }
        Ok(())
    }

    fn note_host_step(&mut self, number: usize, event: &Event) {
        use Event::*;
        match *event {
            HostSet { .. } => self.host.is_set = true,
            HostTransferRefused { .. } => self.seen.push(Seen::HostTransferRefused),
            HandpayOwed { .. } => self.seen.push(Seen::PaidWithoutTicket),
            CashOutOwed { .. } => self.between_steps.push(Party::Table(number)),
            HostTicketMoved { ticket: HostTicket { stage, .. }, .. } => {
                self.seen.extend(
                    matches!(stage, TicketStage::Released { .. })
                        .then_some(Seen::HostTicketReturned),
                );
                self.between_steps.push(Party::Table(number));
            }
            _ => {}
        }
    }
}

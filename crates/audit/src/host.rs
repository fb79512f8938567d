//! The casino's host's tickets and transfers, across all the tables.
//!
//! Replay checks each by itself. Only here does a ticket that one seat printed meet the seat that took it.

use std::collections::BTreeMap;

use boxman_engine::{
    Cents, Hash,
    table::{Event, HostPayment},
};
use serde::Serialize;

use crate::{Check, Finding, all_logs::Audited};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub count: u64,
    pub amount: Cents,
}

/// What the entries that were read have moved to and from the host.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct HostTotals {
    pub tickets_in: Tally,
    pub tickets_out: Tally,
    pub transfers_in: Tally,
    pub transfers_out: Tally,
}

/// One table's. Unlike the rest of a summary it grows, by one of these for each ticket.
#[derive(Debug, Default)]
pub struct Dealings {
    totals: HostTotals,
    tickets: Vec<Ticket>,
}

#[derive(Debug)]
struct Ticket {
    tag: Hash,
    index: u64,
    amount: Cents,
    is_in: bool,
}

impl HostTotals {
    pub fn rows(&self) -> [(&'static str, Tally); 4] {
        let Self { tickets_in, tickets_out, transfers_in, transfers_out } = *self;
        [
            ("tickets in", tickets_in),
            ("tickets out", tickets_out),
            ("transfers in", transfers_in),
            ("transfers out", transfers_out),
        ]
    }

    fn each(&mut self) -> [&mut Tally; 4] {
        [
            &mut self.tickets_in,
            &mut self.tickets_out,
            &mut self.transfers_in,
            &mut self.transfers_out,
        ]
    }
}

impl Tally {
    fn add(&mut self, Self { count, amount }: Self) {
        *self = Self { count: self.count + count, amount: self.amount + amount };
    }
}

impl Dealings {
    pub(crate) fn take(&mut self, event: &Event, index: u64) {
        let (amount, by, is_in) = match *event {
            Event::HostPaidIn { amount, ref by, .. } => (amount, by, true),
            Event::HostPaidOut { amount, ref by, .. } => (amount, by, false),
            _ => return,
        };
        let HostTotals { tickets_in, tickets_out, transfers_in, transfers_out } = &mut self.totals;
        let (paid_in, paid_out) = match *by {
            HostPayment::Ticket { tag } => {
                self.tickets.push(Ticket { tag, index, amount, is_in });
                (tickets_in, tickets_out)
            }
            HostPayment::Transfer { .. } => (transfers_in, transfers_out),
        };
        (if is_in { paid_in } else { paid_out })
            .add(Tally { count: amount.is_positive().into(), amount });
    }
}

impl Audited {
    fn dealings(&self) -> impl Iterator<Item = (&boxman_engine::LogName, &Dealings)> {
        self.logs.values().filter_map(|log| Some((&log.name, &log.summary.play.as_ref()?.host)))
    }

    /// `None` if no money moved.
    pub fn host_totals(&self) -> Option<HostTotals> {
        let mut all = HostTotals::default();
        for (_, dealings) in self.dealings() {
            all.each()
                .into_iter()
                .zip(dealings.totals.rows())
                .for_each(|(sum, (_, it))| sum.add(it));
        }
        (all != HostTotals::default()).then_some(all)
    }

    /// A ticket pays once for each time that its number was issued, and then what was printed on it.
    /// One from another machine in the casino pays once.
    pub fn check_host_tickets(&mut self) {
        let tickets =
            || self.dealings().flat_map(|(log, it)| it.tickets.iter().map(move |it| (log, it)));
        let mut unpaid = BTreeMap::<Hash, Vec<Cents>>::new();
        for (_, ticket) in tickets().filter(|(_, ticket)| !ticket.is_in) {
            unpaid.entry(ticket.tag).or_default().push(ticket.amount);
        }
        let mut findings = Vec::new();
        for (log, ticket) in tickets().filter(|(_, ticket)| ticket.is_in) {
            let printed = unpaid.entry(ticket.tag).or_insert_with(|| vec![ticket.amount]);
            let finding = |message| Finding::new(Check::Host, log, ticket.index, message);
            match (printed.iter().position(|&amount| amount == ticket.amount), printed.first()) {
                (Some(place), _) => _ = printed.swap_remove(place),
                (None, Some(amount)) => findings.push(
                    finding(
                        "the host's ticket was credited for another amount than it was printed for",
                    )
                    .values(ticket.amount, amount),
                ),
                (None, None) => {
                    findings.push(finding("the host's ticket was credited more than once"))
                }
            }
        }
        findings.into_iter().for_each(|finding| self.findings.push(finding));
    }
}

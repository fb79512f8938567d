//! What a link asks of its seat, and cashless transfers.

use super::{Barred, HostPayment, HostSeat, Way};
use crate::{
    Cents, Hash, Seat, Version,
    table::{Event, Refusal, Rejection, Table, seats::Turn},
};

const LONGEST_ID: usize = 20;
const MEMORY_LOST: &str = "The link to the host has lost its memory. Check its last ticket and transfer against the host's records.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HostOrder {
    /// This link serves the seat from now on. If another did, what that one knew is lost, so the seat tilts.
    Attach,
    Bar {
        barred: Barred,
    },
    /// Keeps the seat still for a transfer, or with `None` lets it go.
    Hold {
        cycle: Option<u64>,
    },
    Transfer {
        cycle: u64,
        id: String,
        to_host: bool,
        amount: Cents,
        /// Whether as much as can be moved will do.
        is_partial: bool,
        /// The cash-out that it pays. Without one, money for the host comes from free credit.
        cash_out: Option<u64>,
        /// Whether what is left is then cashed out.
        then_cash_out: bool,
    },
    PayHandpay {
        serial: u64,
        to_credit: bool,
    },

    IssueTicket {
        cash_out: u64,
        tag: Hash,
    },
    /// By hand, or by a voucher where Boxman issues those. No ticket can follow.
    PayWithoutTicket {
        cash_out: u64,
    },

    /// A ticket is in escrow. Its player cannot leave until it has ended.
    HoldTicket {
        cycle: u64,
    },
    /// The host will pay it, so room is kept for it.
    ReserveTicket {
        cycle: u64,
        tag: Hash,
        amount: Cents,
    },
    /// It is in the box and so credited, or back with the player.
    EndTicket {
        cycle: u64,
        stacked: bool,
    },
}

impl HostOrder {
    /// Whether staff may give it, to finish what a link has left open.
    fn is_for_staff(&self) -> bool {
        matches!(
            self,
            Self::Hold { cycle: None } | Self::PayWithoutTicket { .. } | Self::EndTicket { .. }
        )
    }

    pub(crate) fn check_known(version: Version) -> Result<(), crate::NeedsUpgrade> {
        version.require(Version::SECOND, "putting a seat under a host")
    }
}

/// What a transfer asks for.
#[derive(Clone, Copy)]
struct Asked {
    to_host: bool,
    amount: Cents,
    is_partial: bool,
    cash_out: Option<u64>,
}

impl Table {
    /// With no `link`, the order is from staff.
    pub(in crate::table) fn obey_host(
        &self,
        seat: Seat,
        link: Option<u64>,
        order: &HostOrder,
    ) -> Result<Vec<Event>, Rejection> {
        HostOrder::check_known(self.version)?;
        let host = self.station(seat)?.host.as_ref().ok_or(Refusal::NotHosted)?;
        match (link, order) {
            (Some(link @ 1..), HostOrder::Attach) if link != host.link => {
                let tilted = Event::SeatTilted { seat, reason: MEMORY_LOST.into() };
                let attached = Event::LinkAttached { seat, link };
                return Ok([attached]
                    .into_iter()
                    .chain((host.link != 0).then_some(tilted))
                    .collect());
            }
            (Some(link @ 1..), _) if link == host.link => {}
            (None, _) if order.is_for_staff() => {}
            _ => return Err(Rejection::OtherLink),
        }
        let check_hosted = || Refusal::NotHosted.when(host.terms.is_none());
        match *order {
            HostOrder::Bar { barred } if barred != host.barred => {
                Ok(check_hosted().map(|()| vec![Event::HostBarred { seat, barred }])?)
            }
            HostOrder::Hold { cycle } if cycle != host.hold => {
                Ok(check_hosted().map(|()| vec![Event::HostHeld { seat, cycle }])?)
            }
            HostOrder::Attach | HostOrder::Bar { .. } | HostOrder::Hold { .. } => {
                Err(Rejection::AlreadyDone)
            }
            HostOrder::Transfer {
                cycle,
                ref id,
                to_host,
                amount,
                is_partial,
                cash_out,
                then_cash_out,
            } => {
                if host.transfer.is_some_and(|last| last.cycle >= cycle) {
                    return Err(Rejection::AlreadyDone);
                }
                let is_plain = id.bytes().all(|byte| (b' '..=b'~').contains(&byte));
                let is_named = is_plain && (1..=LONGEST_ID).contains(&id.len());
                Refusal::BadAmount.when(amount < Cents::ZERO || !is_named)?;
                let asked = Asked { to_host, amount, is_partial, cash_out };
                let moved = self.transfer(seat, host, (cycle, id), asked, then_cash_out);
                Ok(moved.unwrap_or_else(|reason| {
                    vec![Event::HostTransferRefused { seat, cycle, id: id.clone(), reason }]
                }))
            }
            HostOrder::PayHandpay { serial, to_credit } => {
                Refusal::NotHosted.when(!host.terms.is_some_and(|terms| terms.resets_handpays))?;
                let listed = host.handpays.iter().find(|handpay| handpay.serial == serial);
                let number = listed.and_then(|handpay| handpay.unpaid);
                self.pay_handpay(number.ok_or(Rejection::AlreadyDone)?, to_credit)
            }
            HostOrder::IssueTicket { cash_out, tag } => {
                Refusal::NotHosted.when(!host.has_tickets())?;
                let (mut turn, owed) = self.turn_owed(seat, cash_out)?;
                turn.pay_host(owed.amount, HostPayment::Ticket { tag }, Some(owed));
                Ok(turn.events)
            }
            HostOrder::PayWithoutTicket { cash_out } => {
                let (mut turn, owed) = self.turn_owed(seat, cash_out)?;
                Ok(turn.pay_without_ticket(owed).map(|()| turn.events)?)
            }
            HostOrder::HoldTicket { cycle } => self.hold_ticket(seat, host, cycle),
            HostOrder::ReserveTicket { cycle, tag, amount } => {
                self.reserve_ticket(seat, host, cycle, tag, amount)
            }
            HostOrder::EndTicket { cycle, stacked } => self.end_ticket(seat, host, cycle, stacked),
        }
    }

    fn transfer(
        &self,
        seat: Seat,
        host: &HostSeat,
        (cycle, id): (u64, &String),
        asked: Asked,
        then_cash_out: bool,
    ) -> Result<Vec<Event>, Refusal> {
        Refusal::NotHosted.when(!host.has_wallet())?;
        // A link refuses this by itself, unless it has lost its memory.
        Refusal::SameTransfer.when(*id == host.last_id)?;
        let (session, player) = self.occupant(seat).ok_or(Refusal::NotSeated)?;
        let mut turn = Turn { table: self, session, player, events: Vec::new() };
        let by = HostPayment::Transfer { cycle, id: id.clone() };
        let fit = |most: Cents, short: Refusal| {
            short.when(asked.amount > most && !asked.is_partial).map(|()| asked.amount.min(most))
        };
        let change = match (asked.to_host, asked.cash_out) {
            (true, Some(number)) => {
                let owed = host.owed.filter(|owed| owed.number == number);
                let owed = owed.ok_or(Refusal::NothingToDo)?;
                turn.pay_host(fit(owed.amount, Refusal::InsufficientCredit)?, by, Some(owed));
                return Ok(turn.events);
            }
            (true, None) => {
                self.check_working(seat)?;
                let amount = fit(self.free_credit(player), Refusal::InsufficientCredit)?;
                turn.pay_host(amount, by, None);
                -amount
            }
            (false, _) => {
                let amount = fit(self.room(player), Refusal::BadAmount)?;
                if asked.amount.is_positive() {
                    self.check_money_in(player, amount, Way::HostTransfer)?;
                }
                turn.events.push(Event::HostPaidIn { session, seat, amount, by });
                amount
            }
        };
        if then_cash_out && host.owed.is_none() && turn.cashes_out_through_host() {
            turn.owe(change);
        }
        Ok(turn.events)
    }
}

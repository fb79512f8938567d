//! A player's leaving, as the entry that records it tells it.

use boxman_engine::{
    Account, Cents, Seat, Session,
    table::{Event, Handpay, HostPayment},
};
use boxman_proto::v1;

pub(crate) struct Departure {
    pub session: Session,
    pub seat: Seat,
    /// Whether locked bets stay behind.
    pub riding: bool,
    /// What went to the account, or with none to a voucher.
    pub amount: Cents,
    pub account: Option<Account>,
    /// What an attendant paid in cash.
    pub by_hand: Cents,
    /// What the casino's host paid, by one of its tickets or to one of its accounts.
    pub host_ticket: Cents,
    pub host_transfer: Cents,
    /// The locked bets get no claim ticket, and will be paid by hand.
    pub has_no_claim: bool,
}

impl Departure {
    pub fn among(events: &[Event]) -> Option<Self> {
        let (session, seat, riding) = events.iter().find_map(|event| match *event {
            Event::Left { session, seat, riding } => Some((session, seat, riding)),
            _ => None,
        })?;
        let mut departure = Self {
            session,
            seat,
            riding,
            amount: Cents::ZERO,
            account: None,
            by_hand: Cents::ZERO,
            host_ticket: Cents::ZERO,
            host_transfer: Cents::ZERO,
            has_no_claim: false,
        };
        for event in events {
            match *event {
                Event::TransferredOut { amount, patron, .. } => {
                    departure.amount = amount;
                    departure.account = patron.map(|patron| patron.account);
                }
                Event::CreditCancelled { amount, .. }
                | Event::HandpayPaid { handpay: Handpay { amount, .. }, .. } => {
                    departure.by_hand = amount
                }
                Event::HostPaidOut { amount, by: HostPayment::Ticket { .. }, .. } => {
                    departure.host_ticket = amount
                }
                Event::HostPaidOut { amount, .. } => departure.host_transfer = amount,
                Event::LeftWithoutClaim { .. } => departure.has_no_claim = true,
                _ => {}
            }
        }
        Some(departure)
    }

    /// Of a session's tickets, those that the player leaves with. What an account's bets go on to
    /// win needs no claim.
    pub fn due(&self, tickets: v1::Tickets) -> v1::Tickets {
        let has_claim = self.riding && self.account.is_none() && !self.has_no_claim;
        v1::Tickets {
            claim_number: tickets.claim_number.filter(|_| has_claim),
            claim: None,
            ..tickets
        }
    }
}

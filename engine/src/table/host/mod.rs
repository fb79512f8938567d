//! A seat under a casino's accounting host: what the host allows there, and its open exchanges.
//!
//! The seat's link speaks to the host, and gives the table [`HostOrder`]s. A `cycle` is the link's
//! number for one exchange. It rises, so an order that comes twice runs once.

mod cash_out;
mod evolve;
mod meters;
mod orders;
mod tickets;

pub use meters::{HostCounts, HostMeters, HostMoney};
pub use orders::HostOrder;
pub use tickets::{HostTicket, TicketStage};

use super::{Player, Refusal, Table};
use crate::{Cents, Hash, Seat};

/// What two people have decided about one seat and the host.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct HostTerms {
    pub seat: Seat,
    /// The casino's number for the machine.
    pub asset: u32,
    /// The seat prints and takes the host's tickets, and no voucher of Boxman's.
    pub tickets: bool,
    /// It moves money to and from the host's accounts, and not Boxman's.
    pub wallet: bool,
    /// The host may settle a handpay, though it names nobody who paid.
    pub resets_handpays: bool,
}

/// A seat has one from the day that it is first put under a host, so that no count ever falls.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct HostSeat {
    /// `None` once it has been taken off the host again.
    pub terms: Option<HostTerms>,
    /// Names the memory of the link that serves it, or is 0.
    pub link: u64,
    pub barred: Barred,
    /// The cycle for which the seat is kept still.
    pub hold: Option<u64>,
    /// The amount stays in its player's credit until it is paid, and cannot be bet.
    pub owed: Option<Owed>,
    pub last_cash_out: u64,
    /// The latest cash-out that became a ticket.
    pub last_ticketed: u64,
    /// The latest to be put in.
    pub ticket: Option<HostTicket>,
    /// The latest to be decided.
    pub transfer: Option<HostTransfer>,
    /// Of the latest transfer that moved money.
    pub last_id: String,
    /// Those that are unpaid, and the latest few that are paid, oldest first.
    pub handpays: Vec<HostHandpay>,
    pub last_handpay: u64,
    pub counts: HostCounts,
    pub money: HostMoney,
}

/// What the host has switched off. Bets that are up settle whatever it says.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Barred {
    /// New bets, and money in.
    pub play: bool,
    /// Bills, vouchers and tickets.
    pub paper: bool,
    /// New bets.
    pub game: bool,
}

/// A cash-out that waits for the host.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Owed {
    /// Counted from 1 at each seat.
    pub number: u64,
    pub amount: Cents,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HostTransfer {
    pub cycle: u64,
    pub moved: Cents,
    pub refusal: Option<Refusal>,
}

/// A handpay as the host is told of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HostHandpay {
    /// Counted from 1 at each seat.
    pub serial: u64,
    /// The table's number for it, until it is paid.
    pub unpaid: Option<u64>,
    pub amount: Cents,
    pub is_cancelled_credit: bool,
}

/// How money passed between a seat and the host.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HostPayment {
    /// `tag` is a keyed hash of its number.
    Ticket { tag: Hash },
    /// `id` is the host's name for it.
    Transfer { cycle: u64, id: String },
}

/// The ways in which money comes into a seat.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Bill,
    Voucher,
    Account,
    HostTicket,
    HostTransfer,
}

impl HostTerms {
    /// The seats in order, each once, and each with an asset number of its own.
    pub(crate) fn check(all: &[Self]) -> Result<(), String> {
        if !all.is_sorted_by(|one, next| one.seat < next.seat) {
            return Err("seats: name each once, in order".into());
        }
        for (place, Self { seat, asset, .. }) in all.iter().enumerate() {
            if *asset == 0 || all[..place].iter().any(|earlier| earlier.asset == *asset) {
                return Err(format!("asset: seat {seat} needs a number of its own, from 1"));
            }
        }
        Ok(())
    }
}

impl HostSeat {
    pub fn has_tickets(&self) -> bool {
        self.terms.is_some_and(|terms| terms.tickets)
    }

    pub fn has_wallet(&self) -> bool {
        self.terms.is_some_and(|terms| terms.wallet)
    }

    pub(super) fn check_may_bet(&self) -> Result<(), Refusal> {
        Refusal::HostLocked.when(self.barred.play || self.barred.game)?;
        Refusal::HostBusy.when(self.hold.is_some())
    }

    pub(super) fn check_money_in(&self, way: Way) -> Result<(), Refusal> {
        match way {
            Way::Bill => Refusal::BillInEscrow.when(self.holds_a_ticket()),
            Way::Voucher => Refusal::HostTicketsOnly.when(self.has_tickets()),
            Way::Account => Refusal::HostWalletOnly.when(self.has_wallet()),
            Way::HostTicket => Refusal::NotHosted.when(!self.has_tickets()),
            Way::HostTransfer => Refusal::NotHosted.when(!self.has_wallet()),
        }?;
        let is_paper = matches!(way, Way::Bill | Way::Voucher | Way::HostTicket);
        Refusal::HostLocked.when(self.barred.play)?;
        Refusal::BillsOff.when(self.barred.paper && is_paper)?;
        Refusal::CashingOut.when(self.owed.is_some())?;
        Refusal::HostBusy.when(self.hold.is_some() && way != Way::HostTransfer)
    }
}

impl Table {
    pub fn host(&self, seat: Seat) -> Option<&HostSeat> {
        self.stations[seat].host.as_ref()
    }

    /// What a seated player is waiting for the host to pay.
    pub fn owed_to(&self, player: &Player) -> Option<Owed> {
        self.host(player.seat).filter(|_| player.seated)?.owed
    }

    /// The credit that a player could still bet, or the host take.
    pub fn free_credit(&self, player: &Player) -> Cents {
        player.credit - self.owed_to(player).map_or(Cents::ZERO, |owed| owed.amount)
    }

    /// How much more fits under the credit limit, once any ticket on its way in has come.
    pub fn room(&self, player: &Player) -> Cents {
        let reserved = self.host(player.seat).map_or(Cents::ZERO, HostSeat::reserved);
        (self.rules.credit_limit - player.credit - reserved).max(Cents::ZERO)
    }
}

//! What the table or a casino's host has to be asked and told about the paper in the validator.

use serde::{Deserialize, Serialize};

use super::{
    Acceptor, Fault,
    passage::{Fate, Passage},
};
use crate::{Barcode, DOLLARS, Order, Paper};

/// The seat as its table last showed it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Seat {
    pub takes_bills: bool,
    /// For each of [`DOLLARS`], whether it goes back all the same.
    pub barred: [bool; 7],
    /// Whose tickets it takes just now, if any.
    pub tickets: Option<Issuer>,
    /// The latest to be offered there, by its number.
    pub bill: Option<(u64, BillStage)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Issuer {
    /// With whoever is seated.
    Boxman {
        session: u64,
    },
    Host,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BillStage {
    Held,
    Refused,
    Stacked,
    Returned,
}

/// Each is given until it is answered or no longer matters, after a restart too. So it must be safe to repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Errand {
    /// Answer with [`Answer::Bill`] or [`Answer::Disputed`].
    OfferBill {
        number: u64,
        cents: u64,
    },
    EndBill {
        number: u64,
        is_stacked: bool,
    },
    /// A voucher is paid while it is in escrow, since paper that comes back after that is worthless.
    /// Answer with [`Answer::Take`] if it is credit now.
    Redeem {
        barcode: Barcode,
        session: u64,
        attempt: u64,
    },
    /// Answer with [`Answer::Take`].
    OfferTicket(Barcode),
    EndTicket {
        is_stacked: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Bill(BillStage),
    /// The table has no place for a bill of that number.
    Disputed,
    Take(bool),
    Done,
}

/// Who has a say on the paper, and what they have said.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Claim {
    Bill { number: u64, stage: Option<BillStage> },
    Voucher { session: u64, attempt: u64 },
    Host { has_heard_the_end: bool },
    None,
}

impl Acceptor {
    /// With nothing while the table cannot be reached.
    pub fn observe(&mut self, seat: Option<Seat>) {
        self.seat = seat;
        // An ending is final, so even an old look at the table can be believed in that.
        if let Some((number, stage @ (BillStage::Stacked | BillStage::Returned))) =
            seat.and_then(|seat| seat.bill)
        {
            self.learn(number, stage);
        }
        self.advance();
    }

    pub fn errand(&self) -> Option<Errand> {
        self.wanted().filter(|_| self.unsaved().is_none())
    }

    fn wanted(&self) -> Option<Errand> {
        let Passage { paper, claim, order, fate, .. } = self.memory.passage?;
        let is_stacked = fate.filter(|fate| *fate != Fate::Unknown).map(|it| it == Fate::Stacked);
        match (paper, claim, order, fate) {
            (Paper::Bill { cents }, Claim::Bill { number, stage: None }, ..) => {
                Some(Errand::OfferBill { number, cents })
            }
            (_, Claim::Bill { number, .. }, ..) => {
                Some(Errand::EndBill { number, is_stacked: is_stacked? })
            }
            (Paper::Ticket(barcode), Claim::Voucher { session, attempt }, None, None) => {
                Some(Errand::Redeem { barcode, session, attempt })
            }
            (Paper::Ticket(barcode), Claim::Host { .. }, None, None) => {
                Some(Errand::OfferTicket(barcode))
            }
            (_, Claim::Host { .. }, ..) => Some(Errand::EndTicket { is_stacked: is_stacked? }),
            _ => None,
        }
    }

    /// An answer to an errand that is no longer wanted changes nothing.
    pub fn answer(&mut self, errand: Errand, answer: Answer) {
        let is_wanted = self.wanted() == Some(errand);
        let Some(passage) = self.memory.passage.as_mut().filter(|_| is_wanted) else { return };
        match (errand, answer) {
            (Errand::OfferBill { number, .. }, Answer::Bill(stage)) => self.learn(number, stage),
            (Errand::OfferBill { number, .. }, _) => {
                // From now on, only the table's own count is believed.
                self.memory.bill = 0;
                self.learn(number, BillStage::Refused);
            }
            (Errand::EndBill { .. }, _) => self.memory.passage = None,
            (Errand::EndTicket { .. }, _) => {
                passage.claim = Claim::Host { has_heard_the_end: true }
            }
            (_, Answer::Take(true)) => passage.give(Order::Stack),
            _ => passage.give(Order::Return),
        }
        self.advance();
    }

    pub(super) fn claim(&mut self, paper: Paper) -> Claim {
        let (takes, seat, memory) = (self.takes(), self.seat.unwrap_or_default(), &mut self.memory);
        let is_barred =
            |cents| DOLLARS.iter().zip(seat.barred).any(|(it, is)| is && it * 100 == cents);
        match (paper, seat.tickets) {
            (Paper::Bill { cents }, _) if takes.bills && !is_barred(cents) => {
                let latest = seat.bill.map_or(0, |(number, _)| number).max(memory.bill);
                memory.bill = latest.saturating_add(1);
                Claim::Bill { number: memory.bill, stage: None }
            }
            (Paper::Ticket(_), Some(Issuer::Boxman { session })) if takes.tickets => {
                memory.vouchers = memory.vouchers.wrapping_add(1);
                Claim::Voucher { session, attempt: memory.vouchers }
            }
            (Paper::Ticket(_), Some(Issuer::Host)) if takes.tickets => {
                Claim::Host { has_heard_the_end: false }
            }
            _ => Claim::None,
        }
    }

    /// If staff have ended a bill that is still in escrow, it goes where they said.
    fn learn(&mut self, of: u64, stage: BillStage) {
        let Some(passage) = self.memory.passage.as_mut() else { return };
        if matches!(passage.claim, Claim::Bill { number, stage: known }
            if number == of && known.is_none_or(|known| known == BillStage::Held))
        {
            passage.claim = Claim::Bill { number: of, stage: Some(stage) };
            match stage {
                BillStage::Held if passage.order.is_some() => {}
                BillStage::Held | BillStage::Stacked => passage.give(Order::Stack),
                BillStage::Refused | BillStage::Returned => passage.give(Order::Return),
            }
        }
    }

    /// Forgets paper that has gone, once nobody has more to hear or say of it.
    pub(super) fn advance(&mut self) {
        let Some(Passage { claim, fate: Some(fate), .. }) = self.memory.passage else { return };
        let is_over = match claim {
            Claim::Bill { stage: None | Some(BillStage::Held), .. } => false,
            Claim::Bill { stage: Some(BillStage::Refused), .. } => true,
            // If the validator knows better than staff, the table has to hear of it.
            Claim::Bill { .. } => fate == Fate::Unknown,
            Claim::Host { .. } if fate == Fate::Unknown => {
                self.memory.untold.insert(Fault::TicketInDoubt);
                true
            }
            Claim::Host { has_heard_the_end } => has_heard_the_end,
            Claim::Voucher { .. } | Claim::None => true,
        };
        if is_over {
            self.memory.passage = None;
        }
    }

    /// The table may also hold a bill that this has no memory of.
    pub(super) fn has_bill_in_doubt(&self) -> bool {
        let is_unknown = matches!(self.seat, Some(Seat { bill: Some((number, BillStage::Held)), .. })
            if number > self.memory.bill);
        is_unknown
            || self.memory.passage.is_some_and(|passage| {
                matches!(passage.claim, Claim::Bill { stage: Some(BillStage::Held), .. })
                    && passage.fate == Some(Fate::Unknown)
            })
    }
}

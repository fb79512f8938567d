//! One piece of paper's way through the validator, by the validator's own word.

use serde::{Deserialize, Serialize};

use super::{Acceptor, Fault, errands::Claim};
use crate::{Ending, Order, Paper, Path, Takes, assumed::turns};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Passage {
    pub paper: Paper,
    pub claim: Claim,
    pub order: Option<Order>,
    /// That order may have reached the device, whatever it has been told since.
    pub was_to_stack: bool,
    pub fate: Option<Fate>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Fate {
    Stacked,
    Returned,
    Unknown,
}

impl Passage {
    pub fn is_open(&self) -> bool {
        self.fate.is_none()
    }

    pub fn kind(&self) -> Takes {
        let is_ticket = matches!(self.paper, Paper::Ticket(_));
        Takes { bills: !is_ticket, tickets: is_ticket }
    }

    pub fn give(&mut self, order: Order) {
        self.order = Some(order);
        self.was_to_stack |= order == Order::Stack;
    }

    /// How long a player's paper is kept waiting. A casino's host has 40 s by its own rules.
    fn patience(&self) -> u32 {
        turns(match self.claim {
            Claim::Host { .. } => 50,
            Claim::Voucher { .. } => 30,
            Claim::Bill { .. } | Claim::None => 10,
        })
    }
}

impl Acceptor {
    fn open_passage(&mut self) -> Option<&mut Passage> {
        self.memory.passage.as_mut().filter(|passage| passage.is_open())
    }

    pub(super) fn end(&mut self, ending: Ending) {
        let is_boxed = matches!(ending, Ending::Stacked(_) | Ending::Unvouched);
        let is_repeat = self.memory.has_just_stacked;
        self.memory.has_just_stacked |= is_boxed;
        let fate = self.open_passage().map(|passage| {
            *passage.fate.insert(match ending {
                Ending::Stacked(paper)
                    if passage.was_to_stack && paper.is_none_or(|it| it == passage.paper) =>
                {
                    Fate::Stacked
                }
                _ if is_boxed => Fate::Unknown,
                _ => Fate::Returned,
            })
        });
        if is_boxed && fate.map_or(!is_repeat, |fate| fate == Fate::Unknown) {
            self.memory.untold.insert(Fault::Stray);
        }
        match ending {
            Ending::Cheated => drop(self.memory.untold.insert(Fault::Cheated)),
            Ending::Rejected => self.rejections += 1,
            _ => {}
        }
    }

    pub(super) fn follow(&mut self, path: Path) {
        let shown = match path {
            Path::Empty if self.faults.is_empty() => None,
            Path::Escrow(Some(paper)) => Some(paper),
            _ => return,
        };
        self.memory.has_just_stacked = false;
        // It has gone with no ending. Only an order could have taken it into the box.
        if let Some(passage) = self.open_passage().filter(|passage| Some(passage.paper) != shown) {
            passage.fate = Some(if passage.was_to_stack { Fate::Unknown } else { Fate::Returned });
        }
        if let Some(paper) = shown.filter(|_| self.memory.passage.is_none()) {
            let claim = self.claim(paper);
            let order = (claim == Claim::None).then_some(Order::Return);
            self.memory.passage =
                Some(Passage { paper, claim, order, was_to_stack: false, fate: None });
            self.in_escrow_for = 0;
        }
    }

    /// Paper that comes before the last has been accounted for goes back.
    pub(super) fn order(&self) -> Option<Order> {
        match self.memory.passage.filter(Passage::is_open) {
            // Staff may have had their say on it while the table was out of reach.
            Some(Passage { claim: Claim::Bill { .. }, order: Some(Order::Stack), .. })
                if self.seat.is_none() =>
            {
                None
            }
            Some(passage) => passage.order,
            None => Some(Order::Return),
        }
    }

    pub(super) fn lose_patience(&mut self) {
        let is_in_escrow = matches!(self.path, Some(Path::Escrow(_)));
        self.in_escrow_for = self.in_escrow_for.saturating_add(is_in_escrow.into());
        let (waited, is_undecided) = (self.in_escrow_for, self.order().is_none());
        if let Some(passage) = self.open_passage().filter(|it| waited > it.patience())
            && is_undecided
        {
            passage.give(Order::Return);
        }
    }
}

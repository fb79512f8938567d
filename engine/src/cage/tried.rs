//! The latest attempts from seats, so that a late copy of one gets the first answer.
//!
//! Otherwise money that a player was told had stayed put could move afterwards.

use super::{Attempt, Cage, Command, Event, Objection, Transfer};
use crate::{Account, Cents, Hash, table::Refusal};

const KEPT: usize = 1024;

/// It has a voucher's tag or an account.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tried {
    pub attempt: Attempt,
    pub tag: Option<Hash>,
    pub account: Option<Account>,
    pub amount: Cents,
    /// Why nothing was reserved.
    pub objection: Option<Objection>,
    /// Why the table would not take it.
    pub rejected: Option<Refusal>,
}

impl Tried {
    fn is(&self, attempt: &Attempt, tag: Option<Hash>, account: Option<Account>) -> bool {
        (self.tag, self.account) == (tag, account) && self.attempt == *attempt
    }
}

impl Cage {
    pub fn tried_voucher(&self, attempt: &Attempt, tag: Hash) -> Option<&Tried> {
        self.tried.iter().rev().find(|tried| tried.is(attempt, Some(tag), None))
    }

    pub fn tried_account(&self, attempt: &Attempt, account: Account) -> Option<&Tried> {
        self.tried.iter().rev().find(|tried| tried.is(attempt, None, Some(account)))
    }

    pub(super) fn note_attempt(&mut self, command: &Command, events: &[Event]) {
        let (attempt, tag, account, amount) = match (command, events) {
            (Command::Redeem { attempt, tag, .. }, [Event::Reserved { transfer }]) => {
                (attempt, Some(*tag), None, transfer.amount)
            }
            (Command::Redeem { attempt, tag, .. }, _) => (attempt, Some(*tag), None, Cents::ZERO),
            (Command::Draw { attempt, account, amount, .. }, _) => {
                (attempt, None, Some(*account), *amount)
            }
            _ => return,
        };
        if self.tried.len() >= KEPT {
            self.tried.pop_front();
        }
        let (attempt, objection) = (attempt.clone(), Event::objection(events));
        self.tried.push_back(Tried { attempt, tag, account, amount, objection, rejected: None });
    }

    pub(super) fn note_decision(&mut self, transfer: &Transfer, rejected: Option<Refusal>) {
        let is_its = |it: &&mut Tried| it.is(&transfer.attempt, transfer.tag(), transfer.account());
        if let Some(tried) = self.tried.iter_mut().rev().find(is_its) {
            tried.rejected = rejected;
        }
    }
}

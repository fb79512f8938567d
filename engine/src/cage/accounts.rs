//! Players' accounts. One is at one seat at a time, so that its table can enforce its limits.

use super::{Attempt, Cage, Event, Funds, Objection, Payout, Rejection};
use crate::{
    Account, Cents, Day, LogName, Session,
    table::{Patron, Purpose},
};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Holding {
    pub balance: Cents,
    /// In a row.
    pub wrong_pins: u32,
    pub is_locked: bool,
    pub limits: Limits,
    /// Net, today, as of when the account last left a seat.
    pub lost: Cents,
    pub sitting: Option<Sitting>,
    /// The latest draw that a table has decided. No earlier one of its session runs.
    pub drawn: Option<Attempt>,
    /// From version 2: the bets left behind that are not yet decided, which `lost` includes.
    pub riding: Cents,
    /// From version 2.
    pub is_erased: bool,
}

/// A limit tightens at once, and loosens only with the next gaming day.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Limits {
    pub loss_today: Option<Cents>,
    pub loss_from_tomorrow: Option<Cents>,
    /// The first day on which the holder may play again. It can only be put off.
    pub excluded_until: Option<Day>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sitting {
    pub table: LogName,
    pub session: Session,
}

/// What the private store made of a PIN, which itself never enters a log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pin {
    pub is_right: bool,
    /// How many wrong ones in a row lock an account.
    pub tries: u32,
}

impl Attempt {
    pub(super) fn sitting(&self) -> Sitting {
        Sitting { table: self.table.clone(), session: self.session }
    }
}

impl Cage {
    pub(super) fn holding(&self, account: Account) -> Result<&Holding, Objection> {
        self.accounts.get(&account).ok_or(Objection::NoSuchAccount)
    }

    pub fn is_excluded(&self, limits: Limits) -> bool {
        limits.excluded_until.is_some_and(|until| self.day < until)
    }

    /// Where an account is signed in, or is about to be.
    pub fn sitting(&self, account: Account) -> Option<Sitting> {
        let arriving = || self.open.values().find(|open| open.account() == Some(account));
        let seated = self.accounts.get(&account)?.sitting.clone();
        seated.or_else(|| arriving().map(|open| open.attempt.sitting()))
    }

    pub(super) fn funds(&self, account: Account, lost: Cents, limits: Limits) -> Funds {
        let (loss_limit, is_excluded) = (limits.loss_today, self.is_excluded(limits));
        Funds::Account {
            patron: Patron { account, loss_limit, lost, is_excluded, breakdown: None },
        }
    }

    /// Gives the account, or the events that record why not.
    pub(super) fn unlock(&self, account: Account, pin: Pin) -> Result<&Holding, Vec<Event>> {
        let objected = |objection| Event::Objected { objection };
        match self.accounts.get(&account) {
            None => Err(vec![objected(Objection::WrongPin)]),
            Some(holding) if holding.is_locked => Err(vec![objected(Objection::Locked)]),
            Some(holding) if pin.is_right => Ok(holding),
            Some(holding) => {
                let locks = holding.wrong_pins.saturating_add(1) >= pin.tries;
                let objection = if locks { Objection::Locked } else { Objection::WrongPin };
                Err(vec![Event::PinRefused { account, locks }, objected(objection)])
            }
        }
    }

    pub(super) fn draw(
        &self,
        attempt: &Attempt,
        account: Account,
        amount: Cents,
        pin: Pin,
    ) -> Result<Vec<Event>, Rejection> {
        Rejection::unless(amount >= Cents::ZERO, "an amount cannot be negative")?;
        Rejection::unless(attempt.number > 0, "attempts are numbered from 1")?;
        if self.tried_account(attempt, account).is_some() {
            return Err(Rejection::AlreadyDone);
        }
        let holding = match self.unlock(account, pin) {
            Ok(holding) => holding,
            Err(events) => return Ok(events),
        };
        let is_open = self
            .open
            .values()
            .any(|open| open.attempt == *attempt && open.account() == Some(account));
        let is_past = holding.drawn.as_ref().is_some_and(|last| {
            last.sitting() == attempt.sitting() && last.number >= attempt.number
        });
        let objection = if is_open || is_past {
            return Err(Rejection::AlreadyDone);
        } else if holding.is_erased {
            Objection::Erased
        } else if self.is_excluded(holding.limits) {
            Objection::Excluded
        } else if self.sitting(account).is_some_and(|sitting| sitting != attempt.sitting()) {
            Objection::InUse
        } else if amount > holding.balance {
            Objection::InsufficientFunds
        } else {
            let funds = self.funds(account, holding.lost, holding.limits);
            return Ok(vec![self.reserve(attempt, amount, funds)]);
        };
        Ok(vec![Event::Objected { objection }])
    }

    pub(super) fn limit(
        &self,
        account: Account,
        change: impl FnOnce(Limits) -> Limits,
    ) -> Result<Vec<Event>, Rejection> {
        let holding = self.holding(account)?;
        let limits = change(holding.limits);
        let notice = self.notice(account, holding.lost, limits);
        Ok([Event::Limited { account, limits }].into_iter().chain(notice).collect())
    }

    /// A transfer of nothing, which takes the news to wherever the account is playing.
    fn notice(&self, account: Account, lost: Cents, limits: Limits) -> Option<Event> {
        let Sitting { table, session } = self.sitting(account)?;
        let funds = self.funds(account, lost, limits);
        Some(self.reserve(&Attempt { table, session, number: 0 }, Cents::ZERO, funds))
    }

    /// Once bets left behind are decided, the seat that their player has moved to has to hear of it.
    pub(super) fn receive_for(
        &self,
        patron: Patron,
        payout: Payout,
    ) -> Result<Vec<Event>, Objection> {
        let holding = self.holding(patron.account)?;
        let (lost, _) = self.losses_after(holding, patron, payout.purpose);
        let is_news = payout.purpose == Purpose::Claim && lost != holding.lost;
        let notice = self.notice(patron.account, lost, holding.limits).filter(|_| is_news);
        Ok([Event::Credited { payout }].into_iter().chain(notice).collect())
    }

    /// An account's `lost` and `riding`, once a table has sent this count.
    pub(super) fn losses_after(
        &self,
        holding: &Holding,
        patron: Patron,
        purpose: Purpose,
    ) -> (Cents, Cents) {
        let Holding { lost, riding, .. } = *holding;
        match (patron.breakdown.filter(|_| self.version.settles_losses_left_behind()), purpose) {
            (Some(parts), Purpose::CashOut) => {
                (lost + patron.lost - parts.elsewhere, riding + parts.riding)
            }
            // The cash-out may have come before the cage's own upgrade, and so not be in `riding`.
            (Some(parts), Purpose::Claim) => {
                (lost + patron.lost - parts.riding, Cents::ZERO.max(riding - parts.riding))
            }
            (None, Purpose::CashOut) => (patron.lost, riding),
            (None, Purpose::Claim) => (lost, riding),
        }
    }
}

//! The tasks that one member of staff does at the cage.

use super::{Cage, Event, Limits, Objection, Pin, Rejection};
use crate::{Account, Cents, Day, Hash, LogName, Moment, TransferNumber, Version};

const REQUESTS_KEPT: usize = 1024;
/// With this, no run of mistakes can take a total out of range.
pub(super) const MOST_AT_ONCE: Cents = Cents::dollars(10_000_000);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Task {
    CashVoucher {
        tag: Hash,
        account: Option<Account>,
    },
    /// The voucher's number is being shown or printed again.
    Reprint {
        tag: Hash,
    },
    Open {
        account: Account,
    },
    Deposit {
        account: Account,
        amount: Cents,
    },
    /// Needs the PIN.
    Withdraw {
        account: Account,
        amount: Cents,
    },
    ResetPin {
        account: Account,
    },
    LimitLoss {
        account: Account,
        limit: Option<Cents>,
    },
    Exclude {
        account: Account,
        until: Day,
    },
    Erase {
        account: Account,
    },
    /// What each seat's box really held.
    Count {
        table: LogName,
        number: TransferNumber,
        counted: Vec<Cents>,
    },
    /// Ends a cashier's shift: what the drawer held as it began, and holds now.
    BalanceDrawer {
        opening: Cents,
        counted: Cents,
    },
}

impl Task {
    /// The account that this task must not find erased. Money that is in one all the same can
    /// still be given a PIN, and paid out.
    pub fn needs_holder(&self, cage: &Cage) -> Option<Account> {
        let account = match *self {
            Self::CashVoucher { account, .. } => account?,
            Self::Deposit { account, .. }
            | Self::LimitLoss { account, .. }
            | Self::Exclude { account, .. }
            | Self::Withdraw { account, .. }
            | Self::ResetPin { account } => account,
            _ => return None,
        };
        let has_money = cage.accounts.get(&account)?.balance.is_positive();
        let frees_money =
            has_money && matches!(self, Self::Withdraw { .. } | Self::ResetPin { .. });
        (!frees_money).then_some(account)
    }
}

/// A request that has been carried out, and what came of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Done {
    pub request: u64,
    pub task: Task,
    pub events: Vec<Event>,
}

/// Whether a box or a drawer could hold this much.
pub(super) fn is_holdable(amount: Cents) -> bool {
    (Cents::ZERO..=MOST_AT_ONCE).contains(&amount)
}

fn check_amount(amount: Cents) -> Result<(), Rejection> {
    let is_sound = amount.is_positive() && amount <= MOST_AT_ONCE;
    Rejection::unless(is_sound, "an amount has to be from $0.01 to $10,000,000")
}

impl Cage {
    pub fn done(&self, request: u64) -> Option<&Done> {
        self.done.iter().rev().find(|done| done.request == request)
    }

    pub(super) fn remember(&mut self, request: u64, task: &Task, events: &[Event]) {
        if self.done.len() >= REQUESTS_KEPT {
            self.done.pop_front();
        }
        self.done.push_back(Done { request, task: task.clone(), events: events.to_vec() });
    }

    pub(super) fn serve(
        &self,
        request: u64,
        task: &Task,
        pin: Option<Pin>,
        now: Moment,
    ) -> Result<Vec<Event>, Rejection> {
        match self.done(request) {
            Some(done) if done.task == *task => return Err(Rejection::AlreadyDone),
            Some(_) => return Err(Rejection::RequestReused(request)),
            None => {}
        }
        // Staff act on the answer, so a no is recorded too, and a late copy gets it.
        match self.work(task, pin, now) {
            Err(Rejection::Objected(objection)) => Ok(vec![Event::Objected { objection }]),
            decided => decided,
        }
    }

    fn work(&self, task: &Task, pin: Option<Pin>, now: Moment) -> Result<Vec<Event>, Rejection> {
        if let Some(account) = task.needs_holder(self)
            && self.holding(account)?.is_erased
        {
            return Err(Objection::Erased.into());
        }
        let event = match *task {
            Task::CashVoucher { tag, account } => {
                account.map(|account| self.holding(account)).transpose()?;
                Event::Cashed { voucher: self.payable(tag, now)?.clone(), account }
            }
            Task::Reprint { tag } => Event::Reprinted { voucher: self.payable(tag, now)?.clone() },
            Task::Open { account } => {
                let is_free = !self.accounts.contains_key(&account);
                Rejection::unless(is_free, "that account number is taken; try again")?;
                Event::Opened { account }
            }
            Task::Deposit { account, amount } => {
                check_amount(amount)?;
                if self.is_excluded(self.holding(account)?.limits) {
                    return Err(Objection::Excluded.into());
                }
                Event::Deposited { account, amount }
            }
            Task::Withdraw { account, amount } => return self.withdraw(account, amount, pin),
            Task::ResetPin { account } => {
                self.holding(account).map(|_| Event::PinReset { account })?
            }
            Task::LimitLoss { account, limit } => {
                limit.map(check_amount).transpose()?;
                return self.limit(account, |limits| Limits {
                    loss_today: limits.loss_today.into_iter().chain(limit).min(),
                    loss_from_tomorrow: limit,
                    ..limits
                });
            }
            Task::Exclude { account, until } => {
                let is_later =
                    until > self.day && self.holding(account)?.limits.excluded_until <= Some(until);
                let otherwise = "an exclusion has to end after today, and cannot be shortened";
                Rejection::unless(is_later, otherwise)?;
                return self
                    .limit(account, |limits| Limits { excluded_until: Some(until), ..limits });
            }
            Task::Erase { account } => self.erase(account)?,
            Task::Count { ref table, number, ref counted } => self.count(table, number, counted)?,
            Task::BalanceDrawer { opening, counted } => {
                self.version.require(Version::SECOND, "balancing a drawer")?;
                let is_sound = is_holdable(opening) && is_holdable(counted);
                Rejection::unless(is_sound, "a drawer holds from $0 to $10,000,000")?;
                Event::DrawerBalanced { opening, counted }
            }
        };
        Ok(vec![event])
    }

    fn withdraw(
        &self,
        account: Account,
        amount: Cents,
        pin: Option<Pin>,
    ) -> Result<Vec<Event>, Rejection> {
        check_amount(amount)?;
        self.holding(account)?;
        match self.unlock(account, pin.ok_or(Objection::WrongPin)?) {
            Ok(holding) if amount > holding.balance => Err(Objection::InsufficientFunds.into()),
            Ok(_) => Ok(vec![Event::Withdrawn { account, amount }]),
            Err(events) => Ok(events),
        }
    }

    /// Without a name, nobody could claim the money or be held to the exclusion.
    fn erase(&self, account: Account) -> Result<Event, Objection> {
        let holding = self.holding(account)?;
        if holding.balance != Cents::ZERO || self.sitting(account).is_some() {
            Err(Objection::NotEmpty)
        } else if holding.riding.is_positive() {
            Err(Objection::BetsRiding)
        } else if self.is_excluded(holding.limits) {
            Err(Objection::Excluded)
        } else {
            Ok(Event::Erased { account })
        }
    }
}

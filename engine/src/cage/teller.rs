//! What staff do at the cage: the counter, the count room, and orders from two of them.

use super::{Cage, Event, Limits, Objection, Pin, Rejection};
use crate::{
    Account, Cents, Day, Hash, LogName, Moment, TransferNumber,
    orders::{Approval, CageOrder},
};

const REQUESTS_KEPT: usize = 1024;
/// With this, no run of mistakes can take a total out of range.
const MOST_AT_ONCE: Cents = Cents::dollars(10_000_000);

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
}

/// A request that has been carried out, and what came of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Done {
    pub request: u64,
    pub task: Task,
    pub events: Vec<Event>,
}

/// One table's bill boxes, pulled together.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Drop {
    pub table: LogName,
    pub number: TransferNumber,
    /// What each seat's meter says that its box holds.
    pub metered: Vec<Cents>,
}

impl Drop {
    pub fn total(&self) -> Cents {
        self.metered.iter().copied().sum()
    }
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
        } else if self.is_excluded(holding.limits) {
            Err(Objection::Excluded)
        } else {
            Ok(Event::Erased { account })
        }
    }

    fn count(
        &self,
        table: &LogName,
        number: TransferNumber,
        counted: &[Cents],
    ) -> Result<Event, Rejection> {
        let drop = self.drops.get(&(table.clone(), number)).ok_or(Objection::NoSuchDrop)?;
        let is_sound = counted.len() == drop.metered.len()
            && counted.iter().all(|amount| (Cents::ZERO..=MOST_AT_ONCE).contains(amount));
        Rejection::unless(is_sound, "give each seat's box an amount from $0 to $10,000,000")?;
        Ok(Event::Counted { drop: drop.clone(), counted: counted.to_vec() })
    }

    /// An order that cannot be carried out is recorded too, so that the floor's log and this one pair up.
    pub(super) fn obey(
        &self,
        approval: &Approval,
        order: &CageOrder,
    ) -> Result<Vec<Event>, Rejection> {
        if approval.number <= self.last_approval {
            return Err(Rejection::AlreadyDone);
        } else if approval.asked_by == approval.approved_by {
            return Err(Rejection::OnePerson);
        }
        let outcome = match order.clone() {
            CageOrder::Correct { account, amount, reason } => self
                .check_correction(account, amount)
                .map(|()| Event::Corrected { account, amount, reason }),
            CageOrder::VoidVoucher { serial, reason } => self
                .free(self.vouchers.values().find(|voucher| voucher.serial == serial))
                .map(|voucher| Event::Voided { voucher: voucher.clone(), reason }),
        };
        let outcome = outcome.unwrap_or_else(|objection| Event::Objected { objection });
        Ok(vec![Event::Ordered { approval: approval.clone() }, outcome])
    }

    fn check_correction(&self, account: Option<Account>, amount: Cents) -> Result<(), Objection> {
        let held = account.map(|account| self.holding(account)).transpose()?;
        if amount.max(-amount) > MOST_AT_ONCE {
            Err(Objection::TooLarge)
        } else if held.is_some_and(|held| held.balance + amount < Cents::ZERO) {
            Err(Objection::InsufficientFunds)
        } else {
            Ok(())
        }
    }
}

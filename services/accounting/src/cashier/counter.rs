//! One request at the counter, from what was asked to what is recorded and answered.

use boxman_engine::{
    Account, Hash, Machine,
    cage::{Cage, Command, Event, Objection, Pin, Rejection, Task, Voucher},
};
use boxman_proto::{
    Wire, read,
    v1::{
        self,
        cage_task::Kind,
        find_voucher_request::By,
        serve_request::{self, Task as Asked},
    },
};
use tonic::Status;

use super::words;
use crate::{
    AccountingService,
    books::{cents, over_or_short},
    date::check_exclusion,
    numbers::ValidationNumber,
    players::{check_name, check_pin},
    service::refused,
};

pub(super) struct Counter<'a> {
    pub office: &'a AccountingService,
    pub actor: String,
    pub request: u64,
}

/// A task, and what came of it.
type Recorded = (Task, Vec<Event>);

impl Counter<'_> {
    pub async fn serve(&self, asked: Asked) -> Result<v1::Served, Status> {
        let (task, events) = self.work(asked).await?;
        let (mut message, account) = words::of_task(&task, &events);
        if Event::objection(&events).is_some() {
            return Err(refused(message));
        }
        if let Task::Exclude { account, .. } = task {
            let register = self.office.players.register().await?;
            let others = self.office.namesakes(&register, register.name(account), account).await?;
            message.extend(others.map(|others| format!(" {others}")));
        }
        if let Task::BalanceDrawer { .. } = task {
            self.office.keeper.money_caught_up().await?;
            let over = self.office.keeper.books.borrow().head.last_over.get(self.login()).copied();
            message
                .extend(over.map(|over| format!(" The drawer is {}.", over_or_short(cents(over)))));
        }
        let voucher = match events.first() {
            // The event has the voucher as it was before this printing.
            Some(Event::Reprinted { voucher }) => {
                let reprints = voucher.reprints.saturating_add(1);
                Some(self.office.print(&Voucher { reprints, ..voucher.clone() }))
            }
            _ => None,
        };
        Ok(v1::Served { message, account: account.to_wire(), voucher })
    }

    fn login(&self) -> &str {
        self.actor.strip_prefix("staff:").unwrap_or(&self.actor)
    }

    async fn work(&self, asked: Asked) -> Result<Recorded, Status> {
        let (office, plain) = (self.office, |kind| read("task", v1::CageTask { kind: Some(kind) }));
        let not_erasing = office.players.erasing.read().await;
        match asked {
            Asked::CashVoucher(asked) => {
                let tag =
                    ValidationNumber::parse(&asked.validation_number)?.tag(&office.keeper.secret);
                self.present(tag, Task::CashVoucher { tag, account: asked.account.map(Account) })
                    .await
            }
            Asked::Reprint(asked) => {
                let (tag, _) = office.find(&self.actor, By::Serial(asked.serial)).await?;
                self.present(tag, Task::Reprint { tag }).await
            }
            Asked::Open(asked) => self.open(&asked).await,
            Asked::Withdraw(asked) => {
                let (account, amount) = (Account(asked.account), read("amount", asked.amount)?);
                let tries = office.keeper.registry.settings().pin_tries;
                let pin =
                    Pin { is_right: office.players.has_pin(account, &asked.pin).await?, tries };
                self.record(Task::Withdraw { account, amount }, Some(pin)).await
            }
            // The record comes first, so that no PIN ever changes without one.
            Asked::ResetPin(asked) => {
                check_pin(&asked.pin)?;
                let (account, register) =
                    (Account(asked.account), office.players.register().await?);
                let recorded = self.record(Task::ResetPin { account }, None).await?;
                if self.has_last_word(account).await? {
                    register.set_pin(account, &asked.pin).await?;
                }
                Ok(recorded)
            }
            Asked::BalanceDrawer(asked) => self.balance_drawer(asked).await,
            Asked::Deposit(asked) => self.record(plain(Kind::Deposit(asked))?, None).await,
            Asked::LimitLoss(asked) => self.record(plain(Kind::LimitLoss(asked))?, None).await,
            Asked::Exclude(asked) => self.record(plain(Kind::Exclude(asked))?, None).await,
            Asked::Count(asked) => self.record(plain(Kind::Count(asked))?, None).await,
            Asked::Erase(asked) => {
                drop(not_erasing);
                self.erase(Account(asked.account)).await
            }
        }
    }

    /// Does a task on a voucher, and if the cage objects says what became of that voucher.
    async fn present(&self, tag: Hash, task: Task) -> Result<Recorded, Status> {
        let this_try = self.office.begin_lookup(&self.actor)?;
        let recorded = self.record(task, None).await?;
        match Event::objection(&recorded.1) {
            Some(objection) => Err(self.office.explain(objection, tag, this_try).await),
            None => Ok(recorded),
        }
    }

    async fn open(&self, asked: &serve_request::Open) -> Result<Recorded, Status> {
        let name = check_name(&asked.name)?;
        check_pin(&asked.pin)?;
        let account = self.office.players.number_for(self.request);
        let mut register = self.office.players.register().await?;
        if self.foresee(Task::Open { account }).await? {
            if asked.unless_name_is_taken
                && let Some(others) = self.office.namesakes(&register, name, account).await?
            {
                return Err(Status::already_exists(others));
            }
            register.set_name(account, name).await?;
            register.set_pin(account, &asked.pin).await?;
        } else if !["", name].contains(&register.name(account)) {
            return Err(sent_before(&format!("Account {account} is open, under another name.")));
        }
        self.record(Task::Open { account }, None).await
    }

    /// The record comes last, so that it never says that a name is gone which is not.
    async fn erase(&self, account: Account) -> Result<Recorded, Status> {
        let _alone = self.office.players.erasing.write().await;
        let mut register = self.office.players.register().await?;
        if self.foresee(Task::Erase { account }).await? {
            self.office.check_nothing_is_coming(account).await?;
            // Bets that were decided a moment ago may have paid into the account since the first look.
            if self.foresee(Task::Erase { account }).await? {
                register.erase(account).await?;
            }
        }
        self.record(Task::Erase { account }, None).await
    }

    async fn balance_drawer(
        &self,
        asked: serve_request::BalanceDrawer,
    ) -> Result<Recorded, Status> {
        let (opening, counted) = (read("opening", asked.opening)?, read("counted", asked.counted)?);
        let task = Task::BalanceDrawer { opening, counted };
        let last_index = self.office.keeper.books.borrow().shift(self.login()).last_index;
        if self.foresee(task.clone()).await? && last_index != asked.last_index {
            return Err(refused(
                "This drawer has been used or balanced since the page was opened. Reload the page, and count again.",
            ));
        }
        self.record(task, None).await
    }

    /// False for a late copy of a request, once another has changed the account's PIN.
    async fn has_last_word(&self, account: Account) -> Result<bool, Status> {
        let changes = [Task::ResetPin { account }, Task::Erase { account }];
        let latest = self.office.keeper.cage.read(|cage, _| {
            cage.done
                .iter()
                .rev()
                .find(|done| {
                    changes.contains(&done.task) && Event::objection(&done.events).is_none()
                })
                .map(|done| done.request)
        });
        Ok(latest.await? == Some(self.request))
    }

    /// Whether a task is new and would be carried out. An objection is recorded here and now, so
    /// that the task cannot then succeed without what has to come before it.
    async fn foresee(&self, task: Task) -> Result<bool, Status> {
        let foreseen = self.office.keeper.cage.write(|cage| {
            check_exclusion(cage, self.request, &task)?;
            let now = cage.clock().earliest();
            let command = Command::Serve { request: self.request, task, pin: None, now };
            match cage.decide(&command) {
                Ok(events) if Event::objection(&events).is_none() => Ok(true),
                Ok(_) => cage.execute(&self.actor, &command).map(|_| false).map_err(refused),
                Err(Rejection::AlreadyDone) => Ok(false),
                Err(rejection) => Err(rejected(cage, rejection)),
            }
        });
        foreseen.await?
    }

    /// Gives what came of the request, now or the first time.
    async fn record(&self, task: Task, pin: Option<Pin>) -> Result<Recorded, Status> {
        let (request, cage) = (self.request, &self.office.keeper.cage);
        // Only the private store knows of an account that was erased under version 1.
        let is_new = |cage: &Cage| cage.done(request).is_none();
        let holder = cage.read(|cage, _| task.needs_holder(cage).filter(|_| is_new(cage))).await?;
        if let Some(account) = holder
            && !self.office.players.has_name(account).await?
        {
            return Err(refused(Objection::Erased));
        }
        let served = cage.write(|cage| {
            check_exclusion(cage, request, &task)?;
            let now = cage.clock().earliest();
            let command = Command::Serve { request, task: task.clone(), pin, now };
            match cage.execute(&self.actor, &command) {
                Err(Rejection::AlreadyDone) => {
                    Ok(cage.done(request).map(|done| done.events.clone()).unwrap_or_default())
                }
                other => other.map_err(|rejection| rejected(cage, rejection)),
            }
        });
        let events = served.await??;
        Ok((task, events))
    }
}

fn rejected(cage: &Cage, rejection: Rejection) -> Status {
    let earlier = match rejection {
        Rejection::RequestReused(request) => cage.done(request),
        _ => None,
    };
    earlier.map_or_else(
        || refused(rejection),
        |done| sent_before(&words::of_task(&done.task, &done.events).0),
    )
}

/// For a form that got no answer, and was changed before it was sent again.
fn sent_before(answer: &str) -> Status {
    refused(format!(
        "This was not done, because the form had been sent before with other entries. That one was answered “{answer}” Take it into account before you send this again."
    ))
}

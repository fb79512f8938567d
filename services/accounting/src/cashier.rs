//! The calls that staff make at the cage.

use boxman_engine::{
    Account, Cents, Hash, Machine,
    cage::{Command, Event, Objection, Pin, Rejection, Task},
};
use boxman_proto::{
    Wire, read, staff,
    v1::{
        self, cage_task::Kind, find_voucher_request::By, serve_request::Task as Asked,
        voucher_record::State,
    },
};
use tonic::{Code, Request, Response, Status};

use crate::{
    AccountingService,
    numbers::ValidationNumber,
    players::{check_name, check_pin},
    service::{Reply, refused},
    tries::Try,
};

const MOST_FOUND: usize = 100;
const NO_SUCH_VOUCHER: &str = "There is no such voucher.";

/// One request at the counter.
struct Counter<'a> {
    office: &'a AccountingService,
    actor: String,
    request: u64,
}

impl Counter<'_> {
    async fn serve(&self, asked: Asked) -> Result<Vec<Event>, Status> {
        let (office, plain) = (self.office, |kind| read("task", v1::CageTask { kind: Some(kind) }));
        match asked {
            Asked::CashVoucher(asked) => {
                let number = ValidationNumber::parse(&asked.validation_number)?;
                let (tag, this_try) =
                    (number.tag(&office.keeper.secret), office.begin_lookup(&self.actor)?);
                let task = Task::CashVoucher { tag, account: asked.account.map(Account) };
                let events = self.record(task, None).await?;
                if Event::objection(&events) != Some(Objection::NotOutstanding) {
                    return Ok(events);
                }
                let fate = office.fate(tag).await;
                this_try.end(fate.code() == Code::NotFound);
                Err(fate)
            }
            Asked::Reprint(asked) => {
                let (tag, _) = office.find(&self.actor, By::Serial(asked.serial)).await?;
                self.record(Task::Reprint { tag }, None).await
            }
            Asked::Open(asked) => self.open(check_name(&asked.name)?, &asked.pin).await,
            Asked::Withdraw(asked) => {
                let (account, tries) =
                    (Account(asked.account), office.keeper.registry.settings().pin_tries);
                let pin =
                    Pin { is_right: office.players.has_pin(account, &asked.pin).await?, tries };
                self.record(
                    Task::Withdraw { account, amount: read("amount", asked.amount)? },
                    Some(pin),
                )
                .await
            }
            // The record comes first, so that no PIN ever changes without one.
            Asked::ResetPin(asked) => {
                check_pin(&asked.pin)?;
                let (account, register) =
                    (Account(asked.account), office.players.register().await?);
                let events = self.record(Task::ResetPin { account }, None).await?;
                if self.has_last_word(account).await? {
                    register.set_pin(account, &asked.pin).await?;
                }
                Ok(events)
            }
            // The record comes last, so that it never says that a name is gone which is not.
            Asked::Erase(asked) => {
                let (account, mut register) =
                    (Account(asked.account), office.players.register().await?);
                if self.foresee(Task::Erase { account }).await? {
                    register.erase(account).await?;
                }
                self.record(Task::Erase { account }, None).await
            }
            Asked::Deposit(asked) => self.record(plain(Kind::Deposit(asked))?, None).await,
            Asked::LimitLoss(asked) => self.record(plain(Kind::LimitLoss(asked))?, None).await,
            Asked::Exclude(asked) => self.record(plain(Kind::Exclude(asked))?, None).await,
            Asked::Count(asked) => self.record(plain(Kind::Count(asked))?, None).await,
        }
    }

    async fn open(&self, name: &str, pin: &str) -> Result<Vec<Event>, Status> {
        check_pin(pin)?;
        let account = self.office.players.number_for(self.request);
        let mut register = self.office.players.register().await?;
        if self.foresee(Task::Open { account }).await? {
            register.set_name(account, name).await?;
            register.set_pin(account, pin).await?;
        }
        self.record(Task::Open { account }, None).await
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
            let command =
                Command::Serve { request: self.request, task, pin: None, now: cage.now() };
            match cage.decide(&command) {
                Ok(events) if Event::objection(&events).is_none() => Ok(true),
                Ok(_) => cage.execute(&self.actor, &command).map(|_| false),
                Err(Rejection::AlreadyDone) => Ok(false),
                Err(rejection) => Err(rejection),
            }
        });
        foreseen.await?.map_err(refused)
    }

    /// Gives what came of the request, now or the first time.
    async fn record(&self, task: Task, pin: Option<Pin>) -> Result<Vec<Event>, Status> {
        let request = self.request;
        let served = self.office.keeper.cage.write(|cage| {
            match cage.execute(&self.actor, &Command::Serve { request, task, pin, now: cage.now() })
            {
                Err(Rejection::AlreadyDone) => {
                    Ok(cage.done(request).map(|done| done.events.clone()).unwrap_or_default())
                }
                other => other.map_err(refused),
            }
        });
        served.await?
    }
}

fn describe(event: &Event) -> (String, Option<Account>) {
    use Event::*;
    match *event {
        Cashed { ref voucher, account } => (
            format!("Pay {} for voucher {}.", voucher.payout.amount.pretty(), voucher.serial),
            account,
        ),
        Reprinted { ref voucher } => {
            (format!("Voucher {} is for its owner alone.", voucher.serial), None)
        }
        Opened { account } => (format!("Account {account} is open."), Some(account)),
        Deposited { account, amount } => {
            (format!("{} is in the account.", amount.pretty()), Some(account))
        }
        Withdrawn { account, amount } => (format!("Pay {}.", amount.pretty()), Some(account)),
        PinReset { account } => ("The account has its new PIN.".into(), Some(account)),
        Limited { account, limits } if limits.loss_today != limits.loss_from_tomorrow => {
            ("The higher loss limit holds from the next gaming day.".into(), Some(account))
        }
        Limited { account, .. } => ("The new limit holds from now.".into(), Some(account)),
        Erased { account } => ("The name and PIN are erased.".into(), Some(account)),
        Counted { ref drop, ref counted } => {
            let (counted, metered) =
                (counted.iter().copied().sum::<Cents>().pretty(), drop.total().pretty());
            (format!("Counted {counted}; the meters say {metered}."), None)
        }
        _ => ("Done.".into(), None),
    }
}

impl AccountingService {
    fn begin_lookup(&self, actor: &str) -> Result<Try<'_>, Status> {
        let most = self.keeper.registry.settings().voucher_tries;
        let this_try = self.tries.begin(actor.to_owned(), most);
        this_try.ok_or_else(|| refused("Too many unknown vouchers. Wait a minute."))
    }

    async fn find(&self, actor: &str, by: By) -> Result<(Hash, v1::VoucherRecord), Status> {
        let this_try = self.begin_lookup(actor)?;
        let projections = &self.keeper.projections;
        let found = projections.vouch(match by {
            By::Serial(serial) => projections.voucher_numbered(serial),
            By::ValidationNumber(number) => projections
                .voucher_tagged(ValidationNumber::parse(&number)?.tag(&self.keeper.secret)),
        })?;
        this_try.end(found.is_none());
        let mut record = found.ok_or_else(|| Status::not_found(NO_SUCH_VOUCHER))?;
        let voucher = record.voucher.get_or_insert_default();
        let key = (read("tag", voucher.tag.clone())?, voucher.serial);
        let reprints =
            self.keeper.cage.read(|cage, _| Some(cage.vouchers.get(&key)?.reprints)).await?;
        voucher.reprints = reprints.unwrap_or(voucher.reprints);
        Ok((key.0, record))
    }

    /// Why a voucher that is not outstanding cannot be paid.
    async fn fate(&self, tag: Hash) -> Status {
        if let Err(error) = self.keeper.money_caught_up().await {
            return error.into();
        }
        let projections = &self.keeper.projections;
        let record = match projections.vouch(projections.voucher_tagged(tag)) {
            Ok(record) => record,
            Err(status) => return status,
        };
        refused(match record.map(|record| record.state()) {
            Some(State::Redeemed | State::Cashed) => "That voucher has been paid already.",
            Some(State::Expired) => "That voucher has expired.",
            Some(State::Void) => "That voucher is void.",
            _ => return Status::not_found(NO_SUCH_VOUCHER),
        })
    }
}

#[tonic::async_trait]
impl v1::cashier_server::Cashier for AccountingService {
    async fn serve(&self, request: Request<v1::ServeRequest>) -> Reply<v1::Served> {
        let v1::ServeRequest { actor, request, task } = request.into_inner();
        let (actor, task) =
            (staff(actor)?, task.ok_or_else(|| Status::invalid_argument("task: missing"))?);
        self.keeper.money_caught_up().await?;
        let events = Counter { office: self, actor, request }.serve(task).await?;
        if let Some(objection) = Event::objection(&events) {
            return Err(refused(objection));
        }
        let (message, account) = events.first().map(describe).unwrap_or_default();
        let voucher = match events.first() {
            Some(Event::Reprinted { voucher }) => Some(self.print(voucher)),
            _ => None,
        };
        Ok(Response::new(v1::Served { message, account: account.to_wire(), voucher }))
    }

    async fn find_voucher(
        &self,
        request: Request<v1::FindVoucherRequest>,
    ) -> Reply<v1::VoucherRecord> {
        let v1::FindVoucherRequest { actor, by } = request.into_inner();
        let by =
            by.ok_or_else(|| Status::invalid_argument("give a validation number or a serial"))?;
        self.keeper.money_caught_up().await?;
        Ok(Response::new(self.find(&staff(actor)?, by).await?.1))
    }

    async fn find_accounts(
        &self,
        request: Request<v1::FindAccountsRequest>,
    ) -> Reply<v1::FindAccountsResponse> {
        let query = request.into_inner().query.trim().to_lowercase();
        let number = query.replace([' ', '-'], "").parse().ok().map(Account);
        self.keeper.money_caught_up().await?;
        let register = self.players.register().await?;
        let accounts = self.keeper.cage.read(|cage, _| {
            let found = cage.accounts.iter().filter(|&(&account, _)| match number {
                Some(number) => account == number,
                None => register.name(account).to_lowercase().contains(&query),
            });
            let records = found.take(MOST_FOUND).map(|(&account, holding)| v1::AccountRecord {
                account: account.0,
                name: register.name(account).to_owned(),
                holding: holding.to_wire(),
                is_excluded: cage.is_excluded(holding.limits),
            });
            records.collect()
        });
        Ok(Response::new(v1::FindAccountsResponse { accounts: accounts.await? }))
    }

    async fn list_drops(&self, _: Request<v1::ListDropsRequest>) -> Reply<v1::ListDropsResponse> {
        self.keeper.money_caught_up().await?;
        let drops = self.keeper.cage.read(|cage, _| cage.drops.to_wire()).await?;
        Ok(Response::new(v1::ListDropsResponse { drops }))
    }

    async fn close_day(
        &self,
        request: Request<v1::CloseDayRequest>,
    ) -> Reply<v1::CloseDayResponse> {
        let v1::CloseDayRequest { actor, day, early } = request.into_inner();
        self.close(&staff(actor)?, read("day", day)?, early).await?;
        Ok(Response::new(v1::CloseDayResponse {}))
    }
}

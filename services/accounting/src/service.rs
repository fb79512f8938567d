//! The gRPC calls: tickets out, vouchers in, and the trial balance.

use std::sync::Arc;

use boxman_engine::{
    LogName, Session,
    cage::{Cage, Command, Event, Insertion, Objection, Redemption},
    table::Purpose,
};
use boxman_ledger::{Ledger, LedgerError, Logs, SecretName, decode_decision};
use boxman_proto::{
    Directory, Wire, read,
    v1::{self, entry::Body, redeemed},
};
use futures_util::TryStreamExt;
use tonic::{Request, Response, Status};

use crate::{bookkeeper::Bookkeeper, courier, numbers::ValidationNumber};

#[derive(Clone)]
pub struct AccountingService {
    keeper: Arc<Bookkeeper>,
    logs: Logs<Cage>,
    tables: Arc<dyn Directory>,
}

impl AccountingService {
    /// Brings the books up to date and checks them against the tables' logs.
    pub async fn open(ledger: &Ledger, tables: Arc<dyn Directory>) -> Result<Self, LedgerError> {
        let (logs, name) = (ledger.take_over().await?, LogName::accounting());
        logs.create([(name.clone(), Cage::default())]).await?;
        let cage = logs.get(name.as_str()).ok_or(LedgerError::Closed)?;
        let keeper =
            Bookkeeper::open(ledger, cage, ledger.keys().secret(SecretName::Vouchers)?).await?;
        Ok(Self { keeper: Arc::new(keeper), logs, tables })
    }

    /// Follows the tables and finishes open transfers, those from before a crash too, until it is dropped.
    pub async fn run(self) -> Result<(), LedgerError> {
        tokio::try_join!(self.keeper.run(), courier::run(&self.keeper.cage, &*self.tables))
            .map(drop)
    }

    pub fn logs(&self) -> &Logs<Cage> {
        &self.logs
    }

    async fn table(&self, name: String) -> Result<LogName, Status> {
        self.tables.table(&name).await?;
        Ok(read("table", name)?)
    }

    /// Reads accounting's log from `index` until the table's decision on this transfer shows in it.
    async fn decided(&self, reserved: &Redemption, index: u64) -> Result<v1::Redeemed, Status> {
        let mut entries = self.keeper.cage.follow(index);
        while let Some(entry) = entries.try_next().await? {
            let Some(Body::Decision(decision)) = entry.body else { continue };
            for event in
                decode_decision::<Cage>(&decision).map_err(|error| Status::data_loss(error.0))?.1
            {
                match event {
                    Event::Paid { redemption } if redemption == *reserved => {
                        return Ok(credited(reserved));
                    }
                    Event::Released { redemption, reason } if redemption == *reserved => {
                        return Ok(v1::Redeemed {
                            refusal: Some(reason.to_wire()),
                            ..bare(redeemed::Result::Rejected)
                        });
                    }
                    _ => {}
                }
            }
        }
        Err(LedgerError::Closed.into())
    }

    async fn not_outstanding(&self, insertion: &Insertion) -> Result<v1::Redeemed, Status> {
        self.keeper.caught_up().await?;
        Ok(match self.keeper.paid(insertion.tag) {
            Some(paid) if paid.insertion == *insertion => credited(&paid),
            Some(_) => bare(redeemed::Result::AlreadyPaid),
            None => bare(redeemed::Result::NotFound),
        })
    }

    fn print(
        &self,
        cage: &Cage,
        table: &LogName,
        session: Session,
        purpose: Purpose,
    ) -> Option<v1::PrintedVoucher> {
        let number = ValidationNumber::derive(&self.keeper.secret, table, session, purpose);
        let voucher = cage.tagged(number.tag(&self.keeper.secret)).find(|voucher| {
            (&voucher.payout.table, voucher.payout.session, voucher.payout.purpose)
                == (table, session, purpose)
        })?;
        Some(v1::PrintedVoucher {
            validation_number: number.reveal(),
            serial: voucher.serial,
            table: table.to_wire(),
            seat: voucher.payout.seat.to_wire(),
            amount: voucher.payout.amount.get(),
            issued: voucher.issued.0,
            expires: voucher.expires.0,
        })
    }
}

fn bare(result: redeemed::Result) -> v1::Redeemed {
    v1::Redeemed { result: result.into(), amount: 0, refusal: None }
}

fn credited(redemption: &Redemption) -> v1::Redeemed {
    v1::Redeemed { amount: redemption.amount.get(), ..bare(redeemed::Result::Credited) }
}

#[tonic::async_trait]
impl v1::accounting_server::Accounting for AccountingService {
    async fn print_tickets(
        &self,
        request: Request<v1::PrintTicketsRequest>,
    ) -> Result<Response<v1::Tickets>, Status> {
        let v1::PrintTicketsRequest { table, session } = request.into_inner();
        let (table, session) = (self.table(table).await?, Session(session));
        self.keeper.caught_up().await?;
        let tickets = self.keeper.cage.read(|cage, _| v1::Tickets {
            voucher: self.print(cage, &table, session, Purpose::CashOut),
            claim_number: Some(
                ValidationNumber::derive(&self.keeper.secret, &table, session, Purpose::Claim)
                    .reveal(),
            ),
            claim: self.print(cage, &table, session, Purpose::Claim),
        });
        Ok(Response::new(tickets.await?))
    }

    async fn redeem(
        &self,
        request: Request<v1::RedeemRequest>,
    ) -> Result<Response<v1::Redeemed>, Status> {
        let v1::RedeemRequest { table, session, validation_number, attempt } = request.into_inner();
        let number = ValidationNumber::parse(&validation_number)
            .ok_or_else(|| Status::invalid_argument("a validation number has 18 digits"))?;
        let insertion = Insertion {
            tag: number.tag(&self.keeper.secret),
            table: self.table(table).await?,
            session: Session(session),
            attempt,
        };
        // A claim ticket is good from the roll that decides it, which accounting may not have booked yet.
        self.keeper.caught_up().await?;

        let attempt = self.keeper.cage.write(|cage| {
            let events = cage.execute(
                "terminal",
                &Command::Redeem { insertion: insertion.clone(), now: cage.now() },
            );
            (events.unwrap_or_default(), cage.open_for(&insertion).cloned(), cage.size())
        });
        let (events, reserved, index) = attempt.await?;
        Ok(Response::new(match (reserved, events.as_slice()) {
            (Some(reserved), _) => self.decided(&reserved, index).await?,
            (None, [Event::Objected { objection: Objection::Expired }]) => {
                bare(redeemed::Result::Expired)
            }
            (None, [Event::Objected { objection: Objection::InUse }]) => {
                bare(redeemed::Result::InUse)
            }
            (None, _) => self.not_outstanding(&insertion).await?,
        }))
    }

    async fn get_trial_balance(
        &self,
        _: Request<v1::GetTrialBalanceRequest>,
    ) -> Result<Response<v1::TrialBalance>, Status> {
        self.keeper.caught_up().await?;
        Ok(Response::new(v1::TrialBalance { balances: self.keeper.books.borrow().trial_balance() }))
    }
}

//! The gRPC calls. Each checks a token, asks wagering or accounting, and hides other players' money.

use std::sync::Arc;

use boxman_engine::{
    Round, Seat, Session,
    table::{self, Action, Answer, Event},
};
use boxman_ledger::{Mode, Secret};
use boxman_proto::{
    Directory, EnrolledSeat, Wire, is_transient, read, traced,
    v1::{
        self, accounting_client::AccountingClient, open_session_response::Result as Seated,
        watch_request::Watcher,
    },
};
use futures_util::{StreamExt, TryStreamExt, future::ready, stream::BoxStream};
use tonic::{Extensions, Request, Response, Status, transport::Channel};

use crate::{
    tables::Tables,
    tokens::{Holder, Tokens},
};

type Reply<T> = Result<Response<T>, Status>;

#[derive(Clone)]
pub struct TerminalService {
    pub(crate) mode: Mode,
    /// In the handle that serves one browser: the seat that it is enrolled to.
    browser: Option<EnrolledSeat>,
    tokens: Tokens,
    tables: Tables,
    accounting: AccountingClient<Channel>,
}

impl TerminalService {
    pub fn new(
        mode: Mode,
        secret: Secret,
        tables: Arc<dyn Directory>,
        accounting: Channel,
    ) -> Self {
        Self {
            mode,
            browser: None,
            tokens: Tokens(secret),
            tables: Tables(tables),
            accounting: AccountingClient::new(accounting),
        }
    }

    /// A page's calls come with no certificate of their own, so none of them can ever report a bill.
    pub(crate) fn for_browser(self, browser: Option<EnrolledSeat>) -> Self {
        Self { browser, ..self }
    }

    /// A demo floor's seats are open. On a live one, a caller acts only for the seat that it was enrolled to.
    fn check_enrolled(&self, caller: &Extensions, table: &str, seat: Seat) -> Result<(), Status> {
        let is_enrolled = caller
            .get::<EnrolledSeat>()
            .or(self.browser.as_ref())
            .is_some_and(|own| own.table.as_str() == table && own.seat == seat);
        if self.mode == Mode::Demo || is_enrolled {
            return Ok(());
        }
        Err(Status::permission_denied(format!(
            "this caller is not enrolled to seat {seat} of {table:.70}"
        )))
    }

    fn holder(&self, caller: &Extensions, token: &str) -> Result<Holder, Status> {
        let holder = self.tokens.check(token)?;
        self.check_enrolled(caller, holder.table.as_str(), holder.seat).map(|()| holder)
    }

    async fn view(&self, Holder { table, session, .. }: &Holder) -> Result<v1::SeatView, Status> {
        let request = v1::GetTableRequest { table: table.to_wire(), session: Some(session.0) };
        let mut detail = self
            .tables
            .call(table.as_str(), request, |mut client, request| async move {
                client.get_table(request).await
            })
            .await?;
        Ok(v1::SeatView { table: detail.table, player: detail.players.pop() })
    }

    async fn submit(
        &self,
        Holder { table, session, .. }: &Holder,
        sequence: u64,
        round: u64,
        action: Action,
    ) -> Result<Answer, Status> {
        if sequence == 0 {
            return Err(Status::invalid_argument(
                "sequence: a session's first command is number 1",
            ));
        }
        let request = table::Request { session: *session, sequence, round: Round(round), action };
        let request = v1::SubmitRequest { table: table.to_wire(), request: request.to_wire() };
        let answer = self
            .tables
            .call(table.as_str(), request, |mut client, request| async move {
                client.submit(request).await
            })
            .await?;
        Answer::from_wire(answer).map_err(|error| Status::data_loss(error.0))
    }

    async fn tickets(&self, holder: &Holder) -> Reply<v1::Tickets> {
        let request = v1::PrintTicketsRequest {
            table: holder.table.to_wire(),
            session: holder.session.0,
            reprint: None,
        };
        self.accounting.clone().print_tickets(traced(request)).await.map_err(accounting_failed)
    }
}

fn accounting_failed(status: Status) -> Status {
    if is_transient(&status) {
        Status::unavailable("Vouchers cannot be handled just now. No money is at risk; try again.")
    } else {
        status
    }
}

fn reply(answer: &Answer) -> v1::Reply {
    let skipped = answer.notices.iter().filter_map(|event| match event {
        Event::Skipped { session, spot, reason } => Some(v1::table_event::Skipped {
            session: session.0,
            spot: spot.to_wire(),
            reason: reason.to_wire(),
        }),
        _ => None,
    });
    v1::Reply {
        index: answer.index,
        refusal: answer.refusal().to_wire(),
        message: answer.refusal().map_or("", table::Refusal::sentence).to_owned(),
        skipped: skipped.collect(),
    }
}

/// An event that this version cannot read might be private, so it is held back too.
fn is_visible(event: &v1::TableEvent, watcher: Option<Session>) -> bool {
    Event::from_wire(event.clone())
        .is_ok_and(|event| event.private_to().is_none_or(|owner| Some(owner) == watcher))
}

#[tonic::async_trait]
impl v1::terminal_server::Terminal for TerminalService {
    async fn list_tables(
        &self,
        _: Request<v1::ListTablesRequest>,
    ) -> Reply<v1::ListTablesResponse> {
        let mut tables = self.tables.list().await?;
        if let Some(own) = &self.browser {
            tables.retain(|view| view.table == own.table.as_str());
            tables.iter_mut().for_each(|view| {
                view.seats.retain(|chair| chair.seat == u32::from(own.seat.get()))
            });
        }
        Ok(Response::new(v1::ListTablesResponse { tables }))
    }

    async fn get_rules(&self, request: Request<v1::GetRulesRequest>) -> Reply<v1::RuleFile> {
        let request = request.into_inner();
        let rules =
            self.tables.call(&request.table, request.clone(), |mut client, request| async move {
                client.get_rules(request).await
            });
        rules.await.map(Response::new)
    }

    async fn sit(&self, request: Request<v1::SitRequest>) -> Reply<v1::SitResponse> {
        let (_, caller, v1::SitRequest { table, seat, key }) = request.into_parts();
        let request = v1::OpenSessionRequest {
            table: table.clone(),
            seat,
            occupant: self.tokens.occupant(&key)?,
        };
        let seat = read("seat", seat)?;
        self.check_enrolled(&caller, &table, seat)?;
        let opened = self
            .tables
            .call(&table, request, |mut client, request| async move {
                client.open_session(request).await
            })
            .await?;
        Ok(Response::new(match opened.result {
            Some(Seated::Session(session)) => {
                let holder =
                    Holder { table: read("table", table)?, seat, session: Session(session) };
                v1::SitResponse {
                    refusal: None,
                    token: self.tokens.issue(&holder),
                    view: Some(self.view(&holder).await?),
                }
            }
            Some(Seated::Refusal(refusal)) => {
                v1::SitResponse { refusal: Some(refusal), ..Default::default() }
            }
            None => return Err(Status::data_loss("wagering gave neither a session nor a refusal")),
        }))
    }

    async fn look(&self, request: Request<v1::LookRequest>) -> Reply<v1::SeatView> {
        self.view(&self.holder(request.extensions(), &request.get_ref().token)?)
            .await
            .map(Response::new)
    }

    type WatchStream = BoxStream<'static, Result<v1::Update, Status>>;

    async fn watch(&self, request: Request<v1::WatchRequest>) -> Reply<Self::WatchStream> {
        let (_, caller, v1::WatchRequest { watcher, from_index }) = request.into_parts();
        let (table, session) = match watcher {
            Some(Watcher::Token(token)) => self
                .holder(&caller, &token)
                .map(|holder| (holder.table.to_wire(), Some(holder.session)))?,
            Some(Watcher::Table(table)) => (table, None),
            None => return Err(Status::invalid_argument("give a token or a table")),
        };
        let updates = self.tables.follow(table, from_index).await?;
        let visible = updates.try_filter_map(move |mut update| {
            update.events.retain(|event| is_visible(event, session));
            ready(Ok((!update.events.is_empty()).then_some(update)))
        });
        Ok(Response::new(visible.boxed()))
    }

    async fn buy_in(&self, request: Request<v1::BuyInRequest>) -> Reply<v1::Reply> {
        let (_, caller, v1::BuyInRequest { token, sequence, amount }) = request.into_parts();
        let holder = self.holder(&caller, &token)?;
        if self.mode == Mode::Live
            && !caller.get::<EnrolledSeat>().is_some_and(|seat| seat.takes_bills)
        {
            return Err(Status::permission_denied(
                "on a live floor, bills come only from the seat's bill acceptor",
            ));
        }
        let answer = self
            .submit(&holder, sequence, 0, Action::BuyIn { amount: read("amount", amount)? })
            .await?;
        Ok(Response::new(reply(&answer)))
    }

    async fn insert_voucher(
        &self,
        request: Request<v1::InsertVoucherRequest>,
    ) -> Reply<v1::Redeemed> {
        let (_, caller, v1::InsertVoucherRequest { token, validation_number, attempt }) =
            request.into_parts();
        let Holder { table, session, seat } = self.holder(&caller, &token)?;
        let request = v1::RedeemRequest {
            seat: seat.to_wire(),
            table: table.to_wire(),
            session: session.0,
            validation_number,
            attempt,
        };
        self.accounting.clone().redeem(traced(request)).await.map_err(accounting_failed)
    }

    async fn play(&self, request: Request<v1::PlayRequest>) -> Reply<v1::Reply> {
        let (_, caller, v1::PlayRequest { token, sequence, round, action }) = request.into_parts();
        let holder = self.holder(&caller, &token)?;
        match read("action", action)? {
            Action::BuyIn { .. } | Action::CashOut => Err(Status::invalid_argument(
                "action: money moves by BuyIn, InsertVoucher and CashOut",
            )),
            action => {
                Ok(Response::new(reply(&self.submit(&holder, sequence, round, action).await?)))
            }
        }
    }

    async fn cash_out(&self, request: Request<v1::CashOutRequest>) -> Reply<v1::CashOutResponse> {
        let (_, caller, v1::CashOutRequest { token, sequence, round }) = request.into_parts();
        let holder = self.holder(&caller, &token)?;
        let answer = self.submit(&holder, sequence, round, Action::CashOut).await?;
        let mut response =
            v1::CashOutResponse { reply: Some(reply(&answer)), amount: 0, tickets: None };
        for event in answer.notices {
            match event {
                Event::TransferredOut { amount, .. } => response.amount = amount.get(),
                Event::Left { riding, .. } => {
                    response.tickets =
                        self.tickets(&holder).await.ok().map(Response::into_inner).map(|tickets| {
                            v1::Tickets {
                                claim_number: tickets.claim_number.clone().filter(|_| riding),
                                ..tickets
                            }
                        });
                }
                _ => {}
            }
        }
        Ok(Response::new(response))
    }

    async fn reprint(&self, request: Request<v1::ReprintRequest>) -> Reply<v1::Tickets> {
        self.tickets(&self.holder(request.extensions(), &request.get_ref().token)?).await
    }
}

//! The gRPC calls. Each checks a token, asks wagering or accounting, and hides other players' money.

use boxman_engine::{
    Round, Session,
    table::{self, Action, Answer, Event},
};
use boxman_ledger::{Mode, Secret};
use boxman_proto::{
    Wire, read,
    v1::{
        self, accounting_client::AccountingClient, open_session_response::Result as Seated,
        wagering_client::WageringClient, watch_request::Watcher,
    },
};
use futures_util::{StreamExt, TryStreamExt, future::ready, stream::BoxStream};
use tonic::{Request, Response, Status, transport::Channel};

use crate::tokens::{Holder, Tokens};

type Reply<T> = Result<Response<T>, Status>;

#[derive(Clone)]
pub struct TerminalService {
    mode: Mode,
    tokens: Tokens,
    wagering: WageringClient<Channel>,
    accounting: AccountingClient<Channel>,
}

impl TerminalService {
    pub fn new(mode: Mode, secret: Secret, wagering: Channel, accounting: Channel) -> Self {
        Self {
            mode,
            tokens: Tokens(secret),
            wagering: WageringClient::new(wagering),
            accounting: AccountingClient::new(accounting),
        }
    }

    async fn view(&self, holder: &Holder) -> Result<v1::SeatView, Status> {
        let request =
            v1::GetTableRequest { table: holder.table.to_wire(), session: Some(holder.session.0) };
        let mut detail = self.wagering.clone().get_table(request).await?.into_inner();
        Ok(v1::SeatView { table: detail.table, player: detail.players.pop() })
    }

    async fn submit(
        &self,
        holder: &Holder,
        sequence: u64,
        round: u64,
        action: Action,
    ) -> Result<Answer, Status> {
        if sequence == 0 {
            return Err(Status::invalid_argument(
                "sequence: a session's first command is number 1",
            ));
        }
        let request =
            table::Request { session: holder.session, sequence, round: Round(round), action };
        let request =
            v1::SubmitRequest { table: holder.table.to_wire(), request: request.to_wire() };
        let answer = self.wagering.clone().submit(request).await?.into_inner();
        Answer::from_wire(answer).map_err(|error| Status::internal(error.0))
    }

    async fn tickets(&self, holder: &Holder) -> Reply<v1::Tickets> {
        let request =
            v1::PrintTicketsRequest { table: holder.table.to_wire(), session: holder.session.0 };
        self.accounting.clone().print_tickets(request).await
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
        request: Request<v1::ListTablesRequest>,
    ) -> Reply<v1::ListTablesResponse> {
        self.wagering.clone().list_tables(request.into_inner()).await
    }

    async fn get_rules(&self, request: Request<v1::GetRulesRequest>) -> Reply<v1::RuleFile> {
        self.wagering.clone().get_rules(request.into_inner()).await
    }

    async fn sit(&self, request: Request<v1::SitRequest>) -> Reply<v1::SitResponse> {
        let v1::SitRequest { table, seat, key } = request.into_inner();
        let request = v1::OpenSessionRequest {
            table: table.clone(),
            seat,
            occupant: self.tokens.occupant(&key)?,
        };
        Ok(Response::new(
            match self.wagering.clone().open_session(request).await?.into_inner().result {
                Some(Seated::Session(session)) => {
                    let holder = Holder { table: read("table", table)?, session: Session(session) };
                    v1::SitResponse {
                        refusal: None,
                        token: self.tokens.issue(&holder),
                        view: Some(self.view(&holder).await?),
                    }
                }
                Some(Seated::Refusal(refusal)) => {
                    v1::SitResponse { refusal: Some(refusal), ..Default::default() }
                }
                None => {
                    return Err(Status::internal("wagering gave neither a session nor a refusal"));
                }
            },
        ))
    }

    async fn look(&self, request: Request<v1::LookRequest>) -> Reply<v1::SeatView> {
        self.view(&self.tokens.check(&request.get_ref().token)?).await.map(Response::new)
    }

    type WatchStream = BoxStream<'static, Result<v1::Update, Status>>;

    async fn watch(&self, request: Request<v1::WatchRequest>) -> Reply<Self::WatchStream> {
        let v1::WatchRequest { watcher, from_index } = request.into_inner();
        let (table, session) = match watcher {
            Some(Watcher::Token(token)) => self
                .tokens
                .check(&token)
                .map(|holder| (holder.table.to_wire(), Some(holder.session)))?,
            Some(Watcher::Table(table)) => (table, None),
            None => return Err(Status::invalid_argument("give a token or a table")),
        };
        let updates = self
            .wagering
            .clone()
            .follow(v1::FollowRequest { table, from_index })
            .await?
            .into_inner();
        let visible = updates.try_filter_map(move |mut update| {
            update.events.retain(|event| is_visible(event, session));
            ready(Ok((!update.events.is_empty()).then_some(update)))
        });
        Ok(Response::new(visible.boxed()))
    }

    async fn buy_in(&self, request: Request<v1::BuyInRequest>) -> Reply<v1::Reply> {
        let v1::BuyInRequest { token, sequence, amount } = request.into_inner();
        let holder = self.tokens.check(&token)?;
        if self.mode != Mode::Demo {
            return Err(Status::permission_denied(
                "only a demo floor has a simulated bill acceptor",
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
        let v1::InsertVoucherRequest { token, validation_number, attempt } = request.into_inner();
        let Holder { table, session } = self.tokens.check(&token)?;
        self.accounting
            .clone()
            .redeem(v1::RedeemRequest {
                table: table.to_wire(),
                session: session.0,
                validation_number,
                attempt,
            })
            .await
    }

    async fn play(&self, request: Request<v1::PlayRequest>) -> Reply<v1::Reply> {
        let v1::PlayRequest { token, sequence, round, action } = request.into_inner();
        let holder = self.tokens.check(&token)?;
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
        let v1::CashOutRequest { token, sequence, round } = request.into_inner();
        let holder = self.tokens.check(&token)?;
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
        self.tickets(&self.tokens.check(&request.get_ref().token)?).await
    }
}

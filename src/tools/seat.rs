//! A player's end of the seat API: it numbers the commands and retries them.

use std::time::Duration;

use boxman_engine::{
    Cents, Seat,
    table::{Action, Bill, BillStage, Refusal},
};
use boxman_proto::{Wire, is_transient, read, v1, v1::terminal_client::TerminalClient};
use boxman_retry::Retry;
use boxman_terminals::Terminals;
use tonic::{Response, Status, transport::Channel};

const RETRY: Duration = Duration::from_millis(100);
/// Long enough for a cluster to fail over.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct SeatClient {
    terminal: Terminals,
    pub token: String,
    /// As of the latest [`look`](Self::look). Commands are for this view's round.
    pub table: v1::TableView,
    pub player: v1::PlayerView,
    /// From the cash-out, once there has been one.
    pub tickets: Option<v1::Tickets>,
    next_sequence: u64,
}

/// Sends the same request until it gets an answer, which every call of the seat API allows.
async fn retried<T, Call: Future<Output = Result<Response<T>, Status>>>(
    terminals: &Terminals,
    call: impl Fn(TerminalClient<Channel>) -> Call,
) -> Result<T, Status> {
    let answer = Retry::every(RETRY).up_to(PATIENCE).run(|| terminals.call(&call), is_transient);
    answer.await.map(Response::into_inner)
}

impl SeatClient {
    /// The key is always the same, so a later run resumes the session. That leaves a demo's seats
    /// open, as they are meant to be; a live seat is guarded by its certificate.
    pub async fn sit(
        terminal: &TerminalClient<Channel>,
        table: &str,
        seat: Seat,
    ) -> Result<Result<Self, Refusal>, Status> {
        Self::sit_at_any(&terminal.into(), table, seat).await
    }

    /// The same, and each call moves to another terminal if it has to.
    pub async fn sit_at_any(
        terminal: &Terminals,
        table: &str,
        seat: Seat,
    ) -> Result<Result<Self, Refusal>, Status> {
        let request = &v1::SitRequest {
            table: table.to_owned(),
            seat: seat.to_wire(),
            key: format!("simulated player {seat}"),
        };
        let response =
            retried(terminal, |mut terminal| async move { terminal.sit(request.clone()).await })
                .await?;
        if let Some(refusal) = read("refusal", response.refusal)? {
            return Ok(Err(refusal));
        }
        let view = response.view.unwrap_or_default();
        let (table, player) = (view.table.unwrap_or_default(), view.player.unwrap_or_default());
        Ok(Ok(Self {
            terminal: terminal.clone(),
            token: response.token,
            // A session that has ended already has no view, and its first command is told so.
            next_sequence: player.next_sequence.max(1),
            table,
            player,
            tickets: None,
        }))
    }

    pub async fn look(&mut self) -> Result<(), Status> {
        let request = &v1::LookRequest { token: self.token.clone() };
        let view =
            retried(
                &self.terminal,
                |mut terminal| async move { terminal.look(request.clone()).await },
            )
            .await?;
        (self.table, self.player) =
            (view.table.unwrap_or_default(), view.player.unwrap_or_default());
        Ok(())
    }

    pub async fn act(&mut self, action: Action) -> Result<v1::Reply, Status> {
        let (token, sequence, round) = (self.token.clone(), self.next_sequence, self.table.round);
        self.next_sequence += 1;
        match action {
            Action::BuyIn { amount } if self.table.mode() == v1::FloorMode::Live => {
                self.stack_bill(amount).await
            }
            Action::BuyIn { amount } => {
                let request = &v1::BuyInRequest { token, sequence, amount: amount.get() };
                retried(&self.terminal, |mut terminal| async move {
                    terminal.buy_in(request.clone()).await
                })
                .await
            }
            Action::CashOut => {
                let request = &v1::CashOutRequest { token, sequence, round };
                let response = retried(&self.terminal, |mut terminal| async move {
                    terminal.cash_out(request.clone()).await
                })
                .await?;
                self.tickets = response.tickets;
                Ok(response.reply.unwrap_or_default())
            }
            action => {
                let request = &v1::PlayRequest { token, sequence, round, action: action.to_wire() };
                retried(&self.terminal, |mut terminal| async move {
                    terminal.play(request.clone()).await
                })
                .await
            }
        }
    }

    /// Stands in for the seat's acceptor, for one bill.
    async fn stack_bill(&self, amount: Cents) -> Result<v1::Reply, Status> {
        let (table, seat, amount) = (&self.table.table, self.player.seat, amount.get());
        let poll = &v1::PollRequest {
            table: table.clone(),
            seat,
            signing_off: true,
            ..Default::default()
        };
        let polled =
            retried(
                &self.terminal,
                |mut terminal| async move { terminal.poll(poll.clone()).await },
            );
        let number = polled.await?.bill.map_or(0, |bill| bill.number).saturating_add(1);

        let offer = &v1::OfferBillRequest { table: table.clone(), seat, number, amount };
        let offered = retried(&self.terminal, |mut terminal| async move {
            terminal.offer_bill(offer.clone()).await
        });
        if let BillStage::Refused { reason } = read::<Bill, _>("bill", offered.await?)?.stage {
            let message = reason.sentence().to_owned();
            return Ok(v1::Reply {
                refusal: Some(reason).to_wire(),
                message,
                ..Default::default()
            });
        }
        let end = &v1::EndBillRequest { table: table.clone(), seat, number, stacked: true };
        let ended =
            retried(
                &self.terminal,
                |mut terminal| async move { terminal.end_bill(end.clone()).await },
            );
        ended.await.map(|_| v1::Reply::default())
    }

    pub async fn insert_voucher(&self, validation_number: &str) -> Result<v1::Redeemed, Status> {
        let (token, attempt) = (self.token.clone(), fastrand::u64(..));
        let request = &v1::InsertVoucherRequest {
            token,
            validation_number: validation_number.to_owned(),
            attempt,
        };
        retried(&self.terminal, |mut terminal| async move {
            terminal.insert_voucher(request.clone()).await
        })
        .await
    }
}

//! A validator's errands, as calls to the terminal or words with the seat's SAS side.

use std::time::Duration;

use boxman_devices::{Answer, Barcode, BillStage, Errand, TURN};
use boxman_proto::{
    Wire, is_transient,
    v1::{self, bill_stage::Kind, terminal_client::TerminalClient},
};
use tokio::time::sleep;
use tonic::{Code, Response, Status, transport::Channel};

use super::Cabinet;
use crate::sas::Escrow;

const PATIENCE: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(500);

pub(super) fn stage_of(bill: &v1::Bill) -> Option<BillStage> {
    Some(match bill.stage?.kind? {
        Kind::Held(_) => BillStage::Held,
        Kind::Refused(_) => BillStage::Refused,
        Kind::Stacked(_) => BillStage::Stacked,
        Kind::Returned(_) => BillStage::Returned,
    })
}

impl Cabinet {
    pub(super) fn seat(&self) -> (String, u32) {
        (self.place.table.to_wire(), self.place.seat.to_wire())
    }

    pub(super) async fn call<T, Call: Future<Output = Result<Response<T>, Status>>>(
        &self,
        call: impl FnOnce(TerminalClient<Channel>) -> Call,
    ) -> Result<T, Status> {
        self.place.call(PATIENCE, call).await
    }

    /// Tries until there is an answer. A table that has halted will be put right, and then has to hear of any bill.
    pub(super) async fn run_errand(self, errand: Errand) -> Answer {
        loop {
            match self.try_errand(errand).await {
                Ok(answer) => return answer,
                Err(status) if matches!(status.code(), Code::Aborted | Code::InvalidArgument) => {
                    tracing::warn!(
                        "{} and its validator disagree: {}",
                        self.place,
                        status.message()
                    );
                    return Answer::Disputed;
                }
                // Paid or not, it is safe to give a voucher back.
                Err(status)
                    if matches!(errand, Errand::Redeem { .. }) && !is_transient(&status) =>
                {
                    return Answer::Take(false);
                }
                Err(_) => sleep(RETRY).await,
            }
        }
    }

    async fn try_errand(&self, errand: Errand) -> Result<Answer, Status> {
        let (table, seat) = self.seat();
        match errand {
            Errand::OfferBill { number, cents } => {
                let offer =
                    v1::OfferBillRequest { table, seat, number, amount: cents.cast_signed() };
                let bill = self.call(async |mut it| it.offer_bill(offer).await).await?;
                stage_of(&bill)
                    .map(Answer::Bill)
                    .ok_or_else(|| Status::data_loss("it has no stage"))
            }
            Errand::EndBill { number, is_stacked: stacked } => {
                let end = v1::EndBillRequest { table, seat, number, stacked };
                self.call(async |mut it| it.end_bill(end).await).await.map(|_| Answer::Done)
            }
            Errand::Redeem { barcode, session, attempt } => {
                let validation_number = barcode.reveal();
                let offer =
                    v1::OfferVoucherRequest { table, seat, session, validation_number, attempt };
                let result =
                    self.call(async |mut it| it.offer_voucher(offer).await).await?.result();
                tracing::info!("a voucher at {}: {result:?}", self.place);
                Ok(Answer::Take(result == v1::redeemed::Result::Credited))
            }
            Errand::OfferTicket(barcode) => Ok(Answer::Take(self.ask_host(barcode).await)),
            Errand::EndTicket { is_stacked } => {
                if let Some(host) = &self.host {
                    host.ticket_left(is_stacked).await;
                }
                Ok(Answer::Done)
            }
        }
    }

    /// After a restart the offer is refused, and the ticket goes back.
    async fn ask_host(&self, barcode: Barcode) -> bool {
        let Some(host) = self.host.as_ref().filter(|host| host.offer_ticket(&barcode.reveal()))
        else {
            return false;
        };
        loop {
            match host.escrow() {
                Some(order) => return order == Escrow::Stack,
                None => sleep(TURN / 4).await,
            }
        }
    }
}

//! How a player brings money to a seat: cash, a bill in escrow, a voucher or an account.

use boxman_engine::{
    Cents,
    table::{Action, Bill, BillStage},
};
use boxman_proto::{
    Wire,
    v1::{
        self, attend_request::Deed, redeemed::Result as Redeemed, signal_request::Signal,
        table_command,
    },
};

use super::{Patron, Player, ask};
use crate::{Check, model::Errand};

impl Player {
    pub(super) async fn bring_money(&mut self) {
        let people = self.people.clone();
        let way = people.below(10);
        if way < 4
            && let Some(ticket) = people.ticket()
        {
            self.redeem(ticket).await;
        } else if way < 6
            && let Some(patron) = people.take(&people.patrons)
        {
            self.draw(&patron).await;
            people.patrons.lock().push(patron);
        } else if way.is_multiple_of(2) {
            self.insert_bill().await;
        } else {
            self.act(Action::BuyIn { amount: Cents::dollars(20 + people.below(200)) }).await;
        }
    }

    /// An acceptor knows where its bill is, so it takes no refusal for an answer.
    async fn signal(&self, signal: Signal) -> v1::Station {
        let Self { people, cabinet, .. } = self;
        let request = v1::SignalRequest { table: people.name(*cabinet), signal: Some(signal) };
        loop {
            match ask!(people, people.table(*cabinet), signal, request.clone()).await {
                Ok(station) => return station,
                Err(_) => people.pause(50..200).await,
            }
        }
    }

    pub(super) async fn insert_bill(&self) {
        let Self { ref people, cabinet, .. } = *self;
        let (seat, number, amount) = (self.seat.to_wire(), people.number(), 10_000);
        let station =
            self.signal(Signal::OfferBill(table_command::OfferBill { seat, number, amount }));
        let bill = station.await.bill.and_then(|bill| Bill::from_wire(bill).ok());
        if !matches!(bill, Some(Bill { stage: BillStage::Held { .. }, .. })) {
            return;
        }
        people.pause(0..100).await;
        let end = table_command::EndBill { seat, number, stacked: !people.one_in(4) };
        if people.one_in(6) {
            let reason = "a bill has jammed".into();
            self.signal(Signal::TiltSeat(table_command::TiltSeat { seat, reason })).await;
            while !people.attend(cabinet, Deed::EndBill(end)).await {
                people.pause(50..200).await;
            }
        } else {
            self.signal(Signal::EndBill(end)).await;
        }
        let in_box = if end.stacked { amount } else { 0 };
        people.check(|model| model.bill_ended(cabinet, self.seat, number, in_box));
    }

    /// Whether it was credited.
    pub(super) async fn redeem(&self, validation_number: String) -> bool {
        let (people, attempt) = (&self.people, self.people.number());
        let request = v1::RedeemRequest {
            table: people.name(self.cabinet),
            session: self.session.0,
            validation_number: validation_number.clone(),
            attempt,
            seat: self.seat.to_wire(),
        };
        let answer = ask!(people, people.accounting(), redeem, request).await.unwrap_or_default();
        let is_credited = answer.result() == Redeemed::Credited;
        people.check(|model| {
            model.errand_ended(Errand(attempt), is_credited.then_some(answer.amount))
        });
        if matches!(answer.result(), Redeemed::Rejected | Redeemed::InUse | Redeemed::NotFound) {
            people.tickets.lock().push(validation_number);
        }
        is_credited
    }

    async fn draw(&self, patron: &Patron) {
        let (people, attempt) = (&self.people, self.people.number());
        let (is_mistyped, amount) = (people.one_in(8), 100 * i64::from(people.below(150)));
        let request = v1::DrawRequest {
            table: people.name(self.cabinet),
            session: self.session.0,
            seat: self.seat.to_wire(),
            account: patron.account,
            pin: if is_mistyped { "0000".into() } else { patron.pin.clone() },
            amount,
            attempt,
        };
        let answer = ask!(people, people.accounting(), draw, request).await.unwrap_or_default();
        if !is_mistyped && answer.objection() == v1::Objection::WrongPin {
            let lost = format!("account {} has lost its latest PIN", patron.account);
            people.judge(Err(Check::Once.failed(lost)));
        }
        people
            .check(|model| model.errand_ended(Errand(attempt), answer.credited.then_some(amount)));
    }
}

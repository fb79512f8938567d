//! The two managers, who order what one person may not, and close the days.

use std::sync::Arc;

use boxman_engine::{
    Account, Cents, Day, Hash, Seat, TransferNumber, Version,
    floor::{Approvers, Change, Command, Event},
    orders::{CageOrder, TableOrder},
    rules::Rules,
};
use boxman_proto::{Wire, v1};

use super::{People, ask, founder::managers};
use crate::{Check, plan};

impl People {
    /// Works for as long as the storm lasts.
    pub async fn manage(self) {
        loop {
            self.pause(100..2_500).await;
            if !self.is_stormy() {
                return;
            }
            match self.below(8) {
                0 => _ = self.close_today().await,
                _ => self.order(self.any_change()).await,
            }
        }
    }

    /// Upgrades the floor, if the plan says to, and asks until it is done.
    pub async fn upgrade(self) {
        let Some(after) = self.plan.upgrade else { return };
        tokio::time::sleep(after).await;
        let [asked_by, approved_by] = managers();
        let by = Approvers { asked_by, approved_by };
        loop {
            let by = Some(by.clone());
            match self.at_desk(|floor| floor.upgrade(Version::NEWEST, by)).await {
                Some(done) => return self.judge(done.map_err(|why| Check::Resumes.failed(why))),
                None => self.pause(20..150).await,
            }
        }
    }

    pub(super) fn any_game(&self) -> Arc<Rules> {
        let games = &self.fixtures.games;
        games[self.random(|random| random.usize(..games.len()))].clone()
    }

    fn any_change(&self) -> Change {
        let table = self.look(self.any_cabinet(), |cabinet| cabinet.table.clone());
        let (model, reason) = (self.model.lock(), "a dispute".into());
        match self.below(9) {
            8 if let Some((&(cabinet, number), &was)) = model.first_boxes.last_key_value() => {
                let (table, number) =
                    (model.cabinets[cabinet].table.clone(), TransferNumber(number));
                let (seat, counted) = (Seat::FIRST, was + Cents::dollars(1));
                Change::Cage {
                    order: CageOrder::Recount { table, number, seat, was, counted, reason },
                }
            }
            0 => Change::Table { table, order: TableOrder::VoidAndClose },
            1 | 2 => {
                let (rules, voids) = (self.any_game(), !self.one_in(3));
                Change::Table { table, order: TableOrder::ChangeRules { rules, voids } }
            }
            3 | 4 => {
                let serial = model.vouchers.keys().next_back().copied().unwrap_or(1);
                Change::Cage { order: CageOrder::VoidVoucher { serial, reason } }
            }
            5 | 6 => {
                let account = self.pick(model.accounts.keys().copied().map(Some).chain([None]));
                let (account, size) =
                    (account.flatten().map(Account), Cents::dollars(1 + self.below(150)));
                let amount = if self.one_in(2) { size } else { -size };
                Change::Cage { order: CageOrder::Correct { account, amount, reason } }
            }
            _ => Change::Settings { settings: plan::settings(30 + self.below(100)) },
        }
    }

    /// The floor's log says whether it was approved, and the model follows it from there.
    async fn order(&self, change: Change) {
        self.at_desk(|floor| {
            let ([by, second], now) = (managers(), floor.now());
            let proposed = floor.execute("staff:first", &Command::Propose { by, change, now });
            if let Ok(&[Event::Proposed { proposal, .. }]) = proposed.as_deref() {
                let approve = Command::Approve { by: second, proposal, code: Hash::default(), now };
                let _ = floor.execute("staff:second", &approve);
            }
        })
        .await;
    }

    /// Whether today is closed.
    pub async fn close_today(&self) -> bool {
        let day = plan::day_of(self.now());
        let named = Day::new(day).unwrap_or_default().to_wire();
        let request = v1::CloseDayRequest { actor: "first".into(), day: named, early: true };
        let is_closed = ask!(self, self.counter(), close_day, request).await.is_ok();
        if is_closed {
            self.check(|model| model.day_closed(day));
        }
        is_closed
    }
}

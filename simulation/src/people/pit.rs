//! The staff at the tables.

use boxman_engine::{Session, table::Status};
use boxman_proto::{
    Wire,
    v1::{self, attend_request::Deed, table_command},
};

use super::{People, ask};
use crate::{Seen, model::Stage};

const ACTOR: &str = "first";

impl People {
    /// Whether it was done, now or before.
    pub(super) async fn attend(&self, cabinet: usize, deed: Deed) -> bool {
        let request =
            v1::AttendRequest { table: self.name(cabinet), actor: ACTOR.into(), deed: Some(deed) };
        ask!(self, self.table(cabinet), attend, request).await.is_ok()
    }

    pub(super) async fn cash_out_for(&self, cabinet: usize, session: Session) {
        let deed = table_command::CashOutFor { session: session.0, by_hand: self.one_in(2) };
        self.attend(cabinet, Deed::CashOutFor(deed)).await;
    }

    async fn pull_drop(&self, cabinet: usize) {
        let number = self.look(cabinet, |it| it.drops) + 1;
        let is_pulled =
            self.attend(cabinet, Deed::PullDrop(table_command::PullDrop { number })).await;
        self.check(|model| model.drop_pulled(cabinet, number, is_pulled));
    }

    async fn set_status(&self, cabinet: usize, status: Status) {
        let deed = table_command::SetStatus { status: status.to_wire() };
        self.attend(cabinet, Deed::SetStatus(deed)).await;
    }

    /// Does what a table waits for a person to do, and never goes home.
    pub async fn tend(self, cabinet: usize) {
        loop {
            self.pause(50..400).await;
            let (is_tilted, seats, handpays, status) = self.look(cabinet, |it| {
                // A pause for want of dice has to end with nobody's help.
                let status = if it.is_out { Status::Open } else { it.status };
                (it.is_tilted, it.tilted_seats.clone(), it.handpays.clone(), status)
            });
            if is_tilted {
                let request =
                    v1::ClearTiltRequest { table: self.name(cabinet), actor: ACTOR.into() };
                let _ = ask!(self, self.table(cabinet), clear_tilt, request).await;
            }
            for seat in seats {
                let deed = table_command::ClearSeatTilt { seat: seat.to_wire() };
                self.attend(cabinet, Deed::ClearSeatTilt(deed)).await;
            }
            for number in handpays.into_keys() {
                let deed = table_command::PayHandpay { number, to_credit: self.one_in(2) };
                if self.attend(cabinet, Deed::PayHandpay(deed)).await {
                    self.check(|model| model.handpaid(cabinet, number));
                }
            }
            if status != Status::Open && (status != Status::Closing || self.one_in(4)) {
                self.set_status(cabinet, Status::Open).await;
            }
        }
    }

    /// Gets in the players' way for as long as the storm lasts.
    pub async fn supervise(self) {
        while self.is_stormy() {
            let cabinet = self.any_cabinet();
            let (round, stage, seated) = self.look(cabinet, |it| {
                (it.round, it.stage, self.pick(it.seated().map(|(session, it)| (session, it.seat))))
            });
            let (table, actor) = (self.name(cabinet), ACTOR.to_owned());
            match (self.below(40), seated) {
                (0..20, _) if stage != Stage::Betting => {
                    let request =
                        v1::VoidRoundRequest { table, round, actor, reason: "slow".into() };
                    if ask!(self, self.table(cabinet), void_round, request).await.is_ok() {
                        self.check(|model| model.voided(cabinet, round));
                    }
                }
                (0..4, _) => {
                    let request = v1::CallRollRequest { table, round, actor };
                    let _ = ask!(self, self.table(cabinet), call_roll, request).await;
                }
                (4, _) => self.set_status(cabinet, Status::Paused).await,
                (5, _) => self.set_status(cabinet, Status::Closing).await,
                (6..8, _) => self.pull_drop(cabinet).await,
                (8..10, Some((session, _))) => self.cash_out_for(cabinet, session).await,
                (10, Some((_, seat))) => {
                    let deed =
                        table_command::TiltSeat { seat: seat.to_wire(), reason: "a spill".into() };
                    self.attend(cabinet, Deed::TiltSeat(deed)).await;
                }
                (11..18, _) => _ = self.compare_table(cabinet).await,
                _ => {}
            }
            self.pause(20..250).await;
        }
    }

    /// False if the table moved on meanwhile.
    pub async fn compare_table(&self, cabinet: usize) -> bool {
        let request = v1::GetTableRequest { table: self.name(cabinet), session: None };
        let Ok(detail) = ask!(self, self.table(cabinet), get_table, request).await else {
            return false;
        };
        let compared = self.model.lock().compare_table(cabinet, &detail);
        let is_compared = compared == Ok(true);
        if is_compared {
            self.see(Seen::TableCompared, &self.name(cabinet));
        }
        self.judge(compared.map(drop));
        is_compared
    }
}

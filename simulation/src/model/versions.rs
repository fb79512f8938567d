//! Each log's version: it only rises, never past the floor's, and never in the middle of a round.

use boxman_engine::{
    Version,
    floor::Kind,
    table::{Event, Refusal},
};
use boxman_ledger::{Charter, Stored};
use boxman_proto::v1::entry::Body;

use super::{Model, Stage};
use crate::{
    Check, Seen,
    failure::{Checked, require},
};

impl Model {
    pub fn can_turn_back(&self) -> bool {
        self.charters.get("floor").is_some_and(|floor| floor.version.has_date_proposals())
    }

    pub fn is_under_one_version(&self) -> bool {
        self.charters.values().all(|charter| charter.version == self.charters["floor"].version)
    }

    pub(super) fn note_charter(&mut self, stored: &Stored) -> Checked {
        let (Some(Body::State(state)), log) = (&stored.entry.body, &stored.entry.log) else {
            return Ok(());
        };
        let charter = Charter::of(state).map_err(|why| Check::Alarm.failed(why))?;
        let earlier = self.charters.insert(log.clone(), charter).unwrap_or(charter).version;
        let allowed = earlier..=self.charters["floor"].version;
        require!(allowed.contains(&charter.version), Once, "its version is not in {allowed:?}");
        if charter.version > earlier {
            self.seen.push(Seen::Upgraded);
            let is_open = charter.kind != Kind::Table
                || self.cabinets[self.find(log)?].stage == Stage::Betting;
            require!(is_open, ClosedBets, "it was upgraded with bets closed");
        }
        Ok(())
    }

    pub(super) fn check_buy_ins(&mut self, log: &str, events: &[Event]) -> Checked {
        let charter = self.charters[log];
        let refuses = charter.is_live() && charter.version > Version::FIRST;
        let is_bill = events.iter().any(|event| matches!(event, Event::BillMoved { .. }));
        for event in events {
            match event {
                Event::BoughtIn { .. } => {
                    require!(is_bill || !refuses, Money, "credit came from nowhere")
                }
                Event::Refused { reason: Refusal::DemoOnly, .. } => {
                    require!(refuses, Acknowledged, "it has to take a buy-in");
                    self.seen.push(Seen::RefusedBuyIn);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

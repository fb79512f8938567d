//! Following a seat at its table, and giving the table its machine's orders.
//!
//! Only the poll tells the machine how the seat stands, and there is one at a time. So it never sees
//! an older state after a newer.

use std::{convert::Infallible, sync::Arc, time::Duration};

use boxman_proto::{Wire, is_transient, v1, v1::terminal_client::TerminalClient};
use boxman_sas::Machine;
use tokio::time::sleep;
use tonic::{Response, Status, transport::Channel};

use super::{HostSide, game::Game, translate::View};
use crate::Error;

/// Longer than a terminal keeps a call waiting for its table.
const PATIENCE: Duration = Duration::from_secs(7);
const RETRY: Duration = Duration::from_millis(250);
/// An order that has not shown in the seat by then is given again.
const REPEAT: Duration = Duration::from_secs(1);

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        Self(status.message().into())
    }
}

impl HostSide {
    async fn call<T, Call: Future<Output = Result<Response<T>, Status>>>(
        &self,
        call: impl FnOnce(TerminalClient<Channel>) -> Call,
    ) -> Result<T, Status> {
        self.0.place.call(PATIENCE, call).await
    }

    pub(super) async fn follow_table(&self) -> Infallible {
        let (mut reports, mut digest, mut game) = (self.0.report.subscribe(), 0, None);
        let (place, mut news) = (&self.0.place, String::new());
        loop {
            let (table, seat) = (place.table.to_wire(), place.seat.to_wire());
            let report = Some(reports.borrow_and_update().clone());
            let request = v1::PollLinkRequest { table, seat, digest, report };
            let polled = tokio::select! {
                biased;
                polled = self.call(async |mut it| it.poll_link(request).await) => polled,
                _ = reports.changed() => continue,
            };
            digest = polled.as_ref().map_or(0, |view| view.digest);
            let latest = match async { self.take(polled?, &mut game).await }.await {
                Ok(true) => format!("{place} is ready for the host"),
                Ok(false) => format!(
                    "{place} waits to be put under the host, on its table's page in the console"
                ),
                Err(why) => {
                    self.change(|state| state.machine().map(Machine::lose_table));
                    digest = 0;
                    sleep(RETRY).await;
                    format!("{place} is out of reach: {why}")
                }
            };
            if std::mem::replace(&mut news, latest) != news {
                tracing::info!("{news}");
            }
        }
    }

    /// Says whether the seat is under the host.
    async fn take(
        &self,
        mut view: v1::LinkView,
        known: &mut Option<Arc<Game>>,
    ) -> Result<bool, Error> {
        let typed = view.typed_ticket.take();
        let view = View::read(view).map_err(|why| Error(why.0))?;
        let game = match known.clone().filter(|game| game.digest == view.seat.rules) {
            Some(game) => game,
            None => {
                let request = v1::GetRulesRequest { table: self.0.place.table.to_wire() };
                let file = self.call(async |mut it| it.get_rules(request).await).await?;
                Arc::clone(known.insert(Game::of(&file.toml)?))
            }
        };
        let is_hosted = view.station.host.as_ref().is_some_and(|host| host.terms.is_some());
        self.change(|state| state.take(view, &game, &*self.0.store))?;
        typed.into_iter().for_each(|digits| _ = self.offer_ticket(&digits));
        Ok(is_hosted)
    }

    pub(super) async fn give_orders(&self) -> Infallible {
        let (mut orders, mut complaint) = (self.0.orders.subscribe(), String::new());
        loop {
            let due = orders.borrow_and_update().clone();
            for order in due.clone() {
                if let Err(why) = self.call(async |mut it| it.order_link(order).await).await
                    && !is_transient(&why)
                    && std::mem::replace(&mut complaint, why.message().into()) != complaint
                {
                    tracing::warn!("an order for {} has to wait: {complaint}", self.0.place);
                }
            }
            tokio::select! {
                biased;
                _ = orders.changed() => {}
                () = sleep(REPEAT), if !due.is_empty() => {}
            }
        }
    }
}

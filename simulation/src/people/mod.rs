//! The players and staff. They act through the services' own calls, and check every answer.
//!
//! They read the model as they would a screen, to choose what to do next.

mod cashier;
mod drills;
mod founder;
mod hosted;
mod manager;
mod money;
mod pit;
mod player;

use std::{fmt::Debug, ops::Deref, sync::Arc};

use boxman_engine::{floor::Floor, table};
use boxman_ledger::Transaction;
use boxman_proto::{
    Wire, is_transient,
    v1::{
        self, accounting_client::AccountingClient, cashier_client::CashierClient,
        wagering_client::WageringClient,
    },
};
use futures_util::stream;
use parking_lot::Mutex;
use tokio::time::timeout;
use tonic::{Response, Status};

use crate::{
    Seen, chaos,
    model::Cabinet,
    surroundings::{Link, PATIENCE},
    world::{World, note},
};
pub(crate) use player::Player;

/// Everybody on the floor, and what they carry. A cheap handle.
#[derive(Clone)]
pub(crate) struct People {
    world: Arc<World>,
    /// Validation numbers. Some have been photocopied, and some are claims that will never pay.
    tickets: Arc<Mutex<Vec<String>>>,
    /// The account holders who are not in the middle of anything.
    patrons: Arc<Mutex<Vec<Patron>>>,
}

struct Patron {
    account: u64,
    pin: String,
}

impl Deref for People {
    type Target = Arc<World>;

    fn deref(&self) -> &Arc<World> {
        &self.world
    }
}

type Answer<T> = Result<T, Status>;

/// Makes a call, and sends the same request again until it gets an answer.
macro_rules! ask {
    ($people:expr, $client:expr, $method:ident, $request:expr) => {
        $people.ask($request, |request| {
            let mut client = $client;
            async move { client.$method(request).await }
        })
    };
}
use ask;

impl People {
    pub fn new(world: Arc<World>) -> Self {
        Self { world, tickets: Arc::default(), patrons: Arc::default() }
    }

    fn table(&self, cabinet: usize) -> WageringClient<Link> {
        WageringClient::new(Link::new(self, self.post_of(cabinet)))
    }

    fn accounting(&self) -> AccountingClient<Link> {
        AccountingClient::new(Link::new(self, &self.accounting))
    }

    fn counter(&self) -> CashierClient<Link> {
        CashierClient::new(Link::new(self, &self.accounting))
    }

    fn look<T>(&self, cabinet: usize, at: impl FnOnce(&Cabinet) -> T) -> T {
        at(&self.model.lock().cabinets[cabinet])
    }

    fn name(&self, cabinet: usize) -> String {
        self.look(cabinet, |cabinet| cabinet.table.to_string())
    }

    fn any_cabinet(&self) -> usize {
        self.random(|random| random.usize(..self.plan.cabinets.len()))
    }

    fn take<T>(&self, from: &Mutex<Vec<T>>) -> Option<T> {
        let mut from = from.lock();
        let place = self.pick(0..from.len())?;
        Some(from.swap_remove(place))
    }

    /// A ticket to spend. Now and then a copy stays behind.
    fn ticket(&self) -> Option<String> {
        let ticket = self.take(&self.tickets)?;
        self.tickets.lock().extend(self.one_in(2).then(|| ticket.clone()));
        Some(ticket)
    }

    /// Sends the same request until it gets an answer.
    async fn ask<R: Clone + Debug, T: Debug, F>(
        &self,
        request: R,
        send: impl Fn(R) -> F,
    ) -> Answer<T>
    where
        F: Future<Output = Answer<Response<T>>>,
    {
        loop {
            match send(request.clone()).await.map(Response::into_inner) {
                // A halted log cannot say what became of an earlier copy of the request.
                Err(status) if is_transient(&status) || chaos::is_planted(&status) => {
                    self.tally.lock().count(Seen::Retry);
                    note!(self, "{request:?} will be sent again: {}", status.message());
                    self.pause(20..150).await;
                }
                answer => {
                    let told = answer.as_ref().map_err(Status::message);
                    note!(self, "{request:?} is answered {:.300}", format!("{told:?}"));
                    return answer;
                }
            }
        }
    }

    /// Each attempt has a stream of its own, since the network carries whole calls.
    async fn submit(&self, cabinet: usize, request: table::Request) -> Answer<v1::Answer> {
        let (table, request) = (self.name(cabinet), request.to_wire());
        let send = |request| async move {
            let replies = self.table(cabinet).submit(stream::iter([request])).await?;
            let reply = replies.into_inner().message().await?;
            reply
                .ok_or_else(|| Status::unavailable("the stream ended"))?
                .answer()
                .map(Response::new)
        };
        self.ask(v1::SubmitRequest { table, request, ..Default::default() }, send).await
    }

    /// Works on the floor's log as the staff service would for somebody logged in.
    async fn at_desk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Transaction<'_, Floor>) -> T + Send + 'static,
    ) -> Option<T> {
        let (process, served) = self.floor.server(self)?;
        let floor = served.floor?;
        let done = process.life.spawn(async move { floor.write(work).await });
        timeout(PATIENCE, done).await.ok()?.ok()?.ok()
    }
}

//! Carrying orders over a link that loses answers, which no real table can be made to do.

use std::sync::Arc;

use boxman::host::net::{Endpoint, Services};
use boxman_engine::{
    LogName, Seat,
    floor::{Enrolment, Standing},
    rules::Rules,
};
use boxman_ledger::Ledger;
use boxman_proto::v1::orders_server::{Orders, OrdersServer};
use boxman_staff::{Premises, StaffService};
use parking_lot::Mutex;
use tonic::Request;

use super::{
    proposals::{new_rules, raised},
    *,
};
use crate::support::Casino;

/// Hears every order. It never answers for `table-2`, and for `table-1` only the second time.
#[derive(Clone, Default)]
struct Forgetful(Arc<Mutex<Vec<(String, u64)>>>);

#[tonic::async_trait]
impl Orders for Forgetful {
    async fn obey(
        &self,
        request: Request<v1::ObeyRequest>,
    ) -> Result<Response<v1::ObeyResponse>, Status> {
        let v1::ObeyRequest { log, approval, .. } = request.into_inner();
        let (order, mut heard) = ((log, approval.unwrap().number), self.0.lock());
        let is_answered = order.0 == "table-1" && heard.contains(&order);
        heard.push(order.clone());
        let declined = (order.1 == 3).then(|| "é".repeat(2000));
        is_answered
            .then(|| Response::new(v1::ObeyResponse { declined }))
            .ok_or_else(|| Status::not_found("lost"))
    }
}

struct Everywhere(Channel);

#[tonic::async_trait]
impl Premises for Everywhere {
    fn post(&self, _: &LogName) -> Channel {
        self.0.clone()
    }

    async fn add_cabinet(&self, _: usize, _: Seat, _: Arc<Rules>) -> Result<(), Status> {
        unreachable!()
    }

    fn bundle(&self, _: &Enrolment) -> Result<v1::SeatBundle, Status> {
        unreachable!()
    }
}

#[tokio::test]
async fn orders_left_by_a_crash_are_sent_until_answered_and_one_silent_table_holds_up_no_other() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [_, manager, _] = first_people(&floor).await;
    for table in ["table-2", "table-1"] {
        manager.propose(new_rules(table, raised(6000))).await.unwrap();
    }
    let order = boxman_proto::Wire::to_wire(&boxman_engine::orders::TableOrder::VoidAndClose);
    let close = v1::proposed_change::Table { table: "table-1".into(), order };
    manager.propose(v1::proposed_change::Kind::Table(close)).await.unwrap();
    floor.stop().await.unwrap();
    let ledger = Ledger::open(casino.ledger.clone()).await.unwrap();
    for proposal in [1, 3, 2] {
        let (by, (code, now)) = ("manager-2".parse().unwrap(), Default::default());
        let approve = floor::Command::Approve { by, proposal, code, now };
        ledger.floor().unwrap().execute("staff:manager-2", &approve).await.unwrap().unwrap();
    }
    drop(ledger);

    let (ledger, target) =
        (Ledger::open(casino.ledger.clone()).await.unwrap(), Forgetful::default());
    let endpoint = Endpoint::bind("127.0.0.1", 0, None).await.unwrap();
    let channel =
        Channel::from_shared(format!("http://{}", endpoint.address)).unwrap().connect_lazy();
    tokio::spawn(
        endpoint
            .serve(Services::default().with(OrdersServer::new(target.clone())), ledger.alarms()),
    );
    tokio::spawn(
        StaffService::open(&ledger, Arc::new(Everywhere(channel)), &[]).await.unwrap().run(),
    );

    // The registry has read each entry back from the journal.
    let standings = until("the orders of table-1", async || {
        let (_, floor) = ledger.registry().current().await.unwrap();
        let standings = Vec::from_iter(floor.proposals.values().map(|proposal| proposal.standing));
        Some(standings).filter(|standings| standings[1].is_finished())
    });
    assert_eq!(standings.await, [Standing::Approved, Standing::Declined, Standing::Done]);
    let heard = target.0.lock().clone().into_iter().filter(|(table, _)| table == "table-1");
    assert_eq!(Vec::from_iter(heard.map(|(_, approval)| approval)), [2, 2, 3, 3]);
}

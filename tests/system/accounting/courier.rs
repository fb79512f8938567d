//! Transfers to tables that do not answer.

use std::time::Duration;

use boxman_accounting::AccountingService;
use boxman_engine::{LogName, table::Action};
use boxman_ledger::Ledger;
use boxman_proto::{
    Directory,
    v1::{accounting_server::Accounting, wagering_client::WageringClient},
};
use tokio::{net::TcpListener, time::timeout};
use tonic::Request;

use super::*;

/// Where the first table is, and where the others are.
struct Ports(u16, u16);

#[tonic::async_trait]
impl Directory for Ports {
    async fn table(&self, name: &str) -> Result<WageringClient<Channel>, Status> {
        let port = if name == TABLE { self.0 } else { self.1 };
        let address = Channel::from_shared(format!("http://127.0.0.1:{port}")).unwrap();
        Ok(WageringClient::new(address.connect_lazy()))
    }

    async fn tables(&self) -> Result<Vec<(WageringClient<Channel>, Vec<LogName>)>, Status> {
        Ok(Vec::new())
    }
}

#[tokio::test]
async fn a_frozen_table_holds_up_no_transfer_to_another() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let mut numbers = Vec::new();
    for seat in [1, 2] {
        let mut player = sit(&floor, TABLE, seat, 10).await;
        act(&mut player, Action::CashOut).await;
        numbers.push(player.tickets.unwrap().voucher.unwrap().validation_number);
    }
    casino.close(floor).await;

    let bind = async || TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (frozen, other) = (bind().await, bind().await);
    let [first, second] = [&frozen, &other].map(|it| it.local_addr().unwrap().port());
    let ledger = Ledger::open(casino.ledger.clone()).await.unwrap();
    let service = AccountingService::open(&ledger, Arc::new(Ports(first, second))).await.unwrap();
    tokio::spawn(service.clone().run());
    let mut insert = |table: &str| {
        let request = Request::new(v1::RedeemRequest {
            table: table.into(),
            session: 9,
            validation_number: numbers.pop().unwrap(),
            attempt: 1,
            seat: 1,
        });
        let service = service.clone();
        tokio::spawn(async move { service.redeem(request).await });
    };

    insert(TABLE);
    let _never_answered = frozen.accept().await.unwrap();
    insert("table-2");
    // Each call that is cut off is made again.
    for _ in 0..3 {
        timeout(Duration::from_secs(30), other.accept()).await.expect("a call").unwrap();
    }
}

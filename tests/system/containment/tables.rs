//! A table that accounting disputes is shut, and the rest of the floor goes on.

use std::fs;

use boxman::install::Role;
use boxman_engine::{Cents, Session, table::Table};
use boxman_proto::v1::{
    self, attend_request::Deed, table_command::CashOutFor, wagering_client::WageringClient,
};
use metrics_exporter_prometheus::PrometheusBuilder;

use super::*;
use crate::{
    cluster::rig::{Rig, succeeds},
    support::{ledger::Partition, process::boxman},
};

const PART: &str = "A table that differs from the books, or is behind accounting";

#[tokio::test]
async fn a_table_that_differs_from_the_books_pays_nothing_through_restarts() {
    let (mut casino, recorder) = (Casino::new(), PrometheusBuilder::new().build_recorder());
    let _metrics = metrics::set_default_local_recorder(&recorder);
    casino.ledger.state_interval = 5;
    let floor = casino.open().await;
    let mut player = sit(&floor, TABLE, 1, 100).await;
    for _ in 0..6 {
        act(&mut player, bet("field", 10)).await;
    }
    casino.close(floor).await;

    let mut partition = Partition::of(casino.folder.path(), TABLE);
    let from_nowhere = |index, table: &mut Table, _: &mut _| {
        if index == 4 {
            table.players[&Session(1)].credit += Cents::dollars(500);
            table.bank.money_in += Cents::dollars(500);
        }
    };
    partition.forge(TABLE, from_nowhere, |_, _| {});
    partition.write().await;
    partition.sign::<Table>(TABLE);

    for _ in 0..2 {
        let mut floor = casino.open().await;
        shows(PART, "table-1 stays shut: at entry 5 of table-1", &floor, &recorder).await;
        let mut player = sit(&floor, TABLE, 1, 0).await;
        assert!(player.table.is_shut && act(&mut player, Action::CashOut).await.is_some());
        let deed = Some(Deed::CashOutFor(CashOutFor { session: 1, by_hand: true }));
        let by_hand = v1::AttendRequest { table: TABLE.into(), actor: "pit".into(), deed };
        assert!(floor.wagering.attend(by_hand).await.unwrap_err().message().contains("has shut"));
        pays_and_takes_a_voucher(&floor, "table-2").await;
        floor.stop().await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_table_behind_accounting_is_shut_until_it_has_its_journal_back() {
    let mut rig = Rig::new(&[]).await;
    let start = async |rig: &mut Rig| {
        rig.start(".");
        rig.ready(".").await;
    };
    start(&mut rig).await;
    let folder = rig.path(".");
    let seat = |table: &str, step: &str, what: Option<&str>| {
        let config = folder.join(format!("{table}-1-true/boxman.toml"));
        let all: [&dyn AsRef<_>; 6] =
            [&"seat", &"try", &"--config", &config, &step, &what.unwrap_or_default()];
        boxman(&all[..5 + usize::from(what.is_some())])
    };
    // The same partition, of the data folder and of a copy.
    let take = |from: &str, to: &str| {
        for kind in ["journal", "checkpoints"] {
            fs::create_dir_all(folder.join(to).join(kind)).unwrap();
            let [from, to] = [from, to].map(|it| folder.join(it).join(kind).join("wagering-1"));
            copy(&from, &to);
        }
    };
    let _ = [TABLE, "table-2"].map(|table| rig.seat(table, 1, true));
    succeeds(seat(TABLE, "bill", Some("100")));
    rig.stop(".").await;
    take("data", "old");
    start(&mut rig).await;
    let voucher = succeeds(seat(TABLE, "cashout", None));
    rig.stop(".").await;
    take("data", "own");

    take("old", "data");
    rig.start(".");
    until(PART, async || manual::fire(PART, &[Some(rig.get(".", "/metrics")?)]).then_some(()))
        .await;
    let ready = rig.get(".", "/ready").unwrap();
    assert!(ready.contains("table-1 stays shut: history is missing"), "{ready}");
    assert_eq!(seat(TABLE, "cashout", None).code, 1, "the same credit must not be paid twice");
    let admin = rig.config("admin").peers(Role::Admin).await.unwrap().role(Role::Wagering);
    let clear = v1::ClearTiltRequest { table: TABLE.into(), actor: "pit".into() };
    assert!(WageringClient::new(admin).clear_tilt(clear).await.is_err());
    let number = voucher.split_whitespace().nth(1);
    assert!(seat(TABLE, "voucher", number).errors.contains("table-1 is shut"));
    assert!(succeeds(seat("table-2", "voucher", number)).contains("credit $100"));
    assert!(succeeds(seat("table-2", "cashout", None)).contains("for $100"));
    rig.stop(".").await;

    take("own", "data");
    start(&mut rig).await;
    assert!(succeeds(seat(TABLE, "bill", Some("20"))).contains("credit $20"));
    assert_eq!(rig.audit("data")["ok"], true);
}

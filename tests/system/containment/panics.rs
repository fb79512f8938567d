//! Panics where a bug might cause one: in a machine, in a task, and in a partition's writer.

use std::{cell::Cell, process::Command, time::Duration};

use boxman_engine::table::Table;
use boxman_faults::TRIPWIRE;
use boxman_ledger::Ledger;
use boxman_proto::v1::{self, table_event::Kind, wagering_server::Wagering};
use boxman_wagering::{Pace, WageringService};
use futures_util::StreamExt;
use metrics_exporter_prometheus::PrometheusBuilder;
use tonic::{Code, Request, transport::Channel};

use super::*;
use crate::{
    cluster::rig::{HANG, NATS_SERVER, own_address},
    support::process::Running,
};

/// Makes this thread panic once, when it next does this work for this subject.
fn plant(work: &'static str, subject: &'static str) {
    thread_local! {
        static PLANTED: Cell<Option<(&'static str, &'static str)>> = const { Cell::new(None) };
    }
    PLANTED.set(Some((work, subject)));
    TRIPWIRE.set(Some(|work, subject| {
        if PLANTED.get() == Some((work, subject)) {
            PLANTED.set(None);
            panic!("planted in {work}");
        }
    }));
}

#[tokio::test]
async fn a_panic_in_apply_halts_that_table_and_a_restart_finds_it_as_it_was() {
    let (casino, recorder) = (Casino::new(), PrometheusBuilder::new().build_recorder());
    let _metrics = metrics::set_default_local_recorder(&recorder);
    let floor = casino.open().await;
    let mut player = sit(&floor, TABLE, 1, 100).await;

    plant("apply", TABLE);
    let failure = player.act(bet("field", 10)).await.unwrap_err();
    assert!(failure.message().contains("planted in apply"), "{failure}");
    assert_eq!(player.look().await.unwrap_err().code(), Code::FailedPrecondition);
    shows("A table's log", "table-1 has stopped: a fault in Boxman", &floor, &recorder).await;
    pays_and_takes_a_voucher(&floor, "table-2").await;
    casino.close(floor).await;

    let floor = casino.open().await;
    let player = sit(&floor, TABLE, 1, 0).await.player;
    assert_eq!((player.credit, player.stacks.len()), (10_000, 0));
    casino.close(floor).await;
}

#[tokio::test]
async fn a_task_that_panics_shows_and_its_work_goes_on() {
    let (casino, recorder) = (Casino::new(), PrometheusBuilder::new().build_recorder());
    let _metrics = metrics::set_default_local_recorder(&recorder);
    let floor = casino.open().await;
    let mut player = sit(&floor, TABLE, 1, 100).await;
    for (task, subject) in [
        ("stickman", TABLE),
        ("dice-watch", ""),
        ("transfers", ""),
        ("days", ""),
        ("disputes", ""),
        ("logins", ""),
    ] {
        plant(task, subject);
        act(&mut player, bet("field", 10)).await;
        shows("A task", &format!("planted in {task}"), &floor, &recorder).await;
    }
    casino.roll(&floor, 1, 1).await;
    await_event(&floor, |event| matches!(event, Kind::Won(_))).await;
    pays_and_takes_a_voucher(&floor, TABLE).await;
    casino.close(floor).await;
}

#[tokio::test]
async fn a_writer_that_panics_ends_its_floor_and_leaves_nobody_waiting() {
    let casino = Casino::new();
    let mut floor = casino.open().await;
    plant("commit", "wagering-1");
    let request = v1::OpenSessionRequest { table: TABLE.into(), seat: 1, occupant: 1 };
    let unanswered = floor.wagering.open_session(request).await.unwrap_err();
    assert_eq!(unanswered.code(), Code::Unavailable);
    assert!(floor.failure().await.to_string().starts_with("wagering-1 has stopped"));
}

#[tokio::test]
async fn publishing_goes_on_after_a_panic_and_misses_nothing() {
    let (casino, address) = (Casino::new(), own_address());
    casino.close(casino.open().await).await;
    let mut server = Command::new(&*NATS_SERVER);
    let _server = Running::of(server.args(["--addr", &address, "--log", "/dev/null"]));
    let nats = until("NATS", async || async_nats::connect(&address).await.ok()).await;
    let mut alarms = nats.subscribe("boxman.events.table-1.alarms").await.unwrap();

    let ledger = Ledger::open(casino.ledger.clone()).await.unwrap();
    let no_dice = Channel::from_shared(format!("http://{address}:1")).unwrap().connect_lazy();
    let tables = ledger.take_over::<Table>().await.unwrap();
    let service = WageringService::open(&ledger, tables, no_dice).await.unwrap();
    tokio::spawn(service.clone().run(Pace::Driven, Some(nats.clone())));
    let mut is_shut = false;
    let mut is_heard_within = async |patience| {
        is_shut = !is_shut;
        let reason = is_shut.then(|| "a test".into());
        let request = Request::new(v1::SetShutRequest { table: TABLE.into(), reason });
        service.set_shut(request).await.unwrap();
        tokio::time::timeout(patience, alarms.next()).await.is_ok()
    };
    // Entries from before the publishing has begun are not sent.
    while !is_heard_within(Duration::from_secs(5)).await {}

    plant("publishing", TABLE);
    assert!(is_heard_within(HANG).await);
    let faults = boxman_faults::current();
    assert!(faults.iter().any(|(part, _)| part == "the publishing task of table-1"), "{faults:?}");
}

//! `boxman upgrade` on a floor that one process runs.

use std::{sync::Arc, time::Duration};

use boxman::host::{Options, Standalone};
use boxman_engine::table::{CloseCause, Command, Table};
use boxman_ledger::{Ledger, Mode};
use boxman_proto::v1;
use rustix::process::Signal;

use super::*;
use crate::{
    cluster::{
        rig::Rig,
        staff::{first_person, floor},
    },
    evidence::{receipt, rolls, visit},
    support::process::Running,
};

async fn played(casino: &Casino) {
    let floor = casino.open().await;
    visit(casino, &floor, 10, &[(1, 1)]).await;
    casino.close(floor).await;
}

#[tokio::test]
async fn a_floor_stays_under_version_1_until_it_is_told_and_then_all_that_it_gives_out_knows() {
    let (casino, desk) = (old_casino(), Desk::new());
    let data = casino.folder.path();
    played(&casino).await;
    let (before, files) = (audit(data, &[]), contents(data));
    assert_eq!((upgrade(data, &[&"--check"]), &before["version"]), (under(1, &[]), &1.into()));
    assert!(contents(data) == files);
    let format = || {
        fs::read_to_string(desk.export(data, &[]).join("manifest.json"))
            .unwrap()
            .parse::<Value>()
            .unwrap()["format"]
            .clone()
    };
    let recall = |at: u64| {
        boxman(&[&"recall", &data, &TABLE, &"--json", &"--at", &at.to_string()]).json()["version"]
            .clone()
    };
    assert_eq!(format(), 1);

    assert_eq!(upgrade(data, &[]), under(2, &[]));
    let (after, files) = (audit(data, &[]), contents(data));
    assert_eq!(
        after["entries"],
        before["entries"].as_u64().unwrap() + before["logs"].as_u64().unwrap()
    );
    assert_eq!((&after["ok"], &after["money"]), (&true.into(), &before["money"]));
    assert!(after["upgrades"][0].as_str().unwrap().ends_with("upgraded the floor to version 2"));
    assert_eq!(upgrade(data, &[]), under(2, &[]));
    assert!(contents(data) == files);

    played(&casino).await;
    let [old, new] = rolls(&casino)[..] else { panic!() };
    assert_eq!((format(), recall(old), recall(new)), (2.into(), 1.into(), 2.into()));
    for has_cache in [true, false] {
        if !has_cache {
            fs::remove_dir_all(data.join("cache")).unwrap();
        }
        for (session, roll, version) in [(1, old, 1), (2, new, 2)] {
            let receipt = receipt(&casino, session, roll).await.unwrap();
            assert_eq!(receipt.boxman_receipt, version);
            succeeds(boxman(&[&"verify-receipt", &desk.file(receipt.json())]));
        }
    }
    let what_if = audit(data, &[&"--what-if", &"bubble"])["what_if"]["total"].clone();
    assert_eq!((&what_if["bets"], &what_if["bets_that_differ"]), (&2.into(), &0.into()));
    let today = after["upgrades"][0].as_str().unwrap()[..10].parse::<jiff::civil::Date>().unwrap();
    let days = format!("{}..{}", today.yesterday().unwrap(), today.tomorrow().unwrap());
    assert_eq!(audit(&desk.export(data, &[&"--day", &days, &"--table", &TABLE]), &[])["ok"], true);
}

#[tokio::test]
async fn a_new_floor_is_under_the_newest_version() {
    let (casino, rig) = (Casino::new(), Rig::new(&[]).await);
    played(&casino).await;
    for path in [casino.folder.path(), &rig.path("boxman.toml")] {
        assert_eq!(upgrade(path, &[]), under(2, &[]));
    }
    assert_eq!(audit(casino.folder.path(), &[])["upgrades"], json!([]));
}

#[tokio::test]
async fn a_table_that_stopped_with_its_bets_closed_follows_once_the_dice_have_landed() {
    let casino = old_casino();
    let (data, floor) = (casino.folder.path(), casino.open().await);
    act(&mut sit(&floor, TABLE, 1, 100).await, bet("field", 10)).await;
    refuses(boxman(&[&"upgrade", &data]), "is in use");
    casino.close(floor).await;
    let ledger = Ledger::open(casino.ledger.clone()).await.unwrap();
    let table = ledger.take_over::<Table>().await.unwrap().get(TABLE).unwrap();
    table
        .execute("test", &Command::CloseBets { cause: CloseCause::Called })
        .await
        .unwrap()
        .unwrap();
    ledger.close().await.unwrap();

    assert_eq!(upgrade(data, &[]), under(2, &[TABLE]));
    assert_eq!(audit(data, &[])["not_upgraded"], json!([TABLE]));
    casino.dice.set(dice(1, 1)).await;
    let floor = casino.open().await;
    await_event(&floor, |event| matches!(event, v1::table_event::Kind::Rolled(_))).await;
    sit(&floor, TABLE, 2, 0).await;
    casino.close(floor).await;
    assert_eq!(upgrade(data, &[&"--check"]), under(2, &[]));
}

#[tokio::test]
async fn an_upgrade_that_broke_off_is_finished_by_the_next() {
    let (casino, desk) = (old_casino(), Desk::new());
    played(&casino).await;
    let finishes = |data: &Path| {
        assert_eq!(upgrade(data, &[]), under(2, &[]));
        let report = audit(data, &[]);
        assert_eq!(
            (&report["ok"], report["upgrades"].as_array().unwrap().len()),
            (&true.into(), 1)
        );
    };
    for delay in [10, 20, 40, 80, 160] {
        let data = desk.fresh();
        copy(casino.folder.path(), &data);
        let upgrading = Running::start(&[&"upgrade", &data]);
        tokio::time::sleep(Duration::from_millis(delay)).await;
        upgrading.stop(Signal::KILL);
        finishes(&data);
    }

    let ledger = Ledger::open(casino.ledger.clone()).await.unwrap();
    ledger
        .floor()
        .unwrap()
        .write(|floor| floor.upgrade(Version::SECOND, None))
        .await
        .unwrap()
        .unwrap();
    drop(ledger);
    let others = ["accounting", "dome-1", "dome-2", "table-1", "table-2"];
    assert_eq!(upgrade(casino.folder.path(), &[&"--check"]), under(2, &others));
    finishes(casino.folder.path());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_live_floor_takes_two_people_whether_it_is_running_or_stopped() {
    let mut rig = Rig::new(&[]).await;
    let (config, desk) = (rig.config("."), Desk::new());
    let ledger =
        boxman_ledger::Options { version: Version::FIRST, ..config.ledger_options(config.data()) };
    assert_eq!(ledger.mode, Mode::Live);
    let options =
        Options { ledger, driver: Arc::new(boxman_dice::Software), ..Casino::new().options() };
    Standalone::start(options).await.unwrap().stop().await.unwrap();
    rig.start(".");
    rig.ready(".").await;
    let staff = floor(&rig, ".").await;
    for login in ["manager-1", "manager-2", "administrator"] {
        first_person(&rig, &staff, login).await;
    }
    rig.stop(".").await;
    let stopped = desk.fresh();
    copy(&config.data(), &stopped);
    rig.start(".");
    rig.ready(".").await;

    for path in [stopped, rig.path("boxman.toml")] {
        refuses(boxman(&[&"upgrade", &path]), "give --by and --approved-by");
        refuses(
            upgrade_by(&path, MANAGERS, "a guess"),
            "manager-2: the login or the password is wrong",
        );
        refuses(upgrade_by(&path, ["manager-1"; 2], PASSWORD), "a second person");
        refuses(upgrade_by(&path, ["manager-1", "administrator"], PASSWORD), "may not approve");
        assert_eq!(upgrade(&path, &[&"--check"]), under(1, &[]));
        assert_eq!(upgrade_by(&path, MANAGERS, PASSWORD).json(), under(2, &[]));
        assert_eq!(upgrade(&path, &[]), under(2, &[]));
        let line = "manager-1 and manager-2 upgraded the floor to version 2";
        assert!(succeeds(boxman(&[&"audit", &path])).contains(line));
    }
    let events = succeeds(rig.admin(&[&"report", &"events"]));
    assert!(events.contains("manager-1 and manager-2 upgraded the floor"), "{events}");
}

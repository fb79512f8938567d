//! A floor whose own log is long. `BOXMAN_FLOOR_COMMITS` makes it longer, and `--nocapture` shows each pause.

use std::time::Instant;

use boxman::install::Role;
use boxman_engine::{LogName, floor::Command};

use super::rig::*;

/// Enough to hold the latest state entry.
const KEPT: u64 = 2100;

/// Serves the floor's log in place of its hosts, for so many commits.
async fn age(rig: &Rig, commits: u64) {
    let ledger = rig.floor_ledger().await;
    let command = Command::RefuseStrangers { count: 1 };
    for _ in 0..commits {
        ledger.floor().unwrap().execute("floor", &command).await.unwrap().unwrap();
    }
    ledger.close().await.unwrap();
}

fn warmings(rig: &Rig, host: &str) -> usize {
    let is_one = |line: &&str| line.contains("has caught up") && line.contains(r#""post":"floor""#);
    rig.log(host).lines().filter(is_one).count()
}

#[tokio::test(flavor = "multi_thread")]
async fn an_old_floor_starts_and_fails_over_with_its_archive_down() {
    let commits = std::env::var("BOXMAN_FLOOR_COMMITS").map_or(KEPT, |it| it.parse().unwrap());
    let mut rig = Rig::running().await;
    for host in SERVICES {
        rig.stop(host).await;
    }
    age(&rig, commits).await;

    let before = ["office-a", "office-b"].map(|host| warmings(&rig, host));
    let began = Instant::now();
    rig.start_services().await;
    println!("start of every host: {:.1?}", began.elapsed());
    let owner = rig.owner("floor").await;
    let (standby, before) =
        if owner == "office-a" { ("office-b", before[1]) } else { ("office-a", before[0]) };
    until("a warm standby", async || (warmings(&rig, standby) > before).then_some(())).await;
    let cluster = rig.config("admin").cluster(Role::Admin).await.unwrap();
    let (archive, kept) = (rig.path("archive/data/archive"), KEPT.to_string());
    until("the floor's log to be archived and trimmed", async || {
        rig.admin(&[&"cluster", &"trim", &archive, &"--keep", &kept]);
        let held = cluster.extent(&LogName::floor()).await.unwrap();
        (held.start > 0 && held.end - held.start < KEPT + 50).then_some(())
    })
    .await;
    let play = Play::start(&rig);
    play.goes_on().await;

    rig.kill("archive");
    rig.kill("wagering-a");
    println!("pause after killing a wagering host: {:.1?}", play.goes_on().await);
    let began = Instant::now();
    rig.kill(&owner);
    let add = || rig.admin(&[&"cabinet", &"add", &"13", &"--rules", &"classic"]).code;
    until("the floor's standby", async || (add() != 2).then_some(())).await;
    println!("pause after killing the floor's host: {:.1?}", began.elapsed());
    assert_eq!(rig.owner("floor").await, standby);
    play.stop().await;
}

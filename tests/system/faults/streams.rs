//! A cluster under play, when one NATS node loses its disk and then when all of them do.

use std::{ffi::OsStr, fs, process::Command};

use boxman::install::Role;
use boxman_ledger::all_partitions;
use tempfile::TempDir;

use super::check_ledger;
use crate::{
    cluster::rig::*,
    staff::{PASSWORD, Person},
    support::{
        copy,
        process::{boxman, boxman_reading},
    },
};

fn wipe(rig: &mut Rig, node: &str) {
    rig.kill(node);
    fs::remove_dir_all(rig.path(node).join("nats-data")).unwrap();
}

async fn every_replica_is_current(rig: &Rig) {
    let cluster = rig.config("admin").cluster(Role::Admin).await.unwrap();
    let nats = async_nats::jetstream::with_prefix(cluster.client(), "boxman.api");
    for partition in all_partitions() {
        until("the wiped node to catch up", async || {
            let stream = nats.get_stream(format!("boxman-{partition}")).await.ok()?;
            let peers = &stream.cached_info().cluster.as_ref()?.replicas;
            (peers.len() == 2 && peers.iter().all(|peer| peer.current)).then_some(())
        })
        .await;
    }
}

/// With a second node down, every commit needs the one that was wiped.
async fn one_replica_is_wiped(rig: &mut Rig, play: &Play) {
    wipe(rig, "nats-1");
    rig.start("nats-1");
    play.goes_on().await;
    every_replica_is_current(rig).await;
    rig.kill("nats-2");
    play.goes_on().await;
    assert_eq!(rig.audit("observer/boxman.toml")["ok"], true);
    rig.start("nats-2");
}

/// The steps of docs/operations.md.
async fn the_streams_are_restored_from_the_archive(rig: &mut Rig, backup: &std::path::Path) {
    let (admin, saved) = (rig.path("admin/boxman.toml"), rig.path("saved"));
    fs::rename(rig.path("archive/data/archive"), &saved).unwrap();
    copy(&backup.join("private"), &saved.join("private"));
    rig.start_nats().await;
    succeeds(boxman(&[&"restore", &saved, &admin]));

    let mut find = Command::new("find");
    find.arg(rig.path(".")).args([
        "-path",
        "*/checkpoints/*",
        "-type",
        "f",
        "!",
        "-name",
        "*.draft",
    ]);
    let files = String::from_utf8(find.output().unwrap().stdout).unwrap();
    let options = "--by manager-1 --approved-by manager-2 --reason Wiped".split(' ');
    let options: Vec<_> = options.chain(files.lines().flat_map(|file| ["--since", file])).collect();
    let office = rig.path("office-a/boxman.toml");
    let mut arguments: Vec<&dyn AsRef<OsStr>> = vec![&"record-gap", &office];
    arguments.extend(options.iter().map(|option| option as &dyn AsRef<OsStr>));
    succeeds(boxman_reading(&arguments, format!("{PASSWORD}\n{PASSWORD}\n").as_bytes()));
    rig.start_services().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes minutes; tests/faults runs it"]
async fn a_wiped_replica_refills_and_lost_streams_come_back_from_the_archive() {
    let (mut rig, backup) = (Rig::running().await, TempDir::new().unwrap());
    let console = rig.config("terminal").peers(Role::Console).await.unwrap().role(Role::Floor);
    for login in ["manager-1", "manager-2"] {
        let printed = rig.founding.split_once(&format!("\n  {login} ")).unwrap().1;
        let link = printed.split_once("/welcome/").unwrap().1.lines().next().unwrap();
        Person::accept(console.clone(), link, "").await.unwrap();
    }
    succeeds(boxman(&[&"backup", &rig.path("admin/boxman.toml"), &backup.path()]));
    let play = Play::start(&rig);
    play.goes_on().await;
    one_replica_is_wiped(&mut rig, &play).await;

    // The archive is stopped last, so that it has all that the players were told.
    for host in SERVICES {
        rig.stop(host).await;
    }
    NATS.iter().for_each(|node| wipe(&mut rig, node));
    the_streams_are_restored_from_the_archive(&mut rig, backup.path()).await;
    play.goes_on().await;

    let bettors = play.stop().await;
    for host in SERVICES {
        rig.stop(host).await;
    }
    check_ledger(&rig.path("archive/data/archive"), &bettors);
}

//! This build beside the real release 1, which `tests/upgrade` builds.

use std::time::Duration;

use boxman::install::Role;

use super::{cluster::*, *};
use crate::{
    cluster::rig::*,
    history::assert_same,
    support::process::{self, command_of, run},
};

fn release_1() -> PathBuf {
    std::env::var_os("BOXMAN_RELEASE_1").expect("tests/upgrade runs this").into()
}

fn old(arguments: &[&dyn AsRef<OsStr>]) -> Ran {
    run(command_of(&release_1(), arguments), b"")
}

#[test]
#[ignore = "it needs a build of release 1; tests/upgrade makes one"]
fn a_folder_can_go_back_until_it_is_upgraded() {
    let desk = Desk::new();
    let data = desk.fresh();
    let play: [&dyn AsRef<OsStr>; 9] =
        [&"demo", &"--data", &data, &"--tables", &"2", &"--rolls", &"60", &"--port", &"0"];
    let mut rolls = 0;
    for program in [old, boxman, old, boxman] {
        succeeds(program(&play));
        let (then, now) = (old(&[&"audit", &data, &"--json"]).json(), audit(&data, &[]));
        assert!(then["ok"] == true && then["rolls"].as_u64().unwrap() >= rolls + 120);
        assert_same("audit", &then, &now);
        assert_eq!(now["money"]["host"], "0.00");
        rolls = now["rolls"].as_u64().unwrap();
    }
    let backup = desk.fresh();
    succeeds(boxman(&[&"backup", &data, &backup]));
    succeeds(old(&[&"audit", &desk.export(&data, &[])]));
    succeeds(old(&[&"restore", &backup, &desk.fresh()]));

    assert_eq!(upgrade(&data, &[]), under(2, &[]));
    for _ in 0..2 {
        let record = || ["journal", "checkpoints"].map(|part| contents(&data.join(part)));
        let before = record();
        refuses(old(&play), "use a newer Boxman");
        refuses(old(&[&"audit", &data]), "use a newer Boxman");
        refuses(old(&[&"audit", &desk.export(&data, &[])]), "use a newer Boxman");
        assert!(record() == before);
        succeeds(boxman(&play));
    }
    assert!(audit(&data, &[])["rolls"].as_u64().unwrap() >= rolls + 240);
}

async fn restart(rig: &mut Rig, host: &str, program: PathBuf, play: &Play) {
    rig.stop(host).await;
    rig.program = program;
    rig.start(host);
    rig.ready(host).await;
    play.goes_on().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it needs a build of release 1; tests/upgrade makes one"]
async fn a_cluster_is_upgraded_host_by_host_under_play() {
    let mut rig = Rig::founded_by(release_1(), &[&"--cluster", &"--address", &own_address()]).await;
    rig.start_nats().await;
    rig.start_services().await;
    appoint_managers(&rig).await;
    let play = Play::start(&rig);
    play.goes_on().await;
    refused(&rig, "dice (dice)");

    for host in SERVICES {
        restart(&mut rig, host, process::program(), &play).await;
    }
    succeeds(old(&[&"audit", &rig.path("observer/boxman.toml")]));
    // It comes back as a standby, with no lease to name it.
    restart(&mut rig, "office-b", release_1(), &play).await;
    refused(&rig, "(floor)");
    restart(&mut rig, "office-b", process::program(), &play).await;
    upgrades_under_play(&rig, &play).await;

    // An older host that was down meanwhile is given no table.
    rig.stop("wagering-b").await;
    play.goes_on().await;
    rig.program = release_1();
    rig.start("wagering-b");
    until("the older host to stop at version 2", async || {
        rig.log("wagering-b").contains("use a newer Boxman").then_some(())
    })
    .await;
    for _ in 0..8 {
        for post in Role::Wagering.posts() {
            assert_eq!(rig.owner(post.as_str()).await, "wagering-a");
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    restart(&mut rig, "wagering-b", process::program(), &play).await;
    nothing_was_lost(rig, play).await;
}

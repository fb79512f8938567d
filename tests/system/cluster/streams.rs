//! One NATS node: who may found a floor on its streams, and how much room they have.

use std::fs;

use boxman::install::{Role, operations_port};
use boxman_engine::LogName;
use rustix::process::Signal;

use super::rig::*;
use crate::{
    containment::manual::fire,
    evidence::refuses,
    history::http,
    support::process::{Running, boxman},
};

async fn one_node(address: &str) -> Rig {
    let roles = "floor,dice,wagering,accounting,terminal,archive,console";
    let hosts = [format!("--host=nats-1={address}:nats"), format!("--host=all={address}:{roles}")];
    Rig::founded(&[&hosts[0], &hosts[1], &"--nats-store", &"1"]).await
}

/// Starts NATS with nothing in it, and gives what `cluster create` says.
async fn create(rig: &mut Rig) -> String {
    rig.start("nats-1");
    let create = async || Some(rig.admin(&[&"cluster", &"create"])).filter(|ran| ran.code == 0);
    until("the streams", create).await.out
}

#[tokio::test(flavor = "multi_thread")]
async fn a_host_that_has_never_served_founds_no_second_floor_on_streams_that_were_lost() {
    let mut rig = one_node(&own_address()).await;
    let with = |rig: &Rig, flag: &str| rig.admin(&[&"cluster", &"create", &flag]);
    assert!(create(&mut rig).await.contains("will found a new floor"));
    assert!(succeeds(rig.admin(&[&"cluster", &"create"])).contains("will found a new floor"));
    assert!(succeeds(with(&rig, "--for-restore")).contains("wait for `boxman restore`"));

    rig.kill("nats-1");
    fs::remove_dir_all(rig.path("nats-1/nats-data")).unwrap();
    assert!(create(&mut rig).await.contains("wait for `boxman restore`"));
    rig.start("all");
    let refusal = async || rig.get("all", "/ready").filter(|it| it.contains("none may be founded"));
    until("the floor role to refuse", refusal).await;
    let cluster = rig.config("admin").cluster(Role::Admin).await.unwrap();
    assert_eq!(cluster.extent(&LogName::floor()).await, Ok(0..0));

    rig.kill("all");
    assert!(succeeds(with(&rig, "--new-floor")).contains("will found a new floor"));
    rig.start("all");
    rig.ready("all").await;
    for flag in ["--new-floor", "--for-restore"] {
        refuses(with(&rig, flag), "hold a floor already");
    }
    assert!(!succeeds(rig.admin(&[&"cluster", &"create"])).contains("empty"));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_stores_limit_is_set_and_is_held_against_its_use_and_its_disk() {
    let address = own_address();
    let mut rig = one_node(&address).await;
    create(&mut rig).await;
    let log = rig.log("nats-1");
    assert!(log.lines().any(|it| it.contains("Max Storage:") && it.ends_with(" 1.00 GB")), "{log}");
    rig.kill("nats-1");

    let (file, filler) =
        (rig.path("nats-1/nats.conf"), rig.path("nats-1/nats-data/jetstream/more"));
    let check = || boxman(&[&"check", &"--config", &file]);
    let fill =
        |megabytes: u64| fs::File::create(&filler).unwrap().set_len(megabytes << 20).unwrap();
    let checked = succeeds(check());
    assert!(checked.contains("of at most 1.0 GB") && !checked.contains("70%"), "{checked}");
    fill(750);
    assert!(succeeds(check()).contains("WARNING NATS store: it is past 70% of its limit"));
    fill(950);
    let checked = check();
    assert!(checked.code == 1 && checked.out.contains("commits stop at 1.0 GB"), "{}", checked.out);

    let watch = Running::start(&[&"serve", &"--config", &file]);
    let port = format!("{address}:{}", operations_port(7711, None));
    let metrics =
        async || http(&port, "GET", "/metrics").filter(|it| it.contains("nats_disk_bytes"));
    let metrics = until("the store's metrics", metrics).await;
    let metric = |name: &str| -> u64 {
        let value =
            metrics.lines().find_map(|line| line.strip_prefix(&format!("boxman_nats_{name} ")));
        value.unwrap().parse().unwrap()
    };
    assert_eq!((metric("store_bytes") >> 20, metric("store_limit_bytes")), (950, 1 << 30));
    assert!((1..metric("disk_bytes")).contains(&metric("disk_free_bytes")));
    assert!(fire("A NATS store that is filling", &[Some(metrics.clone())]), "{metrics}");
    assert_eq!(watch.stop(Signal::TERM), Some(0));

    fill(0);
    let written = fs::read_to_string(&file).unwrap();
    for (line, warning) in
        [("max_file_store: 9000TB", "but the disk is full at"), ("", "add `max_file_store: ")]
    {
        fs::write(&file, written.replace("max_file_store: 1GB", line)).unwrap();
        assert!(succeeds(check()).contains(warning), "{line}");
    }
    // A host that has other roles too finds the file in its bundle.
    fs::copy(&file, rig.path("all/nats.conf")).unwrap();
    let checked = boxman(&[&"check", &"--config", &rig.path("all/boxman.toml")]).out;
    assert!(checked.contains("WARNING NATS store: no limit is set"), "{checked}");
    fs::write(&file, written.replace("1GB", "plenty")).unwrap();
    refuses(check(), "plenty is not a size");
}

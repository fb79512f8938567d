//! A cluster that is upgraded under play.

use std::time::Duration;

use boxman::install::Role;
use boxman_engine::{LogName, table::Table};
use boxman_ledger::{Backend, Ledger, Options, Share, jetstream::Cluster};
use tokio_util::task::AbortOnDropHandle;

use super::*;
use crate::{
    cluster::{
        rig::*,
        staff::{first_person, floor},
    },
    kill::throws,
    support::ledger::Partition,
};

pub(super) async fn appoint_managers(rig: &Rig) {
    let staff = floor(rig, "terminal").await;
    for login in MANAGERS {
        first_person(rig, &staff, login).await;
    }
}

pub(super) fn refused(rig: &Rig, host: &str) {
    let admin = rig.path("admin/boxman.toml");
    refuses(upgrade_by(&admin, MANAGERS, PASSWORD), host);
}

pub(super) async fn upgrades_under_play(rig: &Rig, play: &Play) {
    let admin = rig.path("admin/boxman.toml");
    assert_eq!(
        upgrade(&admin, &[&"--check"]),
        json!({"version": 1, "newest": 2, "waiting": [], "older_hosts": []})
    );
    assert_eq!(
        succeeds(upgrade_by(&admin, MANAGERS, PASSWORD)).parse::<Value>().unwrap(),
        under(2, &[])
    );
    play.goes_on().await;
}

/// Stops it all, and looks for each acknowledged command in the archive.
pub(super) async fn nothing_was_lost(mut rig: Rig, play: Play) {
    let bettors = play.stop().await;
    for host in SERVICES {
        rig.ready(host).await;
    }
    for host in SERVICES {
        rig.stop(host).await;
    }
    let (report, archive) = (rig.audit("archive/data/archive"), rig.path("archive/data/archive"));
    assert_eq!((&report["version"], &report["not_upgraded"]), (&2.into(), &json!([])));
    for bettor in bettors {
        bettor.check(&Partition::of(&archive, bettor.table).decisions::<Table>(bettor.table));
        assert!(throws(&archive, bettor.table).len() > 2);
    }
}

/// Asks for a lease as a standby of release 1 does, with nothing to say who it is.
async fn nameless_standby(rig: &Rig) -> AbortOnDropHandle<()> {
    let config = rig.config("dice");
    let credentials = config.credentials(Role::Dice);
    let client = async_nats::ConnectOptions::new()
        .add_root_certificates(credentials.authority())
        .add_client_certificate(credentials.file.clone(), credentials.file)
        .connect(config.nats.unwrap().servers);
    let cluster = Cluster::new(client.await.unwrap(), "boxman.api");
    AbortOnDropHandle::new(tokio::spawn(async move {
        loop {
            let _ = cluster.lease(&LogName::floor()).await;
            tokio::time::sleep(Duration::from_millis(300)).await;
        }
    }))
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cluster_is_upgraded_under_play_and_not_while_an_older_host_stands_by() {
    let mut rig = Rig::new(&[&"--cluster"]).await;
    rig.start_nats().await;
    let office = rig.config("office-a");
    let founding = Options {
        version: Version::FIRST,
        share: Share::Partition { name: LogName::floor(), keys: office.keys() },
        backend: Backend::Cluster(office.cluster(Role::Floor).await.unwrap()),
        ..office.ledger_options(office.data().join("floor"))
    };
    Ledger::open(founding).await.unwrap().close().await.unwrap();
    rig.start_services().await;
    appoint_managers(&rig).await;
    let play = Play::start(&rig);
    play.goes_on().await;

    let standby = nameless_standby(&rig).await;
    refused(&rig, "a host that does not give its name (dice)");
    drop(standby);
    refuses(upgrade_by(&rig.path("office-a/boxman.toml"), MANAGERS, PASSWORD), "the admin role");
    upgrades_under_play(&rig, &play).await;
    nothing_was_lost(rig, play).await;
}

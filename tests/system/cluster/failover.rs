//! Losing any one part, and then all of them, under play. `--nocapture` shows each pause.

use boxman::{install::Role, tools::seat::SeatClient};
use boxman_engine::{
    Cents, Seat,
    table::{Action, Table},
};
use boxman_proto::v1::{
    self, redeemed::Result as Redeemed, table_event::Kind, watch_request::Watcher,
};
use rustix::process::Signal;

use super::rig::*;
use crate::{containment::manual::fire, kill::throws, support::ledger::Partition};

async fn jetstream(rig: &Rig) -> async_nats::jetstream::Context {
    let cluster = rig.config("admin").cluster(Role::Admin).await.unwrap();
    async_nats::jetstream::with_prefix(cluster.client(), "boxman.api")
}

async fn leader(rig: &Rig, stream: &str) -> String {
    let nats = jetstream(rig).await;
    until("a leader", async || {
        nats.get_stream(stream).await.ok()?.cached_info().cluster.clone()?.leader
    })
    .await
}

async fn resumes(play: &Play, after: &str) {
    println!("pause after {after}: {:.1?}", play.goes_on().await);
}

/// Waits until the wagering hosts have shared out the partitions again.
async fn shared(rig: &Rig, play: &Play) {
    for (post, host) in [
        ("wagering-1", "wagering-a"),
        ("wagering-2", "wagering-b"),
        ("wagering-3", "wagering-a"),
        ("wagering-4", "wagering-b"),
    ] {
        until("the partitions to be shared", async || {
            (rig.owner(post).await == host).then_some(())
        })
        .await;
    }
    play.goes_on().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn play_resumes_after_every_loss_with_each_acknowledged_command_there_once() {
    let mut rig = Rig::running().await;
    let play = Play::start(&rig);
    shared(&rig, &play).await;
    let watch = v1::WatchRequest { watcher: Some(Watcher::Table(TABLES[0].into())), from_index: 0 };
    let mut updates = play.terminal.clone().watch(watch).await.unwrap().into_inner();

    rig.kill("wagering-a");
    resumes(&play, "killing a wagering host").await;
    rig.start("wagering-a");
    shared(&rig, &play).await;

    rig.signal("wagering-a", Signal::STOP);
    resumes(&play, "freezing a wagering host").await;
    assert_eq!(rig.owner("wagering-1").await, "wagering-b");
    rig.signal("wagering-a", Signal::CONT);
    shared(&rig, &play).await;

    for stream in ["boxman-wagering-1", "KV_boxman-leases"] {
        let node = leader(&rig, stream).await;
        rig.kill(&node);
        resumes(&play, &format!("killing the leader of {stream}")).await;
        rig.start(&node);
        let nats = jetstream(&rig).await;
        let is_whole = async || {
            nats.get_stream(stream)
                .await
                .ok()?
                .cached_info()
                .cluster
                .clone()
                .filter(|cluster| cluster.replicas.iter().all(|peer| peer.current))
        };
        until("the node to catch up", is_whole).await;
    }

    // One stream has been open through all of that, and has missed and repeated nothing.
    let (reached, mut seen) = (play.tables().await.unwrap()[0].round, Vec::new());
    while (seen.len() as u64) + 1 < reached {
        let events = updates.message().await.unwrap().unwrap().events;
        seen.extend(events.into_iter().filter_map(|event| {
            if let Some(Kind::Rolled(rolled)) = event.kind { Some(rolled.round) } else { None }
        }));
    }
    assert_eq!(seen, Vec::from_iter(1..reached));

    for host in ["dice", "terminal", "archive"] {
        rig.kill(host);
        rig.start(host);
        resumes(&play, &format!("killing and restarting the {host} host")).await;
    }
    accounting_is_lost(&mut rig, &play).await;

    NATS[..2].iter().for_each(|node| rig.kill(node));
    let is_paused =
        |table: &v1::TableView| table.tilt.as_ref().is_some_and(|why| why.contains("paused"));
    until("the tables to say that they are paused", async || {
        play.tables().await.filter(|tables| tables.iter().all(is_paused))
    })
    .await;
    until("the terminal to say so", async || {
        rig.get("terminal", "/ready")
            .filter(|page| page.contains(" 503 ") && page.contains("4 of 4 are paused"))
    })
    .await;
    let pages = || SERVICES.map(|host| rig.get(host, "/metrics"));
    until("the alerts", async || fire("The NATS quorum", &pages()).then_some(())).await;
    NATS[..2].iter().for_each(|node| rig.start(node));
    resumes(&play, "a quorum came back").await;

    SERVICES.iter().chain(&NATS).for_each(|host| rig.kill(host));
    SERVICES.iter().chain(&NATS).for_each(|host| rig.start(host));
    resumes(&play, "killing and restarting everything").await;

    assert_eq!(rig.audit("observer/boxman.toml")["ok"], true, "under play");
    let bettors = play.stop().await;
    for host in SERVICES {
        rig.ready(host).await;
    }
    for host in SERVICES {
        rig.stop(host).await;
    }
    let [archived, direct] = ["archive/data/archive", "observer/boxman.toml"].map(|path| {
        let mut report = rig.audit(path);
        report["source"].take();
        report
    });
    assert_eq!((&archived, &archived["entries_in_flight"]), (&direct, &0.into()));
    let archive = rig.path("archive/data/archive");
    for bettor in bettors {
        bettor.check(&Partition::of(&archive, bettor.table).decisions::<Table>(bettor.table));
        assert!(throws(&archive, bettor.table).len() > 20);
    }
}

/// A standby takes over. With none, play goes on and a cash-out waits.
async fn accounting_is_lost(rig: &mut Rig, play: &Play) {
    let terminal = rig.seat(TABLES[1], 2, true);
    let sit = async || {
        SeatClient::sit(&terminal, TABLES[1], Seat::new(2).unwrap()).await.unwrap().unwrap()
    };
    let cash_out = async |player: &mut SeatClient| {
        while player.look().await.is_err()
            || player.act(Action::CashOut).await.unwrap().refusal.is_some()
        {}
    };
    let reprint = async |player: &SeatClient| {
        let request = v1::ReprintRequest { token: player.token.clone() };
        until("a voucher", async || {
            terminal.clone().reprint(request.clone()).await.ok()?.into_inner().voucher
        })
        .await
    };
    let mut player = sit().await;
    player.act(Action::BuyIn { amount: Cents::dollars(77) }).await.unwrap();

    let first = rig.owner("accounting").await;
    rig.kill(&first);
    let started = std::time::Instant::now();
    cash_out(&mut player).await;
    let voucher = reprint(&player).await;
    println!("wait for a voucher after killing the accounting host: {:.1?}", started.elapsed());
    let mut player = sit().await;
    assert_eq!(
        player.insert_voucher(&voucher.validation_number).await.unwrap().result(),
        Redeemed::Credited
    );

    let second = rig.owner("accounting").await;
    rig.kill(&second);
    play.goes_on().await;
    cash_out(&mut player).await;
    assert_eq!(player.tickets, None);
    [first, second].iter().for_each(|host| rig.start(host));
    assert_eq!(reprint(&player).await.amount, 7700);
}

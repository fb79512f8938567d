//! A cluster with one host for each role and two terminals, which loses each in turn.

use std::{ffi::OsStr, fs};

use boxman::install::Credentials;
use boxman_engine::{Cents, Seat, table::Refusal};
use boxman_proto::v1;
use rustix::process::Signal;

use super::*;
use crate::{
    cluster::rig::{Rig, own_address, succeeds},
    peripherals::rig::Device,
    support::process::boxman,
};

const HOSTS: [(&str, &str); 7] = [
    ("nats-1", "nats"),
    ("office-a", "floor,archive,console"),
    ("office-b", "accounting"),
    ("dice", "dice"),
    ("wagering-a", "wagering"),
    ("terminal", "terminal"),
    ("terminal-b", "terminal"),
];
const TEN: Action = Action::BuyIn { amount: Cents::dollars(10) };

fn services() -> impl Iterator<Item = &'static str> {
    HOSTS[1..].iter().map(|&(host, _)| host)
}

async fn alerts_fire(rig: &Rig, part: &str) {
    let pages = || Vec::from_iter(services().map(|host| rig.get(host, "/metrics")));
    until(part, async || manual::fire(part, &pages()).then_some(())).await;
}

async fn bring_back(rig: &mut Rig, host: &str) {
    rig.start(host);
    for host in services() {
        rig.ready(host).await;
    }
}

/// A player with $100, who has an acceptor and can use either terminal.
async fn player(rig: &Rig, table: &str, seat: u8) -> SeatClient {
    rig.seat(table, seat, true);
    let config = rig.config(&format!("{table}-{seat}-true"));
    let terminals = config.dial_terminals(&Credentials::new(&config.tls(), "seat"));
    let seated = SeatClient::sit_at_any(&terminals, table, Seat::new(seat).unwrap());
    let mut player = seated.await.unwrap().unwrap();
    assert_eq!(act(&mut player, Action::BuyIn { amount: Cents::dollars(100) }).await, None);
    player
}

async fn sees(player: &mut SeatClient, what: &str, is_so: impl Fn(&v1::TableView) -> bool) {
    until(what, async || (player.look().await.is_ok() && is_so(&player.table)).then_some(())).await;
}

async fn cash_out(player: &mut SeatClient) -> v1::PrintedVoucher {
    assert_eq!(act(player, Action::CashOut).await, None);
    player.tickets.take().unwrap().voucher.unwrap()
}

async fn rolls(player: &mut SeatClient) {
    assert_eq!(act(player, bet("field", 10)).await, None);
    let round = player.table.round;
    assert_eq!(act(player, Action::Roll).await, None);
    sees(player, "a roll", |table| table.round > round).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn each_lost_host_stops_only_what_the_manual_says() {
    let address = own_address();
    let hosts = HOSTS.map(|(host, roles)| format!("--host={host}={address}:{roles}"));
    let mut rig = Rig::founded(&hosts.each_ref().map(|host| host as &dyn AsRef<OsStr>)).await;
    rig.start("nats-1");
    until("streams", async || (rig.admin(&[&"cluster", &"create"]).code == 0).then_some(())).await;
    services().skip(1).for_each(|host| rig.start(host));
    bring_back(&mut rig, "office-a").await;

    the_dice_host_is_lost(&mut rig).await;
    a_terminal_is_lost(&mut rig).await;

    let mut player = player(&rig, TABLE, 4).await;
    rig.kill("office-b");
    alerts_fire(&rig, "The last accounting host").await;
    rolls(&mut player).await;
    bring_back(&mut rig, "office-b").await;

    rig.kill("office-a");
    alerts_fire(&rig, "The last floor host").await;
    alerts_fire(&rig, "The archive host").await;
    rolls(&mut player).await;
    let voucher = cash_out(&mut player).await;
    bring_back(&mut rig, "office-a").await;

    rig.kill("wagering-a");
    alerts_fire(&rig, "The last wagering host").await;
    let observer = rig.path("observer/boxman.toml");
    let vouchers = succeeds(boxman(&[&"report", &"vouchers", &"--config", &observer]));
    assert!(vouchers.contains(&Cents::new(voucher.amount).unwrap().pretty()[1..]), "{vouchers}");
    assert_eq!(rig.audit("observer/boxman.toml")["ok"], true);
}

async fn the_dice_host_is_lost(rig: &mut Rig) {
    let (mut bettor, mut onlooker) = (player(rig, TABLE, 1).await, player(rig, TABLE, 2).await);
    let (mut idle, mut late) = (player(rig, "table-3", 3).await, player(rig, "table-3", 2).await);
    assert_eq!(act(&mut bettor, bet("field", 10)).await, None);
    assert_eq!(act(&mut idle, bet("field", 10)).await, None);
    // A frozen host is not missed at once, so these bets close unless the machine is very slow.
    rig.signal("dice", Signal::STOP);
    act(&mut bettor, Action::Roll).await;
    sees(&mut idle, "the pause", |table| table.outage.is_some()).await;
    rig.kill("dice");
    alerts_fire(rig, "The dice host").await;

    rig.kill("wagering-a");
    rig.start("wagering-a");
    for player in [&mut bettor, &mut idle] {
        sees(player, "the pause", |table| table.status() == v1::TableStatus::Paused).await;
        assert!(player.table.outage.is_some());
        assert_eq!(act(player, TEN).await, Some(Refusal::Paused));
    }
    let ready = rig.get("terminal", "/ready").unwrap();
    assert!(ready.contains(" 503 ") && ready.contains("4 of 4 are paused"), "{ready}");
    assert_eq!(act(&mut idle, Action::Roll).await, Some(Refusal::Paused));
    let voucher = cash_out(&mut onlooker).await;
    let refused = late.insert_voucher(&voucher.validation_number).await.unwrap();
    assert_eq!(refused.refusal(), v1::Refusal::Paused);
    assert_eq!((voucher.amount, cash_out(&mut idle).await.amount), (10_000, 10_000));
    let free = if bettor.table.bets_closed { 9_000 } else { 10_000 };
    assert_eq!(cash_out(&mut bettor).await.amount, free);

    bring_back(rig, "dice").await;
    sees(&mut late, "the table to open", |table| table.status() == v1::TableStatus::Open).await;
    let redeemed = late.insert_voucher(&voucher.validation_number).await.unwrap();
    assert_eq!(redeemed.result(), Redeemed::Credited);
    rolls(&mut late).await;
    sees(&mut bettor, "the round to end", |table| !table.bets_closed).await;
}

async fn a_terminal_is_lost(rig: &mut Rig) {
    let mut player = player(rig, "table-3", 1).await;
    assert_eq!(act(&mut player, bet("field", 10)).await, None);
    let config = rig.path("table-3-1-true/boxman.toml");
    let look = || boxman(&[&"seat", &"try", &"--config", &config, &"look"]);
    let mut device = Device::start(&[&"--config", &config, &"--state", &rig.path("device")]);
    device.does(&["pause held", "bill 20"], "paused");

    rig.kill("terminal");
    alerts_fire(rig, "A terminal or a console").await;
    device.does(&[""], "credited");
    assert!(succeeds(look()).contains("credit $110.00\nfield $10.00"));
    rolls(&mut player).await;
    bring_back(rig, "terminal").await;

    rig.signal("terminal-b", Signal::STOP);
    let voucher = cash_out(&mut player).await;
    assert!(device.says("voucher").contains(&voucher.validation_number));
    rig.signal("terminal-b", Signal::CONT);
    drop(device);

    let bundle = fs::read_to_string(&config).unwrap();
    let (as_in_release_1, _) = bundle.split_once("terminals = ").unwrap();
    fs::write(&config, as_in_release_1).unwrap();
    succeeds(look());
}

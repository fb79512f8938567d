//! The real link is killed at every step of each exchange that moves money.

use std::{
    collections::BTreeSet,
    fs,
    sync::{Arc, Mutex},
};

use boxman_engine::{Cents, table::Action};
use boxman_sas::Framing;
use boxman_sas_host::{Order, TicketState};
use boxman_sas_line::Line;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};

use super::{Desk, Rig, connect};
use crate::support::{Casino, TABLE, act, process::boxman, sit, until};

/// A command and its status, or an exception's code.
type Step = (u8, u8);

fn step(reply: &[u8]) -> Option<Step> {
    match *reply {
        [code @ (0x3D | 0x51 | 0x52 | 0x57 | 0x67 | 0x68 | 0x69 | 0x6A)] => Some((code, 0xFF)),
        [_, command @ (0x1B | 0x4D | 0x57 | 0x58 | 0x70 | 0x94), ..] => Some((command, 0)),
        [_, 0x71, _, status, ..] | [_, 0x72, _, _, status @ ..=0xFE, ..] => {
            Some((reply[1], status))
        }
        _ => None,
    }
}

/// The first time that the link takes a step it dies before the host hears, and the second time just after.
async fn carry(rig: &Rig, mut host: DuplexStream, killed: Arc<Mutex<BTreeSet<(Step, bool)>>>) {
    let (mut poll, mut reply) = ([0; 512], [0; 512]);
    loop {
        let mut process = rig.link();
        let mut link = connect(&tokio::task::block_in_place(|| process.announced("sas"))).await;
        loop {
            let count = tokio::select! {
                count = link.read(&mut reply) => count.unwrap(),
                count = host.read(&mut poll) => {
                    link.write_all(&poll[..count.unwrap()]).await.unwrap();
                    continue;
                }
            };
            assert!(count > 0, "{}", fs::read_to_string(rig.path("log")).unwrap());
            let is_new = |step, is_heard| killed.lock().unwrap().insert((step, is_heard));
            if step(&reply[..count]).is_some_and(|step| is_new(step, false)) {
                break;
            }
            host.write_all(&reply[..count]).await.unwrap();
            if step(&reply[..count]).is_some_and(|step| is_new(step, true)) {
                break;
            }
        }
    }
}

async fn play(rig: &Rig, desk: &mut Desk) -> String {
    let mut player = sit(&rig.floor, TABLE, 1, 0).await;
    desk.hears(1, "answers").await;
    desk.does(1, "transfer in 47.50", "$47.50 has gone to the seat").await;
    player.look().await.unwrap();
    assert_eq!(act(&mut player, Action::CashOut).await, None);
    desk.hears(1, "printed ticket").await;
    let digits = desk.does(1, "tickets", "unpaid").await.split(' ').nth(2).unwrap().to_owned();

    // A kill gives the ticket back, so its player tries again.
    let mut player = sit(&rig.floor, TABLE, 1, 0).await;
    until("the ticket is taken", async || {
        if !desk.host.is_busy(1) {
            player.insert_voucher(&digits).await.unwrap();
        }
        desk.host.visit(1).await.unwrap();
        desk.host.books.tickets.values().find(|it| it.state == TicketState::Paid).map(drop)
    })
    .await;

    desk.does(1, "cashouts host", "done").await;
    player.look().await.unwrap();
    assert_eq!(player.player.credit, 4750);
    assert_eq!(act(&mut player, Action::CashOut).await, None);
    desk.hears(1, "$47.50 has gone to the host").await;

    let mut player = sit(&rig.floor, TABLE, 1, 20).await;
    desk.does(1, "cashouts ticket", "done").await;
    desk.does(1, "validate off", "done").await;
    assert_eq!(act(&mut player, Action::CashOut).await, None);
    desk.hears(1, "handpay of $20.00, for cancelled credit").await;
    until("the handpay is settled", async || {
        desk.host.obey(1, Order::ResetHandpay).await.unwrap();
        desk.host.visit(1).await.unwrap();
        player.look().await.unwrap();
        (!player.player.seated).then_some(())
    })
    .await;
    desk.hears(1, "the handpay is settled").await;
    digits
}

#[tokio::test(flavor = "multi_thread")]
async fn no_kill_makes_or_loses_a_cent_and_no_ticket_number_gets_out() {
    let (rig, (hosts, wire), killed) =
        (Rig::new(Casino::new()).await, duplex(4096), Arc::default());
    rig.configure(&["listen = '127.0.0.1:0'"]);
    let mut desk = Desk::new(Line::over(hosts, Framing::Plain));
    let digits = tokio::select! {
        () = carry(&rig, wire, Arc::clone(&killed)) => unreachable!(),
        digits = play(&rig, &mut desk) => digits,
    };
    let steps = BTreeSet::from_iter(killed.lock().unwrap().iter().map(|&(step, _)| step));
    let exceptions = [0x3D, 0x51, 0x52, 0x57, 0x67, 0x6A].map(|code| (code, 0xFF));
    let replies = [0x1B, 0x4D, 0x57, 0x58, 0x70, 0x71, 0x72, 0x94].map(|command| (command, 0));
    let wanted = BTreeSet::from_iter(
        exceptions.into_iter().chain(replies).chain([(0x71, 0x40), (0x72, 0x40)]),
    );
    assert_eq!(wanted.difference(&steps).next(), None);

    let Rig { casino, floor, folder, .. } = rig;
    let report = casino.close(floor).await;
    let sum = Cents::new(4750).unwrap();
    assert_eq!(report.host.unwrap().rows().map(|(_, it)| (it.count, it.amount)), [(1, sum); 4]);
    assert_eq!((report.money.host, report.money.cash), (Cents::ZERO, -Cents::dollars(20)));
    let books = &desk.host.books;
    assert_eq!((books.sent, books.received), (4750, 4750));
    assert_eq!(books.tickets.values().filter(|ticket| ticket.is_printed).count(), 1);

    let export = folder.path().join("export");
    assert_eq!(boxman(&[&"export", &casino.folder.path(), &export]).code, 0);
    let log = fs::read(folder.path().join("log")).unwrap();
    assert!(String::from_utf8_lossy(&log).contains(&format!("*{}", &digits[14..])));
    let in_bcd = hex::decode(&digits[2..]).unwrap();
    let as_logged = format!("{in_bcd:02X?}");
    for kept in [log, fs::read(export.join("table-1/entries")).unwrap()] {
        for secret in
            [&digits.as_bytes()[2..], &in_bcd, as_logged.trim_matches(['[', ']']).as_bytes()]
        {
            assert!(!kept.windows(secret.len()).any(|part| part == secret));
        }
    }
}

//! What the console, the books and the audit make of the host.

use std::fs;

use boxman_audit::Check;
use boxman_engine::{
    Cents, Day, Hash,
    settings::Threshold,
    table::{Action, HostOrder, Refusal},
};
use boxman_proto::{Wire, v1};

use super::{Desk, Rig};
use crate::support::{Casino, TABLE, act, bet, ledger::audit, sit, until, view};

const DIGITS: &str = "011234567890123456";

impl Rig {
    /// As a link would, which then goes quiet.
    async fn order(&self, seat: u32, order: HostOrder) {
        let (table, ticket_number) = (TABLE.into(), DIGITS.into());
        let request =
            v1::OrderLinkRequest { table, seat, link: 7, order: order.to_wire(), ticket_number };
        self.floor.terminal.clone().order_link(request).await.unwrap();
    }

    async fn settle(&self, seat: &str, number: &str, how: &str) -> String {
        let form = [("seat", seat), ("number", number), ("how", how)];
        self.managers[0].does("/tables/table-1/settle-host", &form).await
    }

    async fn shows(&self, path: &str, words: &str) -> String {
        until(words, async || {
            Some(self.managers[0].get(path).await.text()).filter(|it| it.contains(words))
        })
        .await
    }
}

fn reserve(cycle: u64, dollars: u32) -> HostOrder {
    HostOrder::ReserveTicket { cycle, tag: Hash::default(), amount: Cents::dollars(dollars) }
}

#[tokio::test]
async fn staff_settle_what_a_dead_link_has_left_open_and_only_once() {
    let rig = Rig::new(Casino::new()).await;
    let (mut first, mut second) =
        (sit(&rig.floor, TABLE, 1, 100).await, sit(&rig.floor, TABLE, 2, 100).await);
    assert_eq!(act(&mut first, Action::CashOut).await, None);
    for order in [HostOrder::Attach, reserve(1, 30), HostOrder::Hold { cycle: Some(2) }] {
        rig.order(2, order).await;
    }
    assert_eq!(act(&mut second, bet("pass", 10)).await, Some(Refusal::HostBusy));
    assert!(rig.shows("/links", "No link").await.contains("Cashing out $100.00"));
    let page = rig.shows("/tables/table-1", "waits for a host that cannot be reached").await;
    assert!(
        page.contains("A ticket for $30.00 was on its way") && page.contains("held for a transfer"),
        "{page}"
    );

    for (seat, how, said) in [
        ("1", "pay", "now handpay 1"),
        ("2", "stacked", "credited with $30.00"),
        ("2", "release", "no longer held"),
    ] {
        assert!(rig.settle(seat, "1", how).await.contains(said));
        assert!(rig.settle(seat, "1", how).await.contains("settled already"));
    }
    assert!(rig.settle("2", "1", "returned").await.contains("gone the other way"));
    assert_eq!(act(&mut second, bet("pass", 10)).await, None);
    let pay = |to| rig.managers[0].does("/tables/table-1/handpay", to);
    assert!(pay(&[("number", "1"), ("to", "credit")]).await.contains("paid in cash"));
    assert!(pay(&[("number", "1"), ("to", "cash")]).await.contains("pay $100.00 in cash"));

    for (table, form, said) in [
        ("table-2", &[("asset-1", "1002")][..], "Seat 2 of Table 1 is asset 1002 already"),
        ("table-2", &[("asset-1", "5"), ("asset-2", "5")], "seat 2 needs a number of its own"),
        ("table-2", &[("tickets", "3")], "Give seat 3 its asset number"),
        ("table-2", &[], "would change nothing"),
    ] {
        let outcome = rig.managers[0].does(&format!("/tables/{table}/host"), form).await;
        assert!(outcome.contains(said), "{outcome}");
    }
    let money = rig.casino.close(rig.floor).await.money;
    assert_eq!(
        (money.host, money.cash, money.in_transit),
        (Cents::dollars(30), -Cents::dollars(100), Cents::ZERO)
    );
}

#[tokio::test]
async fn the_audit_finds_a_ticket_that_paid_twice_or_too_much() {
    for (credits, said) in [(&[25, 25][..], "credited more than once"), (&[26], "another amount")] {
        let rig = Rig::new(Casino::new()).await;
        let (mut first, _second) =
            (sit(&rig.floor, TABLE, 1, 25).await, sit(&rig.floor, TABLE, 2, 0).await);
        assert_eq!(act(&mut first, Action::CashOut).await, None);
        for seat in [1, 2] {
            rig.order(seat, HostOrder::Attach).await;
        }
        rig.order(1, HostOrder::IssueTicket { cash_out: 1, tag: Hash::default() }).await;
        for (cycle, &dollars) in (1..).zip(credits) {
            rig.order(2, reserve(cycle, dollars)).await;
            rig.order(2, HostOrder::EndTicket { cycle, stacked: true }).await;
        }
        rig.floor.stop().await.unwrap();
        let findings = audit(rig.casino.folder.path()).findings;
        assert!(
            matches!(&findings[..], [it] if it.check == Check::Host && it.message.contains(said)),
            "{findings:?}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_host_hears_of_play_the_report_has_its_meters_and_a_lost_memory_tilts_the_seat() {
    let mut casino = Casino::new();
    casino.ledger.settings.lockup.thresholds =
        vec![Threshold { from: Day::default(), amount: Cents::dollars(100) }];
    let rig = Rig::new(casino).await;
    rig.configure(&["listen = '127.0.0.1:0'"]);
    let (mut link, file) = (rig.link(), rig.path("link-data/table-1-1-sas.json"));
    let mut desk = Desk::at(&link.announced("sas")).await;
    desk.hears(1, "power is on").await;
    let old_copy = fs::read(&file).unwrap();

    let mut player = sit(&rig.floor, TABLE, 1, 100).await;
    desk.hears(1, "took $100").await;
    desk.does(1, "transfer in 50", "has gone to the seat").await;
    assert_eq!(act(&mut player, bet("pass", 60)).await, None);
    rig.casino.roll(&rig.floor, 3, 4).await;
    desk.hears(1, "handpay of $120.00, for a win").await;
    desk.hears(1, "the game has ended").await;
    player.look().await.unwrap();
    assert_eq!(act(&mut player, Action::CallAttendant { on: true }).await, None);
    desk.hears(1, "calls an attendant").await;
    rig.shows("/tables/table-1/host", "Up").await;

    let codes = [0x00, 0x01, 0x02, 0x24, 0x0C];
    let mut meters = async || {
        desk.host
            .read_meters(1, &codes)
            .await
            .unwrap()
            .unwrap()
            .into_iter()
            .map(|it| it.1)
            .collect::<Vec<_>>()
    };
    assert_eq!(meters().await, [6000, 0, 0, 15_000, 9000]);
    let report = async || rig.managers[0].get("/reports/host/csv").await.body;
    let unpaid = report().await;
    assert!(
        unpaid.contains("1001,table-1,1,60.00,0.00,0.00,120.00,0.00,-60.00,60.00,120.00"),
        "{unpaid}"
    );
    rig.managers[0].does("/tables/table-1/handpay", &[("number", "1"), ("to", "credit")]).await;
    until("it is coin out", async || {
        (meters().await == [6000, 12_000, 0, 15_000, 21_000]).then_some(())
    })
    .await;
    let paid = report().await;
    for row in [
        "-60.00,-60.00,0.00",
        "1,100.00,0.00,0.00,50.00,0.00,0.00,50.00",
        "00006000,00012000,00000000,00000000,00015000,00021000",
    ] {
        assert!(paid.contains(row), "{row}: {paid}");
    }

    for lose in
        [&|| fs::write(&file, &old_copy), &|| fs::write(&file, "{"), &|| fs::remove_file(&file)]
            as [&dyn Fn() -> _; 3]
    {
        drop(link);
        lose().unwrap();
        link = rig.link();
        let tilt =
            until("the seat tilts", async || view(&rig.floor).await.seats.remove(0).tilt).await;
        assert!(tilt.contains("lost its memory"), "{tilt}");
        rig.managers[0].does("/tables/table-1/clear-seat", &[("seat", "1")]).await;
        let mut desk = Desk::at(&link.announced("sas")).await;
        desk.hears(1, "answers").await;
        until("it works again", async || {
            desk.does(1, "transfer in 1", " the ").await.contains("$1.00").then_some(())
        })
        .await;
    }
    drop(link);
    assert_eq!(rig.casino.close(rig.floor).await.money.host, Cents::dollars(53));
}

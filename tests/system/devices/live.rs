//! A live floor, from a bill at one seat to its voucher at another, and the cage's own printer.

use std::{fs, io::Write};

use boxman::tools::seat::SeatClient;
use boxman_engine::{Seat, table::Action};
use boxman_proto::v1;
use rustix::process::Signal;

use super::{
    emupos::Emupos,
    rig::{emulate, link, until},
};
use crate::{
    cluster::rig::{Rig, succeeds},
    console::installed::Curl,
    support::{TABLE, act, bet},
};

async fn has_credit(player: &mut SeatClient, cents: i64) {
    until("the credit", async || {
        player.look().await.unwrap();
        (player.player.credit == cents).then_some(())
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bill_is_played_and_its_printed_voucher_scans_and_pays_at_another_seat() {
    let mut rig = Rig::new(&[]).await;
    let mut emupos = Emupos::start(&rig.path("."));
    let [first, second, cage] = ["ebds", "id-003", "cage"].map(|name| rig.path(name));
    let (mut first_validator, mut second_validator) =
        (emulate("ebds", &first), emulate("id-003", &second));
    let (mut tickets, mut receipts) = (emulate("tcl", &rig.path("tcl")), emulate("esc-pos", &cage));
    let mut config = fs::File::options().append(true).open(rig.path("boxman.toml")).unwrap();
    writeln!(config, "\n[[cage-printer]]\nserial = \"cage\"").unwrap();
    rig.start(".");
    rig.ready(".").await;

    let (mut links, mut players) = (Vec::new(), Vec::new());
    for (seat, validator, printer) in [
        (1, format!("ebds={}", first.display()), format!("esc-pos={}", emupos.pty.display())),
        (2, format!("id-003={}", second.display()), format!("tcl={}", rig.path("tcl").display())),
    ] {
        let (number, bundle) = (seat.to_string(), rig.path(format!("link-{seat}")));
        succeeds(rig.admin(&[
            &"seat",
            &"enrol",
            &TABLE,
            &number,
            &bundle,
            &"--bills",
            &"--validator",
            &validator,
            &"--printer",
            &printer,
        ]));
        links.push(link(&bundle.join("link.toml")));
        let screen = rig.seat(TABLE, seat, false);
        players.push(
            SeatClient::sit(&screen, TABLE, Seat::new(seat).unwrap()).await.unwrap().unwrap(),
        );
    }
    let [ann, bo] = &mut players[..] else { unreachable!() };

    first_validator.order("bill 100");
    has_credit(ann, 10_000).await;
    assert_eq!([act(ann, bet("field", 25)).await, act(ann, Action::Roll).await], [None, None]);
    until("the roll", async || {
        ann.look().await.unwrap();
        (ann.table.rolls == 1).then_some(())
    })
    .await;
    assert_eq!(act(ann, Action::CashOut).await, None);
    let amount = ann.tickets.as_ref().unwrap().voucher.as_ref().unwrap().amount;
    let (codes, text) = emupos.scan();
    assert!(amount != 10_000 && text.contains(&format!("${}.00", amount / 100)), "{text}");
    assert!(text.contains("CASHOUT VOUCHER") && !text.contains("DEMO"), "{text}");
    let [digits] = &codes[..] else { panic!("{codes:?}") };

    // Seat 1's device cannot spend it for seat 2's player.
    let (table, session, validation_number) = (TABLE.into(), bo.player.session, digits.clone());
    let offer = v1::OfferVoucherRequest { table, seat: 1, session, validation_number, attempt: 1 };
    let refusal = rig.connect("link-1").offer_voucher(offer).await.unwrap_err();
    assert_eq!(refusal.code(), tonic::Code::PermissionDenied);

    second_validator.does(&[&format!("ticket {digits}")], "stacked ticket");
    has_credit(bo, amount).await;
    second_validator.does(&[&format!("ticket {digits}")], "returned ticket");
    has_credit(bo, amount).await;
    assert_eq!(act(bo, Action::CashOut).await, None);
    let last = tickets.says("printed").rsplit(' ').next().unwrap().to_owned();
    assert_ne!(&last, digits);
    use_the_cage(&rig, &mut receipts, &last);

    for (seat, link) in (1..).zip(links) {
        assert_eq!(link.stop(Signal::TERM), Some(0));
        let log = fs::read_to_string(rig.path(format!("link-{seat}/log"))).unwrap() + &rig.log(".");
        assert!(
            log.contains("have reached their table")
                && !log.contains(digits)
                && !log.contains(&last)
        );
    }
    rig.stop(".").await;
    assert_eq!(rig.audit("data")["findings"], serde_json::json!([]));
}

fn use_the_cage(rig: &Rig, printer: &mut super::rig::Device, number: &str) {
    let cashier = Curl::manager(rig).0;
    let token = cashier.token("/vouchers");
    let post = |path: &str, request: u8, field: &str| {
        cashier.follow(path, &[&token, &format!("request={request}"), field])
    };
    for _ in 0..2 {
        let page = post("/vouchers/reprint", 1, "serial=2");
        assert!(
            page.contains("Voucher 2 is printed again") && !page.contains(&number[14..]),
            "{page}"
        );
    }
    let paper = printer.says("printed");
    assert!(paper.contains("REPRINT") && paper.contains(&format!("barcode {number}")), "{paper}");

    printer.does(&["paper out"], "ok");
    let page = post("/vouchers/reprint", 2, "serial=2");
    assert!(page.contains("printer is out of paper. Print it from this page"), "{page}");
    printer.does(&["mend"], "ok");
    let page = post("/vouchers/cash", 3, &format!("number={number}"));
    assert!(page.contains("Its receipt is printed."), "{page}");
    let paper = printer.says("printed");
    assert!(
        paper.contains("RECEIPT / Voucher cashed. Pay $") && !paper.contains(number),
        "{paper}"
    );

    let page = post("/vouchers", 4, "voucher=990000010000000007");
    assert!(page.contains("the slip of handpay 7 at Table 1. Nothing is owed on it."), "{page}");
}

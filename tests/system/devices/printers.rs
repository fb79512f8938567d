//! A seat's printer, through faults and a kill.

use boxman_engine::{Cents, table::Action};

use super::rig::Cabinet;
use crate::support::{TABLE, act, bet, sit};

/// Gives the voucher's number.
async fn cash_out(cabinet: &mut Cabinet, dollars: u32) -> String {
    cabinet.player = sit(&cabinet.floor, TABLE, 1, 0).await;
    act(&mut cabinet.player, Action::BuyIn { amount: Cents::dollars(dollars) }).await;
    act(&mut cabinet.player, Action::CashOut).await;
    cabinet.player.tickets.take().unwrap().voucher.unwrap().validation_number
}

#[tokio::test(flavor = "multi_thread")]
async fn a_voucher_waits_for_paper_and_a_second_copy_says_so() {
    let (mut cabinet, mut printer) = Cabinet::with("printer", "tcl").await;
    printer.order("paper low");
    cabinet.shows("The ticket printer is low on paper.").await;
    assert_eq!(cabinet.station().await.tilt, None);

    printer.does(&["pause"], "ok pause");
    let first = cash_out(&mut cabinet, 47).await;
    printer.says("printing");
    cabinet.link = None;
    let paper = printer.does(&["go"], "printed");
    for words in ["NO CASH VALUE", "FORTY-SEVEN DOLLARS", "$47.00", "TABLE 1 SEAT 1", &first] {
        assert!(paper.contains(words) && !paper.contains("REPRINT"), "{paper}");
    }
    cabinet.restart();
    let copy = printer.says("printed");
    assert!(copy.contains("REPRINT TICKET # 0001") && copy.ends_with(&first), "{copy}");

    printer.does(&["tear"], "ok tear");
    let second = cash_out(&mut cabinet, 5).await;
    cabinet.shows("The ticket printer is jammed.").await;
    let copy = printer.does(&["mend"], "printed");
    assert!(copy.contains("REPRINT TICKET # 0002") && copy.ends_with(&second), "{copy}");
    let exceptions = cabinet.staff.get("/reports/exceptions/csv").await.body;
    for recorded in
        ["Voucher 1 for $47.00 was printed again", "Voucher 2 for $5.00 was printed again"]
    {
        assert!(exceptions.contains(recorded), "{exceptions}");
    }
    let log = cabinet.log();
    assert!(log.contains("is jammed") && !log.contains(&first) && !log.contains(&second), "{log}");
    cabinet.audit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_printer_that_keeps_failing_waits_for_staff_and_then_prints_each_kind_of_paper() {
    let (mut cabinet, mut printer) = Cabinet::with("printer", "esc-pos").await;
    printer.order("paper low");
    cabinet.shows("low on paper").await;
    let Cabinet { casino, floor, player, staff, .. } = &mut cabinet;
    act(player, Action::BuyIn { amount: Cents::dollars(500) }).await;
    assert_eq!(act(player, bet("pass", 10)).await, None);
    casino.roll(floor, 2, 2).await;
    assert_eq!(act(player, bet("two", 100)).await, None);
    casino.roll(floor, 1, 1).await;

    printer.does(&["pause"], "ok pause");
    let session = player.player.session.to_string();
    staff.does("/tables/table-1/cash-out", &[("session", &session), ("to", "owner")]).await;
    for _ in 0..2 {
        printer.says("printing");
        printer.does(&["power-cycle"], "torn");
    }
    cabinet.shows("The ticket printer cannot print.").await;
    printer.order("go");
    cabinet.clear().await;
    for words in [
        ["CASHOUT VOUCHER / REPRINT / barcode", "$390.00"],
        ["CLAIM TICKET / REPRINT / barcode", "PAYS WHAT YOUR LAST BETS WIN"],
        ["HANDPAY SLIP / REPRINT / barcode 990000010000000001", "$3,100.00"],
    ] {
        let paper = printer.says("printed");
        assert!(words.iter().all(|words| paper.contains(words)), "{paper}");
    }
    cabinet.audit().await;
}

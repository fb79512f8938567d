//! A seat's printer, through faults and a kill.

use boxman_engine::{Cents, table::Action};

use super::rig::Cabinet;
use crate::support::{TABLE, act, sit};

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

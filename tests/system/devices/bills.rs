//! Bills, through a kill, a power cut and a pulled adapter, and the box through the drop and the count.

use boxman_engine::table::Action;
use rustix::process::Signal;

use super::rig::{Cabinet, until};
use crate::support::{TABLE, act, sit};

async fn bills_outlast_mishaps(protocol: &str) {
    let (mut cabinet, mut validator) = Cabinet::with("validator", protocol).await;
    validator.does(&["pause stacking", "bill 20"], "stacking $20");
    cabinet.link = None;
    validator.does(&["go"], "stacked $20");
    cabinet.restart();
    cabinet.meters(20).await;

    validator.does(&["pause stacking", "bill 5"], "stacking $5");
    validator.does(&["replug", "go"], "stacked $5");
    cabinet.meters(25).await;

    validator.does(&["pause stacking", "bill 10"], "stacking $10");
    validator.does(&["power-cycle"], "stacked $10");
    if protocol == "ebds" {
        let page = cabinet.shows("cannot say where a bill went").await;
        assert!(page.contains("First say where its $10.00 bill is"), "{page}");
        let form = [("seat", "1"), ("number", "3"), ("bill", "stacked")];
        cabinet.staff.does("/tables/table-1/end-bill", &form).await;
        cabinet.clear().await;
    }
    cabinet.meters(35).await;
    assert_eq!(validator.does(&["count"], "box"), "box: $35, tickets: 0");

    // With no printer, the screen still has to show the voucher.
    let look = boxman_proto::v1::LookRequest { token: cabinet.player.token.clone() };
    let view = cabinet.floor.terminal.clone().look(look).await.unwrap().into_inner();
    assert_eq!((view.player.unwrap().credit, view.has_peripherals), (3500, false));
    act(&mut cabinet.player, Action::CashOut).await;
    let number = cabinet.player.tickets.take().unwrap().voucher.unwrap().validation_number;
    let mut next = sit(&cabinet.floor, TABLE, 1, 0).await;
    // One that is offered for the player who has left comes back, and is still good.
    until("the voucher is taken", async || {
        validator.does(&[&format!("ticket {number}")], "escrow");
        validator.says("").starts_with("stacking").then_some(())
    })
    .await;
    next.look().await.unwrap();
    assert_eq!(next.player.credit, 3500);
    assert_eq!(cabinet.link.take().unwrap().stop(Signal::TERM), Some(0));
    cabinet.audit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn ebds_credits_each_bill_once() {
    bills_outlast_mishaps("ebds").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn id_003_credits_each_bill_once() {
    bills_outlast_mishaps("id-003").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_box_that_is_pulled_shows_in_the_console_and_goes_with_its_drop() {
    let (cabinet, mut validator) = Cabinet::with("validator", "ebds").await;
    let staff = &cabinet.staff;
    validator.order("bill 50");
    cabinet.meters(50).await;
    validator.order("full");
    cabinet.shows("The bill box is full.").await;
    validator.order("box out");
    let page = cabinet.shows("The bill box is full. The bill box has been taken out.").await;
    assert!(page.contains("then pull the drop") && page.contains("The same box is back"), "{page}");

    // The new box takes nothing until the old one's meter has gone with the drop.
    assert_eq!(validator.does(&["box new", "bill 5"], "box:"), "box: $50, tickets: 0");
    let notice = staff.does("/tables/table-1/drop", &[("number", "1")]).await;
    assert!(notice.ends_with("are back in service."), "{notice}");
    cabinet.clear().await;
    cabinet.meters(5).await;
    let number = until("the drop", async || {
        let page = staff.get("/counts").await;
        page.body.contains("<small>drop ").then(|| page.between("<small>drop ", "<").to_owned())
    });
    let number = number.await;
    let mut count =
        vec![("request", "1"), ("table", "table-1"), ("number", &number), ("counted", "50")];
    count.extend([("counted", "0"); 7]);
    assert_eq!(staff.does("/counts", &count).await, "Counted $50.00; the meters say $50.00.");

    validator.order("box out");
    cabinet.shows("has been taken out").await;
    validator.does(&["box in"], "ok box in");
    cabinet.clear().await;
    let report = staff.get("/reports/drop/csv").await.body;
    for row in
        [format!("table-1,1,{number},Went to be counted"), "1,,Back in service with no drop".into()]
    {
        assert!(report.contains(&row), "{report}");
    }
    cabinet.audit().await;
}

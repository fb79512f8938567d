//! The host's tickets through a real printer's and validator's protocols, and their faults as exceptions.

use boxman_engine::table::Action;
use boxman_sas_host::TicketState;

use super::{Desk, Rig};
use crate::{
    devices::rig::emulate,
    support::{Casino, TABLE, act, sit, until, view},
};

#[tokio::test(flavor = "multi_thread")]
async fn a_hosts_ticket_is_printed_and_taken_back_and_staff_settle_one_in_doubt() {
    let rig = Rig::new(Casino::new()).await;
    let (mut validator, mut printer) =
        (emulate("ebds", &rig.path("in")), emulate("tcl", &rig.path("out")));
    rig.configure(&["listen = '127.0.0.1:0'
        [seat.validator]\nprotocol = 'ebds'\nserial = 'in'
        [seat.printer]\nprotocol = 'tcl'\nserial = 'out'"]);
    let mut link = rig.link();
    let mut desk = Desk::at(&link.announced("sas")).await;
    let mut player = sit(&rig.floor, TABLE, 1, 0).await;
    desk.hears(1, "answers").await;
    validator.order("bill 20");
    desk.hears(1, "took $20").await;

    for (round, is_in_doubt) in [(1, false), (2, true)] {
        player.look().await.unwrap();
        assert_eq!((player.player.credit, act(&mut player, Action::CashOut).await), (2000, None));
        desk.hears(1, "printed ticket").await;
        let paper = printer.says("printed");
        assert!(paper.contains("$20.00") && paper.contains("MACHINE# 1001"), "{paper}");
        let digits = paper.rsplit(' ').next().unwrap();

        player = sit(&rig.floor, TABLE, 1, 0).await;
        validator.order("pause stacking");
        validator.order(&format!("ticket {digits}"));
        until("the order to stack", async || {
            desk.host.visit(1).await.unwrap();
            validator.has_said("stacking ticket").then_some(())
        })
        .await;
        validator.does(&[if is_in_doubt { "power-cycle" } else { "go" }], "stacked ticket");
        if is_in_doubt {
            let page = until("the tilt", async || {
                let page = rig.managers[0].get("/tables/table-1").await;
                page.text().contains("cannot say where a ticket went").then_some(page)
            });
            let page = page.await;
            let number = page
                .body
                .split_once("/settle-host")
                .unwrap()
                .1
                .split_once("name=\"number\" value=\"");
            let number = number.unwrap().1.split('"').next().unwrap();
            let form = [("seat", "1"), ("number", number), ("how", "stacked")];
            rig.managers[0].does("/tables/table-1/settle-host", &form).await;
        }
        until("the host has paid it", async || {
            desk.host.visit(1).await.unwrap();
            let tickets = desk.host.books.tickets.values();
            (tickets.filter(|it| it.state == TicketState::Paid).count() == round).then_some(())
        })
        .await;
        assert!(!std::fs::read_to_string(rig.path("log")).unwrap().contains(digits));
    }
    assert_eq!(validator.does(&["count"], "box"), "box: $20, tickets: 2");

    validator.order("box out");
    desk.hears(1, "the bill box is out").await;
    printer.order("paper out");
    desk.hears(1, "the printer is out of paper").await;
    assert!(view(&rig.floor).await.seats[0].tilt.as_ref().unwrap().contains("taken out"));
    drop(link);
    rig.casino.close(rig.floor).await;
}

//! Putting right a dome that has tilted, and a bill that is stuck.

use boxman_engine::{dome::Tilt, floor::Role};
use boxman_proto::v1::{self, signal_request::Signal, table_command::OfferBill};

use super::first;
use crate::{
    dome::rig::{Emulator, Rig},
    support::{Casino, TABLE, sit},
};

#[tokio::test]
async fn a_jammed_dome_has_its_round_voided_and_its_tilt_cleared() {
    let mut dome = Emulator::on_pty();
    dome.settings.throw_seconds = Some(1);
    let mut rig = Rig::with(dome).await;
    let manager = first(&rig.floor, "manager-1", Role::Manager).await;
    rig.dome.order(&["jam"]);
    rig.roll().await;
    rig.tilted(&[Tilt::Stuck]).await;
    let page = manager.get("/tables/table-1").await.text();
    for text in ["the throw has not finished", "Void the round", "Dome Tilted Linked"] {
        assert!(page.to_lowercase().contains(&text.to_lowercase()), "no {text} in {page}");
    }

    let reason = ("reason", "a die is wedged");
    let voided = manager.does("/tables/table-1/void-round", &[("round", "1"), reason]).await;
    assert_eq!(voided, "Round 1 is void, and every bet is as it was.");
    rig.dome.order(&["resume"]);
    rig.until("the reading", |dome| dome.flight.is_none()).await;
    assert_eq!(manager.does("/tables/table-1/clear-tilt", &[reason]).await, "The tilt is cleared.");
    rig.open_in(2).await;
    assert!(rig.finish().await.story.ends_with("cleared"));
}

#[tokio::test]
async fn a_seat_with_a_bill_in_escrow_is_cleared_only_once_somebody_says_where_the_bill_is() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let manager = first(&floor, "manager-1", Role::Manager).await;
    let mut player = sit(&floor, TABLE, 4, 0).await;
    let signal = Some(Signal::OfferBill(OfferBill { seat: 4, number: 7, amount: 2000 }));
    floor.wagering.clone().signal(v1::SignalRequest { table: TABLE.into(), signal }).await.unwrap();
    let seat = ("seat", "4");
    manager.post("/tables/table-1/tilt-seat", &[seat, ("reason", "a jam")]).await;
    assert!(
        manager.get("/tables/table-1").await.text().contains("First say where its $20.00 bill is.")
    );
    assert_eq!(manager.post("/tables/table-1/clear-seat", &[seat]).await.status, 422);

    for _ in 0..2 {
        let form = [seat, ("number", "7"), ("bill", "stacked")];
        assert_eq!(manager.does("/tables/table-1/end-bill", &form).await, "The bill is credited.");
    }
    assert_eq!(manager.post("/tables/table-1/clear-seat", &[seat]).await.status, 303);
    player.look().await.unwrap();
    assert_eq!(player.player.credit, 2000);
    casino.close(floor).await;
}

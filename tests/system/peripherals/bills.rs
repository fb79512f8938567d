//! A bill is credited or returned, never both.

use boxman_proto::v1::{self, Refusal};
use tonic::Code;

use super::rig::*;
use crate::support::{TABLE, process::boxman};

#[tokio::test(flavor = "multi_thread")]
async fn a_bill_is_credited_or_returned_whichever_side_is_killed_at_whichever_step() {
    let mut rig = Rig::new();
    let (token, mut device) = (rig.sit(1).await, rig.device(1));
    let (mut number, mut credit) = (0, 0);
    for step in ["escrow", "held", "moved", "ended"] {
        for (kills_floor, rejects) in [(false, false), (false, true), (true, false), (true, true)] {
            number += 1;
            device.order(if rejects { "reject" } else { "" });
            device.does(&[&format!("pause {step}"), "bill 20"], "paused");
            if kills_floor {
                rig.crash(|| device.order("go"));
            } else {
                drop(device);
                device = rig.device(1);
            }
            // An emulator that is killed before the bill moves forgets that it was to reject it.
            let is_returned = rejects && (kills_floor || matches!(step, "moved" | "ended"));
            device.says(&format!("{}credited {number}", if is_returned { "un" } else { "" }));
            credit += if is_returned { 0 } else { 2000 };
            let found = (rig.credit(&token).await, rig.box_and_meter().await);
            assert_eq!(found, (credit, (credit, credit)), "{step} {kills_floor} {rejects}");
        }
    }
    assert_eq!(rig.tilts().await, [""; 0]);
    rig.audit();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_jam_or_a_full_box_tilts_one_seat_and_staff_say_where_the_bill_went() {
    let rig = Rig::new();
    let mut device = rig.device(1);
    assert_eq!(device.does(&["bill 5"], "refused"), "refused 1: That player has left the seat.");
    let (token, neighbour) = (rig.sit(1).await, rig.sit(2).await);

    for (number, stacked) in [(2, false), (3, true)] {
        device.does(&["jam", "bill 50"], "tilted");
        assert_eq!(rig.tilts().await, ["1: A bill is jammed in the acceptor."]);
        drop(device);
        device = rig.device(1);
        device.does(&["bill 5"], "shut");
        assert!(rig.clear().await.unwrap_err().message().contains("still on its way"));
        assert_eq!(rig.credit(&token).await, 0);

        device.does(&["mend"], "ok mend");
        rig.say_where(number, stacked).await;
        device.says(if stacked { "credited" } else { "uncredited" });
        rig.clear().await.unwrap();
        device.says("cleared");
    }
    assert_eq!((rig.credit(&token).await, rig.box_and_meter().await), (5000, (5000, 5000)));

    device.does(&["full"], "tilted: The bill box is full.");
    rig.clear().await.unwrap();
    until("the tilt to come back", async || rig.tilts().await.pop()).await;
    rig.device(2).does(&["bill 10"], "credited 1");
    assert_eq!(rig.credit(&neighbour).await, 1000);
    device.does(&["mend"], "ok mend");
    rig.clear().await.unwrap();
    device.does(&["bill 1"], "credited 4");
    assert_eq!(rig.credit(&token).await, 5100);
    rig.audit();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_player_waits_for_a_held_bill_and_a_dispute_over_one_tilts_the_seat() {
    let rig = Rig::new();
    let (token, mut device) = (rig.sit(1).await, rig.device(1));
    device.does(&["bill 10", "pause moved", "bill 20"], "paused");
    assert_eq!(rig.cash_out(&token).await.reply.unwrap().refusal(), Refusal::BillInEscrow);

    rig.say_where(2, false).await;
    device.does(&["go"], "disputed 2");
    assert_eq!(
        rig.tilts().await,
        ["1: The acceptor says that bill 2 was stacked, and the record does not."]
    );
    assert_eq!((rig.credit(&token).await, rig.box_and_meter().await), (1000, (3000, 1000)));
    rig.audit();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mistaken_call_or_order_is_told_what_is_wrong() {
    let mut rig = Rig::new();
    let token = rig.sit(1).await;
    for (table, seat, number, amount, code, word) in [
        (TABLE, 1, 0, 100, Code::InvalidArgument, "next bill is 1"),
        (TABLE, 1, u64::MAX, 100, Code::InvalidArgument, "next bill is 1"),
        (TABLE, 1, 1, 0, Code::InvalidArgument, "amount"),
        (TABLE, 1, 1, i64::MAX, Code::InvalidArgument, "amount"),
        (TABLE, 9, 1, 100, Code::InvalidArgument, "seat"),
        ("table-9", 1, 1, 100, Code::NotFound, "table-9"),
    ] {
        let offer = v1::OfferBillRequest { table: table.into(), seat, number, amount };
        let status = rig.terminal.offer_bill(offer).await.unwrap_err();
        assert!(status.code() == code && status.message().contains(word), "{status}");
    }
    let poll = v1::PollRequest {
        table: TABLE.into(),
        seat: 1,
        fault: Some(99),
        signing_off: false,
        ..Default::default()
    };
    assert_eq!(rig.terminal.poll(poll).await.unwrap_err().code(), Code::InvalidArgument);
    let end = v1::EndBillRequest { table: TABLE.into(), seat: 1, number: 1, stacked: true };
    assert_eq!(rig.tilts().await, [""; 0]);
    assert_eq!(rig.terminal.end_bill(end).await.unwrap_err().code(), Code::Aborted);
    assert_eq!((rig.credit(&token).await, rig.tilts().await.len()), (0, 1));

    let mut device = rig.device(1);
    for order in ["bill", "bill -5", "bill 0", "pause never", "dance"] {
        device.does(&[order], "cannot read");
    }
    device.sign_off();
    let (own, torn) = (rig.folder.path().join("seat-1.json"), rig.folder.path().join("torn"));
    std::fs::write(&torn, "{\"table\":").unwrap();
    for (state, word) in [(own, "is for seat 1 of table-1"), (torn, "not an emulator's state")] {
        let ran = boxman(&[
            &"peripheral-emulator",
            &"--demo",
            &rig.address,
            &"--seat",
            &"2",
            &"--state",
            &state,
        ]);
        assert!(ran.code == 2 && ran.errors.contains(word), "{}", ran.errors);
    }
}

//! Every cash-out reaches paper, and no second copy goes unrecorded.

use boxman_engine::cage::{Cage, Event};

use super::rig::*;
use crate::support::ledger::Partition;

#[tokio::test(flavor = "multi_thread")]
async fn a_ticket_that_fails_after_the_debit_is_printed_again_and_recorded() {
    let mut rig = Rig::new();
    let (mut device, mut neighbour) = (rig.device(1), rig.device(2));
    let mishaps = [("none", 0), ("tear", 1), ("kill", 1), ("off", 0), ("floor", 1)];
    for (serial, (mishap, reprints)) in (1..).zip(mishaps) {
        let token = rig.sit(1).await;
        device.does(&["bill 20"], "credited");
        match mishap {
            "tear" | "floor" => drop(device.does(&["tear"], "ok")),
            "kill" => drop(device.does(&["pause printing"], "ok")),
            _ => {}
        }
        let running = (mishap != "off").then_some(device);
        let voucher = rig.cash_out(&token).await.tickets.unwrap().voucher.unwrap();
        device = running.unwrap_or_else(|| rig.device(1));
        if mishap == "kill" {
            device.says("paused");
            drop(device);
            device = rig.device(1);
        } else if reprints > 0 {
            device.says("tilted");
            assert_eq!(rig.tilts().await, ["1: The ticket printer cannot print."]);
            if mishap == "floor" {
                rig.crash(|| {});
            }
            device.does(&["mend"], "ok mend");
            rig.clear().await.unwrap();
        }
        let mark = if reprints > 0 { ", REPRINT 1" } else { "" };
        let paper = format!(
            "voucher {} $20.00, Boxman Casino, no. {serial}{mark}",
            voucher.validation_number
        );
        assert_eq!(device.says("voucher"), paper, "{mishap}");
        device.says("printed");
    }

    let token = rig.sit(2).await;
    neighbour.does(&["bill 5"], "credited");
    rig.cash_out(&token).await;
    assert!(neighbour.says("voucher").ends_with("$5.00, Boxman Casino, no. 6"));

    let floor = rig.audit();
    let decisions =
        Partition::of(&floor.path().join("floor"), "accounting").decisions::<Cage>("accounting");
    let reprinted =
        decisions.into_iter().flat_map(|(_, _, events)| events).filter_map(|event| match event {
            Event::Reprinted { voucher } => Some(voucher.serial),
            _ => None,
        });
    assert_eq!(Vec::from_iter(reprinted), [2, 3, 5]);
}

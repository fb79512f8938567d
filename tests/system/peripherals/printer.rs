//! Every cash-out reaches paper, and no second copy goes unrecorded.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering::Relaxed},
};

use boxman_engine::{
    Moment,
    cage::{Cage, Event},
    table::Action,
};
use boxman_ledger::{Clock, SystemClock};
use boxman_proto::v1;

use super::rig::*;
use crate::support::{Casino, TABLE, act, bet, ledger::Partition, sit};

/// So many minutes behind.
struct Slow(AtomicI64);

impl Clock for Slow {
    fn now(&self) -> Moment {
        Moment(SystemClock.now().0 - self.0.load(Relaxed) * 60_000_000)
    }
}

#[tokio::test]
async fn a_printer_that_comes_back_late_prints_only_what_it_had_begun() {
    let (mut casino, clock) = (Casino::new(), Arc::new(Slow(6.into())));
    casino.ledger.clock = clock.clone();
    let floor = casino.open().await;
    let mut indexes = Vec::new();
    for minutes_ago in [6, 0] {
        clock.0.store(minutes_ago, Relaxed);
        let mut player = sit(&floor, TABLE, 1, 10).await;
        indexes.push(player.table.next_index);
        assert_eq!(act(&mut player, Action::CashOut).await, None);
    }
    for (reprint, first) in [(None, indexes[1]), (Some(7), indexes[0])] {
        let request = v1::WatchPrintJobsRequest {
            table: TABLE.into(),
            seat: 1,
            from_index: indexes[0],
            reprint,
        };
        let mut jobs = floor.terminal.clone().watch_print_jobs(request).await.unwrap().into_inner();
        assert_eq!(jobs.message().await.unwrap().unwrap().index, first);
    }
    casino.close(floor).await;
}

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

#[tokio::test]
async fn a_job_has_a_claim_for_locked_bets_and_a_slip_for_a_handpay() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let mut player = sit(&floor, TABLE, 1, 200).await;
    for action in [bet("pass", 10), bet("twelve", 100)] {
        assert_eq!(act(&mut player, action).await, None);
    }
    casino.roll(&floor, 6, 6).await;
    assert_eq!(act(&mut player, Action::CashOut).await, None);

    let request = v1::WatchPrintJobsRequest { table: TABLE.into(), seat: 1, ..Default::default() };
    let mut jobs = floor.terminal.clone().watch_print_jobs(request).await.unwrap().into_inner();
    let job = jobs.message().await.unwrap().unwrap();
    assert_eq!(job.tickets, player.tickets);
    let v1::Tickets { voucher, claim_number, .. } = job.tickets.unwrap();
    assert_eq!((voucher.unwrap().amount, claim_number.unwrap().len()), (9000, 18));
    let slips = job.handpays.iter().map(|handpay| (handpay.number, handpay.amount));
    assert_eq!(Vec::from_iter(slips), [(1, 310_000)]);
    casino.close(floor).await;
}

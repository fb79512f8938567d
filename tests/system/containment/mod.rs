//! A fault stops just what the table in docs/operations.md says, and fires the alerts that it names.

mod demo;
mod hosts;
pub mod manual;
mod panics;
mod tables;

use boxman::{
    host::{Standalone, Status},
    tools::seat::SeatClient,
};
use boxman_engine::table::Action;
use boxman_proto::v1::redeemed::Result as Redeemed;
use metrics_exporter_prometheus::PrometheusRecorder;

use crate::{cluster::rig::until, support::*};

/// Takes a player's credit out as a voucher, and puts that in at the same seat.
async fn pays_and_takes_a_voucher(floor: &Standalone, table: &str) {
    let mut player: SeatClient = sit(floor, table, 7, 25).await;
    assert_eq!(act(&mut player, Action::CashOut).await, None);
    let number = player.tickets.unwrap().voucher.unwrap().validation_number;
    let redeemed = sit(floor, table, 7, 0).await.insert_voucher(&number).await.unwrap();
    assert_eq!(redeemed.result(), Redeemed::Credited);
}

/// Waits until a floor on this thread fires the alerts of a row, and `/ready` would give `reason`.
async fn shows(part: &str, reason: &str, floor: &Standalone, recorder: &PrometheusRecorder) {
    let (status, tables) = (Status::default(), floor.directory());
    let shown = until(part, async || {
        let is_given = status.problems().contains(reason);
        (is_given && manual::fire(part, &[Some(recorder.handle().render())])).then_some(())
    });
    tokio::select! {
        () = shown => {}
        never = status.watch_tables(&tables) => match never {},
    }
}

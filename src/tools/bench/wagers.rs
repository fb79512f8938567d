//! As many bets as the floor will take, each seat sending its next when the last is answered.

use std::{path::Path, time::Duration};

use anyhow::{Result, ensure};
use boxman_proto::v1::{self, reports_client::ReportsClient, wagering_client::WageringClient};
use futures_util::future::try_join_all;
use serde_json::json;
use tokio::{task::JoinSet, time::Instant};
use tonic::transport::Channel;

use super::{
    Figures, audit, journal_bytes, milliseconds, per_second, percentiles,
    seat::{STAKE, Tally, cabinets_for, seat_all},
    server::Server,
};

const ROLL_PERIOD: Duration = Duration::from_secs(1);
const SEATS_PER_CONNECTION: usize = 128;

/// Waits for accounting to catch up, and checks that its books hold each bet that was acknowledged.
pub(super) async fn check_books(accounting: Channel, accepted: u64) -> Result<Duration> {
    let (asked, mut reports) = (Instant::now(), ReportsClient::new(accounting.clone()));
    let trial = v1::accounting_client::AccountingClient::new(accounting)
        .get_trial_balance(v1::GetTrialBalanceRequest {})
        .await?;
    let lag = asked.elapsed();
    let up = trial
        .get_ref()
        .balances
        .iter()
        .filter(|row| row.account() == v1::Account::Stakes)
        .map(|row| -row.amount);
    // A year, in case the gaming day has turned meanwhile.
    let period = Some(v1::Period { day: String::new(), span: v1::period::Span::YearToDate.into() });
    let charts = reports.get_charts(v1::GetChartsRequest { period, table: String::new() }).await?;
    let booked =
        up.chain(charts.get_ref().bets.iter().map(|bet| bet.coin_in)).sum::<i64>() / STAKE.get();
    ensure!(
        u64::try_from(booked) == Ok(accepted),
        "{accepted} bets were acknowledged, but the books have {booked}"
    );
    Ok(lag)
}

/// Gives the bets and the number of rolls.
pub(super) async fn play(server: &Server, seats: usize, time: Duration) -> Result<(Tally, u64)> {
    let (cabinets, bettors) = seat_all(&server.terminal, seats, SEATS_PER_CONNECTION).await?;
    let started = Instant::now();
    let until = started + time;

    let mut tasks = JoinSet::new();
    for mut bettor in bettors {
        tasks.spawn(async move {
            let (mut tally, mut sent) = (Tally::default(), Instant::now());
            while sent < until {
                tally.count(bettor.bet().await?, sent);
                sent = Instant::now();
            }
            Ok(tally)
        });
    }
    let count = u32::try_from(cabinets.len())?;
    let rolls = (1..).zip(cabinets).map(|(nth, cabinet)| {
        let wagering = WageringClient::new(server.wagering.clone());
        cabinet.roll(wagering, started + ROLL_PERIOD * nth / count, ROLL_PERIOD, until)
    });
    let (tally, rolls) = tokio::try_join!(Tally::gather(tasks), try_join_all(rolls))?;
    Ok((Tally { elapsed: started.elapsed(), ..tally }, rolls.into_iter().sum()))
}

pub async fn run(folder: &Path, seats: usize, time: Duration) -> Result<Figures> {
    let server = Server::start(folder, cabinets_for(seats)).await?;
    let (size, before) = (journal_bytes(folder, "")?, server.usage()?);
    let ((tally, rolls), after) = (play(&server, seats, time).await?, server.usage()?);
    let lag = check_books(server.accounting.clone(), tally.accepted).await?;
    server.stop().await?;

    let (commands, [p50, p99, _]) =
        ((tally.accepted + tally.refused).max(1), percentiles(tally.times));
    Ok(json!({
        "per_second": per_second(tally.accepted, tally.elapsed),
        "p99_ms": p99,
        "p50_ms": p50,
        "acknowledged": tally.accepted,
        "refused": tally.refused,
        "rolls": rolls,
        "accounting_lag_ms": milliseconds(lag),
        "server_microseconds_per_bet": u64::try_from((after.cpu - before.cpu).as_micros())? / commands,
        "server_peak_mib": after.peak_mib,
        "journal_bytes_per_bet": (journal_bytes(folder, "")? - size) / commands,
        "entries_audited": audit(folder).await?.entries,
    }))
}

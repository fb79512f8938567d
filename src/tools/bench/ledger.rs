//! What a long ledger costs: auditing it, starting on it, and reporting from it.

use std::{
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use boxman_proto::v1::{
    self, get_report_request::Kind, period::Span, reports_client::ReportsClient,
};
use serde_json::json;

use super::{
    Figures, audit,
    history::{self, Shape},
    journal_bytes, milliseconds, per_second, rounded,
    seat::{SEATS, seat_all},
    server::{Server, Usage},
    wagers,
};

/// The audit runs as a process of its own, so that its memory is its alone.
pub async fn replay(folder: &Path, shape: &Shape) -> Result<Figures> {
    history::write(folder, shape).await?;
    let mut command = tokio::process::Command::new(std::env::current_exe()?);
    let output =
        command.args(["bench", "audit"]).arg(folder).stderr(Stdio::inherit()).output().await?;
    ensure!(output.status.success(), "the audit has failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub async fn time_audit(folder: &Path) -> Result<Figures> {
    let started = Instant::now();
    let (report, elapsed) = (audit(folder).await?, started.elapsed());
    let (usage, bytes) = (Usage::of("self")?, journal_bytes(folder, "")?);
    Ok(json!({
        "per_second": per_second(report.entries, elapsed),
        "entries": report.entries,
        "rolls": report.rolls,
        "seconds": rounded(elapsed.as_secs_f64()),
        "cores": rounded(usage.cpu.div_duration_f64(elapsed)),
        "peak_mib": usage.peak_mib,
        "journal_bytes_per_entry": bytes / report.entries.max(1),
        "journal_bytes_per_roll": bytes / report.rolls.max(1),
    }))
}

/// From starting the process to a bet's acknowledgement.
async fn time_start(folder: &Path) -> Result<(Server, Duration)> {
    let started = Instant::now();
    let server = Server::start(folder, 0).await?;
    let (_, mut bettors) = seat_all(&server.terminal, 1, 1).await?;
    ensure!(
        bettors.first_mut().context("nobody sat down")?.bet().await?,
        "the first bet was refused"
    );
    Ok((server, started.elapsed()))
}

pub async fn restart(folder: &Path, shape: &Shape, load: Duration) -> Result<Figures> {
    let entries = history::write(folder, shape).await?;
    let (server, after_stop) = time_start(folder).await?;
    let (tally, _) = wagers::play(&server, shape.cabinets * SEATS, load).await?;
    server.kill().await?;
    let (server, after_kill) = time_start(folder).await?;
    server.stop().await?;
    Ok(json!({
        "after_stop_seconds": rounded(after_stop.as_secs_f64()),
        "after_kill_seconds": rounded(after_kill.as_secs_f64()),
        "entries": entries,
        "bets_before_kill": tally.accepted,
        "entries_audited": audit(folder).await?.entries,
    }))
}

pub async fn reports(folder: &Path, shape: &Shape) -> Result<Figures> {
    let entries = history::write(folder, shape).await?;
    let server = Server::start(folder, 0).await?;
    let (mut figures, kept) = (json!({}), every_report(&server).await?);
    server.stop().await?;
    for (name, span) in [("slowest_day_ms", Span::Day), ("slowest_year_ms", Span::YearToDate)] {
        let times = kept.iter().filter(|(own, ..)| *own == span).map(|&(_, time, _)| time);
        figures[name] = milliseconds(times.max().unwrap_or_default()).into();
    }

    std::fs::remove_dir_all(folder.join("cache"))?;
    let started = Instant::now();
    let server = Server::start(folder, 0).await?;
    figures["rebuild_seconds"] = rounded(started.elapsed().as_secs_f64()).into();
    let rebuilt = every_report(&server).await?;
    server.stop().await?;
    let differs =
        kept.iter().zip(&rebuilt).find(|(kept, rebuilt)| kept.2.sections != rebuilt.2.sections);
    if let Some(((.., report), _)) = differs {
        bail!("the report {:?} differs once the cache is rebuilt", report.title);
    }
    (figures["entries"], figures["entries_audited"]) =
        (entries.into(), audit(folder).await?.entries.into());
    Ok(figures)
}

/// Each report of the day before yesterday, and of the year up to it.
pub(super) async fn every_report(server: &Server) -> Result<Vec<(Span, Duration, v1::Report)>> {
    let mut client =
        ReportsClient::new(server.accounting.clone()).max_decoding_message_size(usize::MAX);
    let today: boxman_engine::Day =
        client.get_activity(v1::GetActivityRequest {}).await?.get_ref().day.parse()?;
    let day = today.previous().and_then(boxman_engine::Day::previous).unwrap_or(today).to_string();
    let mut reports = Vec::new();
    for kind in (1..).map_while(|kind| Kind::try_from(kind).ok()) {
        for span in [Span::Day, Span::YearToDate] {
            let period = Some(v1::Period { day: day.clone(), span: span.into() });
            let (request, started) = (
                v1::GetReportRequest { kind: kind.into(), period, ..Default::default() },
                Instant::now(),
            );
            let report = client.get_report(request).await?.into_inner();
            reports.push((span, started.elapsed(), report));
        }
    }
    Ok(reports)
}

//! `boxman audit`

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use boxman_audit::{Audit, Report, Signatures};
use indicatif::{ProgressBar, ProgressStyle};

use super::{Out, Verdict};
use crate::install::Config;

/// How many findings the text shows. JSON has them all.
const SHOWN: usize = 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A data folder, an archive, or a boxman.toml to read its cluster. The floor may be running, and nothing is written there
    path: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Verify the dome's signature on every roll, and not only enough to cover them all
    #[arg(long)]
    every_signature: bool,
}

pub(super) async fn run(args: Args) -> Result<Verdict> {
    let audit = if args.path.is_file() {
        let config = Config::load(&args.path)?;
        let role = *config.roles.first().context("a seat's bundle cannot read the ledger")?;
        if config.nats.is_some() {
            Audit::of_cluster(&config.cluster(role).await?).await?
        } else {
            Audit::of(&config.data())?
        }
    } else {
        Audit::of(&args.path)?
    };
    let report =
        complete(audit, if args.every_signature { Signatures::Every } else { Signatures::Enough })
            .await?;
    if args.json {
        writeln!(Out, "{}", serde_json::to_string(&report)?)?;
    } else {
        print(&report)?;
    }
    Ok(Verdict::fine_if(report.ok))
}

pub(super) fn audit(path: &Path, signatures: Signatures) -> Result<Report> {
    replay(&Audit::of(path)?, signatures)
}

pub(super) async fn complete(audit: Audit, signatures: Signatures) -> Result<Report> {
    tokio::task::spawn_blocking(move || replay(&audit, signatures)).await?
}

/// Shows a progress bar if standard error is a terminal.
fn replay(audit: &Audit, signatures: Signatures) -> Result<Report> {
    let bar = ProgressBar::new(audit.commits())
        .with_style(ProgressStyle::with_template("Auditing {wide_bar} {percent}%, {eta} left")?);
    let report = audit.run(signatures, &|| bar.inc(1));
    bar.finish_and_clear();
    Ok(report?)
}

pub(super) fn print(report: &Report) -> Result<()> {
    let Report { entries, logs, rolls, commands, signatures_verified, .. } = report;
    let unknown = || "unknown".to_owned();
    let (mode, floor) =
        (report.mode.clone().unwrap_or_else(unknown), report.floor.clone().unwrap_or_else(unknown));
    writeln!(
        Out,
        "Audit of {mode} floor {floor}{}",
        if mode == "demo" { " (play money)" } else { "" }
    )?;
    writeln!(Out, "  {entries} entries in {logs} logs, {commands} commands decided again")?;
    writeln!(Out, "  rolls: {rolls}; dome signatures verified: {signatures_verified}")?;
    if report.entries_not_checkpointed > 0 {
        writeln!(
            Out,
            "  {} entries are newer than their log's checkpoint",
            report.entries_not_checkpointed
        )?;
    }
    if report.entries_in_flight > 0 {
        writeln!(
            Out,
            "  {} entries were written too recently for other logs to confirm",
            report.entries_in_flight
        )?;
    }
    if report.ok {
        print_money(report)?;
        writeln!(Out, "\nPASSED: no findings.")?;
        return Ok(());
    }

    for finding in report.findings.iter().take(SHOWN) {
        writeln!(Out, "\n{finding}")?;
    }
    let count = report.findings.len() as u64 + report.more_findings;
    let rest = if count > SHOWN as u64 { "; --json lists more" } else { "" };
    writeln!(Out, "\nFAILED: {count} finding{}{rest}.", if count == 1 { "" } else { "s" })?;
    Ok(())
}

fn print_money(Report { money, commission_meter, rounding_meter, .. }: &Report) -> Result<()> {
    let meters = format!("with ${commission_meter} commission, ${rounding_meter} rounding");
    writeln!(Out)?;
    for (name, amount, remark) in [
        ("Drop", money.drop, ""),
        ("= house win", money.house_win, meters.as_str()),
        ("+ credit at seats", money.credits, ""),
        ("+ on the layouts", money.stakes, ""),
        ("+ unpaid vouchers", money.vouchers, ""),
        ("+ in transit", money.in_transit, ""),
    ] {
        writeln!(Out, "{}", format!("  {name:<18}{:>16}  {remark}", amount.pretty()).trim_end())?;
    }
    Ok(())
}

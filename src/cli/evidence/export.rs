//! `boxman export`, `boxman checkpoint` and `boxman verify-checkpoint`

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use boxman_audit::{Days, Scope, compare, counted};
use boxman_evidence::Written;

use super::{off_runtime, open, read_checkpoints, read_keys};
use crate::cli::{Out, Verdict, note};

#[derive(clap::Args)]
pub(in crate::cli) struct Export {
    /// A data folder, an archive, or a boxman.toml to read its floor. The floor may be running
    path: PathBuf,
    /// A new or empty folder
    out: PathBuf,
    /// Only this table, with its dome, accounting and the floor's own log. It can be repeated
    #[arg(long, value_name = "NAME")]
    table: Vec<String>,
    /// Only this gaming day, or FIRST..LAST, as 2026-12-31
    #[arg(long, value_name = "DAY")]
    day: Option<Days>,
    /// In a partial export, add proofs from these earlier checkpoints
    #[arg(long, value_name = "FILE")]
    since: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub(in crate::cli) struct Checkpoint {
    /// A data folder, an archive, a whole export, or a boxman.toml to read its floor
    path: PathBuf,
    /// Add proofs that the logs extend these earlier checkpoints
    #[arg(long, value_name = "FILE")]
    since: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub(in crate::cli) struct Verify {
    /// What `boxman checkpoint --since` printed
    file: PathBuf,
    /// The earlier checkpoints
    #[arg(long, value_name = "FILE", required = true)]
    since: Vec<PathBuf>,
    /// The keys to trust. Without it, those in the earlier file
    #[arg(long, value_name = "KEYS")]
    trust: Option<PathBuf>,
}

pub(super) async fn export(Export { path, out, table, day, since }: Export) -> Result<Verdict> {
    let audit = open(&path).await?.since(read_checkpoints(&since)?);
    let (scope, folder) = (Scope { tables: table, days: day }, out.clone());
    let covers = scope.to_string();
    let Written { logs, entries, unsigned } =
        off_runtime(move || Ok(boxman_evidence::export(audit, &scope, &folder)?)).await?;
    writeln!(Out, "Exported {entries} entries of {logs} logs to {}: {covers}.", out.display())?;
    if unsigned > 0 {
        let entries = counted(unsigned, "entry has", "entries have");
        note(format_args!("{entries} no checkpoint yet. Start the floor, and it signs one."));
    }
    Ok(Verdict::Fine)
}

pub(super) async fn checkpoint(Checkpoint { path, since }: Checkpoint) -> Result<Verdict> {
    let held = read_checkpoints(&since)?;
    let audit = open(&path).await?.since(held.clone());
    let attestation = off_runtime(move || Ok(boxman_evidence::attest(&audit)?)).await?;
    write!(Out, "{attestation}")?;
    let findings = compare(&held, &attestation, None);
    findings.iter().for_each(note);
    Ok(Verdict::fine_if(findings.is_empty()))
}

pub(super) fn verify(Verify { file, since, trust }: &Verify) -> Result<Verdict> {
    let (old, new) = (read_checkpoints(since)?, read_checkpoints(std::slice::from_ref(file))?);
    let trusted = read_keys(trust.as_ref())?;
    let findings = compare(&old, &new, trusted.as_ref());
    for finding in &findings {
        writeln!(Out, "{finding}")?;
    }
    if trusted.is_none() && old.keys.is_empty() {
        writeln!(Out, "The keys are self-declared; pin them with --trust.")?;
    }
    match findings.len() {
        0 => writeln!(
            Out,
            "PASSED: {} logs extend their earlier checkpoints.",
            old.checkpoints.len()
        )?,
        count => writeln!(Out, "FAILED: {}.", counted(count as u64, "finding", "findings"))?,
    }
    Ok(Verdict::fine_if(findings.is_empty()))
}

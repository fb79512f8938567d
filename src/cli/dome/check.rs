//! `boxman dice-check`

use std::{fs, io::Write, path::PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use boxman_lab::{Format, Report, Sample, read_ledger, read_log};

use crate::cli::{Out, Verdict};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A log of rolls, - for standard input, or a data folder
    path: PathBuf,
    /// What a log's values are, if it does not show: faces (of two dice), totals, or die (one die)
    #[arg(long, conflicts_with_all = ["dome", "set"])]
    format: Option<Format>,
    /// The column that holds the rolls, or those of die 1 and die 2, by header or by number
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with_all = ["dome", "set"])]
    columns: Vec<String>,
    /// The dome to test, in a data folder that has several
    #[arg(long, value_name = "NAME")]
    dome: Option<String>,
    /// An earlier set of the dome's dice, counted from 1
    #[arg(long, value_name = "N")]
    set: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also write the report, with charts, to this file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let report = Report::new(args.path.display().to_string(), read(args)?);
    if let Some(page) = &args.html {
        let is_the_log =
            page.canonicalize().is_ok_and(|it| args.path.canonicalize().ok() == Some(it));
        ensure!(!is_the_log, "--html would overwrite the log; choose another file");
        fs::write(page, report.html().map_err(|error| anyhow!(error))?)
            .with_context(|| format!("cannot write {}", page.display()))?;
    }
    if args.json {
        writeln!(Out, "{}", serde_json::to_string(&report)?)?;
    } else {
        writeln!(Out, "{report}")?;
    }
    Ok(Verdict::fine_if(report.verdict != boxman_lab::Verdict::Biased))
}

fn read(Args { path, format, columns, dome, set, .. }: &Args) -> Result<Sample> {
    if path.is_dir() {
        ensure!(
            format.is_none() && columns.is_empty(),
            "--format and --columns are for a file, and {} is a folder",
            path.display()
        );
        return Ok(read_ledger(path, dome.as_deref(), *set)?);
    }
    let text = boxman_text::read(path)?;
    ensure!(dome.is_none() && set.is_none(), "--dome and --set are for a data folder");
    read_log(&text, *format, columns).with_context(|| path.display().to_string())
}

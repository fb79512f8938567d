//! `boxman upgrade`

use std::{io::Write, path::PathBuf};

use anyhow::{Result, bail};
use boxman_engine::{LogName, Version};
use boxman_ledger::Mode;
use serde_json::json;

use super::{Out, Verdict, password};
use crate::host::upgrade::{Target, Versions};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A stopped floor's data folder, or a boxman.toml; on a cluster, the administrator's
    path: PathBuf,
    /// Only say which version the floor is under
    #[arg(long)]
    check: bool,
    /// On a live floor, a manager's or supervisor's login. Both passwords are asked for, or read a line each
    #[arg(long, value_name = "LOGIN", requires = "approved_by")]
    by: Option<LogName>,
    /// On a live floor, a manager's login
    #[arg(long, value_name = "LOGIN", requires = "by")]
    approved_by: Option<LogName>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args) -> Result<Verdict> {
    let target = Target::of(&args.path).await?;
    let mut versions = target.versions().await?;
    let was = versions.version;
    let older = if args.check { target.older_hosts().await? } else { None };
    if !args.check && !versions.are_newest() {
        target.check_ready().await?;
        let people = match args.by.as_ref().zip(args.approved_by.as_ref()) {
            _ if was == Version::NEWEST => None,
            Some((one, other)) => Some([password::ask(one)?, password::ask(other)?]),
            None if versions.mode == Mode::Live => {
                bail!("it takes two people to upgrade a live floor; give --by and --approved-by")
            }
            None => None,
        };
        versions = target.upgrade(versions.mode, people).await?;
    }
    let Versions { version, waiting, .. } = versions;
    let waiting = Vec::from_iter(waiting.iter().map(LogName::as_str));
    if args.json {
        let newest = Version::NEWEST.get();
        let mut answer = json!({"version": version.get(), "newest": newest, "waiting": waiting});
        older.into_iter().for_each(|older| answer["older_hosts"] = older.into());
        writeln!(Out, "{answer}")?;
    } else {
        print(was, version, &waiting, &older.unwrap_or_default())?;
    }
    Ok(Verdict::Fine)
}

fn print(was: Version, version: Version, waiting: &[&str], older: &[String]) -> Result<()> {
    if version < Version::NEWEST {
        writeln!(
            Out,
            "The floor is under version {version}, and the newest is {}.",
            Version::NEWEST
        )?;
        writeln!(Out, "Until it is upgraded, it can go back to release {version}.")?;
    } else if was < version {
        writeln!(Out, "The floor has moved from version {was} to {version}, the newest.")?;
    } else {
        writeln!(Out, "The floor is under version {version}, the newest.")?;
    }
    if !waiting.is_empty() {
        let logs = waiting.join(", ");
        writeln!(
            Out,
            "These follow by themselves, once they are served and between rounds: {logs}."
        )?;
    }
    if !older.is_empty() {
        writeln!(Out, "These run an older Boxman or do not answer: {}.", older.join(", "))?;
    }
    Ok(())
}

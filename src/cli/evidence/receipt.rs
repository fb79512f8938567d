//! `boxman verify-receipt`

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result};
use boxman_audit::printable;
use boxman_receipt::{Line, Receipt, Verified};
use serde_json::json;

use super::{clock, read_keys};
use crate::cli::{Out, Verdict};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// As the seat saved it
    file: PathBuf,
    /// The table's verifier key, or a file that has it. Without it the receipt's own key is used
    #[arg(long, value_name = "KEYS")]
    trust: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(Args { file, trust, json }: &Args) -> Result<Verdict> {
    let receipt =
        Receipt::parse(&boxman_text::read(file)?).with_context(|| file.display().to_string())?;
    let verified = receipt.verify(read_keys(trust.as_ref())?.as_ref());
    match (&verified, json) {
        (Ok(shown), true) => writeln!(Out, "{}", json!({"ok": true, "receipt": shown}))?,
        (Err(why), true) => writeln!(Out, "{}", json!({"ok": false, "finding": why}))?,
        (Ok(shown), false) => print(shown)?,
        (Err(why), false) => writeln!(Out, "FAILED: {}.", printable(why))?,
    }
    Ok(Verdict::fine_if(verified.is_ok()))
}

fn print(shown: &Verified) -> Result<()> {
    let Verified { floor, table, session, round, .. } = shown;
    writeln!(Out, "Receipt for session {session} at {table}, round {round}, on floor {floor}\n")?;
    let line = |step: &str, Line { index, time, what }: &Line| {
        writeln!(Out, "{step:<7} entry {index:<6} {}  {what}", clock(*time))
    };
    shown.bets.iter().try_for_each(|bet| line("Bet", bet))?;
    line("Close", &shown.close)?;
    shown.late.iter().try_for_each(|late| line("Late", late))?;
    line("Result", &shown.result)?;
    for payout in &shown.payouts {
        writeln!(Out, "Payout  {} {}", payout.spot, payout.story)?;
    }
    writeln!(Out, "Net     {}\n", shown.net.pretty())?;
    if !shown.placed_earlier.is_empty() {
        writeln!(Out, "Placed before the first entry here: {}.", shown.placed_earlier.join(", "))?;
    }
    let source = |is_pinned| if is_pinned { "one that you trust" } else { "self-declared" };
    let (table, dome) = (source(shown.table_key_pinned), source(shown.dome_key_pinned));
    writeln!(Out, "The table's key is {table}, and the dome's is {dome}.")?;
    Ok(writeln!(Out, "PASSED: these entries are in the table's signed log, in this order.")?)
}

//! `boxman par`

use std::io::Write;

use anyhow::Result;
use boxman_engine::par::{self, Exact, Par};
use serde_json::json;

use super::{Out, Verdict};
use crate::input::load_rules;

#[derive(clap::Args)]
pub(super) struct Args {
    /// bubble, classic, bubble-commission-on-win, classic-casino, or the path of a rule file
    #[arg(long, value_name = "NAME", default_value = "bubble")]
    rules: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let rules = load_rules(&args.rules, None)?;
    let sheet = par::sheet(&rules);
    if args.json {
        let spots = sheet.iter().map(|row| {
            json!({
                "spot": row.spot.to_string(),
                "edge": row.edge.to_string(),
                "edge_percent": percent(row.edge),
                "hit_rate": row.hit_rate.to_string(),
                "standard_deviation": standard_deviation(row),
            })
        });
        writeln!(Out, "{}", json!({"rules": rules.name(), "spots": spots.collect::<Vec<_>>()}))?;
        return Ok(Verdict::Fine);
    }

    writeln!(
        Out,
        "Par sheet for {}: per decision and per dollar put up, before rounding.\n",
        rules.name()
    )?;
    writeln!(Out, "{:<18} {:>8} {:>9} {:>8}  exact edge", "spot", "edge", "hit rate", "std dev")?;
    for row in &sheet {
        let (spot, edge, hits) = (row.spot.to_string(), percent(row.edge), percent(row.hit_rate));
        writeln!(
            Out,
            "{spot:<18} {edge:>7.3}% {hits:>8.2}% {:>8.3}  {}",
            standard_deviation(row),
            row.edge
        )?;
    }
    Ok(Verdict::Fine)
}

fn approximately(exact: Exact) -> f64 {
    *exact.numer() as f64 / *exact.denom() as f64
}

fn percent(exact: Exact) -> f64 {
    approximately(exact * 100)
}

fn standard_deviation(row: &Par) -> f64 {
    let squares = row.results.iter().map(|&(result, chance)| {
        approximately(chance) * (approximately(result) + approximately(row.edge)).powi(2)
    });
    squares.sum::<f64>().sqrt()
}

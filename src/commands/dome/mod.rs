//! The commands about domes and their dice.

use anyhow::Result;

use super::Verdict;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

pub(super) fn run(command: Command) -> Result<Verdict> {
    match command {}
}

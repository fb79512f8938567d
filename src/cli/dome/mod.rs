//! The commands about domes and their dice.

mod check;
mod emulator;
mod sample;

use anyhow::Result;

use super::{Verdict, on_runtime};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Test a dome's rolls, or a file of rolls, for fairness at 99% confidence
    DiceCheck(check::Args),
    /// Stand in for a physical dome on a pty or a socket, with faults to order
    DomeEmulator(emulator::Args),
    /// Write faces or raw bytes from the generator of software dice
    RngSample(sample::Args),
}

pub(super) fn run(command: Command) -> Result<Verdict> {
    match command {
        Command::DiceCheck(args) => check::run(&args),
        Command::DomeEmulator(args) => on_runtime(emulator::run(args)),
        Command::RngSample(args) => sample::run(&args),
    }
}

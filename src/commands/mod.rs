//! The command line. Results go to standard output, and everything else to standard error.

mod audit;
mod demo;
mod dome;
mod par;
mod play;

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::{Parser, Subcommand};

/// A backend for electronic craps cabinets, with a ledger that anyone can replay.
#[derive(Parser)]
#[command(
    name = "boxman",
    version,
    after_help = "Exit status: 0 fine, 1 a finding, 2 unusable input."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a floor of cabinets with simulated players and play money
    Demo(demo::Args),
    /// Replay a data folder through the engine and report every difference
    Audit(audit::Args),
    /// Play a script of bets and rolls, and check what it expects
    Play(play::Args),
    /// Print each bet's exact house edge, hit rate and standard deviation
    Par(par::Args),
    #[command(flatten)]
    Dome(dome::Command),
}

/// How a command that could do its work came out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Fine,
    Finding,
}

impl Verdict {
    fn fine_if(is_fine: bool) -> Self {
        if is_fine { Self::Fine } else { Self::Finding }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_max_level(tracing::Level::WARN)
        .with_target(false)
        .init();
    let verdict = match cli.command {
        Command::Demo(args) => on_runtime(demo::run(args)),
        Command::Audit(args) => audit::run(&args),
        Command::Play(args) => on_runtime(play::run(args)),
        Command::Par(args) => par::run(&args),
        Command::Dome(command) => dome::run(command),
    };
    match verdict {
        Ok(Verdict::Fine) => ExitCode::SUCCESS,
        Ok(Verdict::Finding) => ExitCode::from(1),
        Err(error) => {
            note(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn on_runtime(command: impl Future<Output = Result<Verdict>>) -> Result<Verdict> {
    tokio::runtime::Runtime::new()?.block_on(command)
}

/// Writes a line to standard error. There is nowhere to report a failure to.
fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Standard output that outlives its reader, so that `| head` changes no verdict and stops no floor.
pub(crate) struct Out;

impl Write for Out {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match io::stdout().write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(bytes.len()),
            written => written,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().or_else(|error| {
            if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
        })
    }
}

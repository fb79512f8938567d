//! `boxman peripheral-emulator`

use std::{io::Write, net::SocketAddr, path::PathBuf};

use anyhow::{Result, bail};
use boxman_engine::{LogName, Seat};
use boxman_link::Place;
use boxman_terminal::emulator::{Emulator, ORDERS};

use super::{Out, Verdict, typed_lines};
use crate::host::link;

#[derive(clap::Args)]
#[command(after_help = ORDERS)]
pub(super) struct Args {
    /// The boxman.toml of a seat that was enrolled with --bills. The money is real
    #[arg(long, value_name = "FILE", required_unless_present = "demo", conflicts_with_all = ["demo", "table", "seat"])]
    config: Option<PathBuf>,
    /// The address of a demo's terminal
    #[arg(long, value_name = "IP:PORT")]
    demo: Option<SocketAddr>,
    /// The demo's table
    #[arg(long, default_value = "table-1")]
    table: LogName,
    /// The demo's seat
    #[arg(long, default_value = "1")]
    seat: Seat,
    /// Where the emulator keeps what has to outlast a crash. It is made if it is missing
    #[arg(long, value_name = "FILE")]
    state: PathBuf,
}

pub(super) async fn run(args: Args) -> Result<Verdict> {
    let Place { terminals, table, seat } = match (&args.config, args.demo) {
        (Some(config), _) => link::enrolled(config)?,
        (None, Some(address)) => {
            Place { terminals: link::of_demo(address)?, table: args.table, seat: args.seat }
        }
        (None, None) => bail!("give --config or --demo"),
    };
    let place = (table.as_str(), seat.get().into());
    Emulator::open(terminals, place, args.state, typed_lines(), |line| {
        drop(writeln!(Out, "{line}"))
    })?
    .run()
    .await?;
    Ok(Verdict::Fine)
}

//! `boxman peripheral-emulator`

use std::{
    io::{self, Write},
    net::SocketAddr,
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Result, bail};
use boxman_engine::{LogName, Seat};
use boxman_proto::{EnrolledSeat, v1::terminal_client::TerminalClient};
use boxman_terminal::{
    Terminals,
    emulator::{Emulator, ORDERS},
};
use tokio::sync::mpsc;
use tonic::transport::Channel;

use super::{Out, Verdict};
use crate::install::{Caller, Config, Credentials};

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
    let (terminals, table, seat) = match (&args.config, args.demo) {
        (Some(config), _) => enrolled(config)?,
        (None, Some(address)) => {
            let channel = Channel::from_shared(format!("http://{address}"))?.connect_lazy();
            (Terminals::from(&TerminalClient::new(channel)), args.table, args.seat)
        }
        (None, None) => bail!("give --config or --demo"),
    };
    let (sender, orders) = mpsc::channel(1);
    thread::spawn(move || {
        let mut lines = io::BufRead::split(io::stdin().lock(), b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.blocking_send(String::from_utf8_lossy(&line).into_owned()))
    });
    let place = (table.as_str(), seat.get().into());
    Emulator::open(terminals, place, args.state, orders, |line| drop(writeln!(Out, "{line}")))?
        .run()
        .await?;
    Ok(Verdict::Fine)
}

fn enrolled(config: &Path) -> Result<(Terminals, LogName, Seat)> {
    let config = Config::load(config)?;
    let credentials = Credentials::new(&config.tls(), "seat");
    let Some(Caller::Seat(EnrolledSeat { table, seat, .. })) = credentials.check()?.caller() else {
        bail!("{} is not a seat's certificate", credentials.file.display());
    };
    Ok((config.dial_terminals(&credentials), table, seat))
}

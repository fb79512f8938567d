//! `boxman dome-emulator`

use std::{
    io::{self, BufRead, Write},
    net::SocketAddr,
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use boxman_dice::{
    emulator::{Emulator, ORDERS, Order, Plug},
    protocol::Key,
};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc,
};

use crate::cli::{Out, Verdict, note};

#[derive(clap::Args)]
#[command(after_help = ORDERS)]
pub(in crate::cli) struct Args {
    /// A file of 64 hexadecimal digits: the secret shared with the dice service
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// Open a pty, and make this path a link to it
    #[arg(long, value_name = "PATH", required_unless_present = "tcp", conflicts_with = "tcp")]
    pty: Option<PathBuf>,
    /// Listen on this address, such as 127.0.0.1:4001; port 0 is any free one
    #[arg(long, value_name = "ADDRESS")]
    tcp: Option<SocketAddr>,
    /// An order to start with. More are read from standard input, one on a line
    #[arg(long = "order", value_name = "ORDER")]
    orders: Vec<Order>,
    /// How long a throw takes
    #[arg(long, value_name = "MS", default_value_t = 1500)]
    throw_ms: u16,
    /// Throw the same faces on every run
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub(super) async fn run(args: Args) -> Result<Verdict> {
    let key = Key::read(&args.key)?;
    let mut interrupted = signal(SignalKind::interrupt())?;
    let mut terminated = signal(SignalKind::terminate())?;
    let (plug, place) = plug(&args).await?;
    let mut dome =
        Emulator::new(plug, key, Duration::from_millis(args.throw_ms.into()), args.seed)?;
    args.orders.iter().try_for_each(|&order| dome.obey(order))?;
    writeln!(Out, "listening {place}")?;

    let mut lines = typed_lines();
    loop {
        tokio::select! {
            thrown = dome.next_throw() => {
                let (number, dice) = thrown?;
                writeln!(Out, "threw {dice} for pop {number}")?;
            }
            Some(line) = lines.recv() => match line.parse() {
                Ok(order) => {
                    dome.obey(order)?;
                    writeln!(Out, "ok {line}")?;
                }
                Err(error) => note(error),
            },
            _ = interrupted.recv() => return Ok(Verdict::Fine),
            _ = terminated.recv() => return Ok(Verdict::Fine),
        }
    }
}

async fn plug(args: &Args) -> Result<(Plug, String)> {
    match (&args.pty, args.tcp) {
        (Some(link), _) => {
            let place = link.display().to_string();
            Ok((Plug::pty(link).with_context(|| format!("cannot put a pty at {place}"))?, place))
        }
        (None, Some(address)) => {
            let bound = Plug::tcp(address).await;
            let (plug, address) = bound.with_context(|| format!("cannot listen on {address}"))?;
            Ok((plug, address.to_string()))
        }
        (None, None) => bail!("give --pty or --tcp"),
    }
}

/// On a thread of its own, because the runtime would wait for a blocked read before it could stop.
fn typed_lines() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        let typed = io::stdin().lock().split(b'\n').map_while(Result::ok);
        typed
            .map(|line| String::from_utf8_lossy(&line).trim().to_owned())
            .filter(|line| !line.is_empty())
            .try_for_each(|line| sender.blocking_send(line))
    });
    lines
}

//! `boxman dome-emulator`

use std::{io::Write, path::PathBuf, time::Duration};

use anyhow::Result;
use boxman_dice::{
    emulator::{Emulator, ORDERS, Order},
    protocol::Key,
};

use crate::cli::{
    Out, Verdict,
    emulators::{Input, Socket},
    note,
};

#[derive(clap::Args)]
#[command(after_help = ORDERS)]
pub(in crate::cli) struct Args {
    /// A file of 64 hexadecimal digits: the secret shared with the dice service
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    #[command(flatten)]
    socket: Socket,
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
    let mut input = Input::new()?;
    let (plug, place) = args.socket.plug().await?;
    let mut dome =
        Emulator::new(plug, key, Duration::from_millis(args.throw_ms.into()), args.seed)?;
    args.orders.iter().try_for_each(|&order| dome.obey(order))?;
    writeln!(Out, "listening {place}")?;

    loop {
        tokio::select! {
            thrown = dome.next_throw() => {
                let (number, dice) = thrown?;
                writeln!(Out, "threw {dice} for pop {number}")?;
            }
            line = input.next() => match line.as_ref().map(|line| (line, line.parse())) {
                Some((line, Ok(order))) => {
                    dome.obey(order)?;
                    writeln!(Out, "ok {line}")?;
                }
                Some((_, Err(error))) => note(error),
                None => return Ok(Verdict::Fine),
            },
        }
    }
}

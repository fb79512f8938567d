//! `boxman sas-host`

use std::{io::Write, net::SocketAddr, path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use boxman_sas::Framing;
use boxman_sas_host::{Host, ORDERS, Wire};
use boxman_sas_line::Line;
use clap::{ValueEnum, value_parser};
use tokio::{
    net::TcpStream,
    sync::mpsc::error::TryRecvError,
    time::{Instant, sleep},
};

use super::{Out, Verdict, note, typed_lines};

const POLL_PERIOD: Duration = Duration::from_millis(40);
const PATIENCE: Duration = Duration::from_millis(250);
/// The next order waits this long for a seat to answer, or for a transfer to end.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

fn help() -> String {
    format!(
        "Type an order a line. It is for the first address, until `use` names another:\n{ORDERS}\n  \
         use ADDRESS              give later orders to this one\n  \
         wait SECONDS             only poll for a while, in a script\n\n\
         It stops at the end of its input. Its tickets are in memory only, so they are then forgotten."
    )
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Serial,
    Marked,
    Plain,
}

#[derive(clap::Args)]
#[command(after_help = help())]
pub(super) struct Args {
    /// Where a link or a demo listens
    #[arg(long, value_name = "IP:PORT", required_unless_present = "port", conflicts_with = "port")]
    connect: Option<SocketAddr>,
    /// A serial port, or a link's pty
    #[arg(long, value_name = "PATH")]
    port: Option<PathBuf>,
    /// How the line shows the wake-up bit [default: serial on a port, and else plain]
    #[arg(long, value_enum)]
    framing: Option<Kind>,
    /// The machines to poll
    #[arg(long, value_name = "N,...", default_value = "1", value_delimiter = ',', value_parser = value_parser!(u8).range(1..=127))]
    address: Vec<u8>,
}

impl Args {
    async fn open(&self) -> Result<Line> {
        let framing = match self.framing.unwrap_or(if self.port.is_some() {
            Kind::Serial
        } else {
            Kind::Plain
        }) {
            Kind::Serial => Framing::Serial,
            Kind::Marked => Framing::Marked,
            Kind::Plain => Framing::Plain,
        };
        match (&self.port, self.connect) {
            (Some(port), _) => {
                Line::port(port, framing).with_context(|| port.display().to_string())
            }
            (None, Some(address)) => {
                ensure!(
                    framing != Framing::Serial,
                    "only a port can be serial; use marked or plain"
                );
                let stream = TcpStream::connect(address).await;
                let stream = stream.with_context(|| format!("no link listens at {address}"))?;
                stream.set_nodelay(true)?;
                Ok(Line::over(stream, framing))
            }
            (None, None) => bail!("give --connect or --port"),
        }
    }
}

struct Desk {
    host: Host,
    addresses: Vec<u8>,
    chosen: u8,
    /// No order is read before the first, and the last one is given up on at the second.
    waits_until: Instant,
    gives_up: Instant,
}

pub(super) async fn run(args: Args) -> Result<Verdict> {
    let say = |address, line| drop(writeln!(Out, "{address}: {line}"));
    let host = Host::new(Wire::new(args.open().await?, PATIENCE), fastrand::Rng::new(), say);
    let (addresses, now, mut lines) = (args.address.clone(), Instant::now(), typed_lines());
    let chosen = addresses.first().copied().unwrap_or(1);
    let mut desk = Desk { host, addresses, chosen, waits_until: now, gives_up: now + LONGEST_WAIT };
    loop {
        let turn = match desk.poll().await {
            Ok(true) => match lines.try_recv() {
                Ok(line) => desk.take(&line).await,
                Err(TryRecvError::Empty) => Ok(()),
                Err(TryRecvError::Disconnected) => return Ok(desk.finish()),
            },
            polled => polled.map(drop),
        };
        if let Err(why) = turn {
            note(format_args!("The line has failed: {why}. Trying it again."));
            match args.reopen(|| lines.is_closed()).await {
                Some(line) => desk.host.reconnect(line),
                None => return Ok(Verdict::Finding),
            }
        }
    }
}

impl Args {
    /// Somebody at a keyboard can wait for ever, but a script gives up.
    async fn reopen(&self, is_script: impl Fn() -> bool) -> Option<Line> {
        let since = Instant::now();
        while since.elapsed() < LONGEST_WAIT || !is_script() {
            sleep(PATIENCE).await;
            if let Ok(line) = self.open().await {
                return Some(line);
            }
        }
        None
    }
}

impl Desk {
    fn is_settled(&self) -> bool {
        self.host.is_answering(self.chosen) && !self.host.is_busy(self.chosen)
    }

    /// Says whether it is time for the next order.
    async fn poll(&mut self) -> std::io::Result<bool> {
        sleep(POLL_PERIOD).await;
        let mut has_news = false;
        for &address in &self.addresses {
            has_news |= self.host.visit(address).await? && address == self.chosen;
        }
        let now = Instant::now();
        Ok(now >= self.waits_until && ((self.is_settled() && !has_news) || now >= self.gives_up))
    }

    async fn take(&mut self, line: &str) -> std::io::Result<()> {
        self.gives_up = Instant::now() + LONGEST_WAIT;
        match Vec::from_iter(line.split_whitespace())[..] {
            [] => {}
            ["help"] => note(help()),
            ["use", address] => match address.parse().ok().filter(|it| (1..=127).contains(it)) {
                Some(address) => {
                    self.addresses.extend((!self.addresses.contains(&address)).then_some(address));
                    self.chosen = address;
                }
                None => note("An address is from 1 to 127."),
            },
            ["wait", seconds] => match seconds.parse::<u16>() {
                Ok(seconds) => {
                    self.waits_until = Instant::now() + Duration::from_secs(seconds.into())
                }
                Err(_) => note("Give a whole number of seconds."),
            },
            _ => match line.parse() {
                Ok(order) => self.host.obey(self.chosen, order).await?,
                Err(why) => note(format_args!("{:?}: {why}", format!("{:.40}", line.trim()))),
            },
        }
        Ok(())
    }

    fn finish(&self) -> Verdict {
        if !self.is_settled() {
            note(format_args!(
                "Address {} does not answer, or has left something open. Check the address, the framing, \
                 and that the console has the seat under the host.",
                self.chosen
            ));
        }
        Verdict::fine_if(self.is_settled())
    }
}

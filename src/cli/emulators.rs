//! What the emulators of hardware share: where they wait, and their typed orders.

use std::{
    io::{self, BufRead},
    net::SocketAddr,
    path::PathBuf,
};

use anyhow::{Context, Result, bail};
use boxman_port::Plug;
use tokio::{
    signal::unix::{Signal, SignalKind, signal},
    sync::mpsc,
};

#[derive(clap::Args)]
pub(super) struct Socket {
    /// Open a pty, and make this path a link to it
    #[arg(long, value_name = "PATH", required_unless_present = "tcp", conflicts_with = "tcp")]
    pty: Option<PathBuf>,
    /// Listen on this address, such as 127.0.0.1:4001; port 0 is any free one
    #[arg(long, value_name = "ADDRESS")]
    tcp: Option<SocketAddr>,
}

impl Socket {
    /// Also gives where it is.
    pub async fn plug(&self) -> Result<(Plug, String)> {
        match (&self.pty, self.tcp) {
            (Some(link), _) => {
                let place = link.display().to_string();
                Ok((
                    Plug::pty(link).with_context(|| format!("cannot put a pty at {place}"))?,
                    place,
                ))
            }
            (None, Some(address)) => {
                let bound = Plug::tcp(address).await;
                let (plug, address) =
                    bound.with_context(|| format!("cannot listen on {address}"))?;
                Ok((plug, address.to_string()))
            }
            (None, None) => bail!("give --pty or --tcp"),
        }
    }
}

pub(super) struct Input {
    lines: mpsc::Receiver<String>,
    interrupted: Signal,
    terminated: Signal,
}

impl Input {
    pub fn new() -> io::Result<Self> {
        let (sender, lines) = mpsc::channel(1);
        // On a thread of its own, because the runtime would wait for a blocked read before it could stop.
        std::thread::spawn(move || {
            let typed = io::stdin().lock().split(b'\n').map_while(Result::ok);
            typed
                .map(|line| String::from_utf8_lossy(&line).trim().to_owned())
                .filter(|line| !line.is_empty())
                .try_for_each(|line| sender.blocking_send(line))
        });
        let (interrupted, terminated) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        Ok(Self { lines, interrupted, terminated })
    }

    /// The next order, or nothing once a signal says to stop. The end of input does not.
    pub async fn next(&mut self) -> Option<String> {
        tokio::select! {
            Some(line) = self.lines.recv() => Some(line),
            _ = self.interrupted.recv() => None,
            _ = self.terminated.recv() => None,
        }
    }
}

//! Seats under a SAS host, with the real link in a process of its own.

mod demo;
mod devices;
mod kills;
mod lines;
mod staff;

use std::{
    fs,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Duration,
};

use boxman::host::Standalone;
use boxman_sas::Framing;
use boxman_sas_host::{Host, Wire};
use boxman_sas_line::Line;
use tempfile::TempDir;
use tokio::net::TcpStream;

use crate::{
    console::{Browser, managers},
    support::{
        Casino,
        process::{Running, command},
        until, view,
    },
};

/// A floor whose first table has seats 1 and 2 under the host, with its tickets and accounts.
struct Rig {
    casino: Casino,
    floor: Standalone,
    managers: [Browser; 2],
    folder: TempDir,
}

impl Rig {
    async fn new(casino: Casino) -> Self {
        let floor = casino.open().await;
        let rig = Self {
            managers: managers(&floor).await,
            casino,
            floor,
            folder: TempDir::new().unwrap(),
        };
        let terms =
            ["tickets", "wallet", "resets"].into_iter().flat_map(|name| [(name, "1"), (name, "2")]);
        let form = Vec::from_iter(terms.chain([("asset-1", "1001"), ("asset-2", "1002")]));
        assert!(rig.managers[0].does("/tables/table-1/host", &form).await.contains("Proposed"));
        let page = rig.managers[1].get("/proposals/1").await.text();
        assert!(page.contains("asset 1002, the host's tickets, the host's accounts"), "{page}");
        rig.managers[1].does("/proposals/1/approve", &[]).await;
        until("the table has the terms", async || view(&rig.floor).await.seats[0].host).await;
        rig
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// With a `[seat.sas]` table for seat 1, for seat 2, and so on.
    fn configure(&self, lines: &[&str]) {
        let terminal = self.floor.addresses.terminal;
        let seat = |(seat, sas)| {
            format!(
                "[[seat]]\ndemo = '{terminal}'\ntable = 'table-1'\nseat = {seat}\n[seat.sas]\n{sas}\n"
            )
        };
        let seats = String::from_iter((1..).zip(lines).map(seat));
        fs::write(self.path("link.toml"), format!("log-frames = true\n{seats}")).unwrap();
    }

    /// Each run adds to one log.
    fn link(&self) -> Running {
        let log = fs::File::options().create(true).append(true).open(self.path("log")).unwrap();
        Running::of(command(&[&"link", &"--config", &self.path("link.toml")]).stderr(log))
    }
}

async fn connect(address: &str) -> TcpStream {
    let stream = TcpStream::connect(address).await.unwrap();
    stream.set_nodelay(true).unwrap();
    stream
}

/// A host, and all that it has said.
struct Desk {
    host: Host,
    said: Arc<Mutex<Vec<String>>>,
}

impl Desk {
    fn new(line: Line) -> Self {
        let said = Arc::<Mutex<Vec<_>>>::default();
        let kept = said.clone();
        let say = move |address, line| {
            println!("{address}: {line}");
            kept.lock().unwrap().push(format!("{address}: {line}"))
        };
        let wire = Wire::new(line, Duration::from_millis(250));
        Self { host: Host::new(wire, fastrand::Rng::with_seed(1), say), said }
    }

    async fn at(address: &str) -> Self {
        Self::new(Line::over(connect(address).await, Framing::Plain))
    }

    /// Polls an address until the host has said this, and forgets what it said before.
    async fn hears(&mut self, address: u8, words: &str) -> String {
        until(words, async || {
            self.host.visit(address).await.unwrap();
            let mut said = self.said.lock().unwrap();
            let place = said.iter().position(|line| line.contains(words))?;
            said.drain(..=place).next_back()
        })
        .await
    }

    async fn does(&mut self, address: u8, order: &str, words: &str) -> String {
        self.host.obey(address, order.parse().unwrap()).await.unwrap();
        self.hears(address, words).await
    }
}

//! An emulated validator or printer on a pty or a socket.

use std::{io, time::Duration};

use boxman_devices::emulator::Emulator;
use boxman_port::Plug;
use tokio::time::{Instant, timeout};

/// Paper moves on at least this often.
const TICK: Duration = Duration::from_millis(20);

pub const PLUG_ORDER: &str =
    "  replug         Pull the adapter, and put it back under another name";

pub struct Device {
    emulator: Emulator,
    plug: Plug,
    started: Instant,
}

impl Device {
    pub fn new(emulator: Emulator, plug: Plug) -> Self {
        Self { emulator, plug, started: Instant::now() }
    }

    /// Whether it knows the order.
    pub fn obey(&mut self, order: &str) -> io::Result<bool> {
        if order == "replug" {
            self.plug.hang_up().map(|()| true)
        } else {
            Ok(self.emulator.obey(order))
        }
    }

    /// Answers its driver until there is something to see. It can be cancelled and called again.
    pub async fn news(&mut self) -> io::Result<Vec<String>> {
        loop {
            let news = self.emulator.news();
            if !news.is_empty() {
                return Ok(news);
            }
            // A socket with no caller yet has nothing to wait for but the time.
            let heard = timeout(TICK, self.plug.receive()).await.unwrap_or(Ok(Vec::new()))?;
            self.plug.send(self.emulator.hear(&heard, self.started.elapsed()));
        }
    }
}

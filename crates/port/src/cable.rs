//! A line to a device that is spoken to in turns. It is opened again for as long as it takes.

use std::{io, time::Duration};

use boxman_devices::TURN;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::{Instant, sleep_until, timeout},
};

use crate::{Port, Route};

const LONGEST_WRITE: Duration = Duration::from_secs(1);
/// A line can die without a word, as a socket does whose other end has lost power.
const REOPEN_AFTER: Duration = Duration::from_secs(10);

pub struct Cable {
    route: Route,
    port: Option<Box<dyn Port>>,
    heard_at: Instant,
    next_turn: Instant,
    failure: Option<io::Error>,
    has_heard: bool,
}

impl Cable {
    pub fn new(route: Route) -> Self {
        let now = Instant::now();
        Self { route, port: None, heard_at: now, next_turn: now, failure: None, has_heard: false }
    }

    pub fn route(&self) -> &Route {
        &self.route
    }

    /// Why it is not open, if it has been tried.
    pub fn failure(&self) -> Option<&io::Error> {
        self.failure.as_ref()
    }

    /// Why the device may not be answering, and what to try.
    pub fn advice(&self) -> String {
        let route = &self.route;
        let settings = match route {
            Route::Serial(_, wiring) => format!(
                "{} baud, {} bits and {} parity",
                wiring.baud,
                if wiring.has_seven_bits { 7 } else { 8 },
                if wiring.has_even_parity { "even" } else { "no" }
            ),
            Route::Tcp(_) => "take raw connections on that port".into(),
        };
        match (&self.failure, self.has_heard) {
            (Some(failure), _) => failure.to_string(),
            (None, true) => format!(
                "{route}: something has answered, but not now, or not in this protocol; check that \
                 the device is on and is set to it, and to {settings}"
            ),
            (None, false) => format!(
                "{route}: nothing answers; check the power, that transmit and receive are crossed, \
                 and that the device is set to this protocol, and to {settings}"
            ),
        }
    }

    /// Starts a turn. Bytes that cannot be sent are lost, as they would be on a cut line.
    pub async fn send(&mut self, bytes: &[u8]) {
        if self.heard_at.elapsed() > REOPEN_AFTER {
            self.close(None);
        }
        if self.port.is_none() {
            self.heard_at = Instant::now();
            (self.port, self.failure) = match self.route.open().await {
                Ok(port) => (Some(port), None),
                Err(error) => (None, Some(error)),
            };
        }
        if let Some(port) = &mut self.port
            && let Err(error) = timeout(LONGEST_WRITE, port.write_all(bytes))
                .await
                .unwrap_or_else(|late| Err(late.into()))
        {
            self.close(Some(error));
        }
        self.next_turn = Instant::now() + TURN;
    }

    /// Gives what comes, or nothing when the turn is over. It can be cancelled and called again.
    pub async fn receive(&mut self) -> Option<Vec<u8>> {
        let mut bytes = [0; 512];
        // A port that never stops babbling must not keep the turn from ending.
        let is_over = Instant::now() > self.next_turn + TURN;
        let port = self.port.as_mut().filter(|_| !is_over);
        let read = tokio::select! {
            biased;
            Some(read) = async { Some(port?.read(&mut bytes).await) } => read,
            () = sleep_until(self.next_turn) => return None,
        };
        match read {
            Ok(length @ 1..) => {
                (self.heard_at, self.has_heard) = (Instant::now(), true);
                return Some(bytes[..length].to_vec());
            }
            Ok(0) => self.close(Some(io::Error::other("it has been unplugged"))),
            Err(error) => self.close(Some(error)),
        }
        Some(Vec::new())
    }

    fn close(&mut self, why: Option<io::Error>) {
        self.port.take().inspect(|port| port.discard());
        self.failure = why.map(|why| io::Error::new(why.kind(), format!("{}: {why}", self.route)));
    }
}

impl Drop for Cable {
    fn drop(&mut self) {
        self.close(None);
    }
}

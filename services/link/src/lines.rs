//! Opening a SAS line, and opening it again when it fails.

use std::{
    convert::Infallible, future::pending, io, net::SocketAddr, path::PathBuf, time::Duration,
};

use boxman_sas::Framing;
use boxman_sas_line::Line;
use tokio::{net::TcpListener, time::sleep};

use crate::{
    Error, SasSettings,
    sas::{HostSide, converse},
};

const RETRY: Duration = Duration::from_secs(1);

pub(crate) struct Socket {
    kind: Kind,
    framing: Framing,
    line: Option<Line>,
}

enum Kind {
    Port(PathBuf),
    Pty(PathBuf),
    Listener(TcpListener),
}

impl Socket {
    pub async fn open(settings: &SasSettings) -> Result<Self, Error> {
        let kind = match settings {
            SasSettings { port: Some(port), .. } => Kind::Port(port.clone()),
            SasSettings { pty: Some(name), .. } => Kind::Pty(name.clone()),
            SasSettings { listen: Some(address), .. } => {
                Kind::Listener(TcpListener::bind(address).await.map_err(|why| {
                    Error(format!("cannot listen for a host on {address}: {why}"))
                })?)
            }
            _ => return Err(Error("a seat's SAS line needs a port, a pty or an address".into())),
        };
        let framing = settings.framing();
        let line = match &kind {
            // An adapter may be plugged in later.
            Kind::Port(path) if !path.exists() => None,
            Kind::Port(path) => {
                Some(Line::port(path, framing).map_err(|why| Error::at(path, why))?)
            }
            Kind::Pty(path) => Some(Line::pty(path, framing).map_err(|why| Error::at(path, why))?),
            Kind::Listener(_) => None,
        };
        Ok(Self { kind, framing, line })
    }

    pub fn address(&self) -> Option<SocketAddr> {
        match &self.kind {
            Kind::Listener(listener) => listener.local_addr().ok(),
            Kind::Port(_) | Kind::Pty(_) => None,
        }
    }

    pub async fn serve(self, sides: Vec<HostSide>, logs_frames: bool) -> Infallible {
        let (Self { kind, framing, mut line }, mut complaint) = (self, String::new());
        loop {
            let is_open = line.is_some();
            let next = tokio::select! {
                failure = converse(line.as_mut(), &sides, logs_frames) => Err(failure),
                next = kind.next(framing, is_open) => next,
            };
            let news = next.as_ref().err().map(|why| format!("{kind}: {why}")).unwrap_or_default();
            if !news.is_empty() && news != complaint {
                tracing::warn!("{news}");
            }
            (line, complaint) = (next.ok(), news);
        }
    }
}

impl Kind {
    /// A new connection takes the place of an old one, whose host may have gone without a word.
    async fn next(&self, framing: Framing, is_open: bool) -> io::Result<Line> {
        let opened = match self {
            Self::Listener(listener) => listener.accept().await.and_then(|(stream, _)| {
                stream.set_nodelay(true).map(|()| Line::over(stream, framing))
            }),
            _ if is_open => pending().await,
            Self::Port(path) => Line::port(path, framing),
            Self::Pty(path) => Line::pty(path, framing),
        };
        if opened.is_err() {
            sleep(RETRY).await;
        }
        opened
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Port(path) | Self::Pty(path) => path.display().fmt(f),
            Self::Listener(_) => f.write_str("the host's connection"),
        }
    }
}

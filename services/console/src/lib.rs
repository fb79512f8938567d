//! The staff's pages. They keep nothing of their own, so any number of consoles can serve at once.

use std::{net::IpAddr, sync::Arc};

use axum::Router;
use boxman_ledger::{Mode, Registry};
use boxman_proto::Directory;
use tonic::transport::Channel;

/// An invitation's address is this path, followed by its link.
pub const WELCOME: &str = "/welcome/";

/// All that the pages can reach. Every channel shows the console's certificate.
#[derive(Clone)]
pub struct Backends {
    pub mode: Mode,
    /// Whether browsers come by HTTPS. If not, the port is on loopback. Either way it is HTTP/1.1.
    pub is_behind_tls: bool,
    pub registry: Registry,
    pub tables: Arc<dyn Directory>,
    /// Serves `Staff`.
    pub floor: Channel,
    pub dice: Channel,
    pub accounting: Channel,
}

/// Among every request's extensions: the other end of its connection. No header can change it.
#[derive(Debug, Clone, Copy)]
pub struct Visitor(pub IpAddr);

/// The console's routes. Anyone who can reach its port can ask for them.
pub fn pages(_: Backends) -> Router {
    Router::new()
}

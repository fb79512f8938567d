//! Who is let in to the page: browsers that came to this address, on a demo floor.

use std::{
    net::IpAddr,
    sync::{Arc, OnceLock},
};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use boxman_proto::v1::{self, FloorMode, terminal_server::Terminal};

use crate::TerminalService;

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    // A page from before an upgrade must not talk to the server from after it.
    (header::CACHE_CONTROL, "no-cache"),
];

const WRONG_HOST: (StatusCode, &str) =
    (StatusCode::FORBIDDEN, "Open this page at localhost or at the terminal's IP address.");
const LIVE: (StatusCode, &str) =
    (StatusCode::FORBIDDEN, "This is a live floor, where a browser cannot take a seat.");
const NOT_OPEN: (StatusCode, &str) =
    (StatusCode::SERVICE_UNAVAILABLE, "No table is open yet, so try again in a moment.");

#[derive(Clone)]
pub(super) struct Door {
    terminal: TerminalService,
    /// A floor never changes its mode, so one answer lets the page load through a later outage.
    mode: Arc<OnceLock<FloorMode>>,
}

impl Door {
    pub fn new(terminal: TerminalService) -> Self {
        Self { terminal, mode: Arc::default() }
    }

    async fn mode(&self) -> Option<FloorMode> {
        if let Some(&mode) = self.mode.get() {
            return Some(mode);
        }
        let listed = self.terminal.list_tables(tonic::Request::new(v1::ListTablesRequest {})).await;
        let tables = listed.ok()?.into_inner().tables;
        let mut modes = tables.iter().map(v1::TableView::mode);
        let mode = modes.find(|&mode| mode != FloorMode::Unspecified)?;
        Some(*self.mode.get_or_init(|| mode))
    }
}

pub(super) async fn admit(State(door): State<Door>, request: Request, next: Next) -> Response {
    let host = text(request.headers(), header::HOST).and_then(|host| host.parse().ok());
    if !host.as_ref().or(request.uri().authority()).is_some_and(is_beyond_dns) {
        return WRONG_HOST.into_response();
    }
    let mut response = match door.mode().await {
        Some(FloorMode::Demo) => next.run(request).await,
        Some(_) => LIVE.into_response(),
        None => NOT_OPEN.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Another site could point a name of its own at this address, and would then be its own origin.
fn is_beyond_dns(authority: &Authority) -> bool {
    let host = authority.host();
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

/// A browser lets any site open a WebSocket, but always says which site is asking.
pub(super) fn is_from_own_page(headers: &HeaderMap) -> bool {
    let origin = text(headers, header::ORIGIN).and_then(|origin| origin.split_once("://"));
    origin.is_some_and(|(_, site)| Some(site) == text(headers, header::HOST))
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

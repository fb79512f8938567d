//! Who is let in to the page: on a demo floor, browsers that came to this address; on a live one,
//! those enrolled to a seat.

use std::net::IpAddr;

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use boxman_ledger::Mode;
use boxman_proto::EnrolledSeat;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; img-src 'self'";

const HEADERS: [(HeaderName, &str); 3] = [
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    // A page from before an upgrade must not talk to the server from after it.
    (header::CACHE_CONTROL, "no-cache"),
];

const WRONG_HOST: (StatusCode, &str) =
    (StatusCode::FORBIDDEN, "Open this page at localhost or at the terminal's IP address.");
const LIVE: (StatusCode, &str) =
    (StatusCode::FORBIDDEN, "This is a live floor, and this browser is not enrolled to a seat.");

#[derive(Clone)]
pub(super) struct Door {
    mode: Mode,
    policy: HeaderValue,
}

impl Door {
    /// The page may load the sign of each of these origins.
    pub fn new(mode: Mode, terminals: &[String]) -> Self {
        let sign = |origin: &String| match origin.split_once('[').zip(origin.rsplit_once(']')) {
            // A policy has no way to name an IPv6 address.
            Some(((scheme, _), (_, port))) => format!(" {scheme}*{port}/page/sign"),
            None => format!(" {origin}/page/sign"),
        };
        let policy = POLICY.to_owned() + &String::from_iter(terminals.iter().map(sign));
        Self { mode, policy: policy.try_into().unwrap_or(HeaderValue::from_static(POLICY)) }
    }
}

pub(super) async fn admit(
    State(Door { mode, policy }): State<Door>,
    request: Request,
    next: Next,
) -> Response {
    let host = text(request.headers(), header::HOST).and_then(|host| host.parse().ok());
    let mut response = match mode {
        Mode::Live if request.extensions().get::<EnrolledSeat>().is_none() => LIVE.into_response(),
        Mode::Demo if !host.as_ref().or(request.uri().authority()).is_some_and(is_beyond_dns) => {
            WRONG_HOST.into_response()
        }
        _ => next.run(request).await,
    };
    response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, policy);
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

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
    (StatusCode::FORBIDDEN, "This is a live floor, and this browser is not enrolled to a seat.");

pub(super) async fn admit(State(mode): State<Mode>, request: Request, next: Next) -> Response {
    let host = text(request.headers(), header::HOST).and_then(|host| host.parse().ok());
    let mut response = match mode {
        Mode::Live if request.extensions().get::<EnrolledSeat>().is_none() => LIVE.into_response(),
        Mode::Demo if !host.as_ref().or(request.uri().authority()).is_some_and(is_beyond_dns) => {
            WRONG_HOST.into_response()
        }
        _ => next.run(request).await,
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

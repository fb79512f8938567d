//! The player's page: its files, and the one socket that it plays through.
//!
//! Everything here goes through the terminal's own gRPC methods, so the page can do nothing that
//! the seat API cannot.

mod calls;
mod door;
mod feed;
mod game;
mod json;
mod socket;

use axum::{
    Router,
    extract::{Path, State, WebSocketUpgrade},
    http::{HeaderMap, StatusCode, header::CONTENT_TYPE},
    middleware,
    response::{IntoResponse, Response},
    routing::get,
};

use crate::TerminalService;

/// The longest call is a few hundred bytes.
const LONGEST_MESSAGE: usize = 4096;

#[derive(rust_embed::Embed)]
#[folder = "page"]
struct Files;

/// The routes of the page, served on the terminal's own port.
pub fn pages(terminal: TerminalService) -> Router {
    let door = middleware::from_fn_with_state(door::Door::new(terminal.clone()), door::admit);
    Router::new()
        .route("/", get(async || file("index.html")))
        .route("/page/socket", get(upgrade))
        .route("/page/{*name}", get(async |Path(name): Path<String>| file(&name)))
        .route_layer(door)
        .with_state(terminal)
}

fn file(name: &str) -> Response {
    let kind = match name.rsplit_once('.') {
        Some((_, "html")) => "text/html; charset=utf-8",
        Some((_, "css")) => "text/css; charset=utf-8",
        Some((_, "js")) => "text/javascript; charset=utf-8",
        Some((_, "svg")) => "image/svg+xml",
        _ => "application/octet-stream",
    };
    match Files::get(name) {
        Some(file) => ([(CONTENT_TYPE, kind)], file.data).into_response(),
        None => (StatusCode::NOT_FOUND, "The seat page has no such file.").into_response(),
    }
}

async fn upgrade(
    State(terminal): State<TerminalService>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    if !door::is_from_own_page(&headers) {
        return (StatusCode::FORBIDDEN, "Only the seat page may use this socket.").into_response();
    }
    upgrade
        .max_message_size(LONGEST_MESSAGE)
        .max_frame_size(LONGEST_MESSAGE)
        .on_upgrade(|socket| socket::serve(socket, terminal))
}

//! The player's page.

use axum::Router;

use crate::TerminalService;

/// The routes of the page, served on the terminal's own port.
pub fn pages(_terminal: TerminalService) -> Router {
    Router::new()
}

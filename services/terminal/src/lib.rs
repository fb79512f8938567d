//! The terminal service: the seat API. It knows who is calling, and decides nothing.

mod service;
mod tokens;

pub use service::TerminalService;

//! The terminal service: the seat API. It knows who is calling, and decides nothing.

mod page;
mod service;
mod tables;
mod tokens;

pub use page::pages;
pub use service::TerminalService;

//! The accounting service. It owns the money off the tables, and is never on the path of a bet.

mod bookkeeper;
mod books;
mod courier;
mod numbers;
mod service;

pub use service::AccountingService;

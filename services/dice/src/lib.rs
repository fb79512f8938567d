//! The dice service. It owns the domes, and knows nothing of bets or money.

mod drivers;
mod service;

pub use drivers::{Driver, DriverError, Scripted, Seeded, Software};
pub use service::DiceService;

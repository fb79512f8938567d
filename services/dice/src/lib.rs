//! The dice service. It owns the domes, and knows nothing of bets or money.

pub mod emulator;
pub mod protocol;

mod drivers;
mod physical;
mod record;
mod service;

pub use drivers::{Driver, DriverError, Scripted, Seeded, Software};
pub use physical::{DomeSettings, PhysicalDome, driver};
pub use service::DiceService;

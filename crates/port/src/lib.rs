//! Serial ports and sockets to a cabinet's hardware, and the far end of one for an emulator.

mod cable;
mod plug;
mod print;
mod route;
mod settings;
#[cfg(test)]
mod tests;

pub use boxman_devices::Wiring;
pub use cable::Cable;
pub use plug::Plug;
pub use route::{Port, Route};
pub use settings::{PrinterSettings, ValidatorSettings};

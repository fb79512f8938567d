//! What an installed floor has on disk: configuration, certificates and NATS settings.

mod authority;
mod config;
mod nats;
mod plan;
mod seats;

pub use authority::Authority;
pub use config::{CONFIG_FILE, Config, FirstLogin, FloorSettings, operations_port, port_of};
pub(crate) use nats::PRESENCE;
pub use plan::{Host, Plan};
pub use seats::SeatIssuer;

//! What an installed floor has on disk: configuration, certificates and NATS settings.

mod authority;
mod config;
mod nats;
mod plan;

pub use authority::Authority;
pub use config::{CONFIG_FILE, Config, FloorSettings, operations_port, port_of};
pub(crate) use nats::PRESENCE;
pub use plan::{Host, Plan};

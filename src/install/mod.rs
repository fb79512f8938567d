//! What an installed floor has on disk: configuration, certificates and NATS settings.

mod authority;
mod config;
mod connections;
mod founding;
mod nats;
mod plan;
mod seats;

pub use authority::Authority;
pub use config::{CONFIG_FILE, Config, operations_port, port_of};
pub use founding::{FirstLogin, FloorSettings};
pub(crate) use nats::PRESENCE;
pub use plan::{Host, Plan};
pub use seats::SeatIssuer;

//! How the services reach each other, and who may call what.

mod access;
mod connection;
mod cork;
mod endpoint;
mod gate;
mod limits;
mod peers;
mod seats;
mod socket;
mod tls;

pub use access::{Caller, Role};
pub use endpoint::{Endpoint, Services};
pub use limits::LONGEST_SEAT_MESSAGE;
pub use peers::{Locate, Peers, Tables};
pub use seats::seat_names;
pub use tls::{AUTHORITY_FILE, Certificate, Credentials, SEAT_AUTHORITY_FILE};

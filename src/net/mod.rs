//! How the services reach each other, and who may call what.

mod access;
mod endpoint;
mod gate;
mod peers;
mod tls;

pub use access::{Caller, Role};
pub use endpoint::{Endpoint, Services};
pub use peers::{Locate, Peers, Tables};
pub use tls::{AUTHORITY_FILE, Certificate, Credentials};

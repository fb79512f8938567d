//! The command line, and the assembly of the services into a floor.
//!
//! This library exists for the binary and its tests. Programs should use the gRPC API.

pub mod commands;
pub mod floor;
pub mod install;
pub mod net;
pub mod seat;

mod bench;
mod demo;
mod input;
mod layout;
mod node;
mod script;
mod solo;

pub use script::Script;

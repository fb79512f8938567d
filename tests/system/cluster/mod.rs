//! Live floors of real processes, on three real NATS nodes.

mod access;
mod failover;
mod install;
pub mod rig;
mod staff;
mod upkeep;

//! Live floors of real processes, on three real NATS nodes.

mod access;
mod failover;
mod install;
mod rig;
mod upkeep;

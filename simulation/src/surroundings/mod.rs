//! Stand-ins for all that lies outside a service's own code.

mod cabinet;
mod cache;
mod dice;
mod host;
mod journal;
mod network;
mod scheduler;

pub(crate) use cabinet::HostedSeat;
pub(crate) use cache::MemoryCache;
pub(crate) use dice::Thrower;
pub(crate) use host::{Machine, Secrets};
pub(crate) use journal::Commits;
pub(crate) use network::{Link, PATIENCE, channel};
pub(crate) use scheduler::{Life, Scheduler};

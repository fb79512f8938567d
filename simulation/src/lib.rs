//! Runs the real services on one thread, in virtual time, through faults that a seed chooses.
//!
//! [`surroundings`] stands in for the disks, the network and the scheduler, [`people`] play and work
//! the floor, [`chaos`] breaks it, and [`model`] follows every commit with sums of its own.

mod audit;
mod chaos;
mod failure;
mod model;
mod people;
mod plan;
mod post;
mod roles;
mod run;
mod seen;
mod surroundings;
mod world;

pub use failure::{Check, Failure};
pub use run::{Outcome, Simulator, Wanted};
pub use seen::{Seen, Tally};

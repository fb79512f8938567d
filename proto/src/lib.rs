//! The `boxman.v1` services and ledger records, and their conversions to and from engine types.

mod convert;
mod wire;

use boxman_engine::{
    Machine,
    cage::Cage,
    dome::Dome,
    floor::{Floor, Kind},
    table::Table,
};
pub use wire::{Malformed, Record, Wire, read};

pub mod v1 {
    #![allow(clippy::large_enum_variant)]
    tonic::include_proto!("boxman.v1");
}

pub mod cache {
    tonic::include_proto!("boxman.cache");
}

/// The schema of [`v1`], for gRPC reflection.
pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// A machine whose state, commands and events can be stored in a log.
pub trait Logged: Machine<Command: Record, Event: Record> + Record + Send + 'static {
    const KIND: Kind;
}

impl Logged for Floor {
    const KIND: Kind = Kind::Floor;
}

impl Logged for Dome {
    const KIND: Kind = Kind::Dome;
}

impl Logged for Table {
    const KIND: Kind = Kind::Table;
}

impl Logged for Cage {
    const KIND: Kind = Kind::Accounting;
}

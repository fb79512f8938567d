//! The command line, and the assembly of the services into a floor.
//!
//! This library exists for the binary and its tests. Programs should use the gRPC API.
//!
//! Imports go one way: [`cli`], [`tools`], [`host`], [`install`].

pub mod cli;
pub mod host;
pub mod install;
pub mod tools;

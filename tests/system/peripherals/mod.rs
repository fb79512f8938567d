//! A seat's acceptor and printer: the emulator and the floor as real processes, each killed in turn.

mod bills;
mod links;
mod printer;
pub mod rig;

//! Physical domes, through the emulator, and the commands about dice.

mod check;
mod crash;
mod faults;
pub mod rig;

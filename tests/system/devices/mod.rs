//! Validators and printers on real ptys, under `boxman link`. Every moment of each protocol is tried in boxman-devices.

mod bills;
mod check;
mod emupos;
mod live;
mod printers;
pub mod rig;

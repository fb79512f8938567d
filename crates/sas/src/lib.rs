//! A gaming machine's side of SAS 6.02. Bytes and the time go in, and bytes and orders come out.
//!
//! A [`Decoder`] turns a line's bytes into messages, and each seat on that line has a [`Machine`].
//! Whoever owns the line goes round this loop:
//!
//! 1. Give every machine each message ([`Machine::hear`]), each change of its seat
//!    ([`Machine::observe`], [`Machine::raise`]) and each word from its devices.
//! 2. Save its [`Memory`] if that has [changed](Machine::unsaved), together with what it was last shown.
//! 3. Send what it has to [say](Machine::speak), and carry out its [orders](Machine::orders).
//!
//! Neither a reply nor an order comes out before the memory that it rests on is saved.
//!
//! This has met no real host, and claims no compliance. What is unconfirmed is in `assumed.rs`.

mod assumed;
mod barcode;
mod event;
pub mod fields;
mod framing;
mod machine;
mod meters;
mod poll;
mod seat;
mod setup;
#[cfg(test)]
mod tests;

pub use barcode::Barcode;
pub use event::{Condition, Event};
pub use framing::{Decoder, Framing, Heard, Marks, Speech};
pub use machine::{Machine, Memory, Now, Open, Revision, Ticket};
pub use meters::{Bill, Category, Meters, Tally};
pub use seat::{
    CashOut, Direction, Handpay, Order, Seat, Switches, TicketState, TransferEnd, Unmoved,
};
pub use setup::{Setup, Validation};

//! What an installer decides about one machine.

use std::time::Duration;

/// A seat has one game, and 0 stands for the whole machine.
pub(crate) const GAME: u64 = 1;

/// Who makes a ticket's number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Validation {
    /// The host, for each ticket.
    #[default]
    System,
    /// The machine, from an ID and a sequence that the host sets.
    SecureEnhanced,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setup {
    /// From 1 to 127. At 0 the machine says nothing.
    pub address: u8,
    pub asset: u32,
    /// `None` unless the seat prints and takes the host's tickets.
    pub tickets: Option<Validation>,
    /// The most that one cashless transfer may bring in, in cents. `None` switches them off.
    pub transfer_limit: Option<u64>,
    /// On a plain line a chirp looks like an acknowledgement.
    pub chirps: bool,
    /// Whether exception 51 is raised again until the handpay is read.
    pub repeats_handpays: bool,
    /// Whether poll 94, which names nobody, may pay a handpay.
    pub host_resets_handpays: bool,
    /// A reply that is not ready by then is dropped, and the host asks again. SAS allows 20 ms.
    pub reply_within: Duration,

    /// Up to 40 characters.
    pub serial: String,
    /// Up to 20.
    pub game: String,
    /// Up to 6.
    pub paytable: String,
    /// In cents.
    pub max_bet: u64,
    /// In hundredths of a percent. Each bet has its own, so this is only what poll 1F says.
    pub payback: u64,
}

//! What is believed of SAS without a source that confirms it. Correct it here, and nowhere else.

use std::time::Duration;

use crate::Meters;

/// How often exception 68 is raised again until the host has read how a ticket ended.
pub(crate) const TICKET_END_REPEATS: Duration = Duration::from_secs(15);
/// How long a ticket stays in escrow without poll 70, and without poll 71.
pub(crate) const WAIT_FOR_TICKET_QUERY: Duration = Duration::from_secs(10);
pub(crate) const WAIT_FOR_TICKET_VERDICT: Duration = Duration::from_secs(30);
/// Whether a ticket in escrow goes back to the player when the link goes down.
pub(crate) const RETURNS_TICKETS_WITH_LINK_DOWN: bool = true;

/// Poll 09's value for switching the game on. The other of 0 and 1 switches it off.
pub(crate) const GAME_ON: u8 = 1;
/// Poll 1F's maximum bet, when that does not fit in a byte.
pub(crate) const LARGE_MAX_BET: u8 = 0xFF;
/// Whether poll 6F lists an unknown meter with a size of 0, and does not leave it out.
pub(crate) const LISTS_UNKNOWN_METERS: bool = false;
/// Poll 7C's codes for the property's name and its two lines of address.
pub(crate) const TICKET_TEXT_CODES: [u8; 3] = [0x00, 0x01, 0x02];
/// Poll 7D's days for a ticket that never expires.
pub(crate) const DAYS_FOR_NEVER: u8 = 0;

/// Poll 72's flag for staying locked after the transfer.
pub(crate) const LOCK_AFTERWARDS: u8 = 1 << 4;
/// Whether "all of it" may stand in the restricted and promotional amounts too.
pub(crate) const ALL_MAY_FILL_EVERY_AMOUNT: bool = true;
/// Whether a transfer of nothing succeeds, as a way to set the flags.
pub(crate) const EMPTY_TRANSFER_SUCCEEDS: bool = true;
/// Whether poll 75, which sets a receipt's text, is acknowledged though no receipt is printed.
pub(crate) const ACKNOWLEDGES_RECEIPT_TEXT: bool = true;

/// What a serial port that marks parity errors puts before a byte with the wake-up bit.
pub(crate) const WAKE_UP_MARK: [u8; 2] = [0xFF, 0x00];

/// The bits of poll A0, each as its byte and its value.
pub(crate) mod feature {
    pub const TICKET_OPTIONS: (usize, u8) = (0, 1 << 4);
    pub const SYSTEM_VALIDATION: (usize, u8) = (0, 1 << 5);
    pub const SECURE_VALIDATION: (usize, u8) = (0, 1 << 6);
    pub const TAKES_TICKETS: (usize, u8) = (0, 1 << 7);
    pub const METERS_WINS_WHEN_WON: (usize, u8) = (1, 1);
    pub const TICKETS_COUNT_IN_DROP: (usize, u8) = (1, 1 << 2);
    pub const LONG_METERS: (usize, u8) = (1, 1 << 3);
    pub const TRANSFERS: (usize, u8) = (1, 1 << 6);
    pub const FAST_POLLS: (usize, u8) = (2, 1);
}

/// Meter 04.
pub(crate) fn all_cancelled(meters: &Meters) -> u64 {
    meters.cancelled_by_hand + meters.tickets_out.cents + meters.cashless_out.cents
}

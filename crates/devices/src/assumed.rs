//! What is believed of the devices without a source that confirms it. Correct it here, and nowhere else.

use std::time::Duration;

/// How often a device is spoken to. It has answered by the next turn.
pub const TURN: Duration = Duration::from_millis(200);

pub(crate) const fn turns(seconds: u32) -> u32 {
    seconds * 5
}

/// How long a validator may be silent after a reset or at power-up.
pub(crate) const VALIDATOR_STARTS_IN: u32 = turns(20);

pub(crate) mod ebds {
    /// When it gives back a bill, and a ticket, that has had no order.
    pub const ESCROW_SECONDS: [u8; 2] = [30, 60];
    /// Under this policy, paper in escrow at power-up is reported again.
    pub const POWER_UP_POLICY: u8 = 0b00;
    /// A barcode's reply has this many characters, filled out with this one.
    pub const BARCODE_LENGTH: usize = 28;
    pub const BARCODE_FILL: u8 = b'(';
    /// Whether a frame that comes again with the same toggle gets the last reply, and does nothing.
    pub const REPEATS_ITS_REPLY: bool = true;
}

pub(crate) mod id003 {
    use std::time::Duration;

    /// It gives paper back when it has had no poll, or no order, for this long. A hold is an order.
    pub const ESCROW_UNPOLLED: Duration = Duration::from_secs(3);
    pub const ESCROW_UNORDERED: Duration = Duration::from_secs(10);
    pub const TURNS_BETWEEN_HOLDS: u32 = super::turns(3);
    /// Whether the reset after a power-up gives back a bill that was in the head.
    pub const RESET_RETURNS_THE_HEAD: bool = true;
    /// With this option, a bill that was in the stacker at power-up is confirmed after the reset.
    pub const POWER_RECOVERY: [u8; 2] = [0x02, 0x00];
}

pub(crate) mod tcl {
    pub const HAS_XON_XOFF: bool = true;
    /// The cash-out ticket. Its own heading says so, and so any other paper names itself in the
    /// two lines that are meant for the amount in words.
    pub const TEMPLATE: char = '0';
    pub const LONGEST_FIELD: usize = 40;
    /// The fifth flag byte's bits.
    pub const BARCODE_PRINTED: u8 = 1 << 5;
    pub const TOP_OF_FORM: u8 = 1 << 4;
    pub const DRAWER_OPEN: u8 = 1 << 2;
    pub const WAS_RESET: u8 = 1;
}

pub(crate) mod escpos {
    pub const BAUD: u32 = 38_400;
    /// On 80 mm paper.
    pub const COLUMNS: usize = 42;
    /// Asks for the model and the firmware. Each comes between these two bytes, if it comes at all.
    pub const IDENTIFY: [u8; 6] = [0x1D, 0x49, 0x43, 0x1D, 0x49, 0x41];
    pub const NAME_BETWEEN: [u8; 2] = [b'_', 0];
}

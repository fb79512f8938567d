//! The words of seats' tilts that more than one service has to know again.

/// A tilt has this among its sentences from when a seat's bill box is pulled until staff clear it.
pub const BOX_TAKEN_OUT: &str = "The bill box has been taken out.";
pub const BOX_FULL: &str = "The bill box is full.";

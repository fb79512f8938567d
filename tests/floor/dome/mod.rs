//! A physical dome, through the emulator.

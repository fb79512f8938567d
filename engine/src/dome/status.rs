//! What a physical dome says of itself, and whether its reading is a roll.

use crate::{Dice, Face};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Status {
    pub sensors: Sensors,
    /// The number of the last pop that it obeyed since it started, or 0.
    pub pop: u64,
    pub progress: Progress,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sensors {
    /// Differs at each start. While it stays the same, the dome remembers its last pop.
    pub boot: u64,
    pub is_open: bool,
    /// Counts on while nobody is listening, so that no opening is missed.
    pub openings: u64,
    /// The maker's code, or 0.
    pub fault: u8,
    /// The dice inside, in either order. One that cannot be read just now is 0.
    pub serials: [u64; 2],
    pub is_emulated: bool,
}

/// How far the last pop has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Idle,
    Throwing,
    Read { readings: [Reading; 2] },
}

/// One die at rest, as the hardware saw it. Nothing here has been checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Reading {
    pub serial: u64,
    /// By each of the two readers; 0 where one saw nothing.
    pub faces: [u8; 2],
    pub lie: Lie,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lie {
    Flat,
    Cocked,
    Stacked,
    /// The door opened, or a fault came, before the die had been read.
    Disturbed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoRoll {
    Cocked,
    Stacked,
    Disturbed,
    Unread,
    ReadersDisagree,
    /// These are not the dice on record.
    Strangers,
}

impl Reading {
    fn face(self) -> Result<Face, NoRoll> {
        match (self.lie, self.faces.map(Face::new)) {
            (Lie::Cocked, _) => Err(NoRoll::Cocked),
            (Lie::Stacked, _) => Err(NoRoll::Stacked),
            (Lie::Disturbed, _) => Err(NoRoll::Disturbed),
            (Lie::Flat, [Some(one), Some(other)]) if one == other => Ok(one),
            (Lie::Flat, [Some(_), Some(_)]) => Err(NoRoll::ReadersDisagree),
            (Lie::Flat, _) => Err(NoRoll::Unread),
        }
    }
}

impl std::fmt::Display for NoRoll {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Cocked => "a die was cocked",
            Self::Stacked => "the dice were stacked",
            Self::Disturbed => "the dice were disturbed",
            Self::Unread => "a die could not be read",
            Self::ReadersDisagree => "the two readers disagreed",
            Self::Strangers => "the dice were not this dome's",
        })
    }
}

/// The first die is the one with the lower serial, wherever it fell, so statistics follow the die.
pub(super) fn roll(mut readings: [Reading; 2], serials: [u64; 2]) -> Result<Dice, NoRoll> {
    readings.sort_by_key(|reading| reading.serial);
    let dice = Dice { first: readings[0].face()?, second: readings[1].face()? };
    match readings.map(|reading| reading.serial) {
        [0, _] => Err(NoRoll::Unread),
        read if read == serials => Ok(dice),
        _ => Err(NoRoll::Strangers),
    }
}

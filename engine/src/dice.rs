//! Faces, throws and totals.

use std::{fmt, str::FromStr};

use crate::{Odds, Unreadable, ids::debug_as_display};

/// One die's upper face, 1 to 6.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Face(u8);

impl Face {
    pub const ALL: [Self; 6] = [Self(1), Self(2), Self(3), Self(4), Self(5), Self(6)];

    pub fn new(pips: u8) -> Option<Self> {
        (1..=6).contains(&pips).then_some(Self(pips))
    }

    pub fn get(self) -> u8 {
        self.0
    }
}

impl FromStr for Face {
    type Err = Unreadable;

    fn from_str(text: &str) -> Result<Self, Unreadable> {
        let face = text.parse().ok().and_then(Self::new);
        face.ok_or_else(|| Unreadable(format!("{text:?} is not a face; a die shows 1 to 6")))
    }
}

/// A throw, first die first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Dice {
    pub first: Face,
    pub second: Face,
}

impl Dice {
    /// The 36 throws, all equally likely.
    pub fn all() -> impl Iterator<Item = Self> {
        Face::ALL.into_iter().flat_map(|first| Face::ALL.map(|second| Self { first, second }))
    }

    pub fn total(self) -> Total {
        Total(self.first.0 + self.second.0)
    }

    pub fn is_pair(self) -> bool {
        self.first == self.second
    }
}

impl fmt::Display for Dice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.first.0, self.second.0)
    }
}

/// The sum of two faces, 2 to 12.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Total(u8);

impl Total {
    pub const SEVEN: Self = Self(7);

    pub fn new(total: u8) -> Option<Self> {
        (2..=12).contains(&total).then_some(Self(total))
    }

    pub fn get(self) -> u8 {
        self.0
    }

    pub fn number(self) -> Option<Number> {
        Number::new(self.0)
    }
}

impl fmt::Display for Total {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Total {
    type Err = Unreadable;

    fn from_str(text: &str) -> Result<Self, Unreadable> {
        let total = text.parse().ok().and_then(Self::new);
        total.ok_or_else(|| Unreadable(format!("{text:?} is not a total; two dice make 2 to 12")))
    }
}

/// A total other than seven: one that can have a box on the layout.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(u8);

impl Number {
    pub fn new(total: u8) -> Option<Self> {
        ((2..=12).contains(&total) && total != 7).then_some(Self(total))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (2..=12).filter_map(Self::new)
    }

    pub fn get(self) -> u8 {
        self.0
    }

    pub fn total(self) -> Total {
        Total(self.0)
    }

    /// The fair price of this number before a seven.
    pub fn true_odds(self) -> Odds {
        Odds::against_seven(6 - self.0.abs_diff(7))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Number {
    type Err = Unreadable;

    fn from_str(text: &str) -> Result<Self, Unreadable> {
        let number = text.parse().ok().and_then(Self::new);
        number.ok_or_else(|| {
            Unreadable(format!("{text:?} is not a number from 2 to 12 other than 7"))
        })
    }
}

debug_as_display!(Dice, Total, Number);

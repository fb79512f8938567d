//! The streak tracker and its bets: All Small, All Tall and Make Em All.

use std::fmt;

use super::Fate;
use crate::{Dice, Number, Odds, Spot, Total};

/// The numbers rolled since the last seven.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Streak(u16);

impl Streak {
    const SMALL: u16 = 0b0_0000_0111_1100;
    const TALL: u16 = 0b1_1111_0000_0000;

    pub fn is_fresh(self) -> bool {
        self.0 == 0
    }

    pub fn numbers(self) -> impl Iterator<Item = Number> {
        Number::all().filter(move |number| self.0 & (1 << number.get()) != 0)
    }

    #[must_use]
    pub(crate) fn after(self, dice: Dice) -> Self {
        match dice.total() {
            Total::SEVEN => Self::default(),
            total => Self(self.0 | (1 << total.get())),
        }
    }

    /// The part of the streak that counts towards a bet on `spot`.
    #[must_use]
    pub(crate) fn towards(self, spot: Spot) -> Self {
        Self(self.0 & Self::needed_by(spot).0)
    }

    fn needed_by(spot: Spot) -> Self {
        Self(match spot {
            Spot::Small => Self::SMALL,
            Spot::Tall => Self::TALL,
            Spot::All => Self::SMALL | Self::TALL,
            _ => 0,
        })
    }
}

impl FromIterator<Number> for Streak {
    fn from_iter<I: IntoIterator<Item = Number>>(numbers: I) -> Self {
        Self(numbers.into_iter().fold(0, |lit, number| lit | (1 << number.get())))
    }
}

impl fmt::Debug for Streak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.numbers()).finish()
    }
}

pub(super) fn settle(spot: Spot, dice: Dice, streak: Streak, pays: Option<Odds>) -> Fate {
    if dice.total() == Total::SEVEN {
        Fate::Loses
    } else if streak.after(dice).towards(spot) == Streak::needed_by(spot) {
        Fate::wins(pays)
    } else {
        Fate::Rides
    }
}

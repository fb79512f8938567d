//! Races between a number and the seven: place, buy, lay, Big 6 and Big 8.

use super::Fate;
use crate::{Dice, Odds, Total};

pub(super) fn before_seven(number: Total, dice: Dice, pays: Option<Odds>) -> Fate {
    match dice.total() {
        total if total == number => Fate::wins(pays),
        Total::SEVEN => Fate::Loses,
        _ => Fate::Rides,
    }
}

pub(super) fn seven_before(number: Total, dice: Dice, pays: Option<Odds>) -> Fate {
    match dice.total() {
        total if total == number => Fate::Loses,
        Total::SEVEN => Fate::wins(pays),
        _ => Fate::Rides,
    }
}

//! Hardways: a total as a pair, before it comes easy or a seven does.

use super::Fate;
use crate::{Dice, HardNumber, Odds, Total};

pub(super) fn settle(number: HardNumber, dice: Dice, pays: Option<Odds>) -> Fate {
    let hit = dice.total() == number.total();
    if hit && dice.is_pair() {
        Fate::wins(pays)
    } else if hit || dice.total() == Total::SEVEN {
        Fate::Loses
    } else {
        Fate::Rides
    }
}

//! The puck, and the bets that follow a point: pass, come, their Don't sides and odds.

use super::{
    Fate,
    numbers::{before_seven, seven_before},
};
use crate::{Dice, Number, Spot, Total, rules::Rules};

pub(super) fn puck(point: Option<Number>, dice: Dice, rules: &Rules) -> Option<Number> {
    let total = dice.total();
    match point {
        None => total.number().filter(|&number| rules.is_point(number)),
        Some(point) if total == point.total() || total == Total::SEVEN => None,
        still => still,
    }
}

pub(super) fn settle_flat(spot: Spot, dice: Dice, point: Option<Number>, rules: &Rules) -> Fate {
    let pays = rules.pays(spot);
    match (spot, point) {
        (Spot::Pass, Some(own)) | (Spot::ComePoint(own), _) => {
            before_seven(own.total(), dice, pays)
        }
        (Spot::DontPass, Some(own)) | (Spot::DontComePoint(own), _) => {
            seven_before(own.total(), dice, pays)
        }
        _ => first_roll(spot, dice, rules),
    }
}

/// A flat bet's own come-out, whatever the puck says.
fn first_roll(spot: Spot, dice: Dice, rules: &Rules) -> Fate {
    if let Some(point) = puck(None, dice, rules) {
        return match spot {
            Spot::Come => Fate::Travels(Spot::ComePoint(point)),
            Spot::DontCome => Fate::Travels(Spot::DontComePoint(point)),
            _ => Fate::Rides,
        };
    }
    let with_the_dice = matches!(spot, Spot::Pass | Spot::Come);
    let total = dice.total();
    if !with_the_dice && rules.bar.contains(&total) {
        Fate::StandsOff
    } else if with_the_dice == rules.naturals.contains(&total) {
        Fate::wins(rules.pays(spot))
    } else {
        Fate::Loses
    }
}

pub(super) fn settle_odds(spot: Spot, dice: Dice, point: Option<Number>) -> Fate {
    match (spot, point) {
        (Spot::PassOdds, Some(own)) | (Spot::ComeOdds(own), _) => {
            before_seven(own.total(), dice, Some(own.true_odds()))
        }
        (Spot::DontPassOdds, Some(own)) | (Spot::DontComeOdds(own), _) => {
            seven_before(own.total(), dice, Some(own.true_odds().reversed()))
        }
        _ => Fate::Rides,
    }
}

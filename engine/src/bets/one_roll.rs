//! Bets that the next throw decides: the field, the centre bets and hops.

use super::Fate;
use crate::{Dice, Fraction, Hop, HornNumber, Spot, Total, payout::Price, rules::Rules};

pub(super) fn settle(spot: Spot, dice: Dice, rules: &Rules) -> Fate {
    let total = dice.total();
    let wins = match spot {
        Spot::Field => {
            return rules.field.get(&total).map_or(Fate::Loses, |&odds| Fate::Wins(odds.into()));
        }
        Spot::Horn | Spot::HornHigh(_) | Spot::CAndE => return settle_split(spot, dice, rules),
        Spot::AnySeven => total == Total::SEVEN,
        Spot::AnyCraps | Spot::C => matches!(total.get(), 2 | 3 | 12),
        Spot::E => total.get() == 11,
        Spot::Single(number) => total == number.total(),
        _ => spot == Spot::Hop(Hop::of(dice)),
    };
    if wins { Fate::wins(rules.pays(spot)) } else { Fate::Loses }
}

/// The equal parts that a split bet stands for. A spot listed twice holds two of them.
pub(crate) fn parts(spot: Spot) -> impl Iterator<Item = Spot> {
    let (has_horn, others) = match spot {
        Spot::Horn => (true, [None, None]),
        Spot::HornHigh(high) => (true, [Some(Spot::Single(high)), None]),
        Spot::CAndE => (false, [Some(Spot::AnyCraps), HornNumber::new(11).map(Spot::Single)]),
        _ => (false, [None, None]),
    };
    HornNumber::all()
        .filter(move |_| has_horn)
        .map(Spot::Single)
        .chain(others.into_iter().flatten())
}

fn settle_split(spot: Spot, dice: Dice, rules: &Rules) -> Fate {
    let (mut whole, mut winning, mut odds) = (0, 0, None);
    for part in parts(spot) {
        whole += 1;
        if let Fate::Wins(price) = settle(part, dice, rules) {
            winning += 1;
            odds = Some(price.odds);
        }
    }
    odds.map_or(Fate::Loses, |odds| {
        Fate::Wins(Price { odds, share: Fraction::reduced(winning, whole) })
    })
}

//! What one throw does to one bet. Each family of bets has a file.

mod bonus;
mod hardways;
mod line;
mod numbers;
mod one_roll;

pub use bonus::Streak;
pub(crate) use one_roll::parts;

use crate::{Dice, Number, Odds, Spot, payout::Price, rules::Rules};

/// The puck and the streak tracker: all that a bet needs to know of earlier throws.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Situation {
    pub point: Option<Number>,
    pub streak: Streak,
}

impl Situation {
    #[must_use]
    pub fn after(self, dice: Dice, rules: &Rules) -> Self {
        Self { point: line::puck(self.point, dice, rules), streak: self.streak.after(dice) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Rides,
    Travels(Spot),
    Wins(Price),
    Loses,
    /// Nobody wins, and the stake goes back.
    StandsOff,
}

impl Fate {
    /// `pays` is `None` only for a spot that the rules do not offer, where no stack can stand.
    fn wins(pays: Option<Odds>) -> Self {
        pays.map_or(Self::StandsOff, |odds| Self::Wins(odds.into()))
    }
}

/// The fate of a working bet on `spot`, judged from the situation before the throw.
pub(crate) fn settle(spot: Spot, dice: Dice, before: Situation, rules: &Rules) -> Fate {
    use Spot::*;
    let pays = rules.pays(spot);
    match spot {
        Pass | Come | ComePoint(_) | DontPass | DontCome | DontComePoint(_) => {
            line::settle_flat(spot, dice, before.point, rules)
        }
        PassOdds | DontPassOdds | ComeOdds(_) | DontComeOdds(_) => {
            line::settle_odds(spot, dice, before.point)
        }
        Place(number) | Buy(number) => numbers::before_seven(number.total(), dice, pays),
        Big(number) => numbers::before_seven(number.total(), dice, pays),
        Lay(number) => numbers::seven_before(number.total(), dice, pays),
        Hard(number) => hardways::settle(number, dice, pays),
        Field | AnySeven | AnyCraps | Single(_) | Horn | HornHigh(_) | CAndE | C | E | Hop(_) => {
            one_roll::settle(spot, dice, rules)
        }
        Small | Tall | All => bonus::settle(spot, dice, before.streak, pays),
    }
}

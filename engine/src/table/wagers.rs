//! Putting chips on one spot, taking them off, and turning a stack on or off.
//!
//! The order of the checks is a promise: a refusal is the first code that applies.

use super::{Event, Mode, Refusal, seats::Turn};
use crate::{Cents, Spot};

impl Turn<'_> {
    pub(super) fn bet(&mut self, spot: Spot, amount: Cents) -> Result<(), Refusal> {
        let cost = self.place(spot, amount)?;
        self.check_covered(cost)
    }

    /// Adds to a stack if everything but credit allows it, and gives the cost.
    pub(super) fn place(&mut self, spot: Spot, amount: Cents) -> Result<Cents, Refusal> {
        let offer = self.table.rules.offer(spot).filter(|_| !spot.is_travelled());
        let offer = offer.ok_or(Refusal::NotOffered)?;
        self.check_amount(amount)?;
        Refusal::WrongPhase.when(!self.is_open(spot))?;
        let flat = spot.flat().map(|flat| self.player.stake(flat));
        Refusal::NoFlatBet.when(flat == Some(Cents::ZERO))?;

        let stack = self.player.stack(spot);
        let stake = stack.stake + amount;
        Refusal::BelowMinimum.when(stake < offer.min)?;
        let over_cap = flat.is_some_and(|flat| self.is_over_cap(spot, stake, flat));
        Refusal::AboveMaximum.when(stake > offer.max || over_cap)?;

        let commission = offer.placing_commission(stake) - stack.commission;
        self.events.push(Event::Placed { session: self.session, spot, amount, commission });
        Ok(amount + commission)
    }

    pub(super) fn check_covered(&self, cost: Cents) -> Result<(), Refusal> {
        Refusal::InsufficientCredit.when(cost > self.player.credit)
    }

    pub(super) fn take(&mut self, spot: Spot, amount: Option<Cents>) -> Result<(), Refusal> {
        let stack = self.player.stacks.get(&spot).ok_or(Refusal::NoSuchBet)?;
        Refusal::Contract.when(self.table.is_locked(spot))?;
        let odds = spot.odds().filter(|odds| self.player.stacks.contains_key(odds));
        let Some(amount) = amount.filter(|&amount| amount != stack.stake) else {
            for spot in odds.into_iter().chain([spot]) {
                self.take_down(spot);
            }
            return Ok(());
        };

        self.check_amount(amount)?;
        Refusal::BadAmount.when(amount > stack.stake)?;
        let offer = self.table.rules.offer(spot).ok_or(Refusal::NotOffered)?;
        let left = stack.stake - amount;
        Refusal::BelowMinimum.when(left < offer.min)?;
        let over_cap =
            odds.is_some_and(|odds| self.is_over_cap(odds, self.player.stake(odds), left));
        Refusal::AboveMaximum.when(over_cap)?;

        let commission = stack.commission - offer.placing_commission(left);
        self.events.push(Event::Taken { session: self.session, spot, amount, commission });
        Ok(())
    }

    /// Takes a whole stack off, and gives what that returns to credit.
    pub(super) fn take_down(&mut self, spot: Spot) -> Cents {
        let stack = self.player.stack(spot);
        let (amount, commission) = (stack.stake, stack.commission);
        self.events.push(Event::Taken { session: self.session, spot, amount, commission });
        amount + commission
    }

    pub(super) fn set_mode(&mut self, spot: Spot, mode: Mode) -> Result<(), Refusal> {
        Refusal::NoSuchBet.when(!self.player.stacks.contains_key(&spot))?;
        Refusal::NotSwitchable.when(!spot.is_switchable())?;
        self.events.push(Event::ModeSet { session: self.session, spot, mode });
        Ok(())
    }

    fn check_amount(&self, amount: Cents) -> Result<(), Refusal> {
        Refusal::BadAmount
            .when(!amount.is_positive() || !amount.is_multiple_of(self.table.rules.unit))
    }

    /// Whether a stack on `spot` can go up or grow at this stage of the hand.
    fn is_open(&self, spot: Spot) -> bool {
        match spot {
            Spot::Pass | Spot::DontPass => self.table.point.is_none(),
            Spot::Come | Spot::DontCome | Spot::PassOdds | Spot::DontPassOdds => {
                self.table.point.is_some()
            }
            _ => !spot.is_bonus() || self.table.streak.is_fresh(),
        }
    }

    /// Odds taken are capped by their stake, and odds laid by what they would win.
    fn is_over_cap(&self, odds: Spot, stake: Cents, flat: Cents) -> bool {
        let point = match odds {
            Spot::ComeOdds(own) | Spot::DontComeOdds(own) => Some(own),
            _ => self.table.point,
        };
        let points = &self.table.rules.points;
        let Some((point, &multiple)) = point.and_then(|point| Some((point, points.get(&point)?)))
        else {
            return true;
        };
        let cap = flat.times(multiple.into());
        if matches!(odds, Spot::PassOdds | Spot::ComeOdds(_)) {
            return stake > cap;
        }
        let laid = point.true_odds().reversed();
        stake.times(laid.wins().into()) > cap.times(laid.per().into())
    }
}

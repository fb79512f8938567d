//! A round, as one line of steps through a table's log and its dome's.

use boxman_engine::{
    Dice, Hash, LogName, Round, dome,
    table::{CloseCause, Event},
};

use super::{Model, Party};
use crate::{
    Seen,
    failure::{Checked, require},
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    #[default]
    Betting,
    /// By the entry with this hash.
    Closed(Hash),
    Asked(Hash),
    /// With no dice, by a void.
    Ended(Option<Dice>),
    Settling,
}

impl Model {
    fn step(&mut self, number: usize, round: Round, from: Stage, to: Stage) -> Checked {
        let cabinet = &mut self.cabinets[number];
        let (now, stage) = (cabinet.round, cabinet.stage);
        require!(
            (now, stage) == (round.0, from),
            OneThrow,
            "round {round} went from {from:?} to {to:?}, but round {now} was at {stage:?}"
        );
        cabinet.stage = to;
        self.between_steps.extend([Party::Table(number), Party::Dome]);
        Ok(())
    }

    pub(super) fn at_dome(&mut self, number: usize, events: &[dome::Event]) -> Checked {
        events.iter().try_for_each(|event| match *event {
            dome::Event::Requested { ref close } => self.step(
                number,
                close.round,
                Stage::Closed(close.entry),
                Stage::Asked(close.entry),
            ),
            dome::Event::Landed { round, close, dice } => {
                self.step(number, round, Stage::Asked(close), Stage::Ended(Some(dice)))
            }
            dome::Event::Voided { round, close } => {
                self.step(number, round, Stage::Asked(close), Stage::Ended(None))
            }
            _ => Ok(()),
        })
    }

    pub fn may_throw(&self, dome: &LogName, round: Round) -> Checked {
        let cabinet = &self.cabinets[self.find(dome.as_str())?];
        let (now, stage) = (cabinet.round, cabinet.stage);
        let is_asked = now == round.0 && matches!(stage, Stage::Asked(_));
        require!(is_asked, OneThrow, "{dome} threw for round {round}, with {now} at {stage:?}");
        Ok(())
    }

    pub(super) fn follow_round(&mut self, number: usize, entry: Hash, event: &Event) -> Checked {
        use Event::*;
        let cabinet = &mut self.cabinets[number];
        let stage = cabinet.stage;
        match *event {
            Placed { .. } | Taken { .. } | ModeSet { .. } | SwitchSet { .. } | Refunded { .. } => {
                require!(stage == Stage::Betting, ClosedBets, "{event:?} came at {stage:?}")
            }
            Won { .. } | Lost { .. } | Returned { .. } | Travelled { .. } => {
                require!(stage == Stage::Settling, OneThrow, "{event:?} came at {stage:?}")
            }
            BetsClosed { round, cause } => {
                self.seen.extend((cause == CloseCause::Timer).then_some(Seen::TimerRoll));
                self.step(number, round, Stage::Betting, Stage::Closed(entry))?;
            }
            Rolled { round, dice, point, .. } => {
                (cabinet.rolls, cabinet.has_point) = (cabinet.rolls + 1, point.is_some());
                self.seen.push(Seen::Roll);
                self.step(number, round, Stage::Ended(Some(dice)), Stage::Settling)?;
            }
            Voided { round } => {
                cabinet.voided.insert(round.0);
                self.seen.push(Seen::VoidRound);
                self.step(number, round, Stage::Ended(None), Stage::Settling)?;
            }
            BettingOpened { round } => {
                cabinet.round += 1;
                self.step(number, round, Stage::Settling, Stage::Betting)?;
            }
            PuckReset => cabinet.has_point = false,
            _ => {}
        }
        Ok(())
    }
}

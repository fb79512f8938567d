//! Pausing and closing a table, and changing its rules, without cutting a hand short.

use std::sync::Arc;

use super::{Event, Refusal, Rejection, Table, round::pay_departed};
use crate::{
    Cents, Spot,
    orders::{Approval, TableOrder},
    rules::Rules,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Open,
    /// No bet, roll or money in. Players can still take bets down and cash out.
    Paused,
    /// The bets under way are being played out.
    Closing,
    /// As paused, with nothing on the layout.
    Closed,
}

impl Table {
    /// Whether the layout has to empty before the table can close or take new pays.
    pub fn is_draining(&self) -> bool {
        self.status == Status::Closing || self.next_pays().is_some()
    }

    pub fn next_pays(&self) -> Option<&Arc<Rules>> {
        self.next_rules.as_ref().filter(|next| !next.pays_as(&self.rules))
    }

    /// Whether past throws have made a stack on `spot` worth more or less than its stake. Any other
    /// can be handed back with no gain or loss to anyone.
    fn is_under_way(&self, spot: Spot) -> bool {
        match spot {
            Spot::DontPass => self.point.is_some(),
            Spot::DontComePoint(_) => true,
            _ => self.is_locked(spot),
        }
    }

    pub(super) fn is_change_due(&self) -> bool {
        let mut spots = self.players.values().flat_map(|player| player.stacks.keys());
        let is_ready = match self.is_draining() {
            true => self.voiding || !spots.any(|&spot| self.is_under_way(spot)),
            false => self.next_rules.is_some(),
        };
        is_ready && self.close.is_none()
    }

    pub(super) fn set_status(&self, status: Status) -> Result<Vec<Event>, Rejection> {
        match (self.status, status) {
            (now, wanted) if now == wanted => Err(Rejection::AlreadyDone),
            (Status::Closed, Status::Closing) => Err(Rejection::AlreadyDone),
            (Status::Closed, Status::Paused) => Err(Refusal::Closed.into()),
            (_, Status::Closed) => Err(Refusal::WrongPhase.into()),
            // Two people have ordered the close that is under way, so one cannot call it off.
            (Status::Closing, _) if self.voiding => Err(Refusal::Closed.into()),
            _ => Ok(vec![Event::StatusSet { status }]),
        }
    }

    pub(super) fn obey(
        &self,
        approval: &Approval,
        order: &TableOrder,
    ) -> Result<Vec<Event>, Rejection> {
        if approval.number <= self.last_approval {
            return Err(Rejection::AlreadyDone);
        } else if approval.asked_by == approval.approved_by {
            return Err(Rejection::OnePerson);
        }
        let mut events = vec![Event::Ordered { approval: approval.clone() }];
        match *order {
            TableOrder::ChangeRules { ref rules, voids } => {
                events.push(Event::RulesScheduled { rules: rules.clone() });
                // New limits alone are no reason to void a bet.
                events.extend((voids && !rules.pays_as(&self.rules)).then_some(Event::VoidOrdered));
            }
            TableOrder::VoidAndClose => {
                events.extend([Event::StatusSet { status: Status::Closing }, Event::VoidOrdered])
            }
        }
        Ok(events)
    }

    pub(super) fn complete_change(&self) -> Result<Vec<Event>, Refusal> {
        Refusal::NothingToDo.when(!self.is_change_due())?;
        let mut events = Vec::new();
        if self.is_draining() {
            self.refund_all(&mut events);
            events.push(Event::PuckReset);
        }
        events.extend(self.next_rules.clone().map(|rules| Event::RulesChanged { rules }));
        if self.status == Status::Closing {
            events.push(Event::StatusSet { status: Status::Closed });
        }
        Ok(events)
    }

    fn refund_all(&self, events: &mut Vec<Event>) {
        let mut last_transfer = self.transfers_out;
        for (&session, player) in &self.players {
            events.extend(player.stacks.iter().map(|(&spot, stack)| Event::Refunded {
                session,
                spot,
                stake: stack.stake,
                commission: stack.commission,
            }));
            if !player.seated {
                let amount: Cents = player.credit + player.on_layout();
                events.extend(pay_departed(
                    session,
                    player,
                    amount,
                    Cents::ZERO,
                    &mut last_transfer,
                ));
            }
        }
    }
}

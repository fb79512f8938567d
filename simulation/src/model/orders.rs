//! Each approved order is obeyed once, by its own log, before the floor calls it delivered.

use boxman_engine::{
    floor::{Change, Event},
    orders::Approval,
};

use super::{Model, Party};
use crate::failure::{Checked, require};

pub(super) struct Order {
    proposal: u64,
    /// None is the cage.
    cabinet: Option<usize>,
    /// Once it has been obeyed or declined.
    is_declined: Option<bool>,
    pub is_delivered: bool,
}

impl Model {
    pub(super) fn at_floor(&mut self, events: &[Event]) -> Checked {
        for event in events {
            match *event {
                Event::Approved { proposal, ref approval, ref change } => {
                    let cabinet = match change {
                        Change::Table { table, .. } => Some(self.find(table.as_str())?),
                        Change::Cage { .. } => None,
                        _ => continue,
                    };
                    let order = Order { proposal, cabinet, is_declined: None, is_delivered: false };
                    self.orders.insert(approval.number, order);
                    self.between_steps.push(Party::Floor);
                }
                Event::Delivered { proposal, ref declined } => {
                    let answer = Some(declined.is_some());
                    let mut waiting = self.orders.values_mut().filter(|order| !order.is_delivered);
                    let order =
                        waiting.find(|it| (it.proposal, it.is_declined) == (proposal, answer));
                    require!(order.is_some(), Acknowledged, "its log never answered so: {event:?}");
                    order.into_iter().for_each(|order| order.is_delivered = true);
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn obey(
        &mut self,
        approval: &Approval,
        cabinet: Option<usize>,
        is_declined: bool,
    ) -> Checked {
        let order = self.orders.get_mut(&approval.number).filter(|order| order.cabinet == cabinet);
        let is_first = order.is_some_and(|order| order.is_declined.replace(is_declined).is_none());
        require!(is_first, Once, "{approval:?} was not waiting here");
        self.between_steps.push(Party::Floor);
        Ok(())
    }
}

//! Each cashier's shift: the cash taken and paid since their drawer was last balanced.

use std::collections::BTreeMap;

use boxman_engine::cage::Event;
use boxman_proto::{cache::row, v1};

use super::{Page, cents, over_or_short};
use crate::projections::List;

/// Where no drawer can be balanced, the gaming day ends every shift.
pub(super) fn book(
    shifts: &mut BTreeMap<String, v1::Shift>,
    last_over: &mut BTreeMap<String, i64>,
    balances_drawers: bool,
    day: u32,
    events: &[Event],
    page: &mut Page<'_>,
) {
    let entry = page.entry;
    let cashier = entry.actor.strip_prefix("staff:").unwrap_or(&entry.actor);
    let begin =
        || v1::Shift { cashier: cashier.into(), started: entry.time.0, ..Default::default() };
    for event in events {
        let (sum, amount): (fn(&mut v1::Shift) -> &mut i64, _) = match *event {
            Event::Deposited { amount, .. } => (|shift| &mut shift.deposits, amount),
            Event::Withdrawn { amount, .. } => (|shift| &mut shift.withdrawals, amount),
            Event::Cashed { ref voucher, .. } => {
                (|shift| &mut shift.vouchers, voucher.payout.amount)
            }
            Event::DrawerBalanced { opening, counted } => {
                let (opening, counted) = (opening.get(), counted.get());
                let balanced = Some(v1::cage_task::BalanceDrawer { opening, counted });
                let shift = v1::Shift { balanced, ..shifts.remove(cashier).unwrap_or_else(begin) };
                let over = counted - opening - shift.net();
                let text = format!("The drawer of {cashier} was {}", over_or_short(cents(over)));
                last_over.insert(cashier.into(), over);
                page.file_event("", row::Event { text, is_exception: over != 0, bill_box: None });
                page.file(List::Shifts, day, "", row::Kind::Shift(shift));
                continue;
            }
            Event::DayTurned { .. } if !balances_drawers => {
                for shift in std::mem::take(shifts).into_values() {
                    page.file(List::Shifts, day, "", row::Kind::Shift(shift));
                }
                continue;
            }
            _ => continue,
        };
        let shift = shifts.entry(cashier.into()).or_insert_with(begin);
        *sum(shift) += amount.get();
        shift.last_index = entry.at.index;
    }
}

//! The drawer report: each cashier's shift, against the cash that was counted at its end.

use boxman_engine::Cents;
use boxman_proto::{
    cache::row::{self, movement::Kind},
    v1::{
        self,
        report::{Row, Section},
    },
};

use super::{
    scope::Scope,
    sheet::{Filter, Made, by, cells, in_and_out, or_blank, plain, section, totalled},
    statement::sums,
};
use crate::{
    books::{balances, cents},
    projections::List,
};

const SHIFT: [&str; 11] = [
    "Cashier",
    "Started",
    "Ended",
    "$Deposits",
    "$Withdrawals",
    "$Vouchers cashed",
    "$Taken less paid",
    "$Opening cash",
    "$Expected",
    "$Counted",
    "$Over or short",
];

/// With no `cashier` it has everybody's, and how they add up to the cage's cash.
pub(super) fn drawers(scope: &Scope, cashier: &str, filter: &Filter) -> Made {
    let is_wanted = |login: &str| cashier.is_empty() || login == cashier;
    let ended = scope.projections.rows(List::Shifts, scope.first, scope.last).filter_map(|row| {
        let row::Kind::Shift(shift) = row.kind? else { return None };
        Some((shift, scope.time(row.time)))
    });
    let open = scope.open_shifts.iter().map(|shift| (shift.clone(), "Under way".into()));
    let shifts = ended.chain(open).filter(|(shift, _)| is_wanted(&shift.cashier));
    let shifts = shifts.map(|(shift, ended)| shift_row(scope, &shift, &ended));

    let moves = scope.movements(List::Till).filter(|(it, row)| {
        matches!(it.kind(), Kind::Deposit | Kind::Withdrawal | Kind::Voucher) && is_wanted(by(row))
    });
    let moves = moves.map(|(it, row)| {
        let [taken, paid] = in_and_out(cents(it.amount));
        plain(cells![scope.time(row.time), by(&row), it.what, or_blank(it.account), taken, paid])
    });
    let columns = ["Time", "Cashier", "What", "Account", "$Taken", "$Paid"];
    let mut sections = vec![
        totalled("Shifts", &SHIFT, shifts, filter),
        totalled("Movements", &columns, moves, filter),
    ];
    sections.extend(cashier.is_empty().then(|| cage_cash(scope)));
    let notes = [
        "A shift is listed whole under the day on which it ends, and under today until then. A movement is listed under its own day.",
        "Counted drop, corrections in cash and what attendants pay by hand pass through no drawer.",
    ];
    (sections, notes.map(String::from).into())
}

fn shift_row(scope: &Scope, shift: &v1::Shift, ended: &str) -> Row {
    let moved = [shift.deposits, shift.withdrawals, shift.vouchers, shift.net()].map(Some);
    let count = shift.balanced.map(|it| {
        let expected = it.opening + shift.net();
        [it.opening, expected, it.counted, it.counted - expected]
    });
    let amounts = moved.into_iter().chain(count.map_or([None; 4], |count| count.map(Some)));
    let mut cells = cells![shift.cashier, scope.time(shift.started), ended];
    cells.extend(amounts.map(|amount| or_blank(amount.map(cents))));
    Row { cells, flagged: count.is_some_and(|[.., over]| over != 0) }
}

fn cage_cash(scope: &Scope) -> Section {
    let cage = scope.cage();
    let [start, end]: [Cents; 2] = [cage.before, cage.after].map(|it| balances(&it).till.cash);
    let kinds = [Kind::Deposit, Kind::Withdrawal, Kind::Voucher, Kind::Count, Kind::Correction];
    let [deposits, withdrawals, vouchers, counted, corrections] =
        sums(scope.movements(List::Till).map(|(it, _)| it), kinds);
    let row = plain(cells![start, deposits, -withdrawals, -vouchers, counted, -corrections, end]);
    let columns = [
        "$At the start",
        "$Deposits",
        "$Withdrawals",
        "$Vouchers cashed",
        "$Counted drop",
        "$Corrections paid",
        "$At the end",
    ];
    section("The cage's cash, less its float", &columns, [row], &Filter::default())
}

//! The account statement: every movement of players' money, for all accounts or for one.

use boxman_engine::{Account, Cents, Day};
use boxman_proto::cache::row::{Movement, movement::Kind};

use super::{
    scope::{Scope, movement},
    sheet::{Filter, Made, cells, in_and_out, or_blank, plain, section, totalled},
};
use crate::{
    books::{balances, cents},
    projections::List,
};

/// What the movements of each kind come to. Money coming in is positive.
pub(super) fn sums<const N: usize>(
    movements: impl Iterator<Item = Movement>,
    kinds: [Kind; N],
) -> [Cents; N] {
    movements.fold([Cents::ZERO; N], |mut sums, movement| {
        if let Some(place) = kinds.iter().position(|&kind| kind == movement.kind()) {
            sums[place] += cents(movement.amount);
        }
        sums
    })
}

pub(super) fn statement(scope: &Scope, account: Option<Account>, filter: &Filter) -> Made {
    let own = |account, first, last| {
        scope.projections.statement(account, first, last).filter_map(movement)
    };
    let movements = || -> Box<dyn Iterator<Item = _>> {
        match account {
            Some(account) => Box::new(own(account, scope.first, scope.last)),
            None => Box::new(scope.movements(List::Accounts)),
        }
    };
    let start = match (account, scope.first.previous()) {
        (Some(account), Some(eve)) => {
            own(account, Day::default(), eve).map(|(it, _)| cents(it.amount)).sum()
        }
        (Some(_), None) => Cents::ZERO,
        (None, _) => balances(&scope.cage().before).accounts,
    };
    let kinds = [Kind::Deposit, Kind::Withdrawal, Kind::ToSeat, Kind::FromSeat, Kind::Correction];
    let sums @ [deposits, withdrawals, to_seats, from_seats, corrections] =
        sums(movements().map(|(it, _)| it), kinds);
    let end = start + sums.into_iter().sum();
    let summary =
        plain(cells![start, deposits, -withdrawals, -to_seats, from_seats, corrections, end]);
    let heads = [
        "$At the start",
        "$Deposits",
        "$Withdrawals",
        "$To seats",
        "$From seats",
        "$Corrections",
        "$At the end",
    ];

    let mut balance = start;
    let rows = movements().filter_map(|(it, row)| {
        balance += cents(it.amount);
        let [money_in, money_out] = in_and_out(cents(it.amount));
        let (time, owner) = (scope.time(row.time), or_blank(it.account));
        let staff = row.actor.strip_prefix("staff:").unwrap_or_default();
        let mut cells = cells![time, owner, it.what, row.table, staff, money_in, money_out];
        cells.extend(account.map(|_| balance.to_string()));
        scope.has(&row.table).then(|| plain(cells))
    });
    let mut columns = vec!["Time", "Account", "What", "Table", "By", "$In", "$Out"];
    columns.extend(account.map(|_| "$Balance"));
    let mut list = totalled("Movements", &columns, rows, filter);
    // Running balances do not add up to anything.
    if let Some(sum) =
        list.total.as_mut().filter(|_| account.is_some()).and_then(|it| it.cells.last_mut())
    {
        sum.clear();
    }
    let title = if account.is_some() { "The account" } else { "All accounts" };
    let note =
        "Money that is at a seat, as credit or bets, is not in the account until it comes back.";
    (vec![section(title, &heads, [summary], &Filter::default()), list], vec![note.into()])
}

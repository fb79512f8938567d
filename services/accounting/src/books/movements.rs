//! The lines of players' statements, and of the cage's cash.

use boxman_engine::{
    Account, Cents,
    cage::{Event, Payout},
    table::Purpose,
};
use boxman_proto::{
    Wire,
    cache::row::{self, movement::Kind},
};

use super::Page;
use crate::projections::List;

/// Money coming in is positive.
struct Line<'a> {
    kind: Kind,
    what: String,
    account: Option<Account>,
    table: &'a str,
    amount: Cents,
}

pub(super) fn file(day: u32, event: &Event, page: &mut Page<'_>) {
    let Some(Line { kind, what, account, table, amount }) = line(event) else { return };
    let movement = row::Kind::Movement(row::Movement {
        kind: kind.into(),
        what,
        account: account.to_wire(),
        amount: amount.get(),
    });
    if account.is_none() || matches!(kind, Kind::Deposit | Kind::Withdrawal) {
        page.file(List::Till, day, table, movement.clone());
    }
    if let Some(account) = account.filter(|_| amount != Cents::ZERO) {
        page.file_for(account, day, table, movement);
    }
}

fn line(event: &Event) -> Option<Line<'_>> {
    use Event::*;
    let line = |kind, what: &str, account, table, amount| {
        Some(Line { kind, what: what.into(), account, table, amount })
    };
    match event {
        &Deposited { account, amount } => line(Kind::Deposit, "Deposit", Some(account), "", amount),
        &Withdrawn { account, amount } => {
            line(Kind::Withdrawal, "Withdrawal", Some(account), "", -amount)
        }
        Reserved { transfer } => {
            let (account, table) = (Some(transfer.account()?), transfer.attempt.table.as_str());
            line(Kind::ToSeat, "To a seat", account, table, -transfer.amount)
        }
        Released { transfer, .. } => {
            let (account, table) = (Some(transfer.account()?), transfer.attempt.table.as_str());
            line(
                Kind::ToSeat,
                "Back from a seat that could not take it",
                account,
                table,
                transfer.amount,
            )
        }
        Credited { payout: Payout { table, seat, purpose, amount, patron, .. } } => {
            let what = match purpose {
                Purpose::CashOut => format!("Cash-out from seat {seat}"),
                Purpose::Claim => format!("Bets left behind at seat {seat}"),
            };
            line(Kind::FromSeat, &what, Some(patron.as_ref()?.account), table.as_str(), *amount)
        }
        Corrected { account, amount, reason } => {
            let amount = if account.is_some() { *amount } else { -*amount };
            line(Kind::Correction, &format!("Correction: {reason}"), *account, "", amount)
        }
        Cashed { voucher, .. } => {
            let what = format!("Voucher {}", voucher.serial);
            line(Kind::Voucher, &what, None, "", -voucher.payout.amount)
        }
        Counted { drop, counted } => {
            line(Kind::Count, "Count", None, drop.table.as_str(), counted.iter().copied().sum())
        }
        Recounted { table, was, counted, .. } => {
            line(Kind::Count, "Recount", None, table.as_str(), *counted - *was)
        }
        _ => None,
    }
}

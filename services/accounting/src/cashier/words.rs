//! What the cage tells staff and players, as sentences.

use boxman_engine::{
    Account, Cents,
    cage::{Event, Limits, Objection, Task},
};
use boxman_proto::v1::{self, claim, voucher_record::State};

use crate::books::cents;

/// What a task did, and the account that it concerned.
pub(super) fn of_task(task: &Task, events: &[Event]) -> (String, Option<Account>) {
    use Event::*;
    if let Some(objection) = Event::objection(events) {
        return (objection.to_string(), None);
    }
    match events.first() {
        Some(Cashed { voucher, account }) => (
            format!("Pay {} for voucher {}.", voucher.payout.amount.pretty(), voucher.serial),
            *account,
        ),
        Some(Reprinted { voucher }) => {
            (format!("Voucher {} is for its owner alone.", voucher.serial), None)
        }
        Some(&Opened { account }) => (format!("Account {account} is open."), Some(account)),
        Some(&Deposited { account, amount }) => {
            (format!("{} was added to the account.", amount.pretty()), Some(account))
        }
        Some(&Withdrawn { account, amount }) => {
            (format!("Pay {}.", amount.pretty()), Some(account))
        }
        Some(&PinReset { account }) => ("The account has its new PIN.".into(), Some(account)),
        Some(&Limited { account, limits }) => (of_limits(task, limits), Some(account)),
        Some(&Erased { account }) => ("The name and PIN are erased.".into(), Some(account)),
        Some(Counted { drop, counted }) => {
            let (total, metered) = (counted.iter().copied().sum::<Cents>(), drop.total());
            let mut said =
                format!("Counted {}; the meters say {}.", total.pretty(), metered.pretty());
            if total == metered && *counted != drop.metered {
                said += " The totals agree, but the boxes do not.";
            }
            (said, None)
        }
        Some(DrawerBalanced { counted, .. }) => {
            (format!("The shift has ended, with {} counted.", counted.pretty()), None)
        }
        _ => ("Done.".into(), None),
    }
}

fn of_limits(task: &Task, limits: Limits) -> String {
    match (task, limits.loss_today, limits.loss_from_tomorrow) {
        (Task::Exclude { until, .. }, ..) => {
            format!("The player is excluded from now. The first day back is {until}.")
        }
        (_, None, _) => "The account has no loss limit.".into(),
        (_, Some(today), Some(later)) if today == later => "The new limit holds from now.".into(),
        (_, Some(today), Some(_)) => {
            format!(
                "The higher loss limit holds from the next gaming day. Today's stays {}.",
                today.pretty()
            )
        }
        (_, Some(today), None) => {
            format!(
                "There is no loss limit from the next gaming day. Today's stays {}.",
                today.pretty()
            )
        }
    }
}

/// Why a voucher in this state met the objection.
pub(super) fn of_voucher(objection: Objection, state: State) -> String {
    String::from(match (objection, state) {
        (Objection::InUse, State::Outstanding) => "A seat is redeeming that voucher just now.",
        (Objection::InUse | Objection::NotOutstanding, State::Redeemed | State::Cashed) => {
            "That voucher has been paid already."
        }
        (Objection::NotOutstanding, State::Expired) => "That voucher has expired.",
        (Objection::NotOutstanding, State::Void) => "That voucher is void.",
        (Objection::NotOutstanding, State::Unspecified) => "There is no such voucher.",
        _ => return objection.to_string(),
    })
}

pub(super) fn of_claim(claim: &v1::Claim) -> String {
    let [amount, handpay] = [claim.amount, claim.handpay].map(|amount| cents(amount).pretty());
    let outcome = match (claim.state(), claim.amount > 0, claim.handpay > 0) {
        (claim::State::Riding | claim::State::Unspecified, ..) => {
            "are still riding. Keep it until the dice have decided them".into()
        }
        (claim::State::Lost, ..) => "lost, so it pays nothing".into(),
        (claim::State::Refunded, ..) => format!("were handed back, and came to {amount}"),
        (claim::State::Won, _, false) => format!("won, and came to {amount}"),
        (claim::State::Won, false, true) => {
            format!("won a handpay of {handpay}, which only an attendant can pay")
        }
        (claim::State::Won, true, true) => {
            format!(
                "won {amount}, and also a handpay of {handpay}, which only an attendant can pay"
            )
        }
    };
    format!("That claim ticket's bets {outcome}.")
}

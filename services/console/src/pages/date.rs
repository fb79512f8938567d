//! The date: whether each service believes its clock, confirming it, and going back from a wrong one.

use std::time::Duration;

use askama::Template;
use boxman_engine::{
    Day, LogName, Moment,
    floor::{Change, Kind, Permission, Standing},
};
use boxman_ledger::{Calendar, partitions_of};
use boxman_proto::v1::{self, keeper_client::KeeperClient, proposed_change};
use futures_util::future::join_all;
use tokio::time::timeout;

use super::proposals::{self, Effect};
use crate::{
    failure::{Failure, Reply},
    frame::Frame,
    show::{Figure, Words},
    visit::{Cookie, Visit},
};

const PATIENCE: Duration = Duration::from_secs(4);
/// Accounting has half a year of vouchers to look through.
const SEARCH_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Template)]
#[template(path = "date.html")]
struct Page {
    frame: Frame,
    date: Date,
    /// Each other service, and its clock if it answers.
    clocks: Vec<(String, Option<v1::ClockReading>)>,
    /// The open proposals of a date.
    proposals: Vec<u64>,
}

/// How the floor's date stands.
struct Date {
    clock: v1::ClockReading,
    /// By the clock of the floor's host.
    today: Day,
    asked_by: Option<String>,
    /// What a wrong date has done, in the form of [`Effect::changes`]. `None` if accounting is silent.
    harm: Option<Vec<(String, String, String)>>,
}

impl Date {
    async fn of(visit: &Visit, calendar: &Calendar) -> Reply<Self> {
        let v1::FloorDate { clock, asked_by } =
            visit.staff().get_date(visit.as_staff()).await?.into_inner();
        let clock = clock.unwrap_or_default();
        let today = calendar.day_of(Moment(clock.doubted.unwrap_or(clock.ledger)));
        let (mut cashier, request) =
            (visit.cashier(), v1::CheckTurnBackRequest { day: today.to_string() });
        let foreseen = timeout(SEARCH_PATIENCE, cashier.check_turn_back(request)).await;
        let harm = foreseen.ok().and_then(Result::ok).map(|it| harm(it.into_inner(), today));
        Ok(Self { clock, today, asked_by, harm })
    }

    fn needs_turn_back(&self) -> bool {
        let is_behind = self.clock.doubted.is_some_and(|host| host < self.clock.ledger);
        self.harm.as_ref().map_or(is_behind, |harm| !harm.is_empty())
    }
}

fn harm(foreseen: v1::CheckTurnBackResponse, today: Day) -> Vec<(String, String, String)> {
    let v1::CheckTurnBackResponse { day, closes, exclusions, vouchers, amount } = foreseen;
    // Tomorrow is only what follows an early close.
    if day <= today.next().to_string() && vouchers == 0 {
        return Vec::new();
    }
    let row = |what: String, now: &str, afterwards: &str| (what, now.into(), afterwards.into());
    let rows = [
        (day > today.to_string()).then(|| row("Gaming day".into(), &day, &today.to_string())),
        (closes > 0)
            .then(|| row(format!("{} from {today} on", closes.of("day")), "Closed", "Open")),
        (exclusions > 0).then(|| row(exclusions.of("self-exclusion"), "Ended", "In force")),
        (vouchers > 0).then(|| {
            row(
                format!("{}, worth {}", vouchers.of("voucher"), amount.money()),
                "Expired",
                "Payable",
            )
        }),
    ];
    rows.into_iter().flatten().collect()
}

/// As in "365 days ahead of the ledger".
fn gap(clock: &v1::ClockReading) -> String {
    let host = clock.doubted.unwrap_or(clock.ledger);
    let days = host.abs_diff(clock.ledger).saturating_add(43_200_000_000) / 86_400_000_000;
    format!(
        "{} {} the ledger",
        days.of("day"),
        if host < clock.ledger { "behind" } else { "ahead of" }
    )
}

pub async fn page(visit: Visit) -> Reply {
    let frame = Frame::new(&visit, "Date").await?;
    let tables = partitions_of(Kind::Table).into_iter();
    let has_tables = |name: &LogName| frame.floor.logs.values().any(|it| it.partition == *name);
    let tables =
        tables.filter(has_tables).map(|name| (name.as_str().title(), (visit.partitions)(&name)));
    let others =
        [("Accounting".into(), visit.accounting.clone()), ("Dice".into(), visit.dice.clone())];
    let clocks = join_all(others.into_iter().chain(tables).map(|(name, channel)| async move {
        let answer =
            timeout(PATIENCE, KeeperClient::new(channel).get_clock(v1::GetClockRequest {})).await;
        (name, answer.ok().and_then(Result::ok).map(tonic::Response::into_inner))
    }));
    let (date, clocks) = tokio::join!(Date::of(&visit, &frame.calendar), clocks);
    let open = frame.floor.proposals.values().filter(|it| it.standing == Standing::Open);
    let proposals =
        open.filter(|it| matches!(it.change, Change::Date { .. })).map(|it| it.number).collect();
    visit.show(&Page { frame, date: date?, clocks, proposals })
}

/// The date is typed from a calendar, so that nobody confirms a wrong clock without a look.
pub async fn propose(visit: Visit) -> Reply {
    let (typed, floor) = (visit.fields.day("date")?, visit.registry.current().await?.1);
    let calendar = Calendar::new(&floor.gaming_day)?;
    let clock =
        visit.staff().get_date(visit.as_staff()).await?.into_inner().clock.unwrap_or_default();
    let host = Moment(clock.doubted.unwrap_or(clock.ledger));
    if calendar.local(host).date() != typed.date() {
        return Err(Failure::unusable(format!(
            "The floor's clock does not say {typed}. If that is today's date, set the clock of the floor's host right."
        )));
    }
    let (day, turns_back) = (calendar.day_of(host).to_string(), visit.fields.has("turns_back"));
    if turns_back || floor.version.has_date_proposals() {
        let date = proposed_change::Date { day, turns_back };
        return proposals::propose(&visit, proposed_change::Kind::Date(date)).await;
    }
    let request = v1::ConfirmDateRequest { session: visit.session(), day };
    match visit.staff().confirm_date(request).await?.into_inner().asked_by {
        Some(_) => visit.done(
            "/date",
            "Nothing changes until a second person, a manager, gives the same date here.",
        ),
        None => believed(&visit),
    }
}

/// Every session is now days old. The pages' script would take a plain `/login` for a form that was not sent.
pub(super) fn believed(visit: &Visit) -> Reply {
    let done =
        visit.done("/login?again", "The date is confirmed. Everybody has to log in again.")?;
    Ok(visit.set(Cookie::Session, "", done))
}

pub(super) async fn effect(visit: &Visit, day: Day, turns_back: bool) -> Reply<Effect> {
    let calendar = Calendar::new(&visit.registry.current().await?.1.gaming_day)?;
    let (Date { clock, today, harm, .. }, mut effect) =
        (Date::of(visit, &calendar).await?, Effect::default());
    if today != day {
        effect.obstacle = Some(format!("By the floor's clock it is now gaming day {today}."));
    } else if clock.doubted.is_none() && !turns_back {
        effect.obstacle = Some("The date is no longer in doubt.".into());
    } else {
        let host = clock.doubted.unwrap_or(clock.ledger).time(&calendar);
        effect
            .remarks
            .push(format!("The floor's clock says {host}. Check that against a calendar."));
        effect.remarks.extend(clock.doubted.map(|_| {
            format!("That is {}. The ledger takes up the clock's date, and everybody has to log in again.", gap(&clock))
        }));
        effect.remarks.push(String::from(match (turns_back, &harm) {
            (false, _) => "The gaming day turns, and the vouchers and self-exclusions that have run out by then end.",
            (true, None) => "Accounting has not answered, so what this undoes cannot be shown.",
            (true, Some(_)) => "All that was recorded under a later day counts on this one. Vouchers and reports wait while accounting works its books out again. Afterwards, void any voucher that has been made good by a correction.",
        }));
        effect.changes = harm.filter(|_| turns_back).unwrap_or_default();
    }
    Ok(effect)
}

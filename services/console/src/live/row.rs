//! One table's line on the live floor, and what at it needs somebody.

use boxman_engine::{Cents, dome::Dome};
use boxman_ledger::Calendar;
use boxman_proto::{
    Wire,
    v1::{self, TableStatus},
};
use serde::Serialize;

use super::poll::{Heard, Known};
use crate::{
    pages::host::Link,
    show::{Figure, Words},
};

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Health {
    pub tilt: Option<String>,
    pub warning: Option<String>,
    /// How the dice service hears from the dome.
    pub link: &'static str,
}

impl Health {
    pub fn of(state: v1::DomeState) -> Self {
        let dome = match Dome::from_wire(state) {
            Ok(dome) => dome,
            Err(why) => return Self { tilt: Some(why.0), warning: None, link: "unknown" },
        };
        let warned = dome.monitor.gauges.iter().filter(|gauge| gauge.has_warned);
        let warned = Vec::from_iter(warned.map(|gauge| gauge.subject.to_string()));
        Self {
            tilt: dome.tilt(),
            warning: (!warned.is_empty()).then(|| warned.join(", ")),
            link: match (dome.is_silent, dome.sensors) {
                (true, _) => "lost",
                (false, Some(_)) => "linked",
                (false, None) => "software",
            },
        }
    }
}

/// What a table is doing, and the tone in which that is shown.
pub(crate) fn phase(view: &v1::TableView) -> (&'static str, &'static str) {
    match view.status() {
        _ if view.is_shut => ("Shut", "bad"),
        _ if view.tilt.is_some() => ("Tilted", "bad"),
        _ if view.outage.is_some() => ("Paused", "bad"),
        TableStatus::Unspecified => ("Unknown", "quiet"),
        TableStatus::Closed => ("Closed", "off"),
        TableStatus::Paused => ("Paused", "off"),
        TableStatus::Closing => ("Closing", "info"),
        TableStatus::Open if view.changing_pays => ("Changing pays", "info"),
        TableStatus::Open if view.bets_closed => ("Rolling", "good"),
        TableStatus::Open if view.seats.iter().all(|seat| !seat.taken) => ("Empty", "quiet"),
        TableStatus::Open if view.point.is_some() => ("Point on", "good"),
        TableStatus::Open => ("Come-out", "good"),
    }
}

/// The most pressing first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
enum Need {
    Ledger,
    Tilt,
    Outage,
    Handpay,
    Call,
    Link,
    Stale,
    Dice,
    Paper,
    Idle,
}

#[derive(Serialize)]
struct Alert {
    kind: Need,
    rank: u8,
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Row<'a> {
    table: &'a str,
    title: String,
    game: &'a str,
    phase: &'static str,
    tone: &'static str,
    point: Option<u32>,
    seats: Vec<&'static str>,
    taken: usize,
    credits: Cents,
    stakes: Cents,
    worst_case: Cents,
    handpays: Cents,
    rolls_an_hour: Option<u64>,
    dome: Option<&'a Health>,
    /// How many entries the last verified checkpoint covers.
    checkpoint: Option<u64>,
    is_stale: bool,
    alerts: Vec<Alert>,
}

fn cents(amount: i64) -> Cents {
    Cents::new(amount).unwrap_or_default()
}

fn seat_look(seat: &v1::table_view::Seat) -> &'static str {
    match seat {
        _ if seat.tilt.is_some() => "tilt",
        _ if seat.locked_up => "handpay",
        _ if seat.calling => "call",
        _ if seat.has_action => "betting",
        _ if seat.taken => "taken",
        _ => "free",
    }
}

impl<'a> Row<'a> {
    pub fn new(
        table: &'a str,
        heard: &'a Heard<v1::TableSurvey>,
        known: &'a Known,
        calendar: &Calendar,
    ) -> Self {
        let (survey, view) = (&heard.value, heard.value.view.as_ref());
        let seats = view.map_or(&[][..], |view| &view.seats);
        let (phase, tone) = view.map_or(("Unknown", "quiet"), phase);
        let verified = known.checkpoints.get(table);
        Self {
            table,
            title: table.title(),
            game: view.map_or("", |view| &view.game),
            phase,
            tone,
            point: view.and_then(|view| view.point),
            seats: seats.iter().map(seat_look).collect(),
            taken: seats.iter().filter(|seat| seat.taken).count(),
            credits: cents(survey.credits),
            stakes: cents(survey.stakes),
            worst_case: cents(survey.worst_case),
            handpays: survey.handpays.iter().map(|handpay| cents(handpay.amount)).sum(),
            rolls_an_hour: known.activity.value.get(table).map(|it| it.rolls_last_hour),
            dome: known.domes.value.get(table),
            checkpoint: verified.and_then(|it| it.good.as_ref()).map(|good| good.size),
            is_stale: heard.has_failed,
            alerts: alerts(table, heard, known, calendar),
        }
    }
}

fn alerts(
    table: &str,
    heard: &Heard<v1::TableSurvey>,
    known: &Known,
    calendar: &Calendar,
) -> Vec<Alert> {
    let mut alerts = Vec::new();
    let mut raise = |kind: Need, text: Option<String>| {
        alerts.extend(text.map(|text| Alert { kind, rank: kind as u8, text: text.capital() }));
    };
    let (view, dome) = (heard.value.view.as_ref(), known.domes.value.get(table));
    let fault = known.checkpoints.get(table).and_then(|it| it.fault.as_ref());
    raise(Need::Ledger, fault.map(|why| format!("bad checkpoint: {why}")));
    let dome_tilt = dome.and_then(|dome| dome.tilt.as_ref()).map(|why| format!("dome: {why}"));
    let (shut, tilt) = match view {
        Some(view) if view.is_shut => (view.tilt.clone(), None),
        _ => (None, view.and_then(|view| view.tilt.clone())),
    };
    raise(Need::Ledger, shut);
    raise(Need::Tilt, dome_tilt.or(tilt));
    raise(Need::Outage, view.and_then(|view| view.outage.clone()));
    for v1::table_view::Seat { seat, tilt, calling, warning, .. } in
        view.iter().flat_map(|it| &it.seats)
    {
        raise(Need::Tilt, tilt.as_ref().map(|why| format!("seat {seat}: {why}")));
        raise(Need::Paper, warning.as_ref().map(|why| format!("seat {seat}: {why}")));
        raise(Need::Call, calling.then(|| format!("seat {seat} is calling an attendant")));
    }
    for v1::Handpay { number, seat, amount, .. } in &heard.value.handpays {
        raise(
            Need::Handpay,
            Some(format!("seat {seat} is waiting for {}, No. {number}", amount.money())),
        );
    }
    let links = Link::all(heard.value.links.clone()).unwrap_or_default();
    let down = Vec::from_iter(links.iter().filter(|it| !it.is_up()).map(|it| it.seat.to_string()));
    let seats = if down.len() == 1 { "seat" } else { "seats" };
    raise(
        Need::Link,
        (!down.is_empty()).then(|| format!("the host is not heard at {seats} {}", down.join(", "))),
    );
    for Link { seat, .. } in links.iter().filter(|link| link.is_stuck(false)) {
        raise(
            Need::Call,
            Some(format!("seat {seat} is waiting for the host, and needs an attendant")),
        );
    }
    raise(Need::Stale, heard.silence(calendar).map(|since| format!("no answer {since}")));
    if let Some(Health { tilt: None, warning, link }) = dome {
        raise(Need::Dice, warning.as_ref().map(|what| format!("unusual rate of {what}")));
        raise(Need::Dice, (*link == "lost").then(|| "the dome's link is lost".into()));
    }
    for idle in known.activity.value.get(table).iter().flat_map(|it| &it.idle) {
        let (credit, since) = (idle.credit.money(), idle.since.clock(calendar));
        raise(Need::Idle, Some(format!("seat {} has {credit}, idle since {since}", idle.seat)));
    }
    alerts.sort_by_key(|alert| alert.kind);
    alerts
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Sums {
    tables: usize,
    playing: usize,
    pub stale: usize,
    seats: usize,
    taken: usize,
    credits: Cents,
    stakes: Cents,
    worst_case: Cents,
    handpays: Cents,
    rolls_an_hour: u64,
}

impl Sums {
    pub fn add(&mut self, row: &Row<'_>) {
        self.tables += 1;
        self.playing += usize::from(row.taken > 0);
        self.stale += usize::from(row.is_stale);
        self.seats += row.seats.len();
        self.taken += row.taken;
        self.credits += row.credits;
        self.stakes += row.stakes;
        self.worst_case += row.worst_case;
        self.handpays += row.handpays;
        self.rolls_an_hour += row.rolls_an_hour.unwrap_or(0);
    }
}

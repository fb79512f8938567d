//! Closing a gaming day, with what is still outstanding in view.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use boxman_engine::{Version, orders::CageOrder};
use boxman_proto::v1::{self, get_report_request::Kind};

use super::{corrections, counts};
use crate::{
    failure::{Failure, Reply},
    fields::parse,
    frame::Frame,
    report::Sheet,
    show::{Figure, Words, dollars},
    visit::Visit,
};

const RESULTS: [&str; 5] = ["Coin in", "Drop", "Win", "Hold on coin in", "Theoretical win"];
const OWED: [&str; 3] = ["Credits", "Bets still up", "Unpaid handpays"];

#[derive(Template)]
#[template(path = "day.html")]
struct Page {
    frame: Frame,
    /// The earliest that is open.
    day: String,
    today: String,
    performance: v1::Report,
    uncounted: usize,
    exceptions: v1::report::Section,
    /// The bill boxes and the drawers whose cash was not what it should have been.
    differences: Vec<Difference>,
    open_shifts: usize,
    days_ahead: u32,
    /// The tables that have not ended the day, though the cage has.
    behind: Vec<String>,
    /// The tables that the latest close went without, each with the first day that did.
    outstanding: BTreeMap<String, String>,
}

struct Difference {
    what: String,
    /// Dollars, as a report writes them.
    over: String,
    is_flagged: bool,
    /// For a box, the query that starts to put its count right.
    recount: Option<String>,
}

/// Each row of a report's first section, as these columns' cells and whether it is flagged.
fn rows<'a, const N: usize>(
    report: &'a v1::Report,
    names: [&'a str; N],
) -> impl Iterator<Item = ([&'a str; N], bool)> {
    report.sections.iter().take(1).flat_map(move |section| {
        let places = names.map(|name| section.columns.iter().position(|it| it.name == name));
        section.rows.iter().map(move |row| {
            let cell = |place: Option<usize>| row.cells.get(place?).map(String::as_str);
            (places.map(|place| cell(place).unwrap_or_default()), row.flagged)
        })
    })
}

fn differences(drop: &v1::Report, drawers: &v1::Report) -> Vec<Difference> {
    let boxes = rows(drop, ["Table", "Drop", "Seat", "Over or short"]);
    let boxes = boxes.map(|([table, number, seat, over], is_flagged)| Difference {
        what: format!("{}, drop {number}, seat {seat}", table.title()),
        recount: Some(format!("table={table}&number={number}&seat={seat}")),
        over: over.into(),
        is_flagged,
    });
    let drawers =
        rows(drawers, ["Cashier", "Over or short"]).map(|([cashier, over], is_flagged)| {
            Difference {
                what: format!("Drawer of {cashier}"),
                over: over.into(),
                is_flagged,
                recount: None,
            }
        });
    let mut all =
        Vec::from_iter(boxes.chain(drawers).filter(|it| !["", "0.00"].contains(&it.over.as_str())));
    all.sort_by_key(|it| !it.is_flagged);
    all
}

pub async fn page(visit: Visit) -> Reply {
    let activity = visit.reports().get_activity(v1::GetActivityRequest {}).await?.into_inner();
    let v1::Activity { open_from: day, day: today, days_ahead, behind, outstanding, .. } = activity;
    let period = v1::Period { day: day.clone(), ..Default::default() };
    let whole = |kind: Kind| {
        let (kind, period) = (kind.into(), Some(period.clone()));
        visit.whole_report(v1::GetReportRequest { kind, period, ..Default::default() })
    };
    let (performance, mut exceptions, drop, drawers, drops) = tokio::try_join!(
        visit.report(Kind::Performance, period.clone(), ""),
        visit.report(Kind::Exceptions, period.clone(), ""),
        whole(Kind::Drop),
        whole(Kind::Drawers),
        counts::drops(&visit),
    )?;
    let (frame, exceptions) = (Frame::new(&visit, "Day close").await?, exceptions.sections.pop());
    let (uncounted, exceptions) = (drops.drops.len(), exceptions.unwrap_or_default());
    let open_shifts =
        rows(&drawers, ["Ended"]).filter(|([ended], _)| *ended == "Under way").count();
    let differences = differences(&drop, &drawers);
    visit.show(&Page {
        frame,
        day,
        today,
        performance,
        uncounted,
        exceptions,
        differences,
        open_shifts,
        days_ahead,
        behind,
        outstanding,
    })
}

pub async fn close(visit: Visit) -> Reply {
    let (day, early) = (visit.fields.day("day")?.to_string(), visit.fields.has("early"));
    let request = v1::CloseDayRequest { actor: visit.actor(), day: day.clone(), early };
    visit.cashier().close_day(request).await?;
    visit.done(&format!("/reports/close?day={day}"), format!("Gaming day {day} is closed."))
}

pub async fn close_without(visit: Visit) -> Reply {
    let (day, reason) = (visit.fields.day("day")?, visit.fields.text("reason"));
    let tables = visit.fields.all("tables").map(|table| parse("tables", table));
    let tables = Vec::from_iter(tables.collect::<Reply<BTreeSet<_>>>()?);
    if tables.is_empty() {
        return Err(Failure::unusable("Tick each table that the day is to close without."));
    }
    corrections::propose(&visit, CageOrder::CloseWithout { day, tables, reason }).await
}

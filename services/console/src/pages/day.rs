//! Closing a gaming day, with what is still outstanding in view.

use askama::Template;
use boxman_proto::v1::{self, get_report_request::Kind};

use super::counts;
use crate::{failure::Reply, frame::Frame, report::Sheet, show::Figure, visit::Visit};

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
}

pub async fn page(visit: Visit) -> Reply {
    let activity = visit.reports().get_activity(v1::GetActivityRequest {}).await?.into_inner();
    let (day, today) = (activity.open_from, activity.day);
    let period = v1::Period { day: day.clone(), ..Default::default() };
    let (performance, mut exceptions, drops) = tokio::try_join!(
        visit.report(Kind::Performance, period.clone(), ""),
        visit.report(Kind::Exceptions, period, ""),
        counts::uncounted(&visit),
    )?;
    let (frame, exceptions) = (Frame::new(&visit, "Day close").await?, exceptions.sections.pop());
    let (uncounted, exceptions) = (drops.len(), exceptions.unwrap_or_default());
    visit.show(&Page { frame, day, today, performance, uncounted, exceptions })
}

pub async fn close(visit: Visit) -> Reply {
    let (day, early) = (visit.fields.day("day")?.to_string(), visit.fields.has("early"));
    let request = v1::CloseDayRequest { actor: visit.actor(), day: day.clone(), early };
    visit.cashier().close_day(request).await?;
    visit.done(&format!("/reports/close?day={day}"), format!("Gaming day {day} is closed."))
}

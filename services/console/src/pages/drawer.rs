//! A cashier's own drawer: the shift so far, and balancing it against the cash.

use askama::Template;
use boxman_engine::Version;
use boxman_proto::v1::{
    self,
    get_report_request::Kind,
    serve_request::{BalanceDrawer, Task},
};

use crate::{failure::Reply, frame::Frame, report::Sheet, show::Figure, visit::Visit};

#[derive(Template)]
#[template(path = "drawer.html")]
struct Page<'a> {
    frame: Frame,
    shift: v1::Shift,
    sheet: Sheet<'a>,
}

async fn shift(visit: &Visit) -> Reply<v1::Shift> {
    Ok(visit.cashier().get_shift(v1::GetShiftRequest { actor: visit.actor() }).await?.into_inner())
}

pub async fn page(visit: Visit) -> Reply {
    let (kind, period, cashier) =
        (Kind::Drawers.into(), Some(visit.fields.period()?), visit.actor());
    let request = v1::GetReportRequest { kind, period, cashier, ..Default::default() };
    let (shift, report) = tokio::try_join!(shift(&visit), visit.whole_report(request))?;
    let frame = Frame::new(&visit, &report.title).await?;
    visit.show(&Page { frame, shift, sheet: Sheet(&report) })
}

pub async fn balance(visit: Visit) -> Reply {
    let fields = &visit.fields;
    let (opening, counted) = (fields.amount("opening")?.get(), fields.amount("counted")?.get());
    let task = BalanceDrawer { opening, counted, last_index: fields.number("last")? };
    let served = visit.serve(Task::BalanceDrawer(task)).await?;
    visit.done("/drawer", visit.with_receipt("Drawer balanced", &served).await)
}

//! Vouchers at the cage. A validation number travels only in a form's body, never in an address.

use askama::Template;
use boxman_engine::floor::Permission;
use boxman_proto::v1::{
    self,
    find_voucher_request::By,
    get_report_request::Kind,
    serve_request::{CashVoucher, Reprint, Task},
    voucher_record::State,
};

use super::ticket::Ticket;
use crate::{
    failure::{Failure, Reply},
    fields::Fields,
    frame::Frame,
    report::Sheet,
    show::{Figure, Words},
    visit::Visit,
};

const LIABILITY: [&str; 5] =
    ["At the start", "Issued", "Redeemed at seats", "Cashed at the cage", "At the end"];

#[derive(Template)]
#[template(path = "vouchers.html")]
struct Page {
    frame: Frame,
    today: v1::Report,
    found: Option<Found>,
    /// If that is how it was found.
    number: Option<String>,
}

pub(super) struct Found {
    pub record: v1::VoucherRecord,
    pub voucher: v1::Voucher,
    pub payout: v1::Payout,
}

impl Found {
    /// A word and its tone.
    pub fn state(&self) -> (&'static str, &'static str) {
        match self.record.state() {
            State::Outstanding => ("Unpaid", "good"),
            State::Redeemed => ("Redeemed at a seat", "off"),
            State::Cashed => ("Cashed at the cage", "off"),
            State::Expired => ("Expired", "bad"),
            State::Void | State::Unspecified => ("Void", "bad"),
        }
    }

    fn is_unpaid(&self) -> bool {
        self.record.state() == State::Outstanding
    }
}

/// A serial is far shorter than a validation number, so one field takes either.
pub(super) fn asked_for(fields: &Fields) -> Reply<By> {
    let typed = fields.text("voucher");
    let is_serial = typed.bytes().filter(u8::is_ascii_digit).count() <= 10;
    Ok(if is_serial { By::Serial(fields.number("voucher")?) } else { By::ValidationNumber(typed) })
}

pub(super) async fn look_up(visit: &Visit, by: By) -> Reply<Found> {
    let request = v1::FindVoucherRequest { actor: visit.actor(), by: Some(by) };
    let record = visit.cashier().find_voucher(request).await?.into_inner();
    let voucher = record.voucher.clone().unwrap_or_default();
    Ok(Found { payout: voucher.payout.clone().unwrap_or_default(), voucher, record })
}

async fn show(visit: &Visit, found: Option<Found>, number: Option<String>) -> Reply {
    // Skipping every movement leaves only the summary.
    let request =
        v1::GetReportRequest { kind: Kind::Vouchers.into(), skip: u64::MAX, ..Default::default() };
    let today = visit.reports().get_report(request).await?.into_inner();
    visit.show(&Page { frame: Frame::new(visit, "Vouchers").await?, today, found, number })
}

pub async fn page(visit: Visit) -> Reply {
    show(&visit, None, None).await
}

pub async fn find(visit: Visit) -> Reply {
    let by = asked_for(&visit.fields)?;
    let number = if let By::ValidationNumber(number) = &by { Some(number.clone()) } else { None };
    show(&visit, Some(look_up(&visit, by).await?), number).await
}

pub async fn cash(visit: Visit) -> Reply {
    let account = visit.fields.given("account", Fields::number)?;
    let task = CashVoucher { validation_number: visit.fields.text("number"), account };
    visit.done("/vouchers", visit.serve(Task::CashVoucher(task)).await?.message)
}

pub async fn reprint(visit: Visit) -> Reply {
    let served =
        visit.serve(Task::Reprint(Reprint { serial: visit.fields.number("serial")? })).await?;
    let voucher = served.voucher.ok_or_else(|| Failure::unusable(served.message))?;
    visit.show(&Ticket { frame: Frame::new(&visit, "Reprinted voucher").await?, voucher })
}

//! Vouchers at the cage. A validation number travels only in a form's body, never in an address.

use askama::Template;
use boxman_devices::{Barcode, Slip};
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

const LIABILITY: [&str; 7] = [
    "At the start",
    "Issued",
    "Redeemed at seats",
    "Cashed at the cage",
    "Expired",
    "Voided",
    "At the end",
];

#[derive(Template)]
#[template(path = "vouchers.html")]
struct Page<'a> {
    frame: Frame,
    today: v1::Report,
    fields: &'a Fields,
    answer: Answer,
}

#[derive(Default)]
struct Answer {
    found: Option<Found>,
    /// If that is how it was found.
    number: Option<String>,
    /// Why it was not cashed or printed.
    problem: Option<String>,
    /// Those of the seat and time that were asked for.
    nearby: Option<Vec<Found>>,
}

pub(super) struct Found {
    pub record: v1::VoucherRecord,
    pub voucher: v1::Voucher,
    pub payout: v1::Payout,
}

impl Found {
    fn new(record: v1::VoucherRecord) -> Self {
        let voucher = record.voucher.clone().unwrap_or_default();
        Self { payout: voucher.payout.clone().unwrap_or_default(), voucher, record }
    }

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
    let unread =
        |_| Failure::unusable("That is neither a validation number of 18 digits nor a serial.");
    Ok(if is_serial {
        By::Serial(fields.number("voucher").map_err(unread)?)
    } else {
        By::ValidationNumber(typed)
    })
}

pub(super) async fn look_up(visit: &Visit, by: By) -> Reply<Found> {
    let request = v1::FindVoucherRequest { actor: visit.actor(), by: Some(by) };
    Ok(Found::new(visit.cashier().find_voucher(request).await?.into_inner()))
}

async fn page_of(visit: &Visit, answer: Answer) -> Reply<Page<'_>> {
    // Skipping every movement leaves only the summary.
    let request =
        v1::GetReportRequest { kind: Kind::Vouchers.into(), skip: u64::MAX, ..Default::default() };
    let today = visit.reports().get_report(request).await?.into_inner();
    Ok(Page { frame: Frame::new(visit, "Vouchers").await?, today, fields: &visit.fields, answer })
}

async fn nearby(visit: &Visit) -> Reply<Vec<Found>> {
    let zone = visit.registry.latest().await?.gaming_day.time_zone.clone();
    let time = visit.fields.moment("time", &zone)?.unwrap_or(visit.now());
    let (table, seat) = (visit.fields.table(), visit.fields.number("seat")?);
    let listed =
        visit.cashier().list_vouchers(v1::ListVouchersRequest { table, seat, time }).await?;
    Ok(listed.into_inner().vouchers.into_iter().map(Found::new).collect())
}

pub async fn page(visit: Visit) -> Reply {
    let nearby = if visit.fields.has("table") { Some(nearby(&visit).await?) } else { None };
    visit.show(&page_of(&visit, Answer { nearby, ..Answer::default() }).await?)
}

async fn card(visit: &Visit, by: By) -> Reply<Answer> {
    let number = if let By::ValidationNumber(number) = &by { Some(number.clone()) } else { None };
    Ok(Answer { found: Some(look_up(visit, by).await?), number, ..Answer::default() })
}

pub async fn find(visit: Visit) -> Reply {
    match card(&visit, asked_for(&visit.fields)?).await {
        Ok(answer) => visit.show(&page_of(&visit, answer).await?),
        Err(failure) => Err(handpay_slip(&visit).await.map_or(failure, Failure::unusable)),
    }
}

/// What there is to say if the number is that of a handpay's slip.
async fn handpay_slip(visit: &Visit) -> Option<String> {
    let digits = visit.fields.text("voucher").replace([' ', '-'], "");
    let (table, number) = Slip::handpay_of(Barcode::parse(&digits)?)?;
    let table = format!("table-{table}");
    let request = v1::GetTableRequest { table: table.clone(), session: None };
    let detail = visit.tables.table(&table).await.ok()?.get_table(request).await.ok()?;
    let standing = match detail.get_ref().handpays.iter().find(|it| it.number == number) {
        Some(it) => format!("An attendant pays its {} on that table's page", it.amount.money()),
        None => "Nothing is owed on it".into(),
    };
    Some(format!("That is the slip of handpay {number} at {}. {standing}", table.title()))
}

/// A voucher that is no longer unpaid is shown as it is now, with nothing left to press.
async fn refuse(visit: &Visit, by: By, failure: Failure) -> Reply {
    let answer = if failure.is_refusal() { card(visit, by).await.ok() } else { None };
    match answer.filter(|answer| answer.found.as_ref().is_some_and(|found| !found.is_unpaid())) {
        Some(answer) => {
            let answer = Answer { problem: Some(failure.message.clone()), ..answer };
            failure.show_in(visit, &page_of(visit, answer).await?)
        }
        None => Err(failure),
    }
}

pub async fn cash(visit: Visit) -> Reply {
    let (number, account) =
        (visit.fields.text("number"), visit.fields.given("account", Fields::number)?);
    match visit
        .serve(Task::CashVoucher(CashVoucher { validation_number: number.clone(), account }))
        .await
    {
        Ok(served) => visit.done("/vouchers", visit.with_receipt("Voucher cashed", &served).await),
        Err(failure) => refuse(&visit, By::ValidationNumber(number), failure).await,
    }
}

pub async fn reprint(visit: Visit) -> Reply {
    let serial = visit.fields.number("serial")?;
    let served = match visit.serve(Task::Reprint(Reprint { serial })).await {
        Ok(served) => served,
        Err(failure) => return refuse(&visit, By::Serial(serial), failure).await,
    };
    let voucher = served.voucher.ok_or_else(|| Failure::unusable(served.message))?;
    let problem = match visit.print_voucher(&voucher).await {
        Some(Ok(warning)) => {
            let notice =
                format!("Voucher {serial} is printed again, for its owner alone.{warning}");
            return visit.done("/vouchers", notice);
        }
        printed => printed.and_then(Result::err),
    };
    visit.show(&Ticket { frame: Frame::new(&visit, "Reprinted voucher").await?, voucher, problem })
}

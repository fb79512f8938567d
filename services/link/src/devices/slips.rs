//! The paper for a player who has left, and for a ticket of the casino's host.

use boxman_devices::{Barcode, Kind, Slip};
use boxman_proto::v1;
use boxman_sas::Ticket;
use jiff::{Timestamp, tz::TimeZone};

use crate::Place;

pub(super) fn machine(place: &Place) -> String {
    format!("{} SEAT {}", place.table, place.seat).replace('-', " ").to_uppercase()
}

pub(super) fn of_job(job: v1::PrintJob, place: &Place, is_reprint: bool) -> Vec<Slip> {
    let v1::Tickets { voucher, claim_number, property, time_zone, .. } =
        job.tickets.unwrap_or_default();
    // A cabinet may have no table of time zones.
    let zone = TimeZone::get(&time_zone).ok();
    let machine = machine(place) + if zone.is_some() { "" } else { " (TIMES IN UTC)" };
    let zone = zone.unwrap_or(TimeZone::UTC);
    let local = |micros| zone.to_datetime(Timestamp::from_microsecond(micros).unwrap_or_default());
    let blank = |kind| Slip { is_reprint, ..Slip::new(kind, &property, &machine, local(job.time)) };

    let voucher = voucher.map(|it| {
        let slip = Slip {
            barcode: Barcode::parse(&it.validation_number),
            cents: Some(it.amount.unsigned_abs()),
            time: local(it.issued),
            is_reprint: is_reprint || it.reprints > 0,
            ..blank(Kind::CashOut)
        };
        slip.numbered(it.serial).expiring(local(it.expires))
    });
    let claim = claim_number.map(|number| Slip {
        barcode: Barcode::parse(&number),
        note: "PAYS WHAT YOUR LAST BETS WIN".into(),
        serial: format!("SESSION {}", job.session),
        ..blank(Kind::Claim)
    });
    let table = place.table.as_str().rsplit('-').next().and_then(|it| it.parse().ok());
    let handpays = job.handpays.iter().map(|it| Slip {
        barcode: Slip::handpay_barcode(table.unwrap_or(0), it.number),
        cents: Some(it.amount.unsigned_abs()),
        note: "NOT A VOUCHER - SEE AN ATTENDANT".into(),
        serial: format!("HANDPAY # {}", it.number),
        ..blank(Kind::Handpay)
    });
    voucher.into_iter().chain(claim).chain(handpays).collect()
}

pub(super) fn of_host(ticket: Ticket, property: String, asset: u32) -> Slip {
    let Ticket { serial, barcode, amount, time, days, lines: [name, street, town], is_reprint } =
        ticket;
    let slip = Slip {
        place: [if name.is_empty() { property } else { name }, street, town],
        barcode: Some(barcode),
        cents: Some(amount),
        expiry: days.map_or("never".into(), |days| format!("{days} days")),
        is_reprint,
        ..Slip::new(Kind::CashOut, "", &format!("MACHINE# {asset}"), time)
    };
    // As the host sees it.
    slip.numbered(serial % 10_000)
}

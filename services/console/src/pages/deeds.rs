//! What staff do at a table. Each names its handpay, session, bill, drop or round, so none can happen twice.

use boxman_engine::{
    floor::Permission,
    settings::check_line,
    table::{Event, Refusal},
};
use boxman_proto::{
    read, tilts,
    v1::{
        self, TableStatus, attend_request::Deed, find_voucher_request::By,
        get_report_request::Kind, table_command as command,
    },
};

use super::table::{closing_words, dome_of};
use crate::{
    failure::{Failure, Reply},
    visit::Visit,
};

pub(super) async fn attend(visit: &Visit, deed: Deed) -> Reply<Vec<Event>> {
    let (table, mut wagering) = visit.table().await?;
    let request = v1::AttendRequest { table, actor: visit.actor(), deed: Some(deed) };
    Ok(read("events", wagering.attend(request).await?.into_inner().events)?)
}

fn done(visit: &Visit, notice: impl AsRef<str>) -> Reply {
    visit.done(&format!("/tables/{}", visit.fields.table()), notice)
}

fn reason(visit: &Visit) -> Reply<String> {
    let reason = visit.fields.text("reason");
    check_line("reason", &reason, 200).map(|()| reason).map_err(Failure::unusable)
}

pub async fn set_status(visit: Visit) -> Reply {
    let closing = closing_words(&*visit.registry.latest().await?);
    let choices = [
        ("open", (TableStatus::Open, "The table is open.")),
        ("pause", (TableStatus::Paused, "The table is paused. Players can still cash out.")),
        ("close", (TableStatus::Closing, closing)),
    ];
    let (status, notice) = visit.fields.choice("status", &choices)?;
    attend(&visit, Deed::SetStatus(command::SetStatus { status: status.into() })).await?;
    let (table, mut wagering) = visit.table().await?;
    let detail = wagering.get_table(v1::GetTableRequest { table, session: None }).await;
    let is_out = detail.is_ok_and(|it| it.into_inner().table.is_some_and(|it| it.outage.is_some()));
    let notice = match status {
        TableStatus::Open if is_out => "The table will open when the dice are back.",
        TableStatus::Paused if is_out => "The table will stay paused when the dice are back.",
        _ => notice,
    };
    done(&visit, notice)
}

pub async fn call_roll(visit: Visit) -> Reply {
    let ((table, mut wagering), round) = (visit.table().await?, visit.fields.number("round")?);
    let called = wagering.call_roll(v1::CallRollRequest { table, round, actor: visit.actor() });
    match read::<Option<Refusal>, _>("refusal", called.await?.into_inner().refusal)? {
        Some(refusal) => Err(Failure::unusable(match refusal {
            Refusal::NoAction => {
                "Nobody has a working bet, so there is nothing to roll for.".into()
            }
            Refusal::WrongRound => format!("Round {round} is over, and no other was rolled."),
            Refusal::BetsClosed => format!("The dice of round {round} have been called already."),
            Refusal::ChangingRules => "The table is in the middle of a change. Try again.".into(),
            other => other.sentence().to_owned(),
        })),
        None => done(&visit, format!("Round {round} has ended.")),
    }
}

pub async fn void_round(visit: Visit) -> Reply {
    let ((table, mut wagering), round) = (visit.table().await?, visit.fields.number("round")?);
    let (actor, reason) = (visit.actor(), reason(&visit)?);
    wagering.void_round(v1::VoidRoundRequest { table, round, actor, reason }).await?;
    done(&visit, format!("Round {round} is void, and every bet is as it was."))
}

pub async fn tilt_seat(visit: Visit) -> Reply {
    let (seat, reason) = (visit.fields.number("seat")?, reason(&visit)?);
    attend(&visit, Deed::TiltSeat(command::TiltSeat { seat, reason })).await?;
    done(&visit, format!("Seat {seat} is out of service. Its bets will still be settled."))
}

pub async fn pay_handpay(visit: Visit) -> Reply {
    let number = visit.fields.number("number")?;
    let to_credit = visit.fields.choice("to", &[("cash", false), ("credit", true)])?;
    let events =
        attend(&visit, Deed::PayHandpay(command::PayHandpay { number, to_credit })).await?;
    let paid = events.iter().find_map(|event| {
        let Event::HandpayPaid { handpay, .. } = event else { return None };
        let (amount, seat) = (handpay.amount.pretty(), handpay.seat);
        Some(match to_credit {
            true => format!("Handpay {number}: {amount} is in the credit of seat {seat}."),
            false => {
                format!("Handpay {number}: pay {amount} in cash to the player from seat {seat}.")
            }
        })
    });
    done(
        &visit,
        paid.unwrap_or_else(|| {
            format!("Handpay {number} was settled already. Do not pay it again.")
        }),
    )
}

pub async fn answer_call(visit: Visit) -> Reply {
    let seat = visit.fields.number("seat")?;
    attend(&visit, Deed::AnswerCall(command::AnswerCall { seat })).await?;
    done(&visit, format!("The call from seat {seat} is answered."))
}

pub async fn cash_out(visit: Visit) -> Reply {
    let session = visit.fields.number("session")?;
    let by_hand = visit.fields.choice("to", &[("owner", false), ("cash", true)])?;
    let mut notice = "The seat is free.".to_owned();
    for event in attend(&visit, Deed::CashOutFor(command::CashOutFor { session, by_hand })).await? {
        match event {
            Event::CreditCancelled { amount, .. } => {
                notice += &format!(" Pay {} in cash to its player.", amount.pretty());
            }
            Event::HandpayOwed { handpay } => {
                notice += &format!(
                    " Its {} waits for its owner, as handpay {}.",
                    handpay.amount.pretty(),
                    handpay.number
                );
            }
            Event::TransferredOut { amount, patron, .. } if amount.is_positive() => {
                let place = match patron {
                    Some(patron) => Some(format!("account {}", patron.account)),
                    None => serial_of(&visit, session).await.map(|it| format!("voucher {it}")),
                };
                let place = place.unwrap_or_else(|| "a voucher".into());
                notice +=
                    &format!(" Its owner can claim {} at the cage: {place}.", amount.pretty());
            }
            _ => {}
        }
    }
    done(&visit, notice)
}

/// Looks among the table's last few vouchers for that of a session which has just been cashed out.
async fn serial_of(visit: &Visit, session: u64) -> Option<u64> {
    let table = visit.fields.table();
    let movements =
        visit.report(Kind::Vouchers, Default::default(), &table).await.ok()?.sections.pop()?;
    let place = movements.columns.iter().position(|column| column.name == "Serial")?;
    for row in movements.rows.iter().rev().take(8) {
        let by = Some(By::Serial(row.cells.get(place)?.parse().ok()?));
        let found =
            visit.cashier().find_voucher(v1::FindVoucherRequest { actor: visit.actor(), by }).await;
        let voucher = found.ok()?.into_inner().voucher?;
        if voucher.payout.is_some_and(|payout| payout.table == table && payout.session == session) {
            return Some(voucher.serial);
        }
    }
    None
}

/// The dome comes first, because while it is tilted it would tilt its table again.
pub async fn clear_tilt(visit: Visit) -> Reply {
    let ((table, mut wagering), actor) = (visit.table().await?, visit.actor());
    let (dome, reason) = (dome_of(&table), reason(&visit)?);
    visit
        .domes()
        .clear_tilt(v1::ClearDomeTiltRequest { dome, actor: actor.clone(), reason })
        .await?;
    wagering.clear_tilt(v1::ClearTiltRequest { table, actor }).await?;
    done(&visit, "The tilt is cleared.")
}

pub async fn clear_seat(visit: Visit) -> Reply {
    let seat = visit.fields.number("seat")?;
    attend(&visit, Deed::ClearSeatTilt(command::ClearSeatTilt { seat })).await?;
    done(&visit, format!("Seat {seat} is back in service."))
}

pub async fn end_bill(visit: Visit) -> Reply {
    let (seat, number) = (visit.fields.number("seat")?, visit.fields.number("number")?);
    let stacked = visit.fields.choice("bill", &[("stacked", true), ("returned", false)])?;
    attend(&visit, Deed::EndBill(command::EndBill { seat, number, stacked })).await?;
    done(
        &visit,
        if stacked { "The bill is credited." } else { "The bill is recorded as returned." },
    )
}

pub async fn pull_drop(visit: Visit) -> Reply {
    let number = visit.fields.number("number")?;
    let is_new = !attend(&visit, Deed::PullDrop(command::PullDrop { number })).await?.is_empty();
    let may_clear = visit.member.as_ref().is_some_and(|it| it.role.may(Permission::ClearTilt));
    // The drop stands whatever comes of this, and a tilt that is left shows on the page.
    let cleared =
        if is_new && may_clear { clear_changed_boxes(&visit).await.unwrap_or(0) } else { 0 };
    let seats = if cleared > 0 { " The seats that waited for it are back in service." } else { "" };
    done(&visit, format!("The drop is pulled. Take the boxes to the count room.{seats}"))
}

/// Clears each tilt that is for nothing but a box that was taken out, and counts them.
async fn clear_changed_boxes(visit: &Visit) -> Reply<usize> {
    let ((table, mut wagering), mut cleared) = (visit.table().await?, 0);
    let detail = wagering.get_table(v1::GetTableRequest { table, session: None }).await?;
    for (seat, station) in (1..).zip(detail.into_inner().stations) {
        let tilt = station.tilt.unwrap_or_default().replace(tilts::BOX_FULL, "");
        if tilt.trim() == tilts::BOX_TAKEN_OUT {
            let clear = Deed::ClearSeatTilt(command::ClearSeatTilt { seat });
            cleared += usize::from(attend(visit, clear).await.is_ok());
        }
    }
    Ok(cleared)
}

//! What staff and peripherals ask of a table, as its engine's commands.

use boxman_engine::table::{Command, Rejection, Table};
use boxman_ledger::Log;
use boxman_proto::{
    Wire, read, staff,
    v1::{self, attend_request::Deed, signal_request::Signal, table_command::Kind},
};
use tonic::Status;

use crate::{notes::Notes, service::status, shut::check_not_shut, submit::actor};

fn command(kind: Option<Kind>) -> Result<Command, Status> {
    Ok(read("command", v1::TableCommand { kind })?)
}

pub(crate) async fn attend(
    log: &Log<Table>,
    notes: &Notes,
    actor: String,
    deed: Option<Deed>,
) -> Result<v1::AttendResponse, Status> {
    let command = command(deed.map(|deed| match deed {
        Deed::SetStatus(deed) => Kind::SetStatus(deed),
        Deed::PayHandpay(deed) => Kind::PayHandpay(deed),
        Deed::CashOutFor(deed) => Kind::CashOutFor(deed),
        Deed::AnswerCall(deed) => Kind::AnswerCall(deed),
        Deed::TiltSeat(deed) => Kind::TiltSeat(deed),
        Deed::ClearSeatTilt(deed) => Kind::ClearSeatTilt(deed),
        Deed::EndBill(deed) => Kind::EndBill(deed),
        Deed::PullDrop(deed) => Kind::PullDrop(deed),
        Deed::Host(deed) => Kind::Host(v1::table_command::Host { link: None, ..deed }),
    }))?;
    let actor = staff(actor)?;
    let done = log.write(|table| {
        match command {
            Command::SetStatus { .. } => notes.hand_to_staff(table),
            Command::PayHandpay { .. }
            | Command::CashOutFor { .. }
            | Command::PullDrop { .. }
            | Command::Host { .. } => check_not_shut(table)?,
            _ => {}
        }
        let done = table.execute(&actor, &command);
        notes.heed(table);
        Ok::<_, Status>(done)
    });
    match done.await?? {
        Ok(events) => Ok(v1::AttendResponse { events: events.to_wire() }),
        Err(Rejection::AlreadyDone) => Ok(v1::AttendResponse::default()),
        Err(rejection) => Err(status(rejection)),
    }
}

/// Gives the seat as the signal leaves it.
pub(crate) async fn signal(
    log: &Log<Table>,
    notes: &Notes,
    signal: Option<Signal>,
) -> Result<v1::Station, Status> {
    let (seat, kind) = match signal {
        Some(Signal::OfferBill(signal)) => (signal.seat, Kind::OfferBill(signal)),
        Some(Signal::EndBill(signal)) => (signal.seat, Kind::EndBill(signal)),
        Some(Signal::TiltSeat(signal)) => (signal.seat, Kind::TiltSeat(signal)),
        Some(Signal::Warn(v1::signal_request::Warn { seat, text })) => {
            let seat = read("seat", seat)?;
            match text {
                Some(text) => notes.warnings.lock().insert(seat, text),
                None => notes.warnings.lock().remove(&seat),
            };
            return Ok(log.read(|table, _| table.stations[seat].to_wire()).await?);
        }
        None => return Err(Status::invalid_argument("signal: missing")),
    };
    let (seat, command) = (read("seat", seat)?, command(Some(kind))?);
    let station = log.write(|table| match table.execute(actor(seat), &command) {
        Ok(_) | Err(Rejection::AlreadyDone) => Ok(table.stations[seat].to_wire()),
        Err(rejection) => Err(status(rejection)),
    });
    station.await?
}

pub(crate) async fn obey(log: &Log<Table>, request: v1::ObeyRequest) -> Result<(), Status> {
    let Some(v1::obey_request::Order::Table(order)) = request.order else {
        return Err(Status::invalid_argument("order: a table takes only a table's order"));
    };
    let (approval, order) = (read("approval", request.approval)?, read("order", order)?);
    match log.execute("floor", &Command::Obey { approval, order }).await? {
        Ok(_) | Err(Rejection::AlreadyDone) => Ok(()),
        Err(rejection) => Err(status(rejection)),
    }
}

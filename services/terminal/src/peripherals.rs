//! A seat's acceptor and printer. The table's log holds all that they have to agree on, so any
//! terminal can answer them at any step.

use boxman_engine::table::Event;
use boxman_ledger::Mode;
use boxman_proto::{
    EnrolledSeat, Wire, is_transient, read,
    v1::{self, signal_request::Signal, table_command},
};
use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use tonic::{Code, Extensions, Status};

use crate::{TerminalService, departure::Departure, links::Place};

/// By then its player has gone, and a printer that came back would hand the voucher to a stranger.
const STALE_MICROS: i64 = 5 * 60 * 1_000_000;
const LINK_LOST: &str = "The bill acceptor and printer are not answering.";

/// The calls of one seat's device, once it has shown that it is that.
#[derive(Clone)]
pub(crate) struct Peripherals {
    terminal: TerminalService,
    pub place: Place,
}

impl TerminalService {
    pub(crate) fn peripherals(
        &self,
        caller: &Extensions,
        table: String,
        seat: u32,
    ) -> Result<Peripherals, Status> {
        let place = Place { table: read("table", table)?, seat: read("seat", seat)? };
        self.check_enrolled(caller, place.table.as_str(), place.seat)?;
        if self.mode == Mode::Live
            && !caller.get::<EnrolledSeat>().is_some_and(|own| own.takes_bills)
        {
            return Err(Status::permission_denied(
                "only the seat's bill acceptor may call this; enrol it with --bills",
            ));
        }
        Ok(Peripherals { terminal: self.clone(), place })
    }

    /// A lost link tilts the seat once. If staff clear that, the seat plays on without peripherals.
    pub(crate) async fn check_link(&self, place: &Place) -> Result<(), Status> {
        if self.links.is_lost(place) {
            let peripherals = Peripherals { terminal: self.clone(), place: place.clone() };
            // Boxed, or every call would carry the room for it.
            Box::pin(async { peripherals.tilt(peripherals.look().await?.1, LINK_LOST).await })
                .await?;
            self.links.forget(place);
        }
        Ok(())
    }
}

fn reason_for(fault: i32) -> Result<&'static str, Status> {
    match v1::Fault::try_from(fault) {
        Ok(v1::Fault::BillJam) => Ok("A bill is jammed in the acceptor."),
        Ok(v1::Fault::StackerFull) => Ok("The bill box is full."),
        Ok(v1::Fault::Printer) => Ok("The ticket printer cannot print."),
        Ok(v1::Fault::Unspecified) | Err(_) => {
            Err(Status::invalid_argument("fault: name a fault, or leave the field out"))
        }
    }
}

fn bill_of(station: v1::Station) -> Result<v1::Bill, Status> {
    station.bill.ok_or_else(|| Status::data_loss("wagering took a bill and did not show it"))
}

impl Peripherals {
    async fn look(&self) -> Result<(v1::TableView, v1::Station), Status> {
        let Place { table, seat } = &self.place;
        let detail = self.terminal.tables.detail(table.as_str(), None).await?;
        let station = detail.stations.into_iter().nth(usize::from(seat.get()) - 1);
        let station =
            station.ok_or_else(|| Status::not_found(format!("{table} has no seat {seat}")))?;
        Ok((detail.table.unwrap_or_default(), station))
    }

    async fn signal(&self, signal: Signal) -> Result<v1::Station, Status> {
        let table = &self.place.table;
        let request = v1::SignalRequest { table: table.to_wire(), signal: Some(signal) };
        let station =
            self.terminal.tables.call(table.as_str(), request, |mut client, request| async move {
                client.signal(request).await
            });
        station.await
    }

    /// Leaves an earlier tilt's reason for staff to read.
    async fn tilt(&self, station: v1::Station, reason: &str) -> Result<v1::Station, Status> {
        if station.tilt.is_some() {
            return Ok(station);
        }
        let (seat, reason) = (self.place.seat.to_wire(), reason.to_owned());
        self.signal(Signal::TiltSeat(table_command::TiltSeat { seat, reason })).await
    }

    pub async fn poll(
        &self,
        fault: Option<i32>,
        signing_off: bool,
    ) -> Result<v1::PollResponse, Status> {
        let (reason, links) = (fault.map(reason_for).transpose()?, &self.terminal.links);
        let looked = self.look().await;
        // A device is heard even while its table is out of reach, but never for a seat that does not exist.
        if signing_off {
            links.forget(&self.place);
        } else if looked.is_ok()
            || (links.has(&self.place) && looked.as_ref().is_err_and(is_transient))
        {
            links.hear(&self.place);
        }
        let (table, mut station) = looked?;
        if let Some(reason) = reason {
            station = self.tilt(station, reason).await?;
        }
        let seat = u32::from(self.place.seat.get());
        let is_barred =
            |host: v1::table_view::Host| host.barred.is_some_and(|it| it.play || it.paper);
        let mut chairs = table.seats.iter().filter(|chair| !chair.host.is_some_and(is_barred));
        let is_taken = chairs.any(|chair| chair.seat == seat && chair.taken);
        let is_working = table.tilt.is_none() && table.outage.is_none() && station.tilt.is_none();
        Ok(v1::PollResponse {
            takes_bills: is_taken && is_working && table.status() == v1::TableStatus::Open,
            tilt: station.tilt,
            bill: station.bill,
            next_index: table.next_index,
        })
    }

    pub async fn offer_bill(&self, number: u64, amount: i64) -> Result<v1::Bill, Status> {
        // One wild number would leave no higher one for the bills after it.
        let next = self.look().await?.1.bill.map_or(0, |bill| bill.number).saturating_add(1);
        if !(1..=next).contains(&number) {
            return Err(Status::invalid_argument(format!(
                "number: this seat's next bill is {next}"
            )));
        } else if amount <= 0 {
            return Err(Status::invalid_argument("amount: give the bill's value in cents"));
        }
        let offer = table_command::OfferBill { seat: self.place.seat.to_wire(), number, amount };
        match self.signal(Signal::OfferBill(offer)).await {
            Err(status) if status.code() == Code::FailedPrecondition => {
                self.dispute(&format!("The acceptor offered bill {number} out of turn."), status)
                    .await
            }
            offered => bill_of(offered?),
        }
    }

    pub async fn end_bill(&self, number: u64, stacked: bool) -> Result<v1::Bill, Status> {
        let end = table_command::EndBill { seat: self.place.seat.to_wire(), number, stacked };
        match self.signal(Signal::EndBill(end)).await {
            Err(status) if status.code() == Code::FailedPrecondition => {
                let went = if stacked { "stacked" } else { "returned" };
                let reason = format!(
                    "The acceptor says that bill {number} was {went}, and the record does not."
                );
                self.dispute(&reason, status).await
            }
            ended => bill_of(ended?),
        }
    }

    /// The device and the record disagree, and only a person can put that right. A table that has
    /// halted refuses with the same code, but cannot be tilted, so its device keeps trying.
    async fn dispute(&self, reason: &str, refusal: Status) -> Result<v1::Bill, Status> {
        self.tilt(self.look().await?.1, reason).await?;
        Err(Status::aborted(refusal.message()))
    }

    pub async fn print_jobs(
        self,
        from_index: u64,
        reprint: Option<u64>,
    ) -> Result<BoxStream<'static, Result<v1::PrintJob, Status>>, Status> {
        self.look().await?;
        let updates = self.terminal.tables.follow(self.place.table.to_wire(), from_index).await?;
        let jobs = updates.try_filter_map(move |update| {
            let (peripherals, reprint) =
                (self.clone(), reprint.filter(|_| update.index == from_index));
            async move { peripherals.print_job(update, reprint).await }
        });
        Ok(jobs.boxed())
    }

    async fn print_job(
        &self,
        update: v1::Update,
        reprint: Option<u64>,
    ) -> Result<Option<v1::PrintJob>, Status> {
        let (Place { table, seat }, events) =
            (&self.place, read::<Vec<Event>, _>("events", update.events)?);
        let Some(departure) = Departure::among(&events).filter(|left| left.seat == *seat) else {
            return Ok(None);
        };
        if reprint.is_none()
            && self.terminal.tables.now(table.as_str()).await?.saturating_sub(update.time)
                > STALE_MICROS
        {
            return Ok(None);
        }
        let session = departure.session;
        let tickets = departure.due(self.terminal.tickets(table, session, reprint).await?);
        let handpays = self.terminal.tables.handpays(table.as_str(), session).await?;
        let has_paper =
            tickets.voucher.is_some() || tickets.claim_number.is_some() || !handpays.is_empty();
        let (index, session, tickets) = (update.index, session.0, Some(tickets));
        Ok(has_paper.then_some(v1::PrintJob { index, session, tickets, handpays }))
    }
}

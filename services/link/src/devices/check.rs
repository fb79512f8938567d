//! Opening each device, and saying what answers.

use boxman_devices::{Fault, Slip};
use boxman_sas_line::Line;
use futures_util::future::join_all;

use super::{Devices, printer::PrinterTask, slips, validator::ValidatorTask};
use crate::{Error, Place, SeatSettings, Settings, lock};

/// In turns. A validator that has just been switched on is reset and set up first.
const FIRST_ANSWER: u32 = 15;
const WHOLE_ANSWER: u32 = 40;

pub struct Finding {
    /// As `the EBDS validator of seat 1 of table-1`.
    pub subject: String,
    pub verdict: Result<String, String>,
}

/// The devices take no paper meanwhile, and what a validator says of an earlier bill is saved for the link.
pub async fn check(
    settings: &Settings,
    places: Vec<Place>,
    prints: bool,
) -> Result<Vec<Finding>, Error> {
    let _lock = lock(&settings.data).map_err(|why| Error::at(&settings.data, why))?;
    let mut seats = Vec::new();
    for (seat, place) in settings.seats.iter().zip(places) {
        seats.push(check_seat(seat, Devices::open(seat, place, None, &settings.data)?, prints));
    }
    let mut findings = Vec::from_iter(join_all(seats).await.into_iter().flatten());
    for sas in settings.seats.iter().flat_map(|seat| &seat.sas) {
        let Some(port) = &sas.port else { continue };
        let subject = format!("the SAS line of address {}", sas.address);
        let opened =
            Line::port(port, sas.framing()).map(|_| format!("opens on {}", port.display()));
        findings.push(Finding {
            subject,
            verdict: opened.map_err(|why| format!("does not open ({})", Error::at(port, why))),
        });
    }
    Ok(findings)
}

async fn check_seat(settings: &SeatSettings, devices: Devices, prints: bool) -> Vec<Finding> {
    let Devices { cabinet, validator, printer } = devices;
    let place = &cabinet.place;
    let found = |what: String, verdict| {
        Some(Finding { subject: format!("the {what} of {place}"), verdict })
    };
    let table = async {
        let advice = "check the network, the address in the bundle, and that it is the seat's latest enrolment";
        let verdict = cabinet
            .sign_off()
            .await
            .map_err(|why| format!("does not answer ({}; {advice})", why.message()));
        found("table".into(), verdict.map(|()| "answers".into()))
    };
    let validator = async {
        let what = format!("{} validator", settings.validator.as_ref()?.protocol);
        found(what, check_validator(validator?).await)
    };
    let printer = async {
        let what = format!("{} printer", settings.printer.as_ref()?.protocol);
        let ticket = Slip::test(&slips::machine(place), jiff::ZonedDateTime::now().datetime());
        found(what, check_printer(printer?, prints.then_some(ticket)).await)
    };
    <[_; 3]>::from(tokio::join!(table, validator, printer)).into_iter().flatten().collect()
}

fn answers(route: impl std::fmt::Display, version: Option<String>) -> String {
    let version = version.map_or(" and gives no version".into(), |it| format!(" as {it}"));
    format!("answers on {route}{version}")
}

async fn check_validator(mut task: ValidatorTask) -> Result<String, String> {
    for turn in 0..WHOLE_ANSWER {
        task.turn().await;
        let ValidatorTask { acceptor, cable, .. } = &task;
        if !acceptor.has_answered() && (turn >= FIRST_ANSWER || cable.failure().is_some()) {
            return Err(format!("{} ({})", Fault::Silent, cable.advice()));
        } else if acceptor.version().is_some() && turn >= 2 {
            break;
        }
    }
    let said = answers(task.cable.route(), task.acceptor.version());
    let faults = Vec::from_iter(task.acceptor.faults().iter().map(Fault::to_string));
    if faults.is_empty() { Ok(said) } else { Err(format!("{said}, but {}", faults.join(", and "))) }
}

async fn check_printer(task: PrinterTask, ticket: Option<Slip>) -> Result<String, String> {
    let PrinterTask { mut cable, mut spooler, .. } = task;
    let health = cable.greet_printer(&mut spooler).await?;
    // Some give their version only once they have been found ready.
    for _ in 0..FIRST_ANSWER {
        if spooler.version().is_none() && health.trouble.is_none() {
            cable.spool(&mut spooler).await;
        }
    }
    let said = answers(cable.route(), spooler.version());
    let said = said + if health.is_paper_low { ", is low on paper" } else { "" };
    match (health.trouble, ticket) {
        (Some(trouble), _) => Err(format!("{said}, but {trouble}")),
        (None, None) => Ok(said),
        (None, Some(ticket)) => match cable.print(&mut spooler, ticket).await {
            Ok(_) => Ok(format!("{said}, and has printed a test ticket")),
            Err(why) => Err(format!("{said}, but {why}")),
        },
    }
}

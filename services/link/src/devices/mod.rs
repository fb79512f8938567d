//! One seat's validator and printer.
//!
//! Each has a loop and a file of its own, and a third loop polls the table. So neither device waits
//! for the other, and no call keeps a device from being polled.

mod calls;
mod check;
mod file;
mod poller;
mod printer;
mod slips;
mod validator;

use std::{collections::BTreeSet, convert::Infallible, path::Path, sync::Arc};

use boxman_devices::{Fault, PrinterTrouble};
use boxman_proto::v1;
pub use check::{Finding, check};
use tokio::sync::watch;

use self::{printer::PrinterTask, validator::ValidatorTask};
use crate::{Error, Place, SeatSettings, sas::HostSide};

/// What the devices have to tell the table.
#[derive(Clone, Default, PartialEq)]
struct Report {
    validator: BTreeSet<Fault>,
    has_paper: bool,
    printer: Option<PrinterTrouble>,
    is_paper_low: bool,
}

/// The table's answer to a report.
#[derive(Clone)]
struct Polled {
    report: Report,
    seat: v1::PollResponse,
}

/// What the three loops share. A cheap handle.
#[derive(Clone)]
pub(crate) struct Cabinet(Arc<Shared>);

pub(crate) struct Shared {
    place: Place,
    host: Option<HostSide>,
    has_printer: bool,
    report: watch::Sender<Report>,
    /// Nothing while the table cannot be reached.
    polled: watch::Sender<Option<Polled>>,
}

impl std::ops::Deref for Cabinet {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Cabinet {
    fn change_report(&self, change: impl FnOnce(&mut Report)) {
        self.report.send_if_modified(|report| {
            let before = report.clone();
            change(report);
            *report != before
        });
    }
}

pub(crate) struct Devices {
    pub cabinet: Cabinet,
    validator: Option<ValidatorTask>,
    printer: Option<PrinterTask>,
}

impl Devices {
    /// Reads their files. Their ports are opened later, and again whenever they have to be.
    pub fn open(
        settings: &SeatSettings,
        place: Place,
        host: Option<HostSide>,
        data: &Path,
    ) -> Result<Self, Error> {
        let file = |device| data.join(format!("{}-{}-{device}.json", place.table, place.seat));
        let [validator_file, printer_file] = ["validator", "printer"].map(file);
        let (has_printer, (report, polled)) = (settings.printer.is_some(), Default::default());
        let cabinet = Cabinet(Arc::new(Shared { place, host, has_printer, report, polled }));
        let validator =
            settings.validator.as_ref().map(|it| ValidatorTask::open(&cabinet, it, validator_file));
        let printer =
            settings.printer.as_ref().map(|it| PrinterTask::open(&cabinet, it, printer_file));
        Ok(Self { validator: validator.transpose()?, printer: printer.transpose()?, cabinet })
    }

    pub async fn run(self) -> Infallible {
        let Self { cabinet, validator, printer } = self;
        tokio::select! {
            never = cabinet.keep_polling() => never,
            never = cabinet.keep_greeting() => never,
            Some(never) = async { Some(validator?.run().await) } => never,
            Some(never) = async { Some(printer?.run().await) } => never,
        }
    }
}

//! Telling the table once a second that the devices are there, and what is wrong with them.

use std::{convert::Infallible, time::Duration};

use boxman_devices::{Fault, PrinterTrouble};
use boxman_proto::v1;
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};
use tonic::Status;

use super::{Cabinet, Polled, Report};

const EVERY: Duration = Duration::from_secs(1);
/// With a terminal that is not the one in use.
const BRIEF: Duration = Duration::from_secs(2);

fn of_validator(fault: &Fault) -> v1::Fault {
    match fault {
        Fault::Jam => v1::Fault::BillJam,
        Fault::BoxFull => v1::Fault::StackerFull,
        Fault::BoxOut => v1::Fault::BoxOut,
        Fault::PathOpen => v1::Fault::AcceptorOpen,
        Fault::Failed => v1::Fault::AcceptorFailed,
        Fault::Silent => v1::Fault::AcceptorSilent,
        Fault::Cheated => v1::Fault::Cheated,
        Fault::Stray => v1::Fault::StrayPaper,
        Fault::BillInDoubt => v1::Fault::BillInDoubt,
        Fault::TicketInDoubt => v1::Fault::TicketInDoubt,
    }
}

fn of_printer(trouble: PrinterTrouble) -> v1::Fault {
    match trouble {
        PrinterTrouble::PaperOut => v1::Fault::PaperOut,
        PrinterTrouble::Open => v1::Fault::PrinterOpen,
        PrinterTrouble::Jam => v1::Fault::PaperJam,
        PrinterTrouble::Silent => v1::Fault::PrinterSilent,
        PrinterTrouble::RefusesJob | PrinterTrouble::Failed => v1::Fault::Printer,
    }
}

impl Cabinet {
    /// It says only that the devices are there.
    fn greeting(&self) -> v1::PollRequest {
        let ((table, seat), is_paper_low) = (self.seat(), self.report.borrow().is_paper_low);
        let has_no_printer = !self.has_printer;
        v1::PollRequest { table, seat, is_paper_low, has_no_printer, ..Default::default() }
    }

    async fn poll(&self, report: &Report) -> Result<v1::PollResponse, Status> {
        let faults =
            report.validator.iter().map(of_validator).chain(report.printer.map(of_printer));
        let request =
            v1::PollRequest { faults: faults.map(i32::from).collect(), ..self.greeting() };
        self.call(async |mut terminal| terminal.poll(request).await).await
    }

    pub(super) async fn keep_polling(&self) -> Infallible {
        let (mut reports, mut complaint) = (self.report.subscribe(), None);
        loop {
            let report = reports.borrow_and_update().clone();
            let answer = self.poll(&report).await;
            let why = answer.as_ref().err().map(|status| status.message().to_owned());
            match &why {
                Some(why) if complaint.is_none() => {
                    tracing::warn!("the devices of {} cannot reach their table: {why}", self.place);
                }
                None if self.polled.borrow().is_none() => {
                    tracing::info!("the devices of {} have reached their table", self.place);
                }
                _ => {}
            }
            complaint = why;
            self.polled.send_replace(answer.ok().map(|seat| Polled { report, seat }));
            let _ = timeout(EVERY, reports.changed()).await;
        }
    }

    /// The seat's screen may be at any terminal, and that one has to know that the devices are there.
    pub(super) async fn keep_greeting(&self) -> Infallible {
        loop {
            self.tell_others(self.greeting()).await;
            sleep(EVERY).await;
        }
    }

    async fn tell_others(&self, request: v1::PollRequest) {
        let polls = self.place.terminals.others().into_iter().map(|mut terminal| {
            let request = request.clone();
            timeout(BRIEF, async move { terminal.poll(request).await })
        });
        join_all(polls).await;
    }

    /// Tells the terminals that silence is no fault, unless paper is on its way: staff have to hear of that.
    pub async fn sign_off(&self) -> Result<(), Status> {
        let signing_off = !self.report.borrow().has_paper;
        let request = v1::PollRequest { signing_off, is_paper_low: false, ..self.greeting() };
        let others = self.tell_others(request.clone());
        let own = self.call(async |mut terminal| terminal.poll(request).await);
        tokio::join!(own, others).0.map(drop)
    }
}

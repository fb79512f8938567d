//! The loop that owns a seat's printer.

use std::{convert::Infallible, path::PathBuf, time::Duration};

use boxman_devices::{Health, Outcome, PrinterTrouble, Slip, Spooler};
use boxman_ledger::random;
use boxman_port::{Cable, PrinterSettings};
use boxman_proto::v1;
use boxman_sas::Condition;
use futures_util::{FutureExt, StreamExt, TryFutureExt, stream::BoxStream};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use tonic::Status;

use super::{Cabinet, file::Kept, slips};
use crate::Error;

const RETRY: Duration = Duration::from_secs(1);
/// Longer than the terminal keeps a job that was never begun.
const LONG_AGO: Duration = Duration::from_secs(10 * 60);
/// After this many failures in a row it waits for staff, or it could print copies without end.
const MOST_TRIES: u32 = 2;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Memory {
    /// Where the next job is looked for. A new printer learns it from its first poll.
    from_index: Option<u64>,
    /// While the job there is begun and not finished: the id for printing it again.
    reprint: Option<u64>,
}

pub(super) struct PrinterTask {
    cabinet: Cabinet,
    pub cable: Cable,
    pub spooler: Spooler,
    file: Kept,
    memory: Memory,
    jobs: Option<BoxStream<'static, Result<v1::PrintJob, Status>>>,
    watches_at: Instant,
    /// The end of the table's log, and when that was.
    landmark: Option<(u64, Instant)>,
    failures: u32,
    calls_staff: bool,
    is_demo: bool,
}

fn condition(trouble: PrinterTrouble) -> Condition {
    match trouble {
        PrinterTrouble::PaperOut => Condition::PaperOut,
        PrinterTrouble::Jam => Condition::PaperJam,
        _ => Condition::PrinterUnreachable,
    }
}

impl PrinterTask {
    pub fn open(
        cabinet: &Cabinet,
        settings: &PrinterSettings,
        file: PathBuf,
    ) -> Result<Self, Error> {
        let (file, memory) = Kept::open(file)?;
        Ok(Self {
            cabinet: cabinet.clone(),
            cable: Cable::new(settings.route().map_err(Error)?),
            spooler: settings.spooler(),
            file,
            memory,
            jobs: None,
            watches_at: Instant::now(),
            landmark: None,
            failures: 0,
            calls_staff: false,
            is_demo: false,
        })
    }

    pub async fn run(mut self) -> Infallible {
        loop {
            let is_ready = self.turn().await;
            let seat = self.cabinet.polled.borrow().as_ref().map(|polled| polled.seat.clone());
            if let Some(seat) = &seat {
                self.is_demo = seat.is_demo;
                self.keep_up(seat.next_index).await;
            }
            // A job that waits at the terminal goes stale there, and is not printed for a stranger.
            if !is_ready || seat.is_none() {
                self.jobs = None;
            } else if let Some(job) = self.next_job() {
                self.print_job(job).await;
            }
            if is_ready {
                self.print_for_host().await;
            }
            if self.failures >= MOST_TRIES {
                self.wait_for_staff().await;
            }
        }
    }

    /// Gives whether it can print.
    async fn turn(&mut self) -> bool {
        self.cable.spool(&mut self.spooler).await;
        let Some(Health { trouble, is_paper_low }) = self.spooler.health() else { return false };
        let is_stuck = self.calls_staff || self.file.has_failed;
        let trouble = trouble.or(is_stuck.then_some(PrinterTrouble::Failed));
        let (before, place) = (self.cabinet.report.borrow().clone(), &self.cabinet.place);
        let new = trouble.filter(|_| trouble != before.printer);
        let has_run_low = is_paper_low && !before.is_paper_low && trouble.is_none();
        match new {
            Some(it @ PrinterTrouble::Silent) => {
                tracing::warn!("the printer of {place} {it} ({})", self.cable.advice());
            }
            Some(it) => tracing::warn!("the printer of {place} {it}"),
            None if has_run_low => tracing::warn!("the printer of {place} is low on paper"),
            None => {}
        }
        let is_ready = trouble.is_none() && self.failures < MOST_TRIES;
        if let Some(host) = &self.cabinet.host {
            let is_back =
                before.printer == Some(PrinterTrouble::Silent) && trouble != before.printer;
            let others = [
                is_back.then_some(Condition::PrinterOn),
                has_run_low.then_some(Condition::PaperLow),
            ];
            others.into_iter().chain([new.map(condition)]).flatten().for_each(|it| host.report(it));
            host.set_printer_ready(is_ready);
        }
        self.cabinet.change_report(|it| (it.printer, it.is_paper_low) = (trouble, is_paper_low));
        is_ready
    }

    /// Whether it is durable. It counts either way, and the next turn tries again.
    async fn remember(&mut self, memory: Memory) -> bool {
        let is_saved = memory == self.memory && !self.file.has_failed;
        self.memory = memory;
        is_saved || self.file.save(&memory).await
    }

    /// Moves past what is too old to print, so that a start after a quiet month reads little.
    async fn keep_up(&mut self, next_index: u64) {
        let (old, at) = *self.landmark.get_or_insert((next_index, Instant::now()));
        let mut from_index = self.memory.from_index.unwrap_or(next_index);
        if at.elapsed() > LONG_AGO && self.memory.reprint.is_none() {
            (from_index, self.landmark) = (from_index.max(old), None);
        }
        self.remember(Memory { from_index: Some(from_index), ..self.memory }).await;
    }

    fn next_job(&mut self) -> Option<v1::PrintJob> {
        if self.jobs.is_none() && Instant::now() >= self.watches_at {
            let (cabinet, (table, seat)) = (self.cabinet.clone(), self.cabinet.seat());
            let (from_index, reprint) = (self.memory.from_index?, self.memory.reprint);
            let request = v1::WatchPrintJobsRequest { table, seat, from_index, reprint };
            let jobs = async move {
                cabinet.call(async |mut it| it.watch_print_jobs(request).await).await
            };
            self.jobs = Some(jobs.try_flatten_stream().boxed());
        }
        let job = self.jobs.as_mut()?.next().now_or_never()?.and_then(Result::ok);
        if job.is_none() {
            (self.jobs, self.watches_at) = (None, Instant::now() + RETRY);
        }
        job
    }

    /// The job is marked as begun before any paper moves, so no second copy goes unrecorded.
    async fn print_job(&mut self, job: v1::PrintJob) {
        let (jobs, index, before) = (self.jobs.take(), job.index, self.memory);
        let is_reprint = before.reprint.is_some() && before.from_index == Some(index);
        let Ok(id) = random().map(u64::from_le_bytes) else { return };
        if !self.remember(Memory { from_index: Some(index), reprint: Some(id) }).await {
            self.memory = before;
            return;
        }
        for (done, slip) in
            slips::of_job(job, &self.cabinet.place, is_reprint).into_iter().enumerate()
        {
            match self.print(slip).await {
                Outcome::Printed => {}
                Outcome::Unsent(_) if done == 0 => {
                    self.remember(before).await;
                    return;
                }
                _ => return,
            }
        }
        (self.jobs, self.failures) = (jobs, 0);
        self.remember(Memory { from_index: Some(index + 1), reprint: None }).await;
    }

    async fn print_for_host(&mut self) {
        let Some(host) = self.cabinet.host.clone() else { return };
        let Some((ticket, (property, asset))) =
            host.ticket_to_print().zip(host.property_and_asset())
        else {
            return;
        };
        let serial = ticket.serial;
        match self.print(slips::of_host(ticket, property, asset)).await {
            Outcome::Printed => {
                self.failures = 0;
                host.printed(serial).await;
            }
            Outcome::Doubtful(_) => host.print_failed(),
            Outcome::Unsent(_) => {}
        }
    }

    async fn print(&mut self, slip: Slip) -> Outcome {
        self.spooler.print(if self.is_demo { slip.of_demo() } else { slip });
        loop {
            self.turn().await;
            if let Some(outcome) = self.spooler.outcome() {
                self.failures += u32::from(outcome != Outcome::Printed);
                return outcome;
            }
        }
    }

    /// Tilts the seat, and goes on once that has been cleared.
    async fn wait_for_staff(&mut self) {
        for is_tilted in [true, false] {
            self.calls_staff = is_tilted;
            loop {
                self.turn().await;
                let polled = self.cabinet.polled.borrow();
                let stands =
                    polled.as_ref().map(|it| [it.report.printer.is_some(), it.seat.tilt.is_some()]);
                if stands == Some([is_tilted; 2]) {
                    break;
                }
            }
        }
        self.failures = 0;
    }
}

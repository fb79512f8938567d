//! A printer of any make: its status before and after each job, and what is known of that job.

use std::mem::replace;

use crate::{Job, Printer, PrinterTrouble, Slip, assumed::turns};

const BETWEEN_LOOKS: u32 = turns(1);
const SILENT_AFTER: u32 = turns(5);
/// While the printer has no fault.
const LONGEST_JOB: u32 = turns(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Health {
    pub trouble: Option<PrinterTrouble>,
    pub is_paper_low: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Printed,
    /// A printer with a fault is sent nothing: it might keep the job, and print it for a stranger.
    Unsent(PrinterTrouble),
    /// Some or all of it may be out, so another try is a reprint.
    Doubtful(Option<PrinterTrouble>),
}

enum Stage {
    Idle,
    /// It waits for a status that was asked for after the job came.
    Checking {
        slip: Box<Slip>,
        has_asked: bool,
    },
    Cleared(Box<Slip>),
    Printing,
    Ended(Outcome),
}

pub struct Spooler {
    printer: Box<dyn Printer>,
    stage: Stage,
    health: Option<Health>,
    is_awaiting_status: bool,
    /// Each counts turns.
    since_asked: u32,
    since_heard: u32,
    in_stage_for: u32,
}

impl Spooler {
    pub fn new(printer: Box<dyn Printer>) -> Self {
        Self {
            printer,
            stage: Stage::Idle,
            health: None,
            is_awaiting_status: false,
            since_asked: BETWEEN_LOOKS,
            since_heard: 0,
            in_stage_for: 0,
        }
    }

    /// Nothing, until it has answered or has been silent for long.
    pub fn health(&self) -> Option<Health> {
        self.health
    }

    pub fn version(&self) -> Option<String> {
        self.printer.version()
    }

    /// Takes the place of any earlier job.
    pub fn print(&mut self, slip: Slip) {
        self.enter(Stage::Checking { slip: Box::new(slip), has_asked: false });
    }

    /// Once for each job. One that a fault has stopped has none until the printer is mended, as it may yet finish.
    pub fn outcome(&mut self) -> Option<Outcome> {
        let Stage::Ended(outcome) = self.stage else { return None };
        self.stage = Stage::Idle;
        Some(outcome)
    }

    /// Gives the bytes to send.
    pub fn turn(&mut self) -> Vec<u8> {
        for count in [&mut self.since_asked, &mut self.since_heard, &mut self.in_stage_for] {
            *count = count.saturating_add(1);
        }
        if self.since_heard > SILENT_AFTER {
            self.health =
                Some(Health { trouble: Some(PrinterTrouble::Silent), is_paper_low: false });
        }
        let (trouble, is_late) = (self.trouble(), self.in_stage_for > LONGEST_JOB);
        match &self.stage {
            Stage::Cleared(slip) => {
                let slip = slip.clone();
                self.enter(Stage::Printing);
                return self.printer.print(&slip);
            }
            Stage::Checking { .. } if is_late => {
                self.enter(Stage::Ended(Outcome::Unsent(
                    trouble.unwrap_or(PrinterTrouble::Failed),
                )));
            }
            Stage::Printing if trouble.is_some() => self.in_stage_for = 0,
            Stage::Printing if is_late && !self.is_awaiting_status => {
                self.enter(Stage::Ended(Outcome::Doubtful(None)));
            }
            _ => {}
        }
        let has_job = matches!(self.stage, Stage::Checking { .. } | Stage::Printing);
        if self.since_asked < BETWEEN_LOOKS && (self.is_awaiting_status || !has_job) {
            return Vec::new();
        } else if let Stage::Checking { has_asked, .. } = &mut self.stage {
            *has_asked = true;
        }
        (self.since_asked, self.is_awaiting_status) = (0, true);
        self.printer.ask()
    }

    pub fn hear(&mut self, bytes: &[u8]) {
        let Some(status) = self.printer.hear(bytes) else { return };
        (self.since_heard, self.is_awaiting_status) = (0, false);
        self.health = Some(Health { trouble: status.trouble, is_paper_low: status.is_paper_low });
        match (replace(&mut self.stage, Stage::Idle), status.trouble, status.job) {
            (Stage::Checking { has_asked: true, .. }, Some(trouble), _) => {
                self.enter(Stage::Ended(Outcome::Unsent(trouble)));
            }
            (Stage::Checking { slip, has_asked: true }, ..) if !status.is_busy => {
                self.enter(Stage::Cleared(slip));
            }
            (Stage::Printing, _, Some(Job::Done)) => self.enter(Stage::Ended(Outcome::Printed)),
            (Stage::Printing, trouble, Some(Job::Failed)) => {
                self.enter(Stage::Ended(Outcome::Doubtful(trouble)));
            }
            (stage, ..) => self.stage = stage,
        }
    }

    fn trouble(&self) -> Option<PrinterTrouble> {
        self.health?.trouble
    }

    fn enter(&mut self, stage: Stage) {
        self.printer.forget();
        (self.stage, self.in_stage_for) = (stage, 0);
    }
}

//! A printer's head and paper, which are the same under either protocol.

use std::time::Duration;

use crate::PrinterTrouble;

pub const PRINTER_ORDERS: &str = "\
Orders for a printer:
  paper low, paper out, open, jam, fail   It has that fault, until `mend`
  tear           It jams part-way through its next job
  pause          Its next job stops part-way, until `go`";

#[derive(Default)]
pub(super) struct Press {
    job_time: Duration,
    now: Duration,
    /// The lines that are being printed, and since when.
    job: Option<(Vec<String>, Duration)>,
    pub trouble: Option<PrinterTrouble>,
    pub is_paper_low: bool,
    tears: bool,
    is_paused: bool,
    pub news: Vec<String>,
}

impl Press {
    pub fn new(job_time: Duration) -> Self {
        Self { job_time, ..Self::default() }
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    pub fn start(&mut self, lines: Vec<String>) {
        self.job = Some((lines, self.now));
        self.news.push("printing".into());
    }

    /// Whether a job has just come out whole. With a fault, one stays where it is.
    pub fn advance(&mut self, now: Duration) -> bool {
        self.now = now;
        let is_due = self.job.as_ref().is_some_and(|(_, since)| now >= *since + self.job_time);
        if !is_due || self.is_paused || self.trouble.is_some() {
            return false;
        } else if std::mem::take(&mut self.tears) {
            self.trouble = Some(PrinterTrouble::Jam);
            self.spoil();
            return false;
        }
        let lines = self.job.take().into_iter().flat_map(|(lines, _)| lines);
        self.news.push(format!("printed: {}", Vec::from_iter(lines).join(" / ")));
        true
    }

    pub fn spoil(&mut self) {
        self.news.extend(self.job.take().map(|_| "torn".into()));
    }

    pub fn obey(&mut self, words: &[&str]) -> bool {
        match *words {
            ["paper", "low"] => self.is_paper_low = true,
            ["paper", "out"] => self.trouble = Some(PrinterTrouble::PaperOut),
            ["open"] => self.trouble = Some(PrinterTrouble::Open),
            ["jam"] => self.trouble = Some(PrinterTrouble::Jam),
            ["fail"] => self.trouble = Some(PrinterTrouble::Failed),
            ["mend"] => (self.trouble, self.is_paper_low) = (None, false),
            ["tear"] => self.tears = true,
            ["pause"] => self.is_paused = true,
            ["go"] => self.is_paused = false,
            _ => return false,
        }
        true
    }
}

//! A validator's motors, sensors and box, which are the same under either protocol.

use std::time::Duration;

use crate::{Barcode, Ending, Order, Paper, Takes};

pub const VALIDATOR_ORDERS: &str = "\
Orders for a validator:
  bill DOLLARS   Put in a bill. It waits at the slot until the validator takes bills
  ticket DIGITS  The same for a ticket
  junk           Put in paper that it cannot read
  reject         The next paper is rejected after the order to stack it
  cheat          The next paper is pulled back out after that order
  jam            The next paper jams after that order
  swallow        The next paper is stacked with no order
  pause STEP     Paper stops at accepting, stacking or returning, until `go`
  free PLACE     Take jammed paper out, and give it to the `box` or the `player`
  full, fail     The box is full, or the validator fails, until `mend`
  box out        Pull the box. `box in` puts it back, and `box new` an empty one
  count          Say what is in the box";

/// Unpolled for this long, it takes no more.
const UNATTENDED: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Accepting,
    Escrow,
    Stacking,
    /// With how it will end.
    Returning(Ending),
    Jammed,
}

#[derive(Clone, Copy, PartialEq)]
enum Mishap {
    Reject,
    Cheat,
    Jam,
    Swallow,
}

#[derive(Default)]
pub(super) struct Transport {
    step_time: Duration,
    pub now: Duration,
    pub polled_at: Duration,
    pub takes: Takes,
    at_slot: Option<Paper>,
    pub paper: Option<(Paper, Step)>,
    /// When the paper got to its step.
    pub since: Duration,
    /// Until the protocol takes it.
    pub ending: Option<Ending>,
    pub is_full: bool,
    pub is_box_out: bool,
    pub has_failed: bool,
    pub in_box: Vec<Paper>,
    mishap: Option<Mishap>,
    pause: Option<String>,
    is_paused: bool,
    pub news: Vec<String>,
}

fn name(paper: Paper) -> String {
    match paper {
        Paper::Bill { cents } => format!("${}", cents / 100),
        Paper::Ticket(barcode) => format!("ticket {barcode:?}"),
        Paper::Unknown => "junk".into(),
    }
}

impl Transport {
    pub fn new(step_time: Duration) -> Self {
        Self { step_time, ..Self::default() }
    }

    pub fn step(&self) -> Option<Step> {
        self.paper.map(|(_, step)| step)
    }

    pub fn has_fault(&self) -> bool {
        self.is_full || self.is_box_out || self.has_failed || self.step() == Some(Step::Jammed)
    }

    pub fn go_to(&mut self, step: Step) {
        let Some((paper, _)) = self.paper else { return };
        let word = match step {
            Step::Accepting => "accepting",
            Step::Escrow => "escrow",
            Step::Stacking => "stacking",
            Step::Returning(_) => "returning",
            Step::Jammed => "jammed",
        };
        (self.paper, self.since) = (Some((paper, step)), self.now);
        self.is_paused = self.pause.take_if(|pause| pause == word).is_some();
        self.news.push(format!("{word} {}", name(paper)));
    }

    pub fn leave(&mut self, is_stacked: bool) -> Option<Paper> {
        let (paper, _) = self.paper.take()?;
        self.in_box.extend(is_stacked.then_some(paper));
        self.is_paused = false;
        self.news.push(format!(
            "{} {}",
            if is_stacked { "stacked" } else { "returned" },
            name(paper)
        ));
        Some(paper)
    }

    /// Whether it could be obeyed.
    pub fn order(&mut self, order: Order) -> bool {
        let can = self.step() == Some(Step::Escrow) && !self.has_fault();
        match order {
            _ if !can => {}
            Order::Stack => self.go_to(Step::Stacking),
            Order::Return => self.go_to(Step::Returning(Ending::Returned)),
        }
        can
    }

    /// `may_take` is false while the protocol has not finished with the last paper.
    pub fn advance(&mut self, now: Duration, may_take: bool) {
        self.now = now;
        let is_due = now >= self.since + self.step_time;
        match self.paper {
            _ if self.is_paused || self.has_fault() => {}
            None if may_take && now < self.polled_at + UNATTENDED => {
                let Takes { bills, tickets } = self.takes;
                let is_taken =
                    |it: &mut _| if matches!(it, Paper::Ticket(_)) { tickets } else { bills };
                self.paper = self.at_slot.take_if(is_taken).map(|paper| (paper, Step::Accepting));
                self.go_to(Step::Accepting);
            }
            Some((paper, step)) if is_due => self.finish(paper, step),
            _ => {}
        }
    }

    fn finish(&mut self, paper: Paper, step: Step) {
        match step {
            Step::Accepting if paper == Paper::Unknown => {
                self.go_to(Step::Returning(Ending::Rejected))
            }
            Step::Accepting if self.mishap.take_if(|it| *it == Mishap::Swallow).is_some() => {
                self.go_to(Step::Stacking);
            }
            Step::Accepting => self.go_to(Step::Escrow),
            Step::Stacking => match self.mishap.take_if(|it| *it != Mishap::Swallow) {
                Some(Mishap::Reject) => self.go_to(Step::Returning(Ending::Rejected)),
                Some(Mishap::Cheat) => self.go_to(Step::Returning(Ending::Cheated)),
                Some(_) => self.go_to(Step::Jammed),
                None => self.ending = Some(Ending::Stacked(self.leave(true))),
            },
            Step::Returning(ending) => self.ending = self.leave(false).map(|_| ending),
            Step::Escrow | Step::Jammed => {}
        }
    }

    pub fn lose_power(&mut self) {
        (self.takes, self.ending, self.is_paused) = (Takes::default(), None, false);
    }

    pub fn obey(&mut self, words: &[&str], knows_bill: impl Fn(u64) -> bool) -> bool {
        match *words {
            ["bill", dollars] => match dollars.parse().ok().filter(|&it| knows_bill(it)) {
                Some(dollars) => self.at_slot = Some(Paper::Bill { cents: dollars * 100 }),
                None => return false,
            },
            ["ticket", digits] => match Barcode::parse(&digits.replace('-', "")) {
                Some(barcode) => self.at_slot = Some(Paper::Ticket(barcode)),
                None => return false,
            },
            ["junk"] => self.at_slot = Some(Paper::Unknown),
            ["reject"] => self.mishap = Some(Mishap::Reject),
            ["cheat"] => self.mishap = Some(Mishap::Cheat),
            ["jam"] => self.mishap = Some(Mishap::Jam),
            ["swallow"] => self.mishap = Some(Mishap::Swallow),
            ["pause", step @ ("accepting" | "stacking" | "returning")] => {
                self.pause = Some(step.into());
            }
            ["go"] => self.is_paused = false,
            ["free", place @ ("box" | "player")] => {
                if self.step() == Some(Step::Jammed) {
                    self.leave(place == "box");
                }
            }
            ["full"] => self.is_full = true,
            ["fail"] => self.has_failed = true,
            ["mend"] => (self.is_full, self.has_failed) = (false, false),
            ["box", "out"] => self.is_box_out = true,
            ["box", "in"] => self.is_box_out = false,
            ["box", "new"] => {
                self.count();
                (self.is_box_out, self.is_full, self.in_box) = (false, false, Vec::new());
            }
            ["count"] => self.count(),
            _ => return false,
        }
        true
    }

    fn count(&mut self) {
        let bills = Vec::from_iter(self.in_box.iter().filter_map(|paper| match paper {
            Paper::Bill { cents } => Some(cents / 100),
            _ => None,
        }));
        let (dollars, tickets) = (bills.iter().sum::<u64>(), self.in_box.len() - bills.len());
        self.news.push(format!("box: ${dollars}, tickets: {tickets}"));
    }
}

//! A validator of any make, at one seat: each piece of paper from escrow to credit, the player, or staff.
//!
//! Its owner goes round this loop:
//!
//! 1. Tell it what the validator says ([`Acceptor::hear`]), how the seat stands
//!    ([`Acceptor::observe`]), and what came of its errand ([`Acceptor::answer`]).
//! 2. Save its [`Memory`] if that has [changed](Acceptor::unsaved).
//! 3. Give it its [turn](Acceptor::turn), run its [errand](Acceptor::errand), and report its
//!    [faults](Acceptor::faults).
//!
//! Neither a frame nor an errand comes out before the memory that it rests on is saved.

mod errands;
mod passage;

use std::{collections::BTreeSet, fmt};

pub use errands::{Answer, BillStage, Errand, Issuer, Seat};
use passage::Passage;
use serde::{Deserialize, Serialize};

use crate::{
    Path, Takes, Validator, ValidatorProtocol, Wish,
    assumed::{VALIDATOR_STARTS_IN, turns},
};

const SILENT_AFTER: u32 = turns(5);
const RESET_AFTER: u32 = turns(30);

/// What takes a seat out of service.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    Jam,
    BoxFull,
    BoxOut,
    PathOpen,
    Failed,
    Silent,
    Cheated,
    /// The box has paper in it that the meters may not.
    Stray,
    /// The validator cannot say where it went, so staff have to.
    BillInDoubt,
    TicketInDoubt,
}

/// As the end of a sentence that starts "The validator".
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Jam => "is jammed",
            Self::BoxFull => "has a full box",
            Self::BoxOut => "has had its box taken out",
            Self::PathOpen => "is open",
            Self::Failed => "has failed",
            Self::Silent => "is not answering",
            Self::Cheated => "reports an attempt to cheat it",
            Self::Stray => "has stacked paper that was not credited",
            Self::BillInDoubt => "cannot say where a bill went",
            Self::TicketInDoubt => "cannot say where a ticket went",
        })
    }
}

/// What has to outlast a crash. A ticket's number is in it while the ticket is in the validator.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    mark: u8,
    passage: Option<Passage>,
    /// The latest that was offered to the table.
    bill: u64,
    /// How many vouchers have been tried.
    vouchers: u64,
    /// The path has not been seen clear since the last stacking, so another is only that one again.
    has_just_stacked: bool,
    /// Faults that staff have to hear of, even if they have passed.
    untold: BTreeSet<Fault>,
}

pub struct Acceptor {
    validator: Box<dyn Validator>,
    memory: Memory,
    saved: Memory,
    seat: Option<Seat>,
    /// From the latest reading.
    path: Option<Path>,
    faults: Vec<Fault>,
    rejections: u64,
    /// Each counts turns.
    until_silent: u32,
    failed_for: u32,
    in_escrow_for: u32,
}

impl Acceptor {
    pub fn new(protocol: ValidatorProtocol, memory: Memory) -> Self {
        Self {
            validator: protocol.start(memory.mark),
            saved: memory.clone(),
            memory,
            seat: None,
            path: None,
            faults: Vec::new(),
            rejections: 0,
            until_silent: VALIDATOR_STARTS_IN,
            failed_for: 0,
            in_escrow_for: 0,
        }
    }

    pub fn unsaved(&self) -> Option<&Memory> {
        (self.memory != self.saved).then_some(&self.memory)
    }

    pub fn saved(&mut self) {
        self.saved = self.memory.clone();
    }

    /// Gives the bytes to send.
    pub fn turn(&mut self) -> Vec<u8> {
        self.lose_patience();
        if self.unsaved().is_some() {
            return Vec::new();
        }
        self.until_silent = self.until_silent.saturating_sub(1);
        let has_failed = self.faults.contains(&Fault::Failed) && self.memory.passage.is_none();
        self.failed_for = if has_failed { self.failed_for % RESET_AFTER + 1 } else { 0 };
        let resets = self.failed_for == RESET_AFTER;
        if resets {
            self.until_silent = VALIDATOR_STARTS_IN;
        }
        self.validator.ask(Wish { takes: self.takes(), order: self.order(), resets })
    }

    pub fn hear(&mut self, bytes: &[u8]) {
        for reading in self.validator.hear(bytes) {
            self.until_silent = SILENT_AFTER;
            if reading.faults.contains(&Fault::BoxOut) && !self.faults.contains(&Fault::BoxOut) {
                self.memory.untold.insert(Fault::BoxOut);
            }
            (self.path, self.faults) = (Some(reading.path), reading.faults);
            reading.ending.into_iter().for_each(|ending| self.end(ending));
            self.follow(reading.path);
            // With nothing at stake, a mark that changes at every turn is not worth a write.
            if self.memory.passage.is_some() || self.unsaved().is_some() {
                self.memory.mark = self.validator.mark();
            }
            self.advance();
        }
    }

    /// Those that last, and those that have not been [told](Self::told) yet.
    pub fn faults(&self) -> BTreeSet<Fault> {
        let silence = (self.until_silent == 0).then_some(Fault::Silent);
        let doubt = self.has_bill_in_doubt().then_some(Fault::BillInDoubt);
        self.faults.iter().chain(&self.memory.untold).copied().chain(silence).chain(doubt).collect()
    }

    /// The table has recorded these.
    pub fn told(&mut self, faults: &BTreeSet<Fault>) {
        self.memory.untold.retain(|fault| !faults.contains(fault));
    }

    pub fn has_answered(&self) -> bool {
        self.path.is_some()
    }

    pub fn version(&self) -> Option<String> {
        self.validator.version()
    }

    /// Whether any paper is still to be accounted for.
    pub fn has_paper(&self) -> bool {
        self.memory.passage.is_some()
    }

    /// How often it has not liked what was put in, since this was made.
    pub fn rejections(&self) -> u64 {
        self.rejections
    }

    fn takes(&self) -> Takes {
        match (&self.memory.passage, &self.seat) {
            // To bar paper that is in escrow might send it back.
            (Some(passage), _) if passage.is_open() && self.path != Some(Path::Busy) => {
                passage.kind()
            }
            (None, Some(seat)) if self.faults().is_empty() => {
                Takes { bills: seat.takes_bills, tickets: seat.tickets.is_some() }
            }
            _ => Takes::default(),
        }
    }
}

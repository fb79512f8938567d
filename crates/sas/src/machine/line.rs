//! A machine's standing on its line: synchronizing, implied acknowledgements, chirps and link down.

use std::time::Duration;

use super::Receipt;
use crate::Heard;

const LOOP_BREAK: Duration = Duration::from_secs(5);
const LINK_DOWN: Duration = Duration::from_secs(30);
const CHIRP_PERIOD: Duration = Duration::from_millis(200);
/// The same poll this many times running is the host giving up.
const MOST_TRIES: u8 = 3;

pub(super) struct Line {
    address: u8,
    pub is_synchronized: bool,
    is_broken: bool,
    woken: Duration,
    acknowledged: Duration,
    next_chirp: Duration,
    /// The latest sound message, and how many times running the host may have sent it.
    asked: Option<Heard>,
    tries: u8,
    /// Damaged messages since then, each of which may have been a try at the next.
    damaged: u8,
    /// The answer to it that went out.
    sent: Option<Reply>,
}

/// With no bytes, it is silence.
#[derive(Clone)]
pub(super) struct Reply {
    pub bytes: Vec<u8>,
    pub receipt: Option<Receipt>,
}

pub(super) struct Turn {
    /// What the host has shown that it received, by moving on.
    pub received: Option<Receipt>,
    /// The reply that the host asks for again.
    pub repeated: Option<Reply>,
    pub is_addressed: bool,
}

impl Line {
    pub fn new(address: u8, now: Duration) -> Self {
        let (is_synchronized, is_broken, asked, tries, damaged, sent) = Default::default();
        let (woken, acknowledged, next_chirp) = (now, now, now);
        Self {
            address,
            is_synchronized,
            is_broken,
            woken,
            acknowledged,
            next_chirp,
            asked,
            tries,
            damaged,
            sent,
        }
    }

    pub fn advance(&mut self, now: Duration) {
        if now.saturating_sub(self.woken) >= LOOP_BREAK {
            (self.is_synchronized, self.is_broken, self.sent) = (false, true, None);
        }
    }

    pub fn is_down(&self, now: Duration) -> bool {
        self.is_broken || now.saturating_sub(self.acknowledged) >= LINK_DOWN
    }

    pub fn hear(&mut self, heard: &Heard, now: Duration) -> Turn {
        self.woken = now;
        let mut turn = Turn { received: None, repeated: None, is_addressed: false };
        let is_ours = |address: u8| address == self.address && address != 0;
        let (Heard::General { address } | Heard::Long { address, .. }) = *heard else {
            // It may be a repeat, so it acknowledges nothing.
            let is_ours = matches!(*heard, Heard::BadCrc { address, .. } if is_ours(address));
            turn.is_addressed = is_ours && self.is_synchronized;
            (self.damaged, self.sent) = (self.damaged.saturating_add(1), None);
            return turn;
        };
        turn.is_addressed = is_ours(address) && self.is_synchronized;
        if !is_ours(address) && !self.is_synchronized {
            (self.is_synchronized, self.is_broken, self.acknowledged) = (true, false, now);
        }
        if self.asked.as_ref() == Some(heard) {
            turn.repeated = self.sent.clone();
        } else {
            if let Some(sent) = self.sent.take() {
                self.acknowledged = now;
                turn.received = sent.receipt.filter(|_| self.tries < MOST_TRIES);
            }
            (self.asked, self.tries) = (Some(heard.clone()), 0);
        }
        self.tries = self.tries.saturating_add(std::mem::take(&mut self.damaged)).saturating_add(1);
        turn
    }

    /// Only what has really gone out can be acknowledged.
    pub fn note_sent(&mut self, reply: Reply) {
        self.sent = Some(reply);
    }

    pub fn is_chirp_due(&mut self, now: Duration) -> bool {
        let is_quiet = now.saturating_sub(self.woken) >= LOOP_BREAK;
        let is_due = is_quiet && self.address != 0 && now >= self.next_chirp;
        if is_due {
            self.next_chirp = now + CHIRP_PERIOD;
        }
        is_due
    }
}

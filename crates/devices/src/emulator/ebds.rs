//! A validator's end of EBDS.

use std::{mem::take, time::Duration};

use super::{
    Device,
    transport::{Step, Transport},
};
use crate::{
    DOLLARS, Ending, Order, Paper, Takes,
    assumed::ebds as assumed,
    validator::{
        Deframer,
        ebds::{RESET, START, frame, is_whole, kind, parts, poll, reply},
    },
};

const MODEL_AND_REVISION: [u8; 2] = [0x55, 0x10];

pub(super) struct Ebds {
    transport: Transport,
    deframer: Deframer,
    /// The last reply, with its toggle.
    last: Option<(bool, Vec<u8>)>,
    has_powered_up: bool,
    /// For a bill and for a ticket. 0 is none.
    escrow_seconds: [u8; 2],
}

impl Ebds {
    pub fn new(transport: Transport) -> Self {
        let deframer = Deframer::default();
        Self { transport, deframer, last: None, has_powered_up: true, escrow_seconds: [0; 2] }
    }

    fn answer(&mut self, kind: u8, toggle: bool, data: &[u8]) -> Vec<u8> {
        let (poll, seconds) = match (kind, data) {
            (kind::POLL, &[a, b, c]) => ([a, b, c, 0], None),
            (kind::EXTENDED, &[kind::TIME_OUTS, a, b, c, bills, tickets]) => {
                ([a, b, c, 0], Some([bills, tickets]))
            }
            (kind::AUXILIARY, _) if data == RESET => {
                self.transport.has_failed = false;
                self.power_cycle();
                return Vec::new();
            }
            _ => return Vec::new(),
        };
        self.transport.polled_at = self.transport.now;
        if let Some((_, last)) = self.last.as_ref().filter(|(last, _)| *last == toggle) {
            return last.clone();
        }
        let has = |bits: u32| u32::from_le_bytes(poll) & bits != 0;
        self.transport.takes = Takes { bills: has(poll::BILLS), tickets: has(poll::BARCODES) };
        if has(poll::STACK | poll::RETURN) {
            self.transport.order(if has(poll::RETURN) { Order::Return } else { Order::Stack });
        }
        self.escrow_seconds = seconds.unwrap_or(self.escrow_seconds);
        let (six, extended) = (self.status(), kind::EXTENDED | u8::from(toggle));
        let reply = match self.transport.paper {
            Some((Paper::Ticket(barcode), Step::Escrow)) => {
                let mut text = barcode.reveal().into_bytes();
                text.resize(assumed::BARCODE_LENGTH, assumed::BARCODE_FILL);
                frame(extended, &[&[kind::BARCODE], &six[..], &text].concat())
            }
            _ if seconds.is_some() => frame(extended, &[&[kind::TIME_OUTS], &six[..]].concat()),
            _ => frame(kind::REPLY | u8::from(toggle), &six),
        };
        self.last.insert((toggle, reply)).1.clone()
    }

    fn status(&mut self) -> Vec<u8> {
        use reply::*;
        let it = &mut self.transport;
        let (event, stacked) = match it.ending.take() {
            Some(Ending::Stacked(paper)) => (STACKED, paper),
            Some(Ending::Unvouched) => (STACKED, None),
            Some(Ending::Returned) => (RETURNED, None),
            Some(Ending::Rejected) => (REJECTED, None),
            Some(Ending::Cheated) => (CHEATED, None),
            None => (0, None),
        };
        let (state, paper) = match it.paper {
            None => (IDLE, stacked),
            Some((_, Step::Accepting)) => (ACCEPTING, stacked),
            Some((paper, Step::Escrow)) => (ESCROW, Some(paper)),
            Some((_, Step::Stacking)) => (STACKING, stacked),
            Some((_, Step::Returning(_))) => (RETURNING, stacked),
            Some((_, Step::Jammed)) => (JAM, None),
        };
        let is_it = |dollars: &u64| paper == Some(Paper::Bill { cents: dollars * 100 });
        let bill = (1..).zip(DOLLARS).find(|(_, dollars)| is_it(dollars)).map_or(0, |it| it.0);
        let flags = [
            (it.is_full, FULL),
            (!it.is_box_out, BOX_IN),
            (it.has_failed, FAILED),
            (take(&mut self.has_powered_up), POWERING_UP),
        ];
        let flags: u32 = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum();
        [&(event | state | flags | bill << BILL_SHIFT).to_le_bytes()[..], &MODEL_AND_REVISION]
            .concat()
    }
}

impl Device for Ebds {
    fn advance(&mut self, now: Duration) -> Vec<u8> {
        let it = &mut self.transport;
        // It has room for one event, so the next paper waits in escrow until that has been read.
        it.advance(now, true);
        let is_ticket = matches!(it.paper, Some((Paper::Ticket(_), _)));
        let patience = Duration::from_secs(self.escrow_seconds[usize::from(is_ticket)].into());
        if !patience.is_zero() && now >= it.since + patience && it.ending.is_none() {
            it.order(Order::Return);
        }
        Vec::new()
    }

    fn hear(&mut self, bytes: &[u8]) -> Vec<u8> {
        let frames = self.deframer.feed(bytes, START, is_whole);
        let frames = frames.iter().map(|frame| parts(frame));
        frames.flat_map(|(kind, toggle, data)| self.answer(kind, toggle, data)).collect()
    }

    fn power_cycle(&mut self) {
        (self.last, self.has_powered_up, self.escrow_seconds) = (None, true, [0; 2]);
        let it = &mut self.transport;
        it.lose_power();
        match it.step() {
            Some(Step::Accepting) => it.go_to(Step::Returning(Ending::Rejected)),
            Some(Step::Stacking) => it.ending = it.leave(true).map(|_| Ending::Unvouched),
            _ => {}
        }
    }

    fn obey(&mut self, words: &[&str]) -> bool {
        self.transport.obey(words, |dollars| DOLLARS.contains(&dollars))
    }

    fn news(&mut self) -> Vec<String> {
        take(&mut self.transport.news)
    }

    fn in_box(&self) -> &[Paper] {
        &self.transport.in_box
    }
}

//! Cashless transfers (AFT), in and out: their checks, their history, and registration.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Answer, Machine, Receipt, settings::Stamp};
use crate::{
    Direction, Order, Seat, Unmoved, assumed,
    fields::{Fields, is_printable},
    poll::{CashlessPoll, Registration, Request},
};

pub(super) const HISTORY: u8 = 127;
const ALL_OF_IT: u64 = 9_999_999_999;
const LONGEST_ID: usize = 20;
const NO_RECEIPT: u8 = 0xFF;

const SETS_CASH_OUTS: u8 = 1;
const CASH_OUTS_TO_HOST: u8 = 1 << 1;
const NO_OTHER_WAY: u8 = 1 << 2;
const THEN_CASH_OUT: u8 = 1 << 3;
const ONLY_IF_LOCKED: u8 = 1 << 6;
const PRINTS_RECEIPT: u8 = 1 << 7;

const ALL_MOVED: u8 = 0x00;
const PART_MOVED: u8 = 0x01;
const PENDING: u8 = 0x40;
const SAME_ID: u8 = 0x81;
const UNSUPPORTED: u8 = 0x82;
const BAD_AMOUNT: u8 = 0x83;
const OVER_LIMIT: u8 = 0x84;
const NOT_NOW: u8 = 0x87;
const CANNOT_PRINT: u8 = 0x90;
const WRONG_ASSET: u8 = 0x93;
const NOT_LOCKED: u8 = 0x94;
const BAD_ID: u8 = 0x95;
const CYCLE_IS_OPEN: u8 = 0xC0;
const UNKNOWN_CODE: u8 = 0xC1;
const NOTHING: u8 = 0xFF;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Cashless {
    latest: Option<Transfer>,
    /// The cycle of `latest`, until the host has read its end. A refusal never has one.
    open: Option<u64>,
    /// The successes that moved money, oldest first.
    history: VecDeque<Transfer>,
    cash_outs: HostCashOut,
    /// With whether it is complete.
    registration: Option<(Registration, bool)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct HostCashOut {
    pub is_on: bool,
    pub is_only_way: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Transfer {
    request: Request,
    /// What the table is asked to move, and the cash-out that it pays.
    amount: u64,
    cash_out: Option<u64>,
    end: Option<End>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct End {
    status: u8,
    moved: u64,
    time: Stamp,
    /// In the history, from 1, or else 0.
    place: u8,
    /// Of all the transfers in its direction, this one included.
    meter: u64,
}

fn direction(request: &Request) -> Option<Direction> {
    [(0x00, Direction::ToMachine), (0x80, Direction::ToHost)]
        .into_iter()
        .find_map(|(kind, direction)| (request.kind == kind).then_some(direction))
}

fn meter(seat: &Seat, request: &Request) -> u64 {
    direction(request).map_or(0, |direction| match direction {
        Direction::ToMachine => seat.meters.cashless_in.cents,
        Direction::ToHost => seat.meters.cashless_out.cents,
    })
}

impl Transfer {
    fn report(&self) -> Fields {
        let Request { kind, amounts, flags, asset, id, .. } = &self.request;
        let (place, status, amounts) = match self.end {
            Some(end) => (end.place, end.status, [end.moved, 0, 0]),
            None => (0, PENDING, amounts.map(Option::unwrap_or_default)),
        };
        let fields = Fields::new().bytes(&[place, status, NO_RECEIPT, *kind]);
        let fields = amounts.iter().fold(fields, |fields, &amount| fields.bcd(amount, 5));
        let id = Fields::new().bytes(&id[..id.len().min(LONGEST_ID)]).counted();
        let fields = fields.byte(*flags).binary(*asset, 4).then(id);
        let Some(end) = self.end else { return fields.zeros(16).counted() };
        let meters = [end.meter, 0, 0].map(|meter| Fields::new().bcd(meter, 5).counted());
        meters.into_iter().fold(fields.time(end.time.time()).zeros(6), Fields::then).counted()
    }
}

impl Machine {
    pub(super) fn host_cash_out(&self) -> HostCashOut {
        self.setup.transfer_limit.map(|_| self.memory.cashless.cash_outs).unwrap_or_default()
    }

    pub(super) fn has_open_transfer(&self) -> bool {
        self.memory.cashless.open.is_some()
    }

    fn pending(&self) -> Option<(u64, &Transfer)> {
        let Cashless { open, latest, .. } = &self.memory.cashless;
        open.zip(latest.as_ref().filter(|transfer| transfer.end.is_none()))
    }

    pub(super) fn is_transferring(&self) -> bool {
        self.pending().is_some()
    }

    pub(super) fn unread_transfer_end(&self) -> Option<u64> {
        self.memory.cashless.open.filter(|_| !self.is_transferring())
    }

    pub(super) fn close_transfer(&mut self, cycle: u64) {
        self.memory.note().cashless.open.take_if(|open| *open == cycle);
    }

    pub(super) fn transfer_room(&self, seat: &Seat) -> u64 {
        seat.room.min(self.setup.transfer_limit.unwrap_or(0))
    }

    pub(super) fn is_registered(&self) -> bool {
        self.memory.cashless.registration.is_some_and(|(_, is_complete)| is_complete)
    }

    pub(super) fn answer_cashless(&mut self, poll: CashlessPoll) -> Answer {
        match poll {
            CashlessPoll::Transfer(request) => self.begin_transfer(request),
            CashlessPoll::Ask { code, index } => self.tell_of_transfer(code, index),
            CashlessPoll::Register { code, details } => self.register(code, details),
            CashlessPoll::Lock { code, conditions, hundredths } => {
                self.answer_lock(code, conditions, hundredths)
            }
            CashlessPoll::ReceiptText if assumed::ACKNOWLEDGES_RECEIPT_TEXT => Answer::Ack,
            CashlessPoll::ReceiptText => Answer::Silence,
        }
    }

    fn begin_transfer(&mut self, request: Request) -> Answer {
        if self.has_open_transfer() {
            let same = self.memory.cashless.latest.as_ref().filter(|it| it.request == request);
            return Answer::Data(same.map_or_else(|| brief(CYCLE_IS_OPEN), Transfer::report));
        }
        let (checked, time) = (self.check(&request), self.stamp());
        let meter = self.seat.as_ref().map_or(0, |seat| meter(seat, &request));
        let (cash_out, cashes_out) = (self.cash_out_for_host(), request.flags & THEN_CASH_OUT != 0);
        let end = checked.err().map(|status| End { status, moved: 0, time, place: 0, meter });
        let open = checked.ok().map(|_| self.memory.new_cycle());
        let cashless = &mut self.memory.promise().cashless;
        cashless.latest = Some(Transfer { request, amount: checked.unwrap_or(0), cash_out, end });
        cashless.open = open;
        if checked == Ok(0) && !cashes_out {
            self.end_transfer(Ok(0), time, meter);
            self.stop_offering_cash_out();
        }
        self.tell_of_transfer(0xFE, 0)
    }

    /// Gives the amount to ask the table for, or the status that refuses it.
    fn check(&self, request: &Request) -> Result<u64, u8> {
        let refuse_if = |is_so: bool, status: u8| if is_so { Err(status) } else { Ok(()) };
        let direction = direction(request).filter(|_| request.index == 0).ok_or(UNSUPPORTED)?;
        let is_out = direction == Direction::ToHost;
        let may_be_all = is_out && request.is_partial && assumed::ALL_MAY_FILL_EVERY_AMOUNT;
        let is_other_money = |it: &u64| *it != 0 && !(may_be_all && *it == ALL_OF_IT);
        refuse_if(request.amounts[1..].iter().flatten().any(is_other_money), UNSUPPORTED)?;
        let [Some(amount), Some(_), Some(_)] = request.amounts else { return Err(BAD_AMOUNT) };
        refuse_if(amount == 0 && !assumed::EMPTY_TRANSFER_SUCCEEDS, BAD_AMOUNT)?;

        let (seat, is_offered) =
            (self.seat.as_ref().ok_or(NOT_NOW)?, self.cash_out_for_host().is_some());
        let is_possible = match direction {
            Direction::ToMachine => self.receptive_seat().is_some() && !is_offered,
            Direction::ToHost => seat.is_in_play || is_offered,
        };
        refuse_if(amount > 0 && !is_possible, NOT_NOW)?;
        refuse_if(request.flags & PRINTS_RECEIPT != 0, CANNOT_PRINT)?;
        refuse_if(request.flags & ONLY_IF_LOCKED != 0 && self.held_lock().is_none(), NOT_LOCKED)?;
        let room = self.transfer_room(seat);
        refuse_if(!is_out && amount > room && (!request.is_partial || room == 0), OVER_LIMIT)?;
        refuse_if(request.asset != self.setup.asset, WRONG_ASSET)?;
        let id = &request.id;
        refuse_if(!(1..=LONGEST_ID).contains(&id.len()) || !id.iter().all(is_printable), BAD_ID)?;
        refuse_if(
            self.memory.cashless.history.back().is_some_and(|it| it.request.id == *id),
            SAME_ID,
        )?;
        refuse_if(is_out && !request.is_partial && amount > self.cashable(seat), BAD_AMOUNT)?;
        Ok(if is_out { amount } else { amount.min(room) })
    }

    pub(super) fn observe_transfer(&mut self, seat: &Seat) {
        if let (Some((cycle, transfer)), Some(end)) = (self.pending(), seat.transfer)
            && end.cycle == cycle
        {
            let (time, meter) =
                (self.memory.settings.stamp(end.time), meter(seat, &transfer.request));
            self.end_transfer(end.moved, time, meter);
        }
    }

    fn end_transfer(&mut self, moved: Result<u64, Unmoved>, time: Stamp, meter: u64) {
        let Cashless { latest: Some(transfer), history, cash_outs, .. } =
            &mut self.memory.note().cashless
        else {
            return;
        };
        let Request { amounts, flags, lock_hundredths, .. } = transfer.request;
        let status = match moved {
            Ok(moved) if Some(moved) == amounts[0] => ALL_MOVED,
            Ok(_) => PART_MOVED,
            Err(Unmoved::NotNow) => NOT_NOW,
            Err(Unmoved::OverLimit) => OVER_LIMIT,
            Err(Unmoved::NotEnough) => BAD_AMOUNT,
            Err(Unmoved::SameId) => SAME_ID,
        };
        let last = history.back().and_then(|last| last.end).map_or(0, |end| end.place);
        let (has_succeeded, moved) = (moved.is_ok(), moved.unwrap_or(0));
        let place = if moved > 0 { last % HISTORY + 1 } else { 0 };
        transfer.end = Some(End { status, moved, time, place, meter });
        if moved > 0 {
            history.retain(|old| old.end.is_some_and(|end| end.place != place));
            history.push_back(transfer.clone());
        }
        if has_succeeded && flags & SETS_CASH_OUTS != 0 {
            let is_on = flags & CASH_OUTS_TO_HOST != 0;
            *cash_outs = HostCashOut { is_on, is_only_way: is_on && flags & NO_OTHER_WAY != 0 };
        }
        match has_succeeded && flags & assumed::LOCK_AFTERWARDS != 0 {
            true => self.lock_for(lock_hundredths),
            false => self.lock = None,
        }
    }

    /// The table is given a transfer as soon as it is saved, so none can be cancelled.
    fn tell_of_transfer(&self, code: u8, index: u8) -> Answer {
        let Cashless { latest, history, .. } = &self.memory.cashless;
        let found = match (code, index) {
            (0x80, _) | (0xFE | 0xFF, 0) => latest.as_ref(),
            (0xFE | 0xFF, ..=HISTORY) => {
                history.iter().find(|it| it.end.is_some_and(|end| end.place == index))
            }
            (0xFE | 0xFF, _) => history.iter().nth_back((0xFF - index).into()),
            _ => return Answer::Data(brief(UNKNOWN_CODE)),
        };
        let nothing = || Fields::new().bytes(&[index, NOTHING, NO_RECEIPT]).counted();
        let report = found.map_or_else(nothing, Transfer::report);
        match self.unread_transfer_end().filter(|_| (code, index) == (0xFF, 0)) {
            Some(cycle) => Answer::Record(report, Receipt::TransferEnd { cycle }),
            None => Answer::Data(report),
        }
    }

    /// Only debit cards need it, so it is kept and told back, and nothing depends on it.
    fn register(&mut self, code: u8, details: Option<Registration>) -> Answer {
        let details = details.filter(|details| details.asset == self.setup.asset);
        let registration = match code {
            0x00 => details.map(|details| (details, false)),
            0x01 => details.filter(|details| details.key != [0; 20]).map(|details| (details, true)),
            // There is no screen at which staff could agree to one.
            0x40 | 0x80 => None,
            0xFF => self.memory.cashless.registration,
            _ => return Answer::Nack,
        };
        if registration != self.memory.cashless.registration {
            self.memory.promise().cashless.registration = registration;
        }
        let status = registration.map_or(0x80, |(_, is_complete)| is_complete.into());
        let Registration { key, till, .. } = registration.unwrap_or_default().0;
        let fields = Fields::new().byte(status).binary(self.setup.asset, 4);
        Answer::Data(fields.bytes(&key).binary(till, 4).counted())
    }

    pub(super) fn transfer_order(&self) -> Option<Order> {
        let (cycle, Transfer { request, amount, cash_out, .. }) = self.pending()?;
        Some(Order::Transfer {
            cycle,
            id: request.id.iter().copied().map(char::from).collect(),
            direction: direction(request)?,
            amount: *amount,
            is_partial: request.is_partial,
            cash_out: *cash_out,
            then_cash_out: request.flags & THEN_CASH_OUT != 0,
        })
    }
}

fn brief(status: u8) -> Fields {
    Fields::new().byte(0).byte(status).counted()
}

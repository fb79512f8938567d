//! A table, a validator and a printer, as far as a machine's orders say what they do.

use crate::*;

pub struct Table {
    /// The seat after each entry.
    pub log: Vec<Seat>,
    pub printed: Vec<Ticket>,
    /// The ticket in escrow, and those in the box.
    pub escrow: Option<Barcode>,
    pub stacked: Vec<Barcode>,
    reserved: u64,
}

const CREDIT_LIMIT: u64 = 1_000_000;

pub fn cash_out(seat: &mut Seat) {
    if seat.free > 0 && seat.cash_out.is_none() {
        let Meters { tickets_out, cashless_out, cancelled_by_hand, .. } = seat.meters;
        let number = 1 + tickets_out.count + cashless_out.count + cancelled_by_hand;
        seat.cash_out = Some(CashOut { number, amount: std::mem::take(&mut seat.free) });
    }
}

fn add(tally: &mut Tally, cents: u64) {
    *tally = Tally { count: tally.count + 1, cents: tally.cents + cents };
}

fn owed(seat: &mut Seat, number: u64) -> Option<&mut CashOut> {
    seat.cash_out.as_mut().filter(|it| it.number == number)
}

impl Table {
    pub fn new() -> Self {
        let seat = Seat { is_in_play: true, room: CREDIT_LIMIT, ..Seat::default() };
        Self { log: vec![seat], printed: vec![], escrow: None, stacked: vec![], reserved: 0 }
    }

    pub fn seat(&self) -> &Seat {
        self.log.last().unwrap()
    }

    pub fn change(&mut self, change: impl FnOnce(&mut Seat)) {
        let mut seat = self.seat().clone();
        change(&mut seat);
        seat.room = CREDIT_LIMIT.saturating_sub(seat.free);
        if seat != *self.seat() {
            self.log.push(seat);
        }
    }

    pub fn obey(&mut self, order: Order, machine: &mut Machine, now: Now) {
        match order {
            Order::Print(ticket) => {
                machine.printed(ticket.serial);
                self.printed.push(ticket);
            }
            Order::StackTicket => {
                self.stacked.extend(self.escrow.take());
                machine.ticket_left(true);
            }
            Order::ReturnTicket => {
                self.escrow = None;
                machine.ticket_left(false);
            }
            order => {
                let mut reserved = self.reserved;
                self.change(|seat| record(seat, order, &mut reserved, now));
                self.reserved = reserved;
            }
        }
    }
}

fn record(seat: &mut Seat, order: Order, reserved: &mut u64, now: Now) {
    use TicketState::*;
    let ticket = |cycle| match seat.ticket {
        Some((latest, state)) if latest == cycle => Some(state),
        Some((latest, _)) if latest > cycle => Some(Released(None)),
        _ => None,
    };
    match order {
        Order::Switch(switches) => seat.switches = switches,
        Order::Hold(hold) => seat.hold = hold,
        Order::PayHandpay { number, .. } => seat.handpays.retain(|it| it.number != number),
        Order::Transfer { cycle, .. } if seat.transfer.is_some_and(|it| it.cycle >= cycle) => {}
        Order::Transfer {
            cycle,
            direction,
            amount,
            is_partial,
            cash_out: paid,
            then_cash_out,
            ..
        } => {
            let moved = transfer(seat, direction, amount, is_partial, paid);
            seat.transfer = Some(TransferEnd { cycle, time: now.local, moved });
            if then_cash_out && moved.is_ok() {
                cash_out(seat);
            }
        }
        Order::IssueTicket { cash_out, .. } => {
            let Some(owed) = owed(seat, cash_out) else { return };
            let amount = owed.amount;
            (seat.cash_out, seat.last_ticketed) = (None, cash_out);
            add(&mut seat.meters.tickets_out, amount);
        }
        Order::PayWithoutTicket { cash_out } => {
            let Some(owed) = owed(seat, cash_out) else { return };
            seat.meters.cancelled_by_hand += owed.amount;
            seat.cash_out = None;
        }
        Order::HoldTicket { cycle } if ticket(cycle).is_none() => seat.ticket = Some((cycle, Held)),
        Order::ReserveTicket { cycle, amount, .. }
            if matches!(ticket(cycle), None | Some(Held)) =>
        {
            let state = if seat.is_in_play { Reserved } else { Released(Some(Unmoved::NotNow)) };
            (seat.ticket, *reserved) = (Some((cycle, state)), amount);
        }
        Order::CreditTicket { cycle } if ticket(cycle) == Some(Reserved) => {
            (seat.ticket, seat.free) = (Some((cycle, Credited)), seat.free + *reserved);
            add(&mut seat.meters.tickets_in, *reserved);
        }
        Order::ReleaseTicket { cycle }
            if !matches!(ticket(cycle), Some(Credited | Released(_))) =>
        {
            seat.ticket = Some((cycle, Released(None)));
        }
        _ => {}
    }
}

fn transfer(
    seat: &mut Seat,
    direction: Direction,
    amount: u64,
    is_partial: bool,
    cash_out: Option<u64>,
) -> Result<u64, Unmoved> {
    let (most, short) = match (direction, cash_out) {
        (_, Some(number)) => {
            (owed(seat, number).ok_or(Unmoved::NotNow)?.amount, Unmoved::NotEnough)
        }
        _ if !seat.is_in_play => return Err(Unmoved::NotNow),
        (Direction::ToMachine, _) => (seat.room, Unmoved::OverLimit),
        (Direction::ToHost, _) => (seat.free, Unmoved::NotEnough),
    };
    let moved = (is_partial || amount <= most).then(|| amount.min(most)).ok_or(short)?;
    match (direction, cash_out.and_then(|number| owed(seat, number))) {
        (_, Some(owed)) if owed.amount == moved => seat.cash_out = None,
        (_, Some(owed)) => owed.amount -= moved,
        (Direction::ToMachine, _) => seat.free += moved,
        (Direction::ToHost, _) => seat.free -= moved,
    }
    match direction {
        Direction::ToMachine => add(&mut seat.meters.cashless_in, moved),
        Direction::ToHost => add(&mut seat.meters.cashless_out, moved),
    }
    Ok(moved)
}

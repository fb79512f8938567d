//! From a table's words to a machine's, and back.

use boxman_engine::{
    Cents, Hash,
    table::{Barred, HostMeters, HostOrder, HostSeat, Refusal, Station, TicketStage},
};
use boxman_proto::{Malformed, read, v1, v1::link_report};
use boxman_sas::{
    Barcode, Bill, CashOut, Direction, Handpay, Meters, Open, Order, Seat, Switches, Tally,
    TicketState, TransferEnd, Unmoved,
};
use jiff::civil::DateTime;

use super::game::Game;

/// A poll's answer, read.
#[derive(Clone)]
pub(super) struct View {
    pub next_index: u64,
    pub local_time: i64,
    pub station: Station,
    pub meters: HostMeters,
    pub seat: v1::LinkSeat,
}

impl View {
    pub fn read(view: v1::LinkView) -> Result<Self, Malformed> {
        let mut seat = view.seat.unwrap_or_default();
        Ok(Self {
            next_index: view.next_index,
            local_time: view.local_time,
            station: read("station", seat.station.take())?,
            meters: read::<Option<_>, _>("meters", seat.meters)?.unwrap_or_default(),
            seat,
        })
    }

    pub fn bills(&self) -> [u64; 7] {
        let count = |bill: Bill| self.station.meters.bills.get(&amount(bill.cents())).copied();
        Bill::ALL.map(|bill| count(bill).unwrap_or(0))
    }
}

/// No meter is ever below zero.
pub(super) fn cents(amount: Cents) -> u64 {
    amount.get().unsigned_abs()
}

/// No field of SAS can hold more than an amount can.
fn amount(cents: u64) -> Cents {
    i64::try_from(cents).ok().and_then(Cents::new).unwrap_or_default()
}

fn unmoved(refusal: Refusal) -> Unmoved {
    match refusal {
        Refusal::BadAmount => Unmoved::OverLimit,
        Refusal::InsufficientCredit => Unmoved::NotEnough,
        Refusal::SameTransfer => Unmoved::SameId,
        _ => Unmoved::NotNow,
    }
}

pub(super) fn seat(view: &View, host: &HostSeat, game: &Game, time: DateTime) -> Seat {
    let (seat, Barred { play, paper, game: is_game_off }) = (&view.seat, host.barred);
    let handpays = host.handpays.iter().map(|it| Handpay {
        number: it.serial,
        amount: cents(it.amount),
        is_win: !it.is_cancelled_credit,
        may_go_to_credit: !it.is_cancelled_credit
            && it.unpaid.is_some_and(|number| seat.own_handpays.contains(&number))
            && it.amount.get() <= seat.room,
        is_paid: it.unpaid.is_none(),
    });
    Seat {
        meters: meters(view, host, game),
        is_in_play: seat.is_seated && !seat.is_tilted,
        is_closed: !seat.is_open,
        free: seat.free.unsigned_abs(),
        room: seat.room.unsigned_abs(),
        switches: Switches { is_unlocked: !play, takes_bills: !paper, is_game_on: !is_game_off },
        hold: host.hold,
        cash_out: host.owed.map(|it| CashOut { number: it.number, amount: cents(it.amount) }),
        last_ticketed: host.last_ticketed,
        ticket: host.ticket.map(|ticket| {
            let state = match ticket.stage {
                TicketStage::Held => TicketState::Held,
                TicketStage::Reserved { .. } => TicketState::Reserved,
                TicketStage::Credited => TicketState::Credited,
                TicketStage::Released { reason } => TicketState::Released(reason.map(unmoved)),
            };
            (ticket.cycle, state)
        }),
        transfer: host.transfer.map(|it| {
            let moved = it.refusal.map_or(Ok(cents(it.moved)), |why| Err(unmoved(why)));
            TransferEnd { cycle: it.cycle, time, moved }
        }),
        handpays: handpays.collect(),
    }
}

fn meters(view: &View, host: &HostSeat, game: &Game) -> Meters {
    let (own, counts, hosts) = (&view.station.meters, host.counts, view.meters);
    let tally = |count, amount| Tally { count, cents: cents(amount) };
    let (categories, theoretical_win) = game.categories(own);
    let meters = Meters {
        coin_in: cents(hosts.coin_in),
        coin_out: cents(hosts.coin_out),
        jackpots: cents(hosts.jackpots),
        cancelled_by_hand: cents(own.money.cancelled_credits),
        games_played: own.games_played,
        games_won: own.games_won,
        bills: view.bills(),
        other_bills: 0,
        last_bill: Bill::worth(cents(counts.last_bill)),
        in_box: tally(counts.bills_in_box, view.station.in_box),
        tickets_in: tally(counts.tickets_in, own.money.vouchers_in),
        tickets_out: tally(counts.tickets_out, own.money.vouchers_out),
        cashless_in: tally(counts.cashless_in, own.money.cashless_in),
        cashless_out: tally(counts.cashless_out, own.money.cashless_out),
        credits: cents(hosts.credits),
        theoretical_win,
        categories,
    };
    Meters { other_bills: cents(own.money.bills_in).saturating_sub(meters.bills_in()), ..meters }
}

/// With the number of the ticket that it is about. `None` for an order to a device.
pub(super) fn order(order: Order) -> Option<(HostOrder, Option<Barcode>)> {
    // The terminal makes it from the number.
    let tag = Hash::default();
    let plain = match order {
        Order::IssueTicket { cash_out, barcode } => {
            return Some((HostOrder::IssueTicket { cash_out, tag }, Some(barcode)));
        }
        Order::ReserveTicket { cycle, barcode, amount: cents } => {
            let order = HostOrder::ReserveTicket { cycle, tag, amount: amount(cents) };
            return Some((order, Some(barcode)));
        }
        Order::Switch(Switches { is_unlocked, takes_bills, is_game_on }) => HostOrder::Bar {
            barred: Barred { play: !is_unlocked, paper: !takes_bills, game: !is_game_on },
        },
        Order::Hold(cycle) => HostOrder::Hold { cycle },
        Order::Transfer {
            cycle,
            id,
            direction,
            amount: cents,
            is_partial,
            cash_out,
            then_cash_out,
        } => {
            let (to_host, amount) = (direction == Direction::ToHost, amount(cents));
            HostOrder::Transfer { cycle, id, to_host, amount, is_partial, cash_out, then_cash_out }
        }
        Order::PayHandpay { number, to_credit } => {
            HostOrder::PayHandpay { serial: number, to_credit }
        }
        Order::PayWithoutTicket { cash_out } => HostOrder::PayWithoutTicket { cash_out },
        Order::HoldTicket { cycle } => HostOrder::HoldTicket { cycle },
        Order::CreditTicket { cycle } => HostOrder::EndTicket { cycle, stacked: true },
        Order::ReleaseTicket { cycle } => HostOrder::EndTicket { cycle, stacked: false },
        Order::Print(_) | Order::StackTicket | Order::ReturnTicket => return None,
    };
    Some((plain, None))
}

pub(super) fn open(open: Open) -> link_report::Open {
    match open {
        Open::TicketIn => link_report::Open::TicketIn,
        Open::CashOut => link_report::Open::CashOut,
        Open::Printing => link_report::Open::Printing,
        Open::TicketUnread => link_report::Open::TicketUnread,
        Open::Transfer => link_report::Open::Transfer,
        Open::TransferUnread => link_report::Open::TransferUnread,
        Open::HandpayUnread => link_report::Open::HandpayUnread,
        Open::NoValidationId => link_report::Open::NoValidationId,
    }
}

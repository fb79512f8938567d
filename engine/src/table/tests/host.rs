//! Seats under a casino's host.

use HostOrder::*;

use super::*;
use crate::Hash;

const LINK: u64 = 77;
const TAG: Hash = Hash([7; 32]);

/// The first so many seats.
pub fn hosting(seats: u8, tickets: bool, wallet: bool) -> TableOrder {
    let terms = |number: u8| HostTerms {
        seat: seat(number),
        asset: 1000 + u32::from(number),
        tickets,
        wallet,
        resets_handpays: true,
    };
    TableOrder::SetHost { seats: (1..=seats).map(terms).collect() }
}

impl Bench {
    /// Seats 1 and 2 have $1,000 each, and seat 1 is under the host.
    fn hosted(tickets: bool, wallet: bool) -> Self {
        let mut bench = Self::seating("bubble", 2);
        bench.order(hosting(1, tickets, wallet)).unwrap();
        bench.link(1, Attach).unwrap();
        bench
    }

    pub fn link(&mut self, number: u8, order: HostOrder) -> Result<Vec<Event>, Rejection> {
        self.run(Command::Host { seat: seat(number), link: Some(LINK), order })
    }

    fn staff(&mut self, order: HostOrder) -> Result<Vec<Event>, Rejection> {
        self.run(Command::Host { seat: seat(1), link: None, order })
    }

    fn host(&self) -> &HostSeat {
        self.table.host(seat(1)).unwrap()
    }

    fn transfer(&mut self, order: HostOrder) -> Result<Cents, Refusal> {
        self.link(1, order).unwrap();
        let end = self.host().transfer.unwrap();
        end.refusal.map_or(Ok(end.moved), Err)
    }
}

fn transfer(cycle: u64, dollars: i64, is_partial: bool, cash_out: Option<u64>) -> HostOrder {
    let (id, amount) = (format!("T{cycle}"), Cents::new(dollars.abs() * 100).unwrap());
    Transfer { cycle, id, to_host: dollars < 0, amount, is_partial, cash_out, then_cash_out: false }
}

fn buy_in() -> Action {
    Action::BuyIn { amount: Cents::dollars(20) }
}

#[test]
fn each_bar_stops_its_own_things_at_one_seat_and_bets_still_settle() {
    use Refusal::{BillsOff, HostLocked};
    let none = Barred::default();
    for (barred, betting, paying) in [
        (Barred { play: true, ..none }, Some(HostLocked), Some(HostLocked)),
        (Barred { game: true, ..none }, Some(HostLocked), None),
        (Barred { paper: true, ..none }, None, Some(BillsOff)),
    ] {
        let mut bench = Bench::hosted(true, true);
        bench.act(1, bet("pass", 10));
        bench.link(1, Bar { barred }).unwrap();
        assert_eq!((bench.act(1, bet("field", 10)), bench.act(1, buy_in())), (betting, paying));
        assert_eq!((bench.act(2, bet("field", 10)), bench.act(2, buy_in())), (None, None));
        assert_eq!(bench.act(1, Action::Roll), None);
        bench.roll(3, 4);
        assert_eq!(bench.table.host_meters(seat(1)).unwrap().coin_out, cents("20"));
        assert_eq!(bench.act(1, Action::CashOut), None);
    }
}

#[test]
fn a_transfer_runs_once_and_moves_only_what_is_free_or_fits() {
    let mut bench = Bench::hosted(true, true);
    assert_eq!(bench.transfer(transfer(1, 100, false, None)), Ok(cents("100")));
    assert_eq!(bench.link(1, transfer(1, 100, false, None)), Err(Rejection::AlreadyDone));
    bench.act(1, bet("pass", 100));
    assert_eq!(bench.transfer(transfer(2, -1001, false, None)), Err(Refusal::InsufficientCredit));
    assert_eq!(bench.transfer(transfer(3, -1001, true, None)), Ok(cents("1000")));
    let limit = bench.table.rules.credit_limit;
    let too_much = limit.get() / 100 + 1;
    assert_eq!(bench.transfer(transfer(4, too_much, false, None)), Err(Refusal::BadAmount));
    assert_eq!(bench.transfer(transfer(5, too_much, true, None)), Ok(limit));
    assert_eq!(
        bench.host().money,
        HostMoney { paid_in: limit + cents("100"), paid_out: cents("1000") }
    );
}

#[test]
fn undo_cannot_bet_money_that_the_host_has_taken() {
    let mut bench = Bench::hosted(true, true);
    bench.act(1, bet("field", 100));
    bench.act(1, Action::Clear);
    bench.transfer(transfer(1, -1000, false, None)).unwrap();
    assert_eq!(bench.act(1, Action::Undo), Some(Refusal::NothingToDo));
}

#[test]
fn a_hold_keeps_the_seat_still_for_the_transfer_and_staff_can_end_it() {
    let mut bench = Bench::hosted(true, true);
    bench.link(1, Hold { cycle: Some(1) }).unwrap();
    for action in [bet("field", 10), buy_in(), Action::CashOut] {
        assert_eq!(bench.act(1, action), Some(Refusal::HostBusy));
    }
    assert_eq!(bench.transfer(transfer(2, 5, false, None)), Ok(cents("5")));
    assert_eq!(bench.staff(transfer(3, 5, false, None)), Err(Rejection::OtherLink));
    bench.staff(Hold { cycle: None }).unwrap();
    assert_eq!(bench.act(1, bet("field", 10)), None);
}

#[test]
fn a_cash_out_is_paid_in_only_one_way() {
    let ways = [
        IssueTicket { cash_out: 1, tag: TAG },
        PayWithoutTicket { cash_out: 1 },
        transfer(1, -1000, false, Some(1)),
    ];
    for first in &ways {
        let mut bench = Bench::hosted(true, true);
        bench.act(1, bet("field", 10));
        assert_eq!(bench.act(1, Action::CashOut), None);
        assert_eq!(bench.host().owed, Some(Owed { number: 1, amount: cents("1000") }));
        for action in [bet("field", 10), buy_in(), Action::CashOut] {
            assert_eq!(bench.act(1, action), Some(Refusal::CashingOut));
        }
        for way in [first].into_iter().chain(&ways) {
            let _ = bench.link(1, way.clone());
        }
        assert_eq!(bench.table.bank.money_out + bench.table.unpaid_handpays(), cents("1000"));
        let is_by_hand = matches!(first, PayWithoutTicket { .. });
        assert_eq!(bench.table.occupant(seat(1)).is_some(), is_by_hand);
    }
}

#[test]
fn what_a_transfer_leaves_of_a_cash_out_is_a_handpay_that_is_no_jackpot() {
    let mut bench = Bench::hosted(true, true);
    bench.act(1, Action::CashOut);
    bench.transfer(transfer(1, -400, false, Some(1))).unwrap();
    bench.staff(PayWithoutTicket { cash_out: 1 }).unwrap();
    assert_eq!(bench.table.host_meters(seat(1)).unwrap().credits, cents("600"));
    assert_eq!(
        bench.link(1, PayHandpay { serial: 1, to_credit: true }),
        Err(Refusal::CashOnly.into())
    );
    bench.link(1, PayHandpay { serial: 1, to_credit: false }).unwrap();
    let money = bench.table.stations[seat(1)].meters.money;
    assert_eq!((money.cancelled_credits, money.jackpots), (cents("600"), Cents::ZERO));
    assert_eq!(bench.table.occupant(seat(1)), None);
}

#[test]
fn contracts_keep_their_player_seated_and_if_staff_free_the_seat_they_pay_by_hand() {
    let mut bench = Bench::hosted(true, false);
    bench.act(1, bet("pass", 10));
    bench.roll(2, 2);
    bench.act(1, Action::CashOut);
    bench.link(1, IssueTicket { cash_out: 1, tag: TAG }).unwrap();
    assert_eq!(bench.act(1, Action::CashOut), Some(Refusal::ContractsRemain));
    bench.run(Command::CashOutFor { session: Session(1), by_hand: false }).unwrap();
    assert_eq!(bench.table.host_meters(seat(1)).unwrap().credits, cents("10"));
    bench.roll(3, 1);
    let owed =
        Vec::from_iter(bench.table.handpays.iter().map(|it| (it.amount, it.is_cancelled_credit)));
    assert_eq!((owed, bench.table.transfers_out), (vec![(cents("20"), true)], TransferNumber(0)));
}

#[test]
fn there_is_one_issuer_of_each_kind() {
    let voucher = |bench: &mut Bench| {
        let (number, amount) = (bench.table.transfers_in.next(), cents("5"));
        bench
            .run(Command::TransferIn { number, session: Session(1), amount, patron: None })
            .unwrap()
    };
    let refusal = |events: Vec<Event>| match events[..] {
        [Event::TransferRejected { reason, .. }] => Some(reason),
        _ => None,
    };
    let mut bench = Bench::hosted(true, false);
    assert_eq!(refusal(voucher(&mut bench)), Some(Refusal::HostTicketsOnly));
    assert_eq!(bench.transfer(transfer(1, 5, false, None)), Err(Refusal::NotHosted));
    assert_eq!(refusal(bench.sign_in(1, None, false)), None);

    let mut bench = Bench::hosted(false, true);
    assert_eq!(refusal(bench.sign_in(1, None, false)), Some(Refusal::HostWalletOnly));
    assert_eq!(refusal(voucher(&mut bench)), None);
    bench.act(1, Action::CashOut);
    assert_eq!(
        bench.link(1, IssueTicket { cash_out: 1, tag: TAG }),
        Err(Refusal::NotHosted.into())
    );
    let paid = bench.link(1, PayWithoutTicket { cash_out: 1 }).unwrap();
    assert!(matches!(paid[0], Event::TransferredOut { amount, .. } if amount == cents("1005")));
}

#[test]
fn a_ticket_is_credited_once_and_only_after_it_is_reserved() {
    let mut bench = Bench::hosted(true, true);
    let room = bench.table.room(bench.player(1));
    bench.link(1, HoldTicket { cycle: 1 }).unwrap();
    assert_eq!(bench.act(1, Action::CashOut), Some(Refusal::BillInEscrow));
    assert_eq!(bench.link(1, EndTicket { cycle: 1, stacked: true }), Err(Rejection::TicketEnded));
    bench.link(1, ReserveTicket { cycle: 1, tag: TAG, amount: room }).unwrap();
    assert_eq!(bench.transfer(transfer(2, 1, false, None)), Err(Refusal::BadAmount));
    bench.run(Command::SetStatus { status: Status::Paused }).unwrap();
    bench.link(1, EndTicket { cycle: 1, stacked: true }).unwrap();
    assert_eq!(bench.link(1, EndTicket { cycle: 1, stacked: true }), Err(Rejection::AlreadyDone));
    assert_eq!(bench.player(1).credit, bench.table.rules.credit_limit);

    // An order that was overtaken by its own ending.
    let mut bench = Bench::hosted(true, true);
    bench.link(1, EndTicket { cycle: 1, stacked: false }).unwrap();
    let late = ReserveTicket { cycle: 1, tag: TAG, amount: cents("5") };
    assert_eq!(bench.link(1, late), Err(Rejection::AlreadyDone));
}

#[test]
fn a_link_with_a_new_memory_tilts_the_seat_and_shuts_out_the_old() {
    let mut bench = Bench::hosted(true, true);
    bench.transfer(transfer(1, 5, false, None)).unwrap();
    bench.link(1, ReserveTicket { cycle: 2, tag: TAG, amount: cents("7") }).unwrap();
    let anew = |order| Command::Host { seat: seat(1), link: Some(LINK + 1), order };
    bench.run(anew(Attach)).unwrap();
    assert_eq!(bench.link(1, transfer(3, 5, false, None)), Err(Rejection::OtherLink));
    let clear = Command::ClearSeatTilt { seat: seat(1) };
    assert_eq!(bench.run(clear.clone()), Err(Refusal::BillInEscrow.into()));
    bench.staff(EndTicket { cycle: 0, stacked: true }).unwrap();
    bench.run(clear).unwrap();
    bench.run(anew(transfer(1, 5, false, None))).unwrap();
    assert_eq!(bench.host().transfer.unwrap().refusal, Some(Refusal::SameTransfer));
    assert_eq!(bench.player(1).credit, cents("1012"));
}

#[test]
fn taking_a_seat_off_the_host_frees_its_money_and_version_1_has_no_host() {
    let mut bench = Bench::hosted(true, true);
    bench.link(1, Bar { barred: Barred { play: true, paper: true, game: true } }).unwrap();
    bench.act(1, Action::CashOut);
    bench.order(hosting(0, false, false)).unwrap();
    assert_eq!((bench.act(1, bet("field", 10)), bench.act(1, Action::CashOut)), (None, None));
    assert_eq!(bench.table.stations[seat(1)].meters.money.vouchers_out, cents("1000"));

    bench.table.adopt(Version::FIRST, false);
    assert!(matches!(bench.order(hosting(1, true, true)), Err(Rejection::NeedsUpgrade(_))));
}

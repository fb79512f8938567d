//! Pausing, closing and new rules.

use super::*;

fn set(bench: &mut Bench, status: Status) {
    bench.run(Command::SetStatus { status }).unwrap();
}

fn new_pays(voids: bool) -> TableOrder {
    TableOrder::ChangeRules { rules: changed("classic", "\"4:1\"", "\"3:1\""), voids }
}

/// The point is 4. Seat 1 has the Don't and a place bet, and seat 2 has left a pass bet behind.
fn mid_hand() -> Bench {
    let mut bench = Bench::seating("classic", 2);
    bench.act(1, bet("dont-pass", 10));
    bench.act(2, bet("pass", 20));
    bench.roll(2, 2);
    bench.act(1, bet("place-6", 12));
    bench.act(2, Action::CashOut);
    bench
}

#[test]
fn a_paused_table_lets_money_out_and_nothing_else() {
    let mut bench = mid_hand();
    set(&mut bench, Status::Paused);
    for action in [
        bet("field", 10),
        bet("dont-pass-odds", 12),
        Action::Roll,
        Action::BuyIn { amount: cents("1") },
    ] {
        assert_eq!(bench.act(1, action), Some(Refusal::Paused), "{action:?}");
    }
    assert_eq!(
        (bench.table.waiting(), bench.close()),
        (Waiting::ForStaff, Err(Refusal::Paused.into()))
    );
    assert_eq!(bench.act(1, Action::CashOut), None);
    set(&mut bench, Status::Open);
    assert_eq!(bench.table.waiting(), Waiting::Unattended);
}

#[test]
fn a_closing_table_hands_back_at_once_all_but_the_bets_under_way_and_their_odds() {
    let mut bench = mid_hand();
    bench.act(1, bet("dont-pass-odds", 12));
    bench.act(1, bet("field", 10));
    set(&mut bench, Status::Closing);
    assert_eq!(
        (bench.table.waiting(), bench.close()),
        (Waiting::ToChange, Err(Refusal::ChangingRules.into()))
    );
    bench.run(Command::CompleteChange).unwrap();
    let left = Vec::from_iter(bench.player(1).stacks.keys().copied());
    assert_eq!(
        (left, bench.player(1).credit),
        (vec![Spot::DontPass, Spot::DontPassOdds], cents("978"))
    );
    assert_eq!((bench.table.status, bench.table.waiting()), (Status::Closing, Waiting::Unattended));
    assert_eq!(bench.act(1, Action::Undo), Some(Refusal::NothingToDo));
    bench.roll(3, 4);
    bench.run(Command::CompleteChange).unwrap();
    assert_eq!((bench.table.status, bench.player(1).credit), (Status::Closed, cents("1016")));
}

#[test]
fn under_version_1_a_closing_table_hands_back_the_rest_only_after_the_bets_under_way() {
    let mut bench = mid_hand();
    bench.table.adopt(Version::FIRST, false);
    set(&mut bench, Status::Closing);
    assert_eq!(bench.act(1, bet("field", 10)), Some(Refusal::Closed));
    assert_eq!(bench.act(1, bet("dont-pass-odds", 12)), None);
    assert_eq!(bench.run(Command::CompleteChange), Err(Refusal::NothingToDo.into()));
    assert_eq!(bench.table.waiting(), Waiting::Unattended);
    bench.roll(1, 3);
    assert_eq!(bench.table.waiting(), Waiting::ToChange);
    bench.run(Command::CompleteChange).unwrap();
    assert_eq!((bench.table.status, bench.player(1).credit), (Status::Closed, cents("978")));
    assert_eq!(bench.run(Command::Sit { seat: seat(3), occupant: 0 }), Err(Refusal::Closed.into()));
}

#[test]
fn new_pays_wait_for_the_hand_and_it_is_paid_by_the_old() {
    let mut bench = mid_hand();
    bench.order(new_pays(false)).unwrap();
    assert_eq!(bench.act(1, bet("any-7", 1)), Some(Refusal::ChangingRules));
    assert_eq!(bench.run(Command::CompleteChange), Err(Refusal::NothingToDo.into()));
    bench.roll(3, 4);
    bench.run(Command::CompleteChange).unwrap();
    bench.act(1, bet("any-7", 10));
    bench.roll(3, 4);
    assert_eq!(bench.player(1).credit, cents("1028"));
}

#[test]
fn a_void_refunds_even_contracts_but_never_once_the_bets_have_closed() {
    for order in [new_pays(true), TableOrder::VoidAndClose] {
        let mut bench = mid_hand();
        bench.close().unwrap();
        bench.order(order).unwrap();
        assert_eq!(bench.run(Command::CompleteChange), Err(Refusal::NothingToDo.into()));
        bench.land(Some(dice(2, 3))).unwrap();
        assert_eq!(bench.close(), Err(Refusal::ChangingRules.into()));
        bench.run(Command::CompleteChange).unwrap();
        let table = &bench.table;
        assert_eq!((table.stakes(), table.point, table.voiding), (Cents::ZERO, None, false));
        assert_eq!((bench.player(1).credit, table.bank.money_out), (cents("1000"), cents("1000")));
        assert_eq!(table.standing().totals.coin_in, Cents::ZERO);
    }
}

#[test]
fn new_limits_come_in_between_rolls_and_honour_what_is_up() {
    let mut bench = Bench::seating("bubble", 1);
    bench.act(1, bet("pass", 100));
    bench.roll(2, 2);
    bench
        .order(TableOrder::ChangeRules {
            rules: changed("bubble", "max = 5000", "max = 50"),
            voids: true,
        })
        .unwrap();
    bench.run(Command::CompleteChange).unwrap();
    assert_eq!(bench.act(1, bet("come", 51)), Some(Refusal::AboveMaximum));
    bench.roll(2, 2);
    assert_eq!(bench.player(1).credit, cents("1100"));
}

#[test]
fn an_order_takes_two_people_and_is_obeyed_once() {
    let mut bench = Bench::seating("bubble", 1);
    let obey = |number, approver: &str| {
        let (asked_by, approved_by) = ("ann".parse().unwrap(), approver.parse().unwrap());
        Command::Obey {
            approval: Approval { number, asked_by, approved_by },
            order: TableOrder::VoidAndClose,
        }
    };
    assert_eq!(bench.run(obey(3, "ann")), Err(Rejection::OnePerson));
    bench.run(obey(3, "bo")).unwrap();
    assert_eq!(bench.run(obey(3, "bo")), Err(Rejection::AlreadyDone));
    assert_eq!(bench.run(Command::SetStatus { status: Status::Open }), Err(Refusal::Closed.into()));
}

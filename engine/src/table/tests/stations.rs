//! A seat's own tilt, its bills and its box.

use super::*;

fn offer(bench: &mut Bench, number: u64) -> Result<BillStage, Rejection> {
    bench.run(Command::OfferBill { seat: seat(1), number, amount: cents("20") })?;
    Ok(bench.table.stations[seat(1)].bill.unwrap().stage)
}

fn end(bench: &mut Bench, number: u64, stacked: bool) -> Result<(), Rejection> {
    bench.run(Command::EndBill { seat: seat(1), number, stacked }).map(drop)
}

#[test]
fn a_bill_is_credited_or_returned_and_never_both() {
    for stacked in [true, false] {
        let mut bench = Bench::seating("bubble", 1);
        assert_eq!(offer(&mut bench, 1), Ok(BillStage::Held { session: Session(1) }));
        assert_eq!(offer(&mut bench, 1), Err(Rejection::AlreadyDone));
        assert_eq!(offer(&mut bench, 2), Err(Rejection::WrongBill { got: 2, latest: 1 }));
        assert_eq!(bench.act(1, Action::CashOut), Some(Refusal::BillInEscrow));
        assert_eq!(end(&mut bench, 1, stacked), Ok(()));
        assert_eq!(end(&mut bench, 1, stacked), Err(Rejection::AlreadyDone));
        assert_eq!(end(&mut bench, 1, !stacked), Err(Rejection::BillEnded(1)));
        assert_eq!(bench.player(1).credit, cents(if stacked { "1020" } else { "1000" }));
    }
}

#[test]
fn an_empty_seat_refuses_a_bill_and_cannot_then_stack_it() {
    let mut bench = Bench::seating("bubble", 0);
    assert_eq!(offer(&mut bench, 1), Ok(BillStage::Refused { reason: Refusal::NotSeated }));
    assert_eq!(end(&mut bench, 1, true), Err(Rejection::BillEnded(1)));
}

#[test]
fn a_seat_tilts_alone_and_its_bets_are_still_settled() {
    let mut bench = Bench::seating("bubble", 2);
    bench.act(1, bet("pass", 10));
    offer(&mut bench, 1).unwrap();
    bench.run(Command::TiltSeat { seat: seat(1), reason: "jam".into() }).unwrap();
    assert_eq!(bench.act(1, bet("field", 10)), Some(Refusal::SeatTilted));
    assert_eq!([bet("pass", 10), Action::Roll].map(|action| bench.act(2, action)), [None; 2]);
    assert_eq!(bench.table.waiting(), Waiting::ToClose);
    bench.roll(3, 4);

    let clear = Command::ClearSeatTilt { seat: seat(1) };
    assert_eq!(bench.run(clear.clone()), Err(Refusal::BillInEscrow.into()));
    end(&mut bench, 1, true).unwrap();
    bench.run(clear).unwrap();
    assert_eq!(bench.player(1).credit, cents("1030"));
}

#[test]
fn staff_can_pay_a_tilted_seat_by_hand_and_pull_its_box() {
    let mut bench = Bench::seating("bubble", 1);
    bench.act(1, bet("field", 10));
    bench.run(Command::TiltSeat { seat: seat(1), reason: "printer".into() }).unwrap();
    bench.run(Command::CashOutFor { session: Session(1), by_hand: true }).unwrap();
    assert_eq!(
        (bench.table.standing().totals.cancelled_credits, bench.table.players.len()),
        (cents("1000"), 0)
    );

    let metered = ["1000", "0", "0", "0", "0", "0", "0", "0"].map(cents).into();
    assert_eq!(
        bench.run(Command::PullDrop { number: 1 }),
        Ok(vec![Event::DropPulled { number: TransferNumber(1), metered }])
    );
    assert_eq!(bench.run(Command::PullDrop { number: 2 }), Err(Refusal::NothingToDo.into()));
}

#[test]
fn a_drop_that_is_sent_again_leaves_the_new_boxes_alone() {
    let mut bench = Bench::seating("bubble", 1);
    bench.run(Command::PullDrop { number: 1 }).unwrap();
    bench.act(1, Action::BuyIn { amount: cents("20") });
    assert_eq!(bench.run(Command::PullDrop { number: 1 }), Err(Rejection::AlreadyDone));
    assert_eq!(bench.run(Command::PullDrop { number: 3 }), Err(Refusal::NothingToDo.into()));
    assert_eq!(bench.table.stations[seat(1)].in_box, cents("20"));
}

#[test]
fn nobody_sits_down_among_too_many_bets_left_behind_but_anyone_can_leave() {
    let mut bench = Bench::seating("bubble", 1);
    let points = [(2, 2), (1, 1), (1, 2), (2, 3), (3, 3), (4, 4), (4, 5), (5, 5), (5, 6), (6, 6)];
    for (first, second) in points {
        let flat = if bench.table.point.is_none() { "pass" } else { "come" };
        for number in 2..=8 {
            let actions = [Action::BuyIn { amount: cents("10") }, bet(flat, 10)];
            assert_eq!(actions.map(|action| bench.act(number, action)), [None; 2]);
        }
        bench.roll(first, second);
        (2..=8).for_each(|number| assert_eq!(bench.act(number, Action::CashOut), None));
    }
    let sit = Command::Sit { seat: seat(2), occupant: 0 };
    assert_eq!(bench.run(sit.clone()), Err(Refusal::Crowded.into()));
    assert_eq!(bench.act(1, Action::CashOut), None);
    assert_eq!(bench.table.waiting(), Waiting::Unattended);
    bench.roll(3, 4);
    assert!(bench.run(sit).is_ok());
}

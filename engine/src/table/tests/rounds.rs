//! What scripts cannot say: retries, late bets, presses, the shooter, transfers and tilts.

use super::*;

#[test]
fn a_retry_is_answered_and_never_run() {
    let mut bench = Bench::seating("bubble", 1);
    let accepted = bench.request(1, bet("pass", 10));
    bench.send(accepted).unwrap();
    let refused = bench.request(1, bet("field", 2000));
    bench.send(refused).unwrap();
    bench.act(1, Action::BuyIn { amount: Cents::dollars(5000) });

    assert_eq!(bench.send(accepted), Err(Rejection::AlreadyDone));
    assert_eq!(bench.send(refused), Err(Rejection::AlreadyDone));
    assert_eq!(
        bench.table.answers.to(refused).unwrap().refusal(),
        Some(Refusal::InsufficientCredit)
    );
    let other = Request { action: bet("pass", 20), ..accepted };
    assert_eq!(bench.send(other), Err(Rejection::SequenceReused(2)));
}

#[test]
fn a_session_keeps_64_answers_and_an_older_id_never_runs() {
    let mut bench = Bench::seating("bubble", 1);
    let first = bench.request(1, bet("field", 10));
    bench.send(first).unwrap();
    for _ in 0..63 {
        bench.act(1, Action::Repeat);
    }
    assert_eq!(bench.send(first), Err(Rejection::AlreadyDone));
    bench.act(1, Action::Repeat);
    assert_eq!(bench.send(first), Err(Rejection::SequencePassed { got: 2, latest: 66 }));
}

#[test]
fn a_cash_out_can_be_retried_after_the_seat_is_free() {
    let mut bench = Bench::seating("bubble", 1);
    let cash_out = bench.request(1, Action::CashOut);
    bench.send(cash_out).unwrap();
    assert_eq!(bench.send(cash_out), Err(Rejection::AlreadyDone));
    assert_eq!(
        bench.send(Request { sequence: 9, ..cash_out }),
        Err(Rejection::NotSeated(Session(1)))
    );
}

#[test]
fn nothing_but_cash_gets_in_after_the_close() {
    let mut bench = Bench::seating("bubble", 1);
    bench.act(1, bet("place-6", 12));
    bench.act(1, bet("field", 10));
    bench.close().unwrap();
    for action in [
        bet("field", 10),
        Action::Take { spot: Spot::Field, amount: None },
        Action::SetMode { spot: spot("place-6"), mode: Mode::On },
        Action::SetSwitch { switch: Switch::Numbers, on: true },
        Action::Double,
        Action::Clear,
        Action::Undo,
        Action::CashOut,
    ] {
        assert_eq!(bench.act(1, action), Some(Refusal::BetsClosed), "{action:?}");
    }
    assert_eq!(bench.act(1, Action::BuyIn { amount: Cents::dollars(1) }), None);

    let late = bench.request(1, bet("field", 10));
    bench.land(Some(dice(3, 3))).unwrap();
    assert_eq!(bench.send(late), Ok(Some(Refusal::WrongRound)));
    assert_eq!(bench.land(Some(dice(3, 3))), Err(Rejection::NotClosed(Round(2))));
}

#[test]
fn a_void_reopens_betting_with_every_bet_as_it_was() {
    let mut bench = Bench::seating("bubble", 1);
    bench.act(1, bet("field", 10));
    bench.close().unwrap();
    bench.land(None).unwrap();
    assert_eq!((bench.table.round, bench.table.rolls), (Round(2), 0));
    assert_eq!(bench.player(1).stake(Spot::Field), Cents::dollars(10));
}

#[test]
fn the_dice_wait_for_everyone_with_action() {
    let mut bench = Bench::seating("bubble", 3);
    bench.act(1, bet("pass", 10));
    bench.act(2, bet("field", 10));
    bench.act(3, bet("small", 1));
    assert_eq!(bench.act(3, Action::Roll), Some(Refusal::NoAction));
    assert_eq!(bench.table.waiting(), Waiting::ForPlayers);
    bench.act(1, Action::Roll);
    assert_eq!(bench.table.waiting(), Waiting::ForOthers { shooter_pressed: false });
    assert!(bench.run(Command::CloseBets { cause: CloseCause::AllPressed }).is_err());
    bench.act(2, Action::Roll);
    assert_eq!(bench.table.waiting(), Waiting::ToClose);
    bench.act(2, bet("field", 10));
    assert_eq!(bench.table.waiting(), Waiting::ForOthers { shooter_pressed: false });
}

#[test]
fn the_dice_move_on_at_a_seven_out_or_when_the_shooter_stops_playing() {
    let mut bench = Bench::seating("classic", 3);
    let shooter = |bench: &Bench| bench.table.shooter.map(Seat::get);
    bench.act(1, bet("pass", 10));
    bench.roll(3, 4);
    assert_eq!(shooter(&bench), Some(1), "a come-out seven");
    bench.act(1, bet("pass", 10));
    bench.roll(2, 2);
    bench.roll(3, 4);
    assert_eq!(shooter(&bench), Some(2), "a seven-out");
    bench.act(3, bet("field", 10));
    bench.act(3, Action::Roll);
    assert_eq!(shooter(&bench), Some(3), "seat 2 has no action");
    bench.act(3, Action::CashOut);
    assert_eq!(shooter(&bench), Some(1), "the shooter left");
}

#[test]
fn a_departed_player_is_paid_once_their_last_bet_is_decided() {
    let mut bench = Bench::seating("bubble", 1);
    bench.act(1, bet("pass", 10));
    bench.roll(2, 2);
    bench.act(1, bet("come", 20));
    bench.roll(3, 3);
    bench.act(1, Action::CashOut);
    assert_eq!(bench.table.waiting(), Waiting::Unattended);

    let claims = |events: Vec<Event>| -> Vec<_> {
        let claim = |event| match event {
            Event::TransferredOut { purpose: Purpose::Claim, amount, .. } => Some(amount),
            _ => None,
        };
        events.into_iter().filter_map(claim).collect()
    };
    assert_eq!(claims(bench.roll(1, 3)), []);
    assert_eq!(claims(bench.roll(2, 4)), [Cents::dollars(60)]);
    assert_eq!(bench.table.waiting(), Waiting::ToReset);
    bench.run(Command::ResetPuck).unwrap();
    assert_eq!((bench.table.point, bench.table.streak.is_fresh()), (None, true));
}

#[test]
fn a_transfer_is_decided_once_and_only_for_the_session_it_names() {
    let mut bench = Bench::seating("bubble", 1);
    let (session, amount) = (Session(1), Cents::dollars(50));
    let transfer = |number| Command::TransferIn {
        patron: None,
        number: TransferNumber(number),
        session,
        amount,
    };
    assert!(matches!(bench.run(transfer(2)), Err(Rejection::TransferOutOfOrder { .. })));
    bench.run(transfer(1)).unwrap();
    assert_eq!(bench.run(transfer(1)), Err(Rejection::AlreadyDone));
    assert_eq!(bench.player(1).credit, Cents::dollars(1050));

    bench.act(1, Action::CashOut);
    bench.act(1, Action::BuyIn { amount: Cents::dollars(1) });
    let rejected = Event::TransferRejected {
        number: TransferNumber(2),
        session,
        amount,
        reason: Refusal::NotSeated,
    };
    assert_eq!(bench.run(transfer(2)), Ok(vec![rejected]));
}

#[test]
fn a_tilted_table_takes_no_money_and_no_bets() {
    let mut bench = Bench::seating("bubble", 1);
    bench.act(1, bet("field", 10));
    bench.run(Command::Tilt { reason: "door open".into() }).unwrap();
    assert_eq!(bench.act(1, bet("field", 10)), Some(Refusal::Tilted));
    assert_eq!(bench.act(1, Action::BuyIn { amount: Cents::dollars(1) }), Some(Refusal::Tilted));
    assert_eq!(bench.close(), Err(Refusal::Tilted.into()));
    bench.run(Command::ClearTilt).unwrap();
    assert_eq!(bench.act(1, bet("field", 10)), None);
}

#[test]
fn commission_and_rounding_are_metered_exactly() {
    let mut bench = Bench::seating("bubble", 1);
    bench.act(1, Action::SetSwitch { switch: Switch::Numbers, on: true });
    bench.act(1, bet("place-6", 10));
    bench.act(1, bet("buy-6", 11));
    for _ in 0..3 {
        bench.roll(3, 3);
    }
    assert_eq!(Meter::dollars([&bench.table.bank.rounding]).to_string(), "0.0200");
    assert_eq!(Meter::dollars([&bench.table.bank.commission]).to_string(), "1.6500");
}

#[test]
fn an_event_that_misstates_money_is_a_breach() {
    let mut bench = Bench::seating("bubble", 1);
    bench.act(1, bet("field", 10));
    let (session, commission) = (Session(1), Cents::ZERO);
    for forged in [
        Event::Lost { session, spot: Spot::Field, stake: Cents::dollars(9), commission },
        Event::Returned {
            session,
            spot: Spot::Field,
            stake: Cents::dollars(11),
            commission,
            working: true,
        },
        Event::Placed { session, spot: Spot::Pass, amount: Cents::dollars(991), commission },
        Event::Taken { session, spot: Spot::Pass, amount: Cents::dollars(1), commission },
        Event::SessionEnded { session },
    ] {
        let applied = bench.table.clone().apply(
            &Command::ResetPuck,
            std::slice::from_ref(&forged),
            position(0),
        );
        assert!(applied.is_err(), "{forged:?}");
    }
}

#[test]
fn an_attendant_can_be_called_at_a_closed_and_tilted_table_and_the_call_cancelled() {
    let call = |on| Action::CallAttendant { on };
    let mut bench = Bench::seating("bubble", 1);
    bench.act(1, bet("field", 10));
    bench.close().unwrap();
    bench.run(Command::Tilt { reason: "the dome is open".into() }).unwrap();

    assert_eq!(bench.act(1, call(false)), Some(Refusal::NothingToDo));
    assert_eq!((bench.act(1, call(true)), bench.player(1).calling), (None, true));
    assert_eq!(bench.act(1, call(true)), Some(Refusal::NothingToDo));
    assert_eq!((bench.act(1, call(false)), bench.player(1).calling), (None, false));
}

#[test]
fn the_tally_counts_each_throw_in_order_of_its_dice_and_no_void() {
    let mut bench = Bench::seating("bubble", 1);
    bench.act(1, bet("field", 10));
    for (first, second) in [(1, 2), (1, 2), (6, 5)] {
        bench.roll(first, second);
    }
    bench.close().unwrap();
    bench.land(None).unwrap();

    let mut expected = Tally::default();
    (expected.0[0][1], expected.0[5][4]) = (2, 1);
    assert_eq!(bench.table.tally, expected);
}

//! Meters, handpays and loss limits.

use super::*;
use crate::par::Theory;

fn totals(bench: &Bench) -> [Cents; 3] {
    let Totals { coin_in, coin_out, jackpots, .. } = bench.table.stations[seat(1)].meters.money;
    [coin_in, coin_out, jackpots]
}

#[test]
fn a_bet_is_metered_when_it_is_decided() {
    let take = Action::Take { spot: spot("field"), amount: None };
    let (pass, come, odds) = (bet("pass", 10), bet("come", 10), bet("come-odds-5", 10));
    let off = Action::SetSwitch { switch: Switch::ComeOdds, on: false };
    for (story, game, rounds, coin_in, coin_out) in [
        ("taken down", "classic", vec![(vec![bet("field", 10), take, pass], (2, 2))], "0", "0"),
        ("lost", "classic", vec![(vec![bet("field", 10)], (3, 4))], "10", "0"),
        ("won", "classic", vec![(vec![pass], (3, 4))], "10", "20"),
        ("won, and stays up", "bubble", vec![(vec![bet("field", 10)], (1, 1))], "10", "30"),
        ("barred", "classic", vec![(vec![bet("dont-pass", 10)], (6, 6))], "10", "10"),
        (
            "odds that were off come back unmetered",
            "classic",
            vec![
                (vec![pass], (2, 2)),
                (vec![come], (2, 3)),
                (vec![odds, off], (2, 2)),
                (vec![], (3, 4)),
            ],
            "20",
            "20",
        ),
    ] {
        let mut bench = Bench::seating(game, 1);
        for (actions, (first, second)) in rounds {
            actions
                .into_iter()
                .for_each(|action| assert_eq!(bench.act(1, action), None, "{story}"));
            bench.roll(first, second);
        }
        assert_eq!(totals(&bench), [cents(coin_in), cents(coin_out), Cents::ZERO], "{story}");
    }
}

#[test]
fn commission_paid_when_placing_is_coin_in_and_a_roll_is_one_game() {
    let mut bench =
        Bench::new((*changed("bubble", "charged = \"won\"", "charged = \"placed\"")).clone());
    let on = Action::SetSwitch { switch: Switch::Numbers, on: true };
    let bills = [100, 100, 7].map(|dollars| Action::BuyIn { amount: Cents::dollars(dollars) });
    for action in bills.into_iter().chain([on, bet("buy-4", 20), bet("any-7", 1), bet("pass", 10)])
    {
        assert_eq!(bench.act(1, action), None);
    }
    bench.roll(3, 4);
    let meters = &bench.table.stations[seat(1)].meters;
    assert_eq!(totals(&bench), ["32", "25", "0"].map(cents));
    assert_eq!((meters.games_played, meters.games_won), (1, 1));
    assert_eq!(meters.coin_in_by_bet[&spot("buy-4")], cents("21"));
    assert_eq!(
        (meters.money.bills_in, Vec::from_iter(&meters.bills)),
        (cents("207"), vec![(&cents("100"), &2)])
    );
}

#[test]
fn theoretical_win_is_coin_in_times_the_exact_edge() {
    let theory = Theory::of(&Rules::built_in("classic").unwrap());
    // 7/495 and 1/66 of $100, in ten-thousandths of a cent.
    let wins =
        ["pass", "come-6", "place-6", "pass-odds"].map(|name| theory.win(spot(name), cents("100")));
    assert_eq!(wins, [1_414_141, 1_414_141, 1_515_152, 0]);
}

#[test]
fn a_rolls_wins_lock_up_together_with_the_wager_not_deducted() {
    // The field returns $300 on a two, and Snake Eyes $310.
    for (threshold, by_bet, handpay) in
        [(611, false, "0"), (610, false, "610"), (610, true, "0"), (310, true, "310")]
    {
        let mut bench = Bench::seating("bubble", 1);
        bench.lock_up_from(threshold, by_bet);
        bench.act(1, bet("field", 100));
        bench.act(1, bet("two", 10));
        bench.roll(1, 1);
        assert_eq!(totals(&bench), [cents("110"), cents("610") - cents(handpay), cents(handpay)]);
        assert_eq!(bench.table.unpaid_handpays(), cents(handpay));
        let is_field_up = bench.player(1).stacks.contains_key(&spot("field"));
        assert_eq!(is_field_up, handpay != "610");
    }
}

#[test]
fn the_threshold_is_that_of_the_gaming_day() {
    let lockup = crate::settings::Settings::default().lockup;
    let on = |day: &str| lockup.threshold(day.parse().unwrap());
    assert_eq!([on("2025-12-31"), on("2026-01-01")], [Some(cents("1200")), Some(cents("2000"))]);
}

#[test]
fn a_locked_up_player_makes_no_bet_and_the_table_does_not_wait() {
    let mut bench = Bench::seating("bubble", 2);
    bench.lock_up_from(300, false);
    for action in [bet("two", 10), bet("place-6", 12), bet("pass", 10)] {
        bench.act(1, action);
    }
    bench.roll(1, 1);
    assert_eq!(bench.act(1, bet("field", 10)), Some(Refusal::Handpay));
    assert_eq!(bench.act(1, Action::Roll), Some(Refusal::Handpay));
    assert_eq!(bench.act(1, Action::Take { spot: spot("place-6"), amount: None }), None);
    assert_eq!(bench.act(1, Action::Undo), Some(Refusal::Handpay));
    assert_eq!(bench.table.waiting(), Waiting::ForPlayers);
    bench.act(2, bet("field", 10));
    bench.act(2, Action::Roll);
    assert_eq!(bench.table.waiting(), Waiting::ToClose);

    let key = Command::PayHandpay { number: 1, to_credit: true };
    bench.run(key.clone()).unwrap();
    assert_eq!(bench.run(key), Err(Rejection::NoSuchHandpay(1)));
    assert_eq!((bench.player(1).credit, bench.act(1, bet("field", 10))), (cents("1290"), None));
}

#[test]
fn a_departed_players_handpay_is_not_the_next_occupants() {
    let mut bench = Bench::seating("bubble", 1);
    bench.lock_up_from(1000, false);
    bench.act(1, bet("pass", 500));
    bench.roll(2, 2);
    bench.act(1, Action::CashOut);
    bench.act(1, Action::BuyIn { amount: cents("10") });
    let events = bench.roll(2, 2);
    assert!(!events.iter().any(|event| matches!(event, Event::TransferredOut { .. })));
    assert_eq!(bench.act(1, bet("field", 10)), None);
    let pay = |to_credit| Command::PayHandpay { number: 1, to_credit };
    assert_eq!(bench.run(pay(true)), Err(Refusal::NotSeated.into()));
    bench.run(pay(false)).unwrap();
    assert_eq!(bench.table.bank.money_out, cents("1500"));
}

#[test]
fn no_bet_can_take_a_player_past_the_loss_limit() {
    let mut bench = Bench::seating("bubble", 1);
    bench.sign_in(1, Some(50), false);
    bench.act(1, bet("field", 30));
    assert_eq!(bench.act(1, bet("pass", 21)), Some(Refusal::LossLimit));
    assert_eq!(bench.act(1, Action::Double), Some(Refusal::LossLimit));
    bench.roll(2, 3);
    // Signing in again must not bring the cage's older count with it.
    bench.sign_in(1, Some(50), false);
    assert_eq!(bench.act(1, Action::Repeat), Some(Refusal::LossLimit));
    assert_eq!(bench.act(1, bet("field", 20)), None);
    bench.roll(2, 3);
    assert_eq!(bench.act(1, bet("any-7", 1)), Some(Refusal::LossLimit));
    bench.run(Command::TurnDay { day: Day::default().next() }).unwrap();
    assert_eq!(bench.act(1, bet("field", 50)), None);
}

#[test]
fn bets_left_behind_count_as_lost_and_what_they_win_goes_to_the_account() {
    let mut bench = Bench::seating("bubble", 1);
    bench.sign_in(1, None, false);
    bench.act(1, bet("pass", 1000));
    bench.roll(2, 2);
    bench.act(1, Action::CashOut);
    bench.roll(2, 2);
    let sent = bench.log.iter().flat_map(|(_, events)| events).filter_map(|event| match *event {
        Event::TransferredOut { amount, patron, .. } => {
            Some((amount, patron?.account, patron?.lost))
        }
        _ => None,
    });
    let sent: Vec<_> = sent.collect();
    assert_eq!((sent[0], sent[1].0), ((Cents::ZERO, Account(7), cents("1000")), cents("2000")));
}

#[test]
fn an_exclusion_reaches_a_tilted_seat_and_brings_its_winning_bets_down() {
    let mut bench = Bench::seating("bubble", 1);
    bench.act(1, bet("field", 10));
    bench.run(Command::TiltSeat { seat: seat(1), reason: "jam".into() }).unwrap();
    bench.sign_in(1, None, true);
    bench.run(Command::ClearSeatTilt { seat: seat(1) }).unwrap();
    assert_eq!(bench.act(1, bet("pass", 10)), Some(Refusal::Excluded));
    assert_eq!(bench.act(1, Action::BuyIn { amount: cents("1") }), Some(Refusal::Excluded));
    bench.roll(2, 2);
    assert_eq!((bench.table.stakes(), bench.act(1, Action::CashOut)), (Cents::ZERO, None));
}

#[test]
fn the_worst_case_is_the_dearest_throw_for_the_whole_table() {
    let mut bench = Bench::seating("bubble", 2);
    bench.act(1, bet("twelve", 10));
    bench.act(2, bet("field", 10));
    bench.act(2, bet("any-7", 5));
    assert_eq!(bench.table.worst_case(), cents("325"));
}

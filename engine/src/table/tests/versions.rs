//! Each way in which a table's versions differ.

use super::*;

#[test]
fn only_a_live_table_under_version_2_refuses_credit_from_nowhere() {
    for (version, is_live, refusal) in [
        (Version::FIRST, false, None),
        (Version::FIRST, true, None),
        (Version::SECOND, false, None),
        (Version::SECOND, true, Some(Refusal::DemoOnly)),
    ] {
        let mut bench = Bench::seating("bubble", 0);
        bench.table.adopt(version, is_live);
        assert!(bench.table.is_new());
        assert_eq!(bench.act(1, Action::BuyIn { amount: cents("20") }), refusal);
        assert_eq!(bench.player(1).credit, cents(if refusal.is_some() { "0" } else { "20" }));
    }
}

#[test]
fn from_version_2_the_cage_hears_what_bets_left_behind_came_to_even_if_they_lose() {
    let forty = cents("40");
    for (version, (first, second), heard) in [
        (Version::FIRST, (3, 4), None),
        (Version::FIRST, (2, 2), Some((cents("80"), Cents::ZERO, None))),
        (Version::SECOND, (3, 4), Some((Cents::ZERO, forty, Some(forty)))),
        (Version::SECOND, (2, 2), Some((cents("80"), -forty, Some(forty)))),
    ] {
        let mut bench = Bench::seating("bubble", 1);
        bench.table.adopt(version, false);
        bench.sign_in(1, None, false);
        bench.act(1, bet("pass", 40));
        bench.roll(2, 2);
        bench.act(1, Action::CashOut);
        let claim = bench.roll(first, second).into_iter().find_map(|event| match event {
            Event::TransferredOut { amount, patron: Some(patron), .. } => {
                Some((amount, patron.lost, patron.breakdown.map(|parts| parts.riding)))
            }
            _ => None,
        });
        assert_eq!(claim, heard);
    }
}

/// Seat 1 has $900 of credit, and bets that a throw can end, lock, leave or pay and leave up.
fn paused_in_mid_round(version: Version) -> Bench {
    let mut bench = Bench::seating("bubble", 2);
    bench.table.adopt(version, false);
    bench.act(2, bet("pass", 10));
    bench.roll(2, 2);
    for (spot, dollars) in [("field", 10), ("come", 30), ("place-6", 60)] {
        assert_eq!(bench.act(1, bet(spot, dollars)), None);
    }
    bench.close().unwrap();
    assert_eq!(bench.act(1, Action::CashOut), Some(Refusal::BetsClosed));
    bench.run(Command::SetStatus { status: Status::Paused }).unwrap();
    bench
}

fn paid_out(bench: &Bench) -> Vec<Cents> {
    let events = bench.log.iter().flat_map(|(_, events)| events);
    let amounts = events.filter_map(|event| match *event {
        Event::TransferredOut { amount, .. } => Some(amount),
        _ => None,
    });
    amounts.collect()
}

#[test]
fn under_version_1_no_credit_leaves_a_closed_round() {
    let mut bench = paused_in_mid_round(Version::FIRST);
    assert_eq!(bench.act(1, Action::CashOut), Some(Refusal::BetsClosed));
}

#[test]
fn from_version_2_credit_leaves_a_paused_round_and_its_bets_follow_as_one_claim() {
    for (throws, claim) in [
        (vec![None], "100"),
        (vec![Some(dice(3, 4))], "60"),
        (vec![Some(dice(1, 2)), Some(dice(3, 4))], "80"),
        // The place bet wins $70 and comes back. The come bet is locked on the 6, until that wins too.
        (vec![Some(dice(3, 3)), Some(dice(5, 1))], "190"),
    ] {
        let mut bench = paused_in_mid_round(Version::SECOND);
        let stakes = bench.table.stakes();
        assert_eq!(bench.act(1, Action::Clear), Some(Refusal::BetsClosed));
        assert_eq!(bench.act(1, Action::CashOut), None);
        assert_eq!((paid_out(&bench), bench.table.stakes()), (vec![cents("900")], stakes));

        bench.run(Command::SetStatus { status: Status::Open }).unwrap();
        bench.land(throws[0]).unwrap();
        assert_eq!(bench.table.waiting(), Waiting::ToChange);
        assert!(bench.close().is_err(), "a free bet must not meet a second throw");
        bench.run(Command::CompleteChange).unwrap();
        for &throw in &throws[1..] {
            bench.close().unwrap();
            bench.land(throw).unwrap();
        }
        assert_eq!(paid_out(&bench), [cents("900"), cents(claim)], "{throws:?}");
        assert!(!bench.table.players.contains_key(&Session(1)));
    }
}

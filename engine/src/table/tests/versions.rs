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

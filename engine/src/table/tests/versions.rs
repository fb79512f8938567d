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

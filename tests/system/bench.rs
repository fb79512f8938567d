//! Each benchmark runs, checks what it wrote and reports its figures. Nothing here is timed.

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{ledger::audit, process::boxman};

fn bench(arguments: &str) -> Value {
    let arguments: Vec<_> = ["bench", "--json"].into_iter().chain(arguments.split(' ')).collect();
    boxman(&Vec::from_iter(arguments.iter().map(|argument| argument as _))).json()
}

#[test]
fn the_ledger_that_wagers_keeps_has_every_bet_that_it_counted() {
    let folder = TempDir::new().unwrap();
    let keep = folder.path().to_str().unwrap();
    let figures = bench(&format!("wagers --seats 20 --seconds 1.5 --keep {keep}"));
    let (report, acknowledged) = (audit(folder.path()), figures["acknowledged"].as_u64().unwrap());
    assert!(report.ok && (1..report.commands).contains(&acknowledged), "{figures}");
    assert_eq!((figures["rolls"].as_u64(), figures["p99_ms"].is_f64()), (Some(report.rolls), true));

    let again = boxman(&[&"bench", &"wagers", &"--keep", &keep]);
    assert_eq!((again.code, again.errors.contains("is not empty")), (2, true));
}

#[test]
fn the_floor_is_offered_a_fixed_load() {
    for place in ["", " --nats"] {
        let figures = bench(&format!("floor --cabinets 2 --seconds 4{place}"));
        let sent = ["acknowledged", "refused"].map(|name| figures[name].as_u64().unwrap());
        assert_eq!((sent[0] + sent[1], &figures["rolls"]), (32, &1.into()), "{figures}");
    }
}

#[test]
fn the_histories_are_as_long_as_asked_and_pass_their_audits() {
    for (arguments, count) in [
        ("replay --entries 3000", "entries"),
        ("restart --entries 3000 --seconds 0.2", "entries_audited"),
        ("reports --entries 3000 --days 4", "entries_audited"),
    ] {
        let figures = bench(arguments);
        assert!(figures[count].as_u64() >= Some(3000), "{figures}");
    }
}

#[test]
fn a_full_layout_settles_dozens_of_bets_a_roll() {
    let figures = bench("engine --seconds 0.01");
    assert!(figures["full_layout_settlements_per_roll"].as_u64() > Some(36), "{figures}");
}

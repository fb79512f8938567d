//! `boxman par`

use std::{collections::BTreeMap, fs};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{in_repository, process::boxman};

fn sheet(rules: &str) -> BTreeMap<String, Value> {
    let json = boxman(&[&"par", &"--rules", &rules, &"--json"]).json();
    json["spots"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| (row["spot"].as_str().unwrap().to_owned(), row.clone()))
        .collect()
}

/// Rows of a prefix, the endings that go with it, and their edge.
fn check(rules: &str, published: &[(&str, &str, &str)]) {
    let expected = published.iter().flat_map(|&(prefix, endings, edge)| {
        endings.split(' ').map(move |ending| (format!("{prefix}{ending}"), Value::from(edge)))
    });
    let found = sheet(rules).into_iter().map(|(spot, row)| (spot, row["edge"].clone()));
    assert_eq!(BTreeMap::from_iter(found), BTreeMap::from_iter(expected));
}

const BOTH: [(&str, &str, &str); 10] = [
    ("place-", "6 8", "1/66"),
    ("place-", "5 9", "1/25"),
    ("place-", "4 10", "1/15"),
    ("hard-", "6 8", "1/11"),
    ("hard-", "4 10", "1/9"),
    ("", "any-7", "1/6"),
    ("", "two twelve", "5/36"),
    ("", "any-craps three eleven", "1/9"),
    ("", "horn", "1/8"),
    ("", "pass-odds", "0"),
];

#[test]
fn bubble_has_the_published_edges_on_exactly_its_spots() {
    let own = [
        ("", "pass come", "373/6930"),
        ("come-odds-", "2 3 4 5 6 8 9 10 11 12", "0"),
        ("place-", "3 11", "1/16"),
        ("place-", "2 12", "1/14"),
        ("buy-", "6 8", "1/44"),
        ("buy-", "5 9", "1/50"),
        ("buy-", "4 10", "1/60"),
        ("buy-", "3 11", "1/80"),
        ("buy-", "2 12", "1/140"),
        ("", "field", "1/36"),
        ("", "c e c-and-e", "1/9"),
        ("", "small tall", "1687/21736"),
        ("", "all", "10207263466/136745788725"),
    ];
    check("bubble", &[&BOTH[..], &own].concat());
}

#[test]
fn classic_has_the_published_edges_on_exactly_its_spots() {
    let own = [
        ("", "pass come", "7/495"),
        ("", "dont-pass dont-come", "3/220"),
        ("", "dont-pass-odds", "0"),
        ("come-odds-", "4 5 6 8 9 10", "0"),
        ("dont-come-odds-", "4 5 6 8 9 10", "0"),
        ("buy-", "4 5 6 8 9 10", "1/21"),
        ("lay-", "6 8", "1/25"),
        ("lay-", "5 9", "1/31"),
        ("lay-", "4 10", "1/41"),
        ("", "field", "1/18"),
        ("big-", "6 8", "1/11"),
        ("hop-", "1-1 2-2 3-3 4-4 5-5 6-6", "5/36"),
        ("hop-", "1-2 1-3 1-4 1-5 1-6 2-3 2-4 2-5 2-6 3-4 3-5 3-6 4-5 4-6 5-6", "1/9"),
        ("horn-high-", "2 12", "23/180"),
        ("horn-high-", "3 11", "11/90"),
    ];
    check("classic", &[&BOTH[..], &own].concat());
}

#[test]
fn hit_rates_and_deviations_are_those_worked_out_by_hand() {
    let sheet = sheet("classic");
    for (spot, hit_rate, variance) in [
        ("pass", "244/495", 1.0 - (7.0_f64 / 495.0).powi(2)),
        ("dont-pass", "949/1980", 35.0 / 36.0 - (3.0_f64 / 220.0).powi(2)),
        ("field", "4/9", 42.0 / 36.0 - (1.0_f64 / 18.0).powi(2)),
        ("come-odds-4", "1/3", 2.0),
    ] {
        assert_eq!(sheet[spot]["hit_rate"], hit_rate);
        assert!(
            (sheet[spot]["standard_deviation"].as_f64().unwrap() - variance.sqrt()).abs() < 1e-12,
            "{spot}"
        );
    }
}

#[test]
fn a_bad_rule_file_is_named_with_its_line() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("house.toml");
    fs::write(
        &file,
        fs::read_to_string(in_repository("rules/bubble.toml"))
            .unwrap()
            .replace("unit =", "units ="),
    )
    .unwrap();
    let ran = boxman(&[&"par", &"--rules", &file]);
    assert_eq!(ran.code, 2);
    assert!(ran.errors.contains("house.toml:3: unknown field `units`"), "{}", ran.errors);
    assert_eq!(boxman(&[&"par", &"--rules", &"roulette"]).code, 2);
}

#[test]
fn playing_agrees_with_each_edge_that_has_had_enough_decisions() {
    for (rules, all) in [("bubble", Some("too_few")), ("classic-casino", None)] {
        let ran = boxman(&[
            &"par",
            &"--rules",
            &rules,
            &"--simulate",
            &"3000",
            &"--seed",
            &"1",
            &"--json",
        ]);
        let (json, mut verdicts) = (ran.json(), BTreeMap::new());
        for row in json["spots"].as_array().unwrap() {
            assert!(row["simulated"]["decisions"].as_u64() > Some(0), "{row}");
            verdicts.insert(
                row["spot"].as_str().unwrap(),
                row["simulated"]["verdict"].as_str().unwrap(),
            );
        }
        assert_eq!((ran.code, verdicts["pass"]), (0, "agrees"));
        assert_eq!([verdicts["buy-4"], verdicts["horn"]], ["agrees"; 2]);
        assert_eq!(verdicts.get("all").copied(), all);
    }
}

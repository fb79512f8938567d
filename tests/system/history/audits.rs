//! Each thing in the corpus opens, and comes to the figures that release 1 printed for it.

use std::fs;

use serde_json::{Value, json};

use super::{Corpus, FLOORS, kept, kept_json};

/// The rest of an audit is wording, or depends on its options.
const FIGURES: [&str; 14] = [
    "ok",
    "findings",
    "checks",
    "floor",
    "mode",
    "scope",
    "logs",
    "entries",
    "commands",
    "rolls",
    "unconfirmed",
    "money",
    "commission_meter",
    "rounding_meter",
];

/// Where `now` differs from `then`. It may have more fields.
fn differences(path: &str, then: &Value, now: &Value) -> Vec<String> {
    match (then, now) {
        (Value::Object(then), _) => then
            .iter()
            .flat_map(|(key, then)| differences(&format!("{path}.{key}"), then, &now[key]))
            .collect(),
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => then
            .iter()
            .zip(now)
            .enumerate()
            .flat_map(|(place, (then, now))| differences(&format!("{path}[{place}]"), then, now))
            .collect(),
        _ if then == now => Vec::new(),
        _ => vec![format!("{path} was {then} and is {now}")],
    }
}

pub fn assert_same(what: &str, then: &Value, now: &Value) {
    assert_eq!(differences(what, then, now), [""; 0]);
}

fn assert_same_audit(file: &str, now: &Value) {
    let then = kept_json(file);
    for field in FIGURES {
        assert!(!then[field].is_null(), "{file} has no {field}");
        assert_same(&format!("{file}: {field}"), &then[field], &now[field]);
    }
}

/// An audit decides each command again and compares each state entry with its replay, so this fails
/// if version 1 of any machine behaves differently in any way that the corpus shows.
#[test]
fn each_folder_and_export_audits_to_the_same_cent() {
    let corpus = Corpus::new();
    for floor in FLOORS {
        let held = format!("{floor}/checkpoints.txt");
        let options = format!("--json --every-signature --trust {held} --since {held}");
        let audit = |part| corpus.json(&format!("audit {floor}/{part} {options}"));
        assert_same_audit(&format!("{floor}/audit.json"), &audit("data"));
        // The small floor's export is whole, so one audit serves for both.
        let of_export = if floor == "." { "audit" } else { "export" };
        assert_same_audit(&format!("{floor}/{of_export}.json"), &audit("export"));
    }
    assert_same_audit("backup.json", &corpus.json("audit backup --json"));
}

#[test]
fn one_cent_is_a_difference_and_a_new_field_is_not() {
    let then = json!({"money": {"cash": "1.00"}, "findings": []});
    let differ = |now| differences("", &then, &now).len();
    assert_eq!(differ(json!({"money": {"cash": "1.00", "tips": "0.00"}, "findings": []})), 0);
    assert_eq!(differ(json!({"money": {"cash": "1.01"}, "findings": []})), 1);
    assert_eq!(differ(json!({"money": {}, "findings": ["chain"]})), 2);
}

#[test]
fn each_receipt_and_file_of_checkpoints_verifies() {
    let corpus = Corpus::new();
    corpus.boxman("verify-receipt receipt.json --trust checkpoints.txt");
    for floor in ["demo", "live"] {
        let verify = format!("verify-receipt {floor}/receipt.json");
        let shown = corpus.json(&format!("{verify} --json"));
        assert_same(floor, &kept_json(&format!("{floor}/verified.json")), &shown);
        corpus.boxman(&format!("{verify} --trust {floor}/checkpoints.txt"));
        assert_eq!(corpus.run(&format!("{verify} --trust checkpoints.txt")).code, 1);
        corpus.boxman(&format!(
            "verify-checkpoint {floor}/checkpoints.txt --since {floor}/earlier.txt"
        ));
    }
}

#[test]
fn each_rule_file_has_the_same_edges() {
    let corpus = Corpus::new();
    let files = fs::read_dir(kept("rules")).unwrap().map(|it| it.unwrap().file_name());
    let files = files.map(|it| it.into_string().unwrap()).filter(|it| it.ends_with(".toml"));
    let files = Vec::from_iter(files);
    assert_eq!(files.len(), 9);
    for file in files {
        let then = kept_json(&format!("rules/{}.json", file.split('.').next().unwrap()));
        assert_same(&file, &then, &corpus.json(&format!("par --json --rules rules/{file}")));
    }
}

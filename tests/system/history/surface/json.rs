//! The fields of all the JSON that the program writes, with their types.

use std::fs;

use boxman_proto::v1;
use serde_json::{Deserializer, Value};

use super::{Lines, assert_kept, assert_noticed};
use crate::history::{Corpus, kept, site::Site};

/// Commands that need no running floor. Some are here twice, to fill their optional parts.
const OF_EVIDENCE: [(&str, &str); 19] = [
    ("audit", "audit live/data --json"),
    ("audit", "audit live/export --json"),
    ("audit", "audit data --json --since live/earlier.txt"),
    ("audit", "audit damaged --json"),
    ("audit", "audit part --json"),
    ("audit --what-if", "audit live/data --json --what-if generous.toml"),
    ("verify-receipt", "verify-receipt demo/receipt.json --json"),
    ("verify-receipt", "verify-receipt demo/receipt.json --json --trust live/earlier.txt"),
    ("recall", "recall live/data table-1 --json --at 40"),
    ("recall --seat", "recall live/data table-1 --json --session 1"),
    ("recall --seat", "recall live/data table-3 --json --seat 8"),
    ("recall --seat", "recall live/data table-1 --json --session 2"),
    ("recall --seat", "recall live/data table-3 --json --session 1"),
    ("ledger", "ledger live/data"),
    ("play", "play script --json"),
    ("par", "par --rules classic --json"),
    ("par", "par --rules bubble --json --simulate 200 --seed 1"),
    ("dice-check", "dice-check live/data --dome dome-4 --json"),
    ("dice-check", "dice-check rolls --json"),
];

const SCRIPT: &str = "rules classic\nbuyin 9000\nbet place-6 3000\nbet pass 10\nroll 2 2\ndouble\n";

const REPORTS: &str = "performance bets sessions meters drop vouchers handpays cash trial-balance \
    exceptions events close";

const BENCHMARKS: [&str; 6] = [
    "wagers --seats 2 --seconds 0.3",
    "floor --cabinets 2 --seconds 4",
    "replay --entries 1",
    "engine --seconds 0.01",
    "restart --entries 1 --seconds 0.05",
    "reports --entries 1 --days 3",
];

fn describe(path: &str, value: &Value, lines: &mut Lines) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| describe(&format!("{path}[]"), item, lines));
            "array"
        }
        Value::Object(fields) => {
            // These say which of several shapes an object has, so a reader depends on their values.
            let is_section = fields.contains_key("columns");
            let tag = fields.get(if is_section { "title" } else { "type" }).and_then(Value::as_str);
            let path = tag.map_or_else(|| path.to_owned(), |tag| format!("{path}({tag})"));
            fields.iter().for_each(|(name, it)| describe(&format!("{path}.{name}"), it, lines));
            "object"
        }
    };
    lines.insert(format!("{path}: {kind}"));
}

/// Of one JSON value, or of one on each line.
fn shape(source: &str, text: &str) -> Lines {
    let mut lines = Lines::new();
    for value in Deserializer::from_str(text).into_iter() {
        describe(
            &format!("{source} $"),
            &value.unwrap_or_else(|_| panic!("{source}: {text}")),
            &mut lines,
        );
    }
    lines
}

pub fn of_evidence() -> Lines {
    let corpus = Corpus::new();
    fs::write(corpus.path("script"), SCRIPT).unwrap();
    let throws = (0..720).map(|it| format!("{} {}\n", it % 6 + 1, it / 6 % 6 + 1));
    fs::write(corpus.path("rolls"), String::from_iter(throws)).unwrap();
    let bubble = fs::read_to_string(kept("rules/bubble.toml")).unwrap();
    fs::write(corpus.path("generous.toml"), bubble.replace("7 = \"4:1", "7 = \"5:1")).unwrap();
    corpus.boxman("export live/data part --day 2026-01-06 --table table-3");
    corpus.boxman("export data damaged");
    let mut entries = fs::read(corpus.path("damaged/table-1/entries")).unwrap();
    let actor = entries.windows(8).position(|it| it == b"wagering").unwrap();
    entries[actor] = b'W';
    fs::write(corpus.path("damaged/table-1/entries"), entries).unwrap();

    let mut lines = Lines::new();
    for (source, arguments) in OF_EVIDENCE {
        let ran = corpus.run(arguments);
        assert!(ran.code < 2, "{arguments}: {}", ran.errors);
        lines.extend(shape(source, &ran.out));
    }
    for export in ["damaged", "part"] {
        let manifest = fs::read_to_string(corpus.path(export).join("manifest.json")).unwrap();
        lines.extend(shape("manifest", &manifest));
    }
    lines
}

pub async fn of_a_running_floor() -> Lines {
    let (site, mut lines) = (Site::live(), Lines::new());
    let host = site.serve().await;
    for report in REPORTS.split_whitespace() {
        let out =
            site.admin(&format!("report {report} --day 2026-01-07 --span year --format json"));
        lines.extend(shape(&format!("report {report}"), &out));
    }
    site.play("table-2");
    let rolls = site.corpus.boxman("ledger live/data --log table-2 --event rolled");
    let index = rolls.lines().last().unwrap().parse::<Value>().unwrap()["index"].as_u64().unwrap();
    let (mut terminal, token) = site.terminal("table-2").await;
    let receipt = terminal.get_receipt(v1::ReceiptRequest { token, index }).await.unwrap();
    lines.extend(shape("receipt", &receipt.into_inner().json));
    site.stop(host);
    let log = site.log();
    lines.extend(shape("serve's log", log.lines().find(|it| it.contains("stopping")).unwrap()));
    lines
}

pub fn of_benchmarks() -> Lines {
    let corpus = Corpus::new();
    let of = |arguments: &str| {
        let source = format!("bench {}", arguments.split(' ').next().unwrap());
        shape(&source, &corpus.boxman(&format!("bench --json {arguments}")))
    };
    BENCHMARKS.into_iter().flat_map(of).collect()
}

#[tokio::test]
async fn every_field_of_the_evidence_and_the_reports_is_kept() {
    assert_kept("json", &(&of_evidence() | &of_a_running_floor().await));
}

#[test]
fn every_field_of_the_benchmarks_is_kept() {
    assert_kept("json-bench", &of_benchmarks());
}

#[test]
fn a_field_that_is_changed_is_noticed_and_a_new_one_passes() {
    let audit = fs::read_to_string(kept("live/audit.json")).unwrap();
    let edits = [
        [r#""ok":true,"#, "", "it $.ok: boolean"],
        [r#""house_win""#, r#""hold""#, "it $.money.house_win: string"],
        [r#""stakes":"25.00""#, r#""stakes":25.0"#, "it $.money.stakes: string"],
        [r#""logs":10"#, r#""logs":10.5"#, "it $.logs: integer"],
        [r#""ok":true,"#, r#""ok":true,"version":2,"#, ""],
    ];
    assert_noticed(&audit, |text| shape("it", text), &edits);
    let events = r#"[{"type":"won","stake":"1.00"},{"type":"lost","stake":"1.00"}]"#;
    let edits = [[r#""won","stake""#, r#""won","bet""#, "it $[](won).stake: string"]];
    assert_noticed(events, |text| shape("it", text), &edits);
}

//! Typed text stays text in every format, and a long report comes whole.

use std::future::ready;

use boxman_proto::v1::report::{Column, Row, Section, column::Kind};
use futures_util::FutureExt;
use serde_json::json;

use super::*;

fn section(rows: impl IntoIterator<Item = [String; 2]>) -> Section {
    let column = |name: &str, kind: Kind| Column { name: name.into(), kind: kind.into() };
    Section {
        columns: vec![column("What", Kind::Text), column("Amount", Kind::Money)],
        rows: rows.into_iter().map(|cells| Row { cells: cells.into(), flagged: false }).collect(),
        ..Default::default()
    }
}

fn written(format: Format, typed: &str) -> String {
    let report = v1::Report {
        property: typed.into(),
        mode: v1::FloorMode::Demo.into(),
        sections: vec![section([[typed.into(), "-1234.50".into()]])],
        ..Default::default()
    };
    String::from_utf8(format.write(&report).unwrap()).unwrap()
}

#[test]
fn a_spreadsheet_finds_no_formula_in_typed_text_and_a_number_in_a_negative_amount() {
    for (typed, kept) in [
        ("=1+1", "'=1+1"),
        ("-5", "'-5"),
        ("+1", "'+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("\t=1", "' =1"),
        ("a;=1", "a;'=1"),
        ("a\n=1", "a =1"),
        ("Zoë, \"Z\" - 1", "Zoë, \"Z\" - 1"),
    ] {
        let file = written(Format::Csv, typed);
        let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(file.as_bytes());
        let rows = Vec::from_iter(reader.records().map(Result::unwrap));
        assert!(rows.iter().any(|row| *row == vec![kept, "-1234.50", ""]), "{file}");
        assert_eq!(rows[0], vec!["Property", kept]);
    }
}

#[test]
fn every_format_says_demo_and_keeps_typed_text_harmless() {
    let typed = "<b>\u{1b}[2J";
    let [text, csv, html] = [Format::Text, Format::Csv, Format::Html].map(|it| written(it, typed));
    assert!([&text, &csv, &html].iter().all(|file| file.contains("Demo: play money")));
    assert!(text.contains("<b> [2J  -$1,234.50") && !text.contains('\u{1b}'), "{text}");
    assert!(html.contains("&#60;b&#62;") && !html.contains("<b>"), "{html}");
    let json: serde_json::Value = written(Format::Json, typed).parse().unwrap();
    assert_eq!(json["mode"], "demo");
    let row = json!({ "What": typed, "Amount": "-1234.50", "flagged": false });
    assert_eq!(json["sections"][0]["rows"], json!([row]));
}

#[test]
fn each_section_is_followed_to_its_own_end_on_the_day_of_the_first_page() {
    let rows = |range: std::ops::Range<u64>| section(range.map(|n| [n.to_string(), "0".into()]));
    let ask = |request: v1::GetReportRequest| {
        let (skip, day) = (request.skip, request.period.unwrap_or_default().day);
        assert_eq!(day, if skip == 0 { "" } else { "2026-12-31" });
        let page =
            |count: u64| Section { has_more: skip + 3 < count, ..rows(skip..count.min(skip + 3)) };
        // A summary is the same on every page.
        let sections = vec![rows(0..1), page(4), page(10), page(3)];
        let report = v1::Report { sections, last_day: "2026-12-31".into(), ..Default::default() };
        ready(Ok(report.into()))
    };
    let report = whole(Default::default(), ask).now_or_never().unwrap().unwrap();
    assert_eq!(report.sections, [1, 4, 10, 3].map(|count| rows(0..count)));
}

//! Each of release 1's floors plays on, and writes only what release 1 could read.

use boxman::install::Role;
use boxman_proto::v1::{self, cashier_client::CashierClient};
use serde_json::Value;

use super::{
    Corpus,
    audits::assert_same,
    kept_json,
    records::{Contents, commits},
    site::Site,
};
use crate::cluster::rig::{succeeds, until};

/// Audits a stopped floor against checkpoints from release 1, and gives the report.
pub(super) fn check_carried_on(corpus: &Corpus, data: &str, held: &str) -> Value {
    let options = format!("--json --every-signature --trust {held} --since {held}");
    let report = corpus.json(&format!("audit {data} {options}"));
    let contents = Contents::of(commits(&corpus.path(data)));
    assert_eq!(Vec::from_iter(contents.unknown), [""; 0], "release 1 could not read {data}");
    assert_eq!(report["entries"], contents.entries);
    report
}

fn gained(field: &str, report: &Value, before: &str) -> u64 {
    report[field].as_u64().unwrap() - kept_json(before)[field].as_u64().unwrap()
}

#[test]
fn each_demo_plays_on_with_one_more_cabinet() {
    for (floor, tables) in [(".", 3), ("demo", 5)] {
        let (corpus, data) = (Corpus::new(), format!("{floor}/data"));
        let out =
            corpus.boxman(&format!("demo --data {data} --tables {tables} --rolls 3 --port 0"));
        assert!(out.contains("The books agree with the audit"), "{out}");

        let report = check_carried_on(&corpus, &data, &format!("{floor}/checkpoints.txt"));
        let before = format!("{floor}/audit.json");
        assert!(gained("rolls", &report, &before) >= 3 * tables, "{report}");
        assert_eq!(gained("logs", &report, &before), 2);
    }
}

#[tokio::test]
async fn the_live_floor_plays_on_and_honours_its_vouchers_pins_and_passwords() {
    let (site, secrets) = (Site::live(), kept_json("live/secrets.json"));
    let secret = |name: &str| secrets[name].as_str().unwrap().to_owned();
    site.corpus.boxman("check --config live/boxman.toml");
    site.corpus.boxman("key rotate wagering --config live/boxman.toml");
    let host = site.serve().await;

    site.admin("cabinet add 5 --rules rules/house.toml");
    site.play("table-2");
    site.seat(&format!("voucher {}", secret("voucher")));
    let (mut terminal, token) = site.terminal("table-2").await;
    let (account, pin) = (secrets["account"].as_u64().unwrap(), secret("pin"));
    let draw = v1::DrawFromAccountRequest { token, account, pin, amount: 10_000, attempt: 1 };
    let drawn = terminal.draw_from_account(draw).await.unwrap().into_inner();
    assert_eq!((drawn.credited, drawn.balance), (true, Some(20_000)));
    site.seat("cashout");

    // The floor has stood shut since it was recorded, so no day closes until two people give the date.
    let close = async || {
        let close = v1::CloseDayRequest {
            actor: "manager-1".into(),
            day: "2026-01-08".into(),
            early: false,
        };
        CashierClient::new(site.as_console(Role::Accounting)).close_day(close).await
    };
    assert!(close().await.unwrap_err().message().contains("in doubt"));
    site.confirm_date().await;
    until("the day to close", async || close().await.ok()).await;
    site.stop(host);

    let report = check_carried_on(&site.corpus, "live/data", "live/checkpoints.txt");
    // One is the round that release 1 left waiting for its dice.
    assert!(gained("rolls", &report, "live/audit.json") >= 2, "{report}");
    assert_eq!(gained("logs", &report, "live/audit.json"), 2);
}

#[tokio::test]
async fn the_backup_restores_and_plays_on() {
    let site = Site::live();
    std::fs::remove_dir_all(site.corpus.path("live/data")).unwrap();
    site.corpus.boxman("restore backup live/boxman.toml");
    // It has no checkpoints yet, so its audit has findings.
    let restored = site.corpus.run("audit live/data --json").json();
    assert_same("money", &kept_json("backup.json")["money"], &restored["money"]);
    let people = "--by manager-1 --approved-by manager-2 --reason restored";
    let passwords = format!("{}\n", kept_json("live/secrets.json")["password"].as_str().unwrap());
    succeeds(
        site.corpus.run_reading(&format!("record-gap live/data {people}"), &passwords.repeat(2)),
    );

    let host = site.serve().await;
    site.play("table-1");
    assert!(site.seat("cashout").starts_with("voucher "));
    site.stop(host);
    let report = check_carried_on(&site.corpus, "live/data", "live/earlier.txt");
    assert_eq!(gained("rolls", &report, "backup.json"), 1);
}

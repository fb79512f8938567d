//! Backups, restores, and the gap that two people have to record.

use boxman_engine::{Cents, Seat};
use boxman_proto::v1::redeemed::Result as Redeemed;
use serde_json::json;

use super::*;
use crate::{
    cluster::rig::{NATS, NATS_SERVER, Rig, SERVICES, until},
    containment::manual::fire,
    staff::{PASSWORD, Person, first_people},
    support::process::boxman_reading,
};

fn record_gap(path: &Path, second: &str, password: &str, more: &[&dyn AsRef<OsStr>]) -> Ran {
    let usual: [&dyn AsRef<OsStr>; 8] = [
        &"record-gap",
        &path,
        &"--by",
        &"manager-1",
        &"--approved-by",
        &second,
        &"--reason",
        &"A disk died",
    ];
    boxman_reading(&[&usual, more].concat(), format!("{PASSWORD}\n{password}\n").as_bytes())
}

async fn stays_shut(casino: &Casino) {
    let error =
        Standalone::start(casino.options()).await.err().expect("the floor opened").to_string();
    assert!(error.contains("stays shut") && error.contains("record-gap"), "{error}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_restored_floor_stays_shut_until_two_people_record_the_gap_and_every_audit_shows_it() {
    let (lost, restored, desk) = (Casino::new(), Casino::new(), Desk::new());
    let (backup, data) = (desk.fresh(), restored.folder.path());
    let floor = lost.open().await;
    first_people(&floor).await;
    let older = visit(&lost, &floor, 10, &[(1, 1)]).await;
    assert!(
        succeeds(boxman(&[&"backup", &lost.folder.path(), &backup]))
            .contains("holds the floor's keys")
    );
    let newer = visit(&lost, &floor, 10, &[(2, 2)]).await;
    sit(&floor, TABLE, 2, 0).await.insert_voucher(&older).await.unwrap();
    lost.close(floor).await;
    let held = desk.checkpoint(lost.folder.path());

    refuses(
        boxman(&[&"demo", &"--data", &backup, &"--rolls", &"1", &"--port", &"0"]),
        "is a backup",
    );
    refuses(boxman(&[&"restore", &backup, &lost.folder.path()]), "holds a floor already");
    refuses(record_gap(lost.folder.path(), "manager-2", PASSWORD, &[]), "no gap to record");
    succeeds(boxman(&[&"restore", &backup, &data]));
    assert_eq!(audit(data, &[])["findings"], json!([]));
    for (second, password, why) in [
        ("manager-2", "a guess", "password is wrong"),
        ("manager-1", PASSWORD, "a second person"),
        ("administrator", PASSWORD, "may not approve"),
    ] {
        refuses(record_gap(data, second, password, &[]), why);
        stays_shut(&restored).await;
    }
    assert!(
        succeeds(record_gap(data, "manager-2", PASSWORD, &[&"--since", &held]))
            .contains("at least")
    );

    // As the manual warns: the voucher that was paid is unpaid again, and the newer is unknown.
    let floor = restored.open().await;
    assert_ne!(visit(&restored, &floor, 10, &[(2, 2)]).await, newer);
    let player = sit(&floor, TABLE, 2, 0).await;
    for (voucher, result) in [(&newer, Redeemed::NotFound), (&older, Redeemed::Credited)] {
        assert_eq!(player.insert_voucher(voucher).await.unwrap().result(), result);
    }
    restored.close(floor).await;
    restored.close(restored.open().await).await;

    let report = audit(&desk.export(data, &[&"--table", &TABLE]), &[]);
    let gap = report["gaps"][0].as_str().unwrap();
    assert!(gap.contains("manager-1 and manager-2 recorded a gap") && gap.ends_with("A disk died"));
    assert!(succeeds(boxman(&[&"audit", &data])).contains(gap));
    let against_held = audit(data, &[&"--since", &held]);
    assert!(findings(&against_held).contains(&"history table-1".into()));
    assert!(against_held["findings"].to_string().contains("names this checkpoint"));

    // One gap excuses no other.
    let (second, again) = (desk.fresh(), Casino::new());
    succeeds(boxman(&[&"backup", &data, &second]));
    succeeds(boxman(&[&"restore", &second, &again.folder.path()]));
    stays_shut(&again).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_folder_that_lost_the_end_of_its_journals_has_a_way_out() {
    let casino = Casino::new();
    let floor = casino.open().await;
    first_people(&floor).await;
    visit(&casino, &floor, 10, &[(1, 1)]).await;
    casino.close(floor).await;
    let earlier = fork(&casino);
    let floor = casino.open().await;
    visit(&casino, &floor, 10, &[(2, 2), (3, 3)]).await;
    casino.close(floor).await;

    for journals in ["journal", "journal/wagering-1", "journal/dice", "journal/accounting"] {
        let mut damaged = fork(&casino);
        copy(&earlier.folder.path().join(journals), &damaged.folder.path().join(journals));
        stays_shut(&damaged).await;
        let signed = damaged.folder.path().join("checkpoints/wagering-1");
        let _evidence;
        if journals != "journal" {
            // Accounting may always be a little behind its tables.
            if journals != "journal/accounting" {
                refuses(
                    record_gap(damaged.folder.path(), "manager-2", PASSWORD, &[]),
                    "do not agree",
                );
            }
            _evidence = std::mem::replace(&mut damaged, Casino::new());
            succeeds(boxman(&[&"restore", &_evidence.folder.path(), &damaged.folder.path()]));
        }
        succeeds(record_gap(damaged.folder.path(), "manager-2", PASSWORD, &[&"--since", &signed]));
        let floor = damaged.open().await;
        let mut player = sit(&floor, TABLE, 5, 10).await;
        act(&mut player, bet("field", 10)).await;
        damaged.roll(&floor, 4, 4).await;
        assert_eq!(damaged.close(floor).await.gaps.len(), 1, "{journals}");
    }
}

#[tokio::test]
async fn a_backup_that_is_damaged_or_unfinished_restores_nothing() {
    let (casino, desk) = (Casino::new(), Desk::new());
    casino.close(casino.open().await).await;
    let (backup, target) = (desk.fresh(), desk.fresh());
    succeeds(boxman(&[&"backup", &casino.folder.path(), &backup]));
    refuses(boxman(&[&"backup", &casino.folder.path(), &backup]), "is not empty");
    let segment = backup.join("journal/wagering-1/00000000000000000000.seg");
    let bytes = fs::read(&segment).unwrap();
    fs::write(&segment, &bytes[..bytes.len() - 1]).unwrap();
    assert_eq!(boxman(&[&"restore", &backup, &target]).code, 1);
    fs::remove_file(backup.join("cut")).unwrap();
    refuses(boxman(&[&"restore", &backup, &target]), "broke off");
    assert!(!target.exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn audit_and_restore_name_what_a_backup_lacks_and_nothing_is_written() {
    let (casino, desk) = (Casino::new(), Desk::new());
    let floor = casino.open().await;
    first_people(&floor).await;
    casino.close(floor).await;
    let (whole, target) = (desk.fresh(), desk.fresh());
    succeeds(boxman(&[&"backup", &casino.folder.path(), &whole]));
    let without = |source: &Path, part: &str| {
        let broken = desk.fresh();
        copy(source, &broken);
        fs::rename(broken.join(part), desk.fresh()).unwrap();
        broken
    };
    let is_named = |broken: &Path, words: &str| {
        let ran = [boxman(&[&"audit", &broken]), boxman(&[&"restore", &broken, &target])];
        for Ran { code, out, errors, .. } in ran {
            assert!(code != 0 && (out.clone() + &errors).contains(words), "{words}: {out}{errors}");
        }
        assert!(!target.exists());
    };
    is_named(&without(&whole, "private"), "lacks private/floor/");
    is_named(&without(&whole, "keys"), "lacks keys/dice.key");
    is_named(&without(&whole, "cut"), "broke off");
    is_named(&without(&whole, "SHA256SUMS"), "broke off");
    let changed = without(&whole, "keys/vouchers.secret");
    fs::write(changed.join("keys/vouchers.secret"), "00".repeat(32)).unwrap();
    is_named(&changed, "keys/vouchers.secret has changed");

    // Release 1 wrote no manifest.
    let old = without(&whole, "SHA256SUMS");
    fs::write(old.join("backup"), "This is a backup. `boxman restore` makes a floor of it.\n")
        .unwrap();
    is_named(&without(&old, "private"), "lacks private/");
    is_named(&without(&old, "keys/sessions.secret"), "lacks keys/sessions.secret");
    is_named(&without(&old, "cut"), "broke off");
    refuses(boxman(&[&"restore", &without(&old, "keys"), &target]), "vouchers.secret");
    refuses(
        boxman(&[&"restore", &without(casino.folder.path(), "private"), &target]),
        "no private/",
    );
    assert!(!target.exists());
    succeeds(boxman(&[&"restore", &old, &target]));
}

/// What the console's live floor says in a second.
fn live_floor(rig: &Rig, session: &str) -> Option<String> {
    let origin = rig.config("terminal").console_origin();
    let headers = [
        format!("Origin: {origin}"),
        format!("Cookie: __Host-boxman-session={session}"),
        "Connection: Upgrade".into(),
        "Upgrade: websocket".into(),
        "Sec-WebSocket-Version: 13".into(),
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==".into(),
    ];
    let mut curl = std::process::Command::new("curl");
    curl.args(["--silent", "--no-buffer", "--noproxy", "*", "--max-time", "1", "--cacert"]);
    curl.arg(rig.path("terminal/tls/authority.pem")).arg(format!("{origin}/live"));
    curl.args(headers.iter().flat_map(|header| ["--header", header]));
    Some(String::from_utf8_lossy(&curl.output().ok()?.stdout).into_owned())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_busy_cluster_is_exported_backed_up_lost_and_restored() {
    let (mut rig, desk) = (Rig::running().await, Desk::new());
    let console = rig.config("terminal").peers(Role::Console).await.unwrap().role(Role::Floor);
    let mut session = String::new();
    for login in ["manager-1", "manager-2"] {
        let printed = rig.founding.split_once(&format!("\n  {login} ")).unwrap().1;
        let link = printed.split_once("/welcome/").unwrap().1.lines().next().unwrap();
        session = Person::accept(console.clone(), link, "").await.unwrap().session;
    }
    let terminal = rig.seat(TABLE, 1, true);
    let mut leaver = SeatClient::sit(&terminal, TABLE, Seat::FIRST).await.unwrap().unwrap();
    act(&mut leaver, Action::BuyIn { amount: Cents::dollars(5) }).await;
    act(&mut leaver, Action::CashOut).await;
    let mut player = SeatClient::sit(&terminal, TABLE, Seat::FIRST).await.unwrap().unwrap();
    assert_eq!(act(&mut player, Action::BuyIn { amount: Cents::dollars(100) }).await, None);
    let play = tokio::spawn(async move {
        loop {
            for action in
                [bet("any-craps", 1), Action::Roll, Action::BuyIn { amount: Cents::dollars(1) }]
            {
                act(&mut player, action).await;
            }
        }
    });
    let (admin, observer, backup) =
        (rig.path("admin/boxman.toml"), rig.path("observer/boxman.toml"), desk.fresh());
    let keys = desk.checkpoint(&observer);
    let report = audit(&desk.export(&observer, &[]), &[&"--trust", &keys, &"--since", &keys]);
    assert_eq!((&report["findings"], &report["entries_not_checkpointed"]), (&json!([]), &json!(0)));
    succeeds(boxman(&[&"backup", &admin, &backup]));
    refuses(boxman(&[&"restore", &backup, &admin]), "restore only onto new streams");
    play.abort();
    assert!(play.await.unwrap_err().is_cancelled() && report["rolls"].as_u64() > Some(0));

    let check = || boxman(&[&"check", &"--config", &observer]);
    let checked = until("a good check", async || Some(check()).filter(|it| it.code == 0)).await.out;
    assert!(checked.contains("have 3 of 3 current"), "{checked}");
    let version = std::process::Command::new(&*NATS_SERVER).arg("--version").output().unwrap();
    let version = String::from_utf8(version.stdout).unwrap();
    let is_old = version.contains("v2.10.") || version.contains("v2.11.");
    let line = if is_old { "WARNING NATS node" } else { "ok      NATS node" };
    assert_eq!(checked.matches(line).count(), 3, "{checked}");
    let has_all = |page: &String| page.matches("\nboxman_nats_outdated").count() == 3;
    let metrics = async || rig.get("terminal", "/metrics").filter(has_all);
    let metrics = until("every node's version", metrics).await;
    assert_eq!(rig.log("terminal").contains("move to 2.12"), is_old);
    let nodes = metrics.lines().filter(|line| line.starts_with("boxman_nats_outdated"));
    assert_eq!(Vec::from_iter(nodes.map(|line| line.ends_with(" 1"))), [is_old; 3]);
    let is_whole = |told: &String| told.contains(r#""copies":{"current":3,"wanted":3}"#);
    until("the console to show three copies", async || live_floor(&rig, &session).filter(is_whole))
        .await;
    let vault = desk.fresh();
    for host in ["terminal", "dice", "wagering-b", "office-a", "office-b"] {
        succeeds(boxman(&[
            &"key",
            &"backup",
            &"--config",
            &rig.path(host).join("boxman.toml"),
            &vault,
        ]));
    }
    for ledger in [&observer, &backup] {
        let checked = succeeds(boxman(&[&"key", &"check", ledger, &vault]));
        assert_eq!(checked.matches("fits the latest").count(), 5, "{checked}");
    }
    rig.kill("nats-3");
    until("the dead replica to show", async || {
        let (checked, metrics) = (check(), rig.get("terminal", "/metrics")?);
        let is_named = checked.out.contains("KV_boxman-leases has 2 of 3 current; nats-3 is down");
        let is_counted = metrics.contains("replicas_current{stream=\"KV_boxman-leases\"} 2");
        let is_counted = is_counted && fire("One NATS node", &[Some(metrics)]);
        (checked.code == 1 && is_named && is_counted).then_some(())
    })
    .await;

    let is_told = |told: &String| told.contains("up to date: 2 of 3. NATS node nats-3 is down.");
    until("the console to show it", async || live_floor(&rig, &session).filter(is_told)).await;

    for host in SERVICES.iter().chain(&NATS[..2]) {
        rig.kill(host);
    }
    for node in NATS {
        fs::remove_dir_all(rig.path(node).join("nats-data")).unwrap();
    }
    fs::remove_dir_all(rig.path("archive/data/archive")).unwrap();
    rig.start_nats().await;
    refuses(
        boxman(&[&"restore", &backup, &admin, &"--keys", &rig.path("dice")]),
        "no keys in floor.key, wagering.key",
    );
    let restored = boxman(&[&"restore", &backup, &admin]);
    assert!(restored.errors.contains("does not have every key: floor.key"), "{}", restored.errors);
    succeeds(restored);
    assert_eq!(rig.audit("observer/boxman.toml")["findings"], json!([]));
    rig.start("wagering-a");
    until("a refusal", async || rig.log("wagering-a").contains("stays shut").then_some(())).await;

    let find = std::process::Command::new("find")
        .arg(rig.path("."))
        .args(["-path", "*/checkpoints/*", "-type", "f"])
        .output();
    let own = String::from_utf8(find.unwrap().stdout).unwrap();
    let own =
        desk.file(own.lines().map(|file| fs::read_to_string(file).unwrap()).collect::<String>());
    succeeds(record_gap(
        &rig.path("office-a/boxman.toml"),
        "manager-2",
        PASSWORD,
        &[&"--since", &own],
    ));
    rig.kill("wagering-a");
    rig.start_services().await;
    let terminal = rig.seat(TABLE, 2, true);
    let mut player =
        SeatClient::sit(&terminal, TABLE, Seat::new(2).unwrap()).await.unwrap().unwrap();
    assert_eq!(act(&mut player, Action::BuyIn { amount: Cents::dollars(10) }).await, None);
    assert_eq!(rig.audit("observer/boxman.toml")["gaps"].as_array().unwrap().len(), 1);
}

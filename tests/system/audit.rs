//! What the audit catches, and where it points.

use std::{fs, path::Path};

use boxman_audit::{Check, Finding};
use boxman_engine::{
    Cents,
    cage::{self, Cage},
    dome::{self, Dome},
    table::{Action, Command, Event, Table},
};
use boxman_proto::Logged;
use serde_json::json;
use tempfile::TempDir;

use crate::support::{ledger::Partition, process::boxman, *};

const ROUNDS: u64 = 40;

/// One player's buy of the 4, through 40 rolls of it, and then a cash-out. The table's log has the
/// opening, then sit, buy in, switch, bet and the handpay threshold, then a close and a roll for each round.
async fn honest() -> Casino {
    let casino = Casino::new();
    let floor = casino.open().await;
    let mut player = sit(&floor, TABLE, 1, 100).await;
    act(&mut player, Action::SetSwitch { switch: boxman_engine::table::Switch::Numbers, on: true })
        .await;
    act(&mut player, bet("buy-4", 20)).await;
    for _ in 0..ROUNDS {
        casino.roll(&floor, 1, 3).await;
    }
    act(&mut player, Action::CashOut).await;
    casino.close(floor).await;
    casino
}

fn roll_index(round: u64) -> u64 {
    5 + 2 * round
}

fn first_finding(casino: &Casino) -> Finding {
    ledger::audit(casino.folder.path()).findings.into_iter().next().expect("the audit passed")
}

fn place(finding: &Finding) -> (Check, &str, Option<u64>) {
    (finding.check, &finding.log, finding.index)
}

/// A forger who has the wagering key, and rebuilds the table's chain and checkpoint.
async fn forged(
    before: impl FnMut(u64, &mut Table, &mut Command),
    after: impl FnMut(u64, &mut Vec<Event>),
) -> Casino {
    let casino = honest().await;
    let mut partition = Partition::of(casino.folder.path(), TABLE);
    partition.forge(TABLE, before, after);
    partition.write().await;
    partition.sign::<Table>(TABLE);
    casino
}

fn listing(folder: &Path) -> Vec<u8> {
    std::process::Command::new("find")
        .arg(folder)
        .args(["-printf", "%p %s %T@\n"])
        .output()
        .unwrap()
        .stdout
}

#[tokio::test]
async fn an_honest_ledger_passes_untouched_and_so_does_a_forgers_faithful_copy() {
    let casino = forged(|_, _, _| {}, |_, _| {}).await;
    let before = listing(casino.folder.path());
    let ran = boxman(&[&"audit", &casino.folder.path(), &"--json", &"--every-signature"]);
    let report = ran.json();
    assert_eq!((ran.code, &report["ok"], &report["findings"]), (0, &json!(true), &json!([])));
    assert_eq!(
        (&report["rolls"], &report["signatures_verified"]),
        (&json!(ROUNDS), &json!(ROUNDS))
    );
    assert_eq!(report["money"]["house_win"], "-1560.00");
    assert_eq!(report["money"]["vouchers"], "1660.00");
    assert_eq!(listing(casino.folder.path()), before);
}

#[tokio::test]
async fn any_flipped_byte_in_a_journal_or_checkpoint_is_a_finding() {
    let casino = honest().await;
    for (file, stride) in [
        ("journal/wagering-1/00000000000000000000.seg", 151),
        ("journal/dice/00000000000000000000.seg", 499),
        ("checkpoints/wagering-1", 3),
    ] {
        let path = casino.folder.path().join(file);
        let sound = fs::read(&path).unwrap();
        for at in (0..sound.len()).step_by(stride).chain([sound.len() - 1]) {
            let mut flipped = sound.clone();
            flipped[at] ^= 4;
            fs::write(&path, flipped).unwrap();
            assert!(!ledger::audit(casino.folder.path()).ok, "byte {at} of {file}");
        }
        fs::write(&path, sound).unwrap();
    }
}

#[tokio::test]
async fn damage_is_named_by_file_and_byte_and_stops_a_start() {
    let casino = honest().await;
    let path = casino.folder.path().join("journal/wagering-1/00000000000000000000.seg");
    let mut bytes = fs::read(&path).unwrap();
    bytes[50] ^= 1;
    fs::write(&path, &bytes).unwrap();
    let expected = format!("{} is damaged at byte 24", path.display());

    let audit = boxman(&[&"audit", &casino.folder.path()]);
    assert!(
        audit.code == 1
            && audit.out.contains(&expected)
            && audit.out.contains("FAILED: 1 finding."),
        "{}",
        audit.out
    );
    let start =
        boxman(&[&"demo", &"--data", &casino.folder.path(), &"--rolls", &"1", &"--port", &"0"]);
    assert!(start.code == 2 && start.errors.contains(&expected), "{}", start.errors);
    assert_eq!(fs::read(&path).unwrap(), bytes);
}

#[tokio::test]
async fn an_entry_changed_dropped_or_moved_behind_good_checksums_breaks_the_chain() {
    let changes: [(fn(&mut Vec<bytes::Bytes>), u64); 4] = [
        (
            |entries| {
                entries[10] = entries[10]
                    .iter()
                    .enumerate()
                    .map(|(at, byte)| byte ^ u8::from(at == 13))
                    .collect()
            },
            11,
        ),
        (|entries| drop(entries.remove(10)), 10),
        (|entries| entries.swap(10, 11), 10),
        (|entries| entries.insert(10, entries[9].clone()), 10),
    ];
    let casino = honest().await;
    let mut partition = Partition::of(casino.folder.path(), TABLE);
    let sound = partition.entries.clone();
    for (change, index) in changes {
        partition.entries.clone_from(&sound);
        change(&mut partition.entries);
        partition.write().await;
        assert_eq!(place(&first_finding(&casino)), (Check::Chain, TABLE, Some(index)));
    }
}

#[tokio::test]
async fn a_cut_tail_is_caught_by_the_file_then_the_checkpoint_then_the_dome() {
    let casino = honest().await;
    let mut partition = Partition::of(casino.folder.path(), TABLE);
    let segment = fs::File::options()
        .write(true)
        .open(casino.folder.path().join("journal/wagering-1/00000000000000000000.seg"))
        .unwrap();
    segment.set_len(segment.metadata().unwrap().len() - 1).unwrap();
    assert_eq!(place(&first_finding(&casino)), (Check::Journal, "wagering-1", None));

    let kept = roll_index(ROUNDS - 1) + 1;
    partition.entries.truncate(kept.try_into().unwrap());
    partition.write().await;
    assert_eq!(place(&first_finding(&casino)), (Check::Checkpoint, TABLE, Some(kept)));

    partition.sign::<Table>(TABLE);
    assert_eq!(place(&first_finding(&casino)), (Check::Dice, TABLE, Some(kept)));
}

#[tokio::test]
async fn a_wrong_payout_under_the_tables_real_key_is_named_with_both_values() {
    let short_pay = |index, events: &mut Vec<Event>| {
        if let (true, Some(Event::Won { win, .. })) = (index == roll_index(7), events.get_mut(1)) {
            win.winnings = Cents::dollars(38);
        }
    };
    let casino = forged(|_, _, _| {}, short_pay).await;
    let ran = boxman(&[&"audit", &casino.folder.path(), &"--json"]);
    let finding = &ran.json()["findings"][0];
    assert_eq!(
        (ran.code, &finding["check"], &finding["log"], &finding["index"]),
        (1, &json!("replay"), &json!(TABLE), &json!(roll_index(7)))
    );
    assert!(finding["recorded"].as_str().unwrap().contains("winnings: 38.00"));
    assert!(finding["expected"].as_str().unwrap().contains("winnings: 39.00"));
}

fn change_die(round: u64) -> impl FnMut(u64, &mut Table, &mut Command) {
    move |index, _, command| {
        if let (true, Command::Settle { outcome, .. }) = (index == roll_index(round), command) {
            outcome.dice = Some(dice(1, 4));
        }
    }
}

#[tokio::test]
async fn a_changed_die_under_the_tables_real_key_differs_from_the_domes_log() {
    for round in [2, ROUNDS - 1] {
        let finding = first_finding(&forged(change_die(round), |_, _| {}).await);
        assert_eq!(place(&finding), (Check::Dice, TABLE, Some(roll_index(round))));
        assert!(
            finding.recorded.unwrap().contains("Some(1-4)")
                && finding.expected.unwrap().contains("Some(1-3)")
        );
    }
}

#[tokio::test]
async fn a_die_changed_in_both_logs_lacks_the_domes_signature() {
    let casino = honest().await;
    let mut domes = Partition::of(casino.folder.path(), "dome-1");
    let change = |index, _: &mut Dome, command: &mut dome::Command| {
        if let (true, dome::Command::Land { dice: landed, .. }) = (index == 2 * ROUNDS, command) {
            *landed = dice(1, 4);
        }
    };
    domes.forge("dome-1", change, |_, _| {});
    domes.write().await;
    domes.sign::<Table>("dome-1");
    let new_hash = boxman_ledger::leaf_hash(domes.entries.last().unwrap());

    let mut table = Partition::of(casino.folder.path(), TABLE);
    let agree = |index, _: &mut Table, command: &mut Command| {
        if let (true, Command::Settle { outcome, .. }) = (index == roll_index(ROUNDS), command) {
            (outcome.dice, outcome.entry.hash) = (Some(dice(1, 4)), new_hash);
        }
    };
    table.forge(TABLE, agree, |_, _| {});
    table.write().await;
    table.sign::<Table>(TABLE);

    let findings = ledger::audit(casino.folder.path()).findings;
    let places: Vec<_> = findings.iter().map(place).take(2).collect();
    assert_eq!(
        places,
        [(Check::Checkpoint, "dome-1", None), (Check::Signature, TABLE, Some(roll_index(ROUNDS)))]
    );
}

#[tokio::test]
async fn a_bet_raised_after_the_dice_were_known_is_not_the_close_that_the_dome_saw() {
    let raise = |index, _: &mut Table, command: &mut Command| {
        if let (4, Command::Play { request }) = (index, command) {
            request.action = bet("buy-4", 100);
        }
    };
    let finding = first_finding(&forged(raise, |_, _| {}).await);
    assert_eq!((finding.log.as_str(), finding.index), (TABLE, Some(roll_index(1))));
}

#[tokio::test]
async fn a_transfer_must_be_the_same_on_both_its_sides() {
    let casino = honest().await;
    let mut partition = Partition::of(casino.folder.path(), "accounting");
    let inflate = |_, _: &mut Cage, command: &mut cage::Command| {
        if let cage::Command::Receive { payout, .. } = command {
            payout.amount += Cents::dollars(1);
        }
    };
    partition.forge("accounting", inflate, |_, _| {});
    partition.write().await;
    partition.sign::<Cage>("accounting");
    let finding = first_finding(&casino);
    assert_eq!(place(&finding), (Check::Transfer, "accounting", Some(1)));
    assert!(
        finding.recorded.unwrap().contains("1661.00")
            && finding.expected.unwrap().contains("1660.00")
    );
}

#[tokio::test]
async fn credit_slipped_into_a_state_entry_is_not_the_replayed_state() {
    let mut casino = Casino::new();
    casino.ledger.state_interval = 4;
    let floor = casino.open().await;
    let mut player = sit(&floor, TABLE, 1, 100).await;
    act(&mut player, bet("field", 10)).await;
    act(&mut player, bet("field", 10)).await;
    casino.close(floor).await;

    let mint = |index, table: &mut Table, _: &mut Command| {
        if index == 3 {
            table.players.iter_mut().for_each(|(_, player)| player.credit += Cents::dollars(5));
            table.bank.money_in += Cents::dollars(5);
        }
    };
    let mut partition = Partition::of(casino.folder.path(), TABLE);
    partition.forge(TABLE, mint, |_, _| {});
    partition.write().await;
    partition.sign::<Table>(TABLE);
    let finding = first_finding(&casino);
    assert_eq!(place(&finding), (Check::State, TABLE, Some(4)));
    assert!(
        finding.recorded.unwrap().ends_with("credit: 95.00,")
            && finding.expected.unwrap().ends_with("credit: 90.00,")
    );
}

#[tokio::test]
async fn rolls_from_before_and_after_a_change_of_the_domes_key_all_verify() {
    let casino = honest().await;
    boxman_ledger::Folder::existing(casino.folder.path())
        .unwrap()
        .keys()
        .rotate(Dome::KIND)
        .unwrap();
    let floor = casino.open().await;
    act(&mut sit(&floor, TABLE, 1, 10).await, bet("field", 10)).await;
    casino.roll(&floor, 1, 1).await;
    casino.close(floor).await;
    let report = boxman(&[&"audit", &casino.folder.path(), &"--json", &"--every-signature"]).json();
    assert_eq!((&report["ok"], &report["signatures_verified"]), (&json!(true), &json!(ROUNDS + 1)));

    let mut partition = Partition::of(casino.folder.path(), TABLE);
    let unsigned = |_, _: &mut Table, command: &mut Command| {
        if let Command::TrustDome { handover } = command {
            handover.by_old = handover.by_new;
        }
    };
    partition.forge(TABLE, unsigned, |_, _| {});
    partition.write().await;
    partition.sign::<Table>(TABLE);
    assert_eq!(first_finding(&casino).message, "the dome's key did not sign this handover");
}

/// The table's log has the last roll, and the dome's is cut before it.
#[tokio::test]
async fn in_an_archive_only_entries_in_flight_may_lack_their_cause() {
    let casino = honest().await;
    let folder = boxman_ledger::Folder::existing(casino.folder.path()).unwrap();
    let mut domes = Partition::of(casino.folder.path(), "dome-1");
    domes.entries.pop();
    domes.write().await;
    domes.sign::<Dome>("dome-1");
    let ends = folder.cut(&folder.partitions().unwrap());
    for (in_flight, passes) in [(0, false), (1, false), (2, true)] {
        let row = |(name, end): (&boxman_engine::LogName, &Result<boxman_ledger::End, _>)| {
            let commits = end.as_ref().unwrap().commits;
            // The table's last two commits are the roll and the cash-out.
            let late = if name.as_str() == "wagering-1" { in_flight } else { 0 };
            format!("{name} {} {commits}\n", commits - late)
        };
        fs::write(casino.folder.path().join("cut"), ends.iter().map(row).collect::<String>())
            .unwrap();
        let report = ledger::audit(casino.folder.path());
        assert_eq!(
            (report.ok, report.entries_in_flight),
            (passes, in_flight),
            "{:?}",
            report.findings
        );
    }
}

#[tokio::test]
async fn a_table_removed_with_its_checkpoint_is_still_on_the_floors_list() {
    let casino = honest().await;
    fs::remove_dir_all(casino.folder.path().join("journal/wagering-2")).unwrap();
    fs::remove_file(casino.folder.path().join("checkpoints/wagering-2")).unwrap();
    assert_eq!(place(&first_finding(&casino)), (Check::Registry, "table-2", Some(0)));
}

#[test]
fn what_is_not_a_ledger_is_unusable_and_never_passes() {
    let folder = TempDir::new().unwrap();
    assert_eq!(boxman(&[&"audit", &folder.path().join("absent")]).code, 2);
    assert_eq!(boxman(&[&"audit", &folder.path()]).code, 2);
    fs::create_dir(folder.path().join("journal")).unwrap();
    assert_eq!(boxman(&[&"audit", &folder.path()]).code, 2);
}

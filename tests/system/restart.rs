//! Starting again: after a stop in mid-round, and on a folder that has lost part of its past.

use std::fs;

use boxman::host::Standalone;
use boxman_engine::table::Action;
use boxman_proto::v1::table_event::Kind;
use tempfile::TempDir;

use crate::support::*;

#[tokio::test]
async fn a_round_that_was_closed_gets_its_dice_after_the_restart() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let mut player = sit(&floor, TABLE, 1, 100).await;
    act(&mut player, bet("pass", 10)).await;
    casino.roll(&floor, 4, 5).await;
    act(&mut player, bet("pass-odds", 20)).await;
    act(&mut player, Action::Roll).await;
    await_event(&floor, |event| matches!(event, Kind::BetsClosed(closed) if closed.round == 2))
        .await;
    casino.close(floor).await;

    casino.dice.set(dice(3, 6)).await;
    let floor = casino.open().await;
    await_event(&floor, |event| matches!(event, Kind::Rolled(rolled) if rolled.round == 2)).await;
    assert_eq!(sit(&floor, TABLE, 1, 0).await.player.credit, 14_000);
    casino.close(floor).await;
}

/// Each partition goes back with its own checkpoints, so only its peers can tell.
#[tokio::test]
async fn a_log_restored_from_an_old_backup_stays_shut() {
    for (partition, rolls, shut) in [
        ("wagering-1", true, "table-1"),
        ("dice", true, "dome-1"),
        ("accounting", false, "accounting"),
    ] {
        let (casino, backup) = (Casino::new(), TempDir::new().unwrap());
        casino.close(casino.open().await).await;
        copy(casino.folder.path(), backup.path());

        let floor = casino.open().await;
        let mut player = sit(&floor, TABLE, 1, 100).await;
        if rolls {
            act(&mut player, bet("field", 10)).await;
            casino.roll(&floor, 1, 1).await;
        } else {
            act(&mut player, Action::CashOut).await;
            let number = player.tickets.unwrap().voucher.unwrap().validation_number;
            sit(&floor, "table-2", 1, 0).await.insert_voucher(&number).await.unwrap();
        }
        casino.close(floor).await;

        let (journal, checkpoints) =
            (format!("journal/{partition}"), format!("checkpoints/{partition}"));
        copy(&backup.path().join(&journal), &casino.folder.path().join(&journal));
        fs::copy(backup.path().join(&checkpoints), casino.folder.path().join(&checkpoints))
            .unwrap();
        let refusal = Standalone::start(casino.options()).await.err().unwrap().to_string();
        assert!(refusal.starts_with(&format!("{shut} stays shut")), "{partition}: {refusal}");
        assert!(!ledger::audit(casino.folder.path()).ok, "{partition}");
    }
}

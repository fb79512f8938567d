//! Keys and secrets: their backup, and what names one that is missing or does not fit the ledger.

use boxman::host::Status;
use boxman_engine::floor::Kind;
use boxman_ledger::Keys;

use super::*;

fn fails(ran: Ran, words: &[&str]) {
    let said = ran.out + &ran.errors;
    assert!(ran.code == 1 && words.iter().all(|word| said.contains(word)), "{words:?}: {said}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_key_that_is_missing_foreign_or_from_before_a_rotation_is_named() {
    let (casino, desk) = (Casino::new(), Desk::new());
    let (data, floor) = (casino.folder.path(), casino.open().await);
    crate::staff::first_people(&floor).await;
    visit(&casino, &floor, 10, &[(1, 1)]).await;
    casino.close(floor).await;
    let bundle = desk.file(format!(
        "host = 'one'\nroles = ['floor', 'dice', 'wagering', 'accounting', 'terminal']\n\
         address = '127.0.0.1'\nport = 0\ndata = {data:?}"
    ));
    let (vault, stale, foreign) = (desk.fresh(), desk.fresh(), Keys(desk.fresh()));
    let keep = |out: &Path| boxman(&[&"key", &"backup", &"--config", &bundle, &out]);
    let check = |folder: &Path| boxman(&[&"key", &"check", &data, &folder]);
    foreign.create().unwrap();
    for out in [&vault, &vault, &stale] {
        assert!(succeeds(keep(out)).contains("vouchers.secret: fits the latest cash-out"));
    }
    assert_eq!(succeeds(check(&vault)).matches("fits the latest").count(), 5);
    fails(check(&foreign.0), &["floor.key does not fit", "vouchers.secret does not fit"]);
    refuses(keep(&foreign.0), "is never overwritten");

    Keys(data.join("keys")).rotate(Kind::Dome).unwrap();
    casino.close(casino.open().await).await;
    fs::remove_file(stale.join("sessions.secret")).unwrap();
    fails(check(&stale), &["dice.key does not fit", "sessions.secret is missing"]);
    succeeds(keep(&vault));
    succeeds(check(&vault));

    // With a wrong secret, a host's keys are neither kept nor passed.
    let secret = data.join("keys/vouchers.secret");
    fs::copy(foreign.0.join("vouchers.secret"), &secret).unwrap();
    let (unwritten, misfit) = (desk.fresh(), "vouchers.secret does not fit");
    fails(keep(&unwritten), &[misfit]);
    fails(boxman(&[&"check", &"--config", &bundle]), &[misfit]);
    fails(boxman(&[&"backup", &data, &desk.fresh()]), &[misfit]);
    let (floor, problems) = (casino.open().await, || Status::default().problems());
    assert!(problems().contains("vouchers.secret: it does not fit 1 of 1"), "{}", problems());
    casino.close(floor).await;

    // As from a cluster, whose ledger has no keys beside it.
    fs::remove_dir_all(data.join("keys")).unwrap();
    let (bare, whole) = (desk.fresh(), desk.fresh());
    assert!(succeeds(boxman(&[&"backup", &data, &bare])).contains("It lacks floor.key, dice.key"));
    let restore = |keys: &Path| boxman(&[&"restore", &bare, &unwritten, &"--keys", &keys]);
    refuses(restore(&foreign.0), misfit);
    refuses(restore(&stale), "dice.key does not fit");
    refuses(restore(&stale), "no keys in sessions.secret");
    assert!(!unwritten.exists());
    succeeds(restore(&vault));
    succeeds(boxman(&[&"key", &"check", &unwritten]));
    succeeds(boxman(&[&"backup", &data, &whole, &"--keys", &stale, &"--keys", &vault]));
    succeeds(boxman(&[&"key", &"check", &whole]));
    succeeds(boxman(&[&"restore", &whole, &desk.fresh()]));
}

//! A floor that is killed with a pop in flight.

use std::{env, path::PathBuf, process::Command};

use boxman_engine::dome::Tilt;

use super::rig::*;
use crate::support::*;

#[tokio::test]
#[ignore = "the process that the other tests here start and kill"]
async fn victim() {
    let path = |name| PathBuf::from(env::var_os(name).expect("only its own tests can run this"));
    let mut casino = Casino::new();
    casino.ledger.folder = path("VICTIM_DATA");
    let floor = start(&casino, &settings(&path("VICTIM_BENCH"))).await;
    assert_eq!(act(&mut sit(&floor, TABLE, 1, 100).await, bet("field", 10)).await, None);
    call_roll(&floor).await;
    panic!("the round ended before the kill");
}

/// Kills a floor while its dice are in the air, gives the dome `order`, and starts the floor again.
async fn killed_mid_pop(order: &str) -> Rig {
    let (casino, mut dome) = (Casino::new(), Emulator::on_pty());
    dome.order(&["jam"]);
    let mut victim = Command::new(env::current_exe().unwrap())
        .args(["--ignored", "--exact", "dome::crash::victim"])
        .env("VICTIM_DATA", casino.folder.path())
        .env("VICTIM_BENCH", dome.bench.path())
        .env("TMPDIR", dome.bench.path())
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    until("the throw", async || (dome.throws().len() == 1).then_some(())).await;
    victim.kill().unwrap();
    assert_eq!(victim.wait().unwrap().code(), None);
    dome.order(&[order]);
    Rig::open(casino, dome).await
}

#[tokio::test]
async fn the_throw_that_was_in_the_air_is_the_one_that_counts() {
    let rig = killed_mid_pop("resume").await;
    rig.open_in(2).await;
    let Finished { story, throws, report, .. } = rig.finish().await;
    assert_eq!((story, report.rolls), (format!("popped, {throws}"), 1));
}

#[tokio::test]
async fn if_the_dome_lost_power_too_it_tilts_and_throws_nothing() {
    let rig = killed_mid_pop("reset").await;
    rig.tilted(&[Tilt::Lost]).await;
    rig.void().await.unwrap();
    rig.open_in(2).await;
    let Finished { story, throws, .. } = rig.finish().await;
    assert_eq!((&*story, throws.split(' ').count()), ("popped, lost, TILT, voided", 1));
}

//! A lost link tilts its own seat, and a terminal's own trouble tilts none.

use std::time::Duration;

use rustix::process::Signal;

use super::rig::*;

#[tokio::test(flavor = "multi_thread")]
async fn only_the_seat_whose_screen_outlives_its_peripherals_tilts() {
    let mut rig = Rig::new();
    let tokens = [rig.sit(1).await, rig.sit(2).await, rig.sit(3).await, rig.sit(4).await];
    let mut devices = [1, 2, 3, 4].map(|seat| rig.device(seat));
    rig.crash(|| devices.iter_mut().for_each(|device| drop(device.says("offline"))));
    devices.iter_mut().for_each(|device| drop(device.says("online")));

    // Seat 2 stays well, seat 3 signs off, and all of seat 4 goes away, as it would to another terminal.
    let [lost, _well, signing_off, moved] = devices;
    signing_off.sign_off();
    drop((lost, moved));
    let tilts = until("a tilt", async || {
        for token in &tokens[..3] {
            rig.look(token).await;
        }
        Some(rig.tilts().await).filter(|tilts| !tilts.is_empty())
    });
    assert_eq!(tilts.await, ["1: The bill acceptor and printer are not answering."]);

    rig.clear().await.unwrap();
    let mut attached = Vec::new();
    for token in &tokens {
        attached.push(rig.look(token).await.has_peripherals);
    }
    assert_eq!((attached, rig.tilts().await), (vec![false, true, false, true], vec![]));
    rig.audit();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_terminal_that_freezes_tilts_nobody() {
    let rig = Rig::new();
    let (token, mut device) = (rig.sit(1).await, rig.device(1));
    // The emulator is held still too, so that the screen is sure to be heard first.
    device.does(&["pause escrow", "bill 5"], "paused");
    rig.signal(Signal::STOP);
    tokio::time::sleep(Duration::from_secs(11)).await;
    rig.signal(Signal::CONT);
    rig.look(&token).await;
    device.does(&["go"], "credited 1");
    assert_eq!(rig.tilts().await, [""; 0]);
}

//! Each fault of the emulator, over a real pty, with an audit afterwards.

use boxman::host::{Options, Standalone};
use boxman_engine::{
    Cents, Face,
    dome::{Die, Subject, Tilt},
    table::Action,
};
use boxman_proto::v1;
use tonic::Code;

use super::rig::*;
use crate::support::{process::boxman, *};

#[tokio::test]
async fn a_no_roll_is_recorded_and_thrown_again() {
    for (fault, recorded) in [
        ("cocked", "Cocked"),
        ("stacked", "Stacked"),
        ("disagree", "ReadersDisagree"),
        ("unread", "Unread"),
    ] {
        let mut rig = Rig::new().await;
        rig.dome.order(&[fault, fault, "throw 4 5"]);
        rig.roll().await;
        let end = rig.finish().await;
        assert_eq!(end.story, format!("popped, {recorded}, popped, {recorded}, popped, 4-5"));
        assert_eq!((end.report.rolls, end.report.money.house_win), (1, -Cents::dollars(10)));
    }
}

async fn after_three_no_rolls() -> Rig {
    let mut rig = Rig::new().await;
    rig.dome.order(&["cocked", "stacked", "disagree", "throw 4 5"]);
    rig.roll().await;
    rig.tilted(&[Tilt::NoRolls]).await;
    rig
}

#[tokio::test]
async fn three_no_rolls_tilt_until_staff_retry_even_across_a_restart() {
    let mut rig = after_three_no_rolls().await.restart(|_| {}).await;
    rig.tilted(&[Tilt::NoRolls]).await;
    assert!(!try_to_bet(&rig.floor).await);
    assert_eq!(rig.dome.throws().len(), 3);
    rig.clear().await.unwrap();
    rig.open_in(2).await;
    assert_eq!(
        rig.finish().await.story,
        "popped, Cocked, popped, Stacked, popped, ReadersDisagree, TILT, cleared, popped, 4-5"
    );
}

#[tokio::test]
async fn a_void_after_no_rolls_reopens_betting_with_every_bet_as_it_was() {
    let rig = after_three_no_rolls().await;
    rig.void().await.unwrap();
    rig.open_in(2).await;
    assert!(try_to_bet(&rig.floor).await);
    let end = rig.finish().await;
    assert!(end.story.ends_with("TILT, voided"), "{}", end.story);
    assert_eq!((end.report.rolls, end.report.money.stakes), (0, Cents::dollars(20)));
}

#[tokio::test]
async fn noise_lost_pops_and_reconnects_cost_no_throw() {
    for is_tcp in [false, true] {
        let mut rig = Rig::with(Emulator::start(is_tcp)).await;
        rig.dome.order(&["noise", "miss-pop", "throw 1 2", "hang-up"]);
        rig.roll().await;
        let before = rig.state().await.sensors;
        rig.dome.order(&["reset"]);
        rig.until("the restart", |dome| dome.sensors != before).await;
        rig.dome.order(&["throw 6 5", "hang-up"]);
        assert!(try_to_bet(&rig.floor).await);
        rig.roll().await;
        let end = rig.finish().await;
        assert_eq!((&*end.story, &*end.throws), ("popped, 1-2, popped, 6-5", "1-2 6-5"));
    }
}

#[tokio::test]
async fn a_reset_mid_pop_tilts_and_only_a_person_gets_another_throw() {
    let mut rig = Rig::new().await;
    rig.dome.order(&["reset-mid-pop", "throw 4 5"]);
    rig.roll().await;
    rig.tilted(&[Tilt::Lost]).await;
    let clear = v1::ClearTiltRequest { table: TABLE.into(), actor: "pit".into() };
    rig.floor.wagering.clone().clear_tilt(clear).await.unwrap();
    rig.tilted(&[Tilt::Lost]).await;
    assert_eq!(rig.dome.throws().len(), 1, "clearing the table's tilt is not enough");
    rig.clear().await.unwrap();
    rig.open_in(2).await;
    assert_eq!(rig.finish().await.story, "popped, lost, TILT, cleared, popped, 4-5");
}

async fn silent_mid_pop() -> Rig {
    let mut dome = Emulator::on_pty();
    dome.settings.silence_seconds = Some(3);
    let mut rig = Rig::with(dome).await;
    rig.dome.order(&["silence-mid-pop"]);
    rig.roll().await;
    rig.tilted(&[Tilt::Silent]).await;
    assert_eq!(rig.clear().await.unwrap_err().code(), Code::FailedPrecondition);
    rig
}

#[tokio::test]
async fn a_throw_made_in_silence_is_settled_when_the_link_returns() {
    let mut rig = silent_mid_pop().await;
    rig.dome.order(&["resume"]);
    until("settlement", async || (view(&rig.floor).await.round == 2).then_some(())).await;
    rig.tilted(&[Tilt::Silent]).await;
    rig.clear().await.unwrap();
    rig.open_in(2).await;
    let Finished { story, throws, .. } = rig.finish().await;
    assert_eq!(story, format!("popped, linklost, TILT, linkrestored, {throws}, cleared"));
}

#[tokio::test]
async fn a_throw_whose_round_was_voided_is_recorded_and_settles_nothing() {
    let mut rig = silent_mid_pop().await;
    rig.void().await.unwrap();
    rig.dome.order(&["resume", "throw 4 5"]);
    rig.until("the link", |dome| !dome.is_silent).await;
    rig.clear().await.unwrap();
    rig.open_in(2).await;
    rig.roll().await;
    assert_eq!(
        rig.finish().await.story,
        "popped, linklost, TILT, voided, linkrestored, discarded, cleared, popped, 4-5"
    );
}

#[tokio::test]
async fn a_dome_with_another_key_is_never_heard() {
    let mut dome = Emulator::on_pty();
    dome.settings.silence_seconds = Some(1);
    std::fs::write(&dome.settings.key_file, "a5".repeat(32)).unwrap();
    let rig = Rig::open(Casino::new(), dome).await;
    rig.tilted(&[Tilt::Silent]).await;
    assert_eq!(rig.state().await.sensors, None);
    assert_eq!(rig.finish().await.story, "linklost, TILT");
}

#[tokio::test]
async fn a_throw_that_never_ends_tilts_and_can_then_be_voided() {
    let mut dome = Emulator::on_pty();
    dome.settings.throw_seconds = Some(1);
    let mut rig = Rig::with(dome).await;
    rig.dome.order(&["jam"]);
    rig.roll().await;
    rig.tilted(&[Tilt::Stuck]).await;
    rig.void().await.unwrap();
    assert_eq!(rig.finish().await.story, "popped, TILT, voided");
}

#[tokio::test]
async fn dice_in_the_air_cannot_be_voided_and_a_door_opened_on_them_is_a_no_roll() {
    let mut rig = Rig::new().await;
    rig.dome.order(&["jam", "throw 4 5"]);
    let (floor, dome) = (&rig.floor, &mut rig.dome);
    tokio::select! {
        () = call_roll(floor) => panic!("jammed dice were read"),
        () = until("the throw", async || (dome.throws().len() == 1).then_some(())) => {}
    }
    assert_eq!(rig.void().await.unwrap_err().code(), Code::Aborted);
    rig.dome.order(&["open", "close"]);
    rig.tilted(&[Tilt::Door]).await;
    rig.dome.order(&["resume"]);
    rig.until("the reading", |dome| dome.flight.is_none()).await;
    rig.clear().await.unwrap();
    rig.open_in(2).await;
    assert_eq!(rig.finish().await.story, "popped, TILT, Disturbed, cleared, popped, 4-5");
}

#[tokio::test]
async fn a_door_or_a_fault_between_rounds_stops_the_table_until_it_is_put_right() {
    for (fault, cure, tilt) in
        [("open", "close", Tilt::Door), ("fault 7", "fault 0", Tilt::Fault { code: 7 })]
    {
        let mut rig = Rig::new().await;
        rig.dome.order(&[fault]);
        rig.tilted(&[tilt]).await;
        assert!(!try_to_bet(&rig.floor).await);
        assert!(rig.clear().await.unwrap_err().message().ends_with(&tilt.to_string()));
        rig.dome.order(&[cure]);
        until("the cure", async || rig.clear().await.ok()).await;
        rig.open_in(1).await;
        assert_eq!(rig.finish().await.story, "TILT, cleared");
    }
}

#[tokio::test]
async fn dice_changed_while_the_floor_was_down_tilt_it_and_start_new_statistics() {
    let rig = Rig::new().await;
    rig.roll().await;
    let before = rig.state().await.monitor;
    let rig = rig.restart(|_| {}).await;
    assert_eq!((before.gauges[0].trials, &rig.state().await.monitor), (1, &before));

    let rig = rig.restart(|dome| dome.order(&["open", "change-dice", "close"])).await;
    rig.tilted(&[Tilt::Door, Tilt::DiceChanged]).await;
    assert_eq!(rig.state().await.monitor, Default::default());
    let folder = rig.finish().await.casino.folder;
    for (set, rolls) in [("1", 1), ("2", 0)] {
        let ran =
            boxman(&[&"dice-check", &folder.path(), &"--dome=dome-1", &"--set", &set, &"--json"]);
        assert_eq!(ran.json()["rolls"], rolls);
    }
    let ran = boxman(&[&"dice-check", &folder.path()]);
    assert!(ran.code == 2 && ran.errors.contains("dome-1, dome-2"), "{}", ran.errors);
}

#[tokio::test]
async fn a_loaded_die_and_one_that_fails_to_tumble_are_warned_of_and_then_tilt() {
    for (flaw, subject) in [
        ("load 2 6 75", Subject::Face { die: Die::Second, face: Face::ALL[5] }),
        ("stick 1 75", Subject::Repeats { die: Die::First }),
    ] {
        let mut rig = Rig::new().await;
        let mut player = sit(&rig.floor, TABLE, 2, 1000).await;
        for _ in 0..2 {
            let amount = Cents::dollars(1000);
            assert_eq!(act(&mut player, Action::BuyIn { amount }).await, None);
        }
        rig.dome.order(&[flaw]);
        while rig.state().await.tilts.is_empty() {
            assert_eq!(act(&mut player, bet("field", 10)).await, None);
            rig.roll().await;
        }
        rig.tilted(&[Tilt::Bias { subject }]).await;
        rig.clear().await.unwrap();
        assert!(!rig.state().await.monitor.gauges.iter().any(|gauge| gauge.is_alarming()));

        let Finished { story, throws, report, casino } = rig.finish().await;
        assert!(story.contains("warned, popped") && story.ends_with("TILT, cleared"), "{story}");
        assert_eq!(report.rolls, throws.split(' ').count() as u64);
        let ran = boxman(&[&"dice-check", &casino.folder.path(), &"--dome=dome-1", &"--json"]);
        assert_eq!(ran.json()["rolls"], report.rolls);
    }
}

#[tokio::test]
async fn software_dice_replace_a_dome_only_once_a_person_agrees() {
    let Rig { floor, casino, dome } = Rig::new().await;
    casino.close(floor).await;
    let options = Options { driver: boxman_dice::driver(&[]).unwrap(), ..casino.options() };
    let rig = Rig { floor: Standalone::start(options).await.unwrap(), casino, dome };
    rig.roll().await;
    rig.tilted(&[Tilt::DiceChanged]).await;
    rig.clear().await.unwrap();
    rig.open_in(2).await;
    let end = rig.finish().await;
    assert!(end.story.starts_with("detached, TILT, cleared, "), "{}", end.story);
    assert_eq!((end.report.rolls, &*end.throws), (1, ""));
}

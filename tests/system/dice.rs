//! One outcome for each close, whoever asks and however often.

use boxman::host::Standalone;
use boxman_engine::{Cents, dome::Dome, table::Action};
use boxman_proto::v1::{self, dice_client::DiceClient, table_event::Kind};
use tonic::{Code, transport::Channel};

use crate::support::*;

async fn dome(floor: &Standalone) -> DiceClient<Channel> {
    DiceClient::connect(format!("http://{}", floor.addresses.dice)).await.unwrap()
}

fn first_close(entry: u8) -> v1::Close {
    v1::Close { table: TABLE.into(), round: 1, entry: vec![entry; 32].into(), previous: None }
}

fn pop(close: v1::Close) -> v1::PopRequest {
    v1::PopRequest { dome: "dome-1".into(), close: Some(close) }
}

fn void(close: v1::Close) -> v1::VoidRequest {
    v1::VoidRequest {
        dome: "dome-1".into(),
        close: Some(close),
        actor: "pit".into(),
        reason: "test".into(),
    }
}

#[tokio::test]
async fn asking_again_gives_the_same_result_and_nothing_buys_another() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let (mut one, mut other) = (dome(&floor).await, dome(&floor).await);
    casino.dice.set(dice(1, 2)).await;
    let (first, racing) =
        tokio::join!(one.pop(pop(first_close(1))), other.pop(pop(first_close(1))));
    let first = first.unwrap().into_inner();
    assert_eq!(
        (first.dice, racing.unwrap().get_ref()),
        (Some(v1::Throw { first: 1, second: 2 }), &first)
    );

    casino.dice.set(dice(6, 6)).await;
    assert_eq!(one.pop(pop(first_close(1))).await.unwrap().into_inner(), first);
    assert_eq!(one.void(void(first_close(1))).await.unwrap_err().code(), Code::AlreadyExists);
    let next = v1::Close { round: 2, previous: Some(first.entry.unwrap().hash), ..first_close(2) };
    for stray in [
        first_close(2),
        v1::Close { round: 3, ..next.clone() },
        v1::Close { previous: None, ..next.clone() },
        v1::Close { table: "table-2".into(), ..next.clone() },
    ] {
        assert_eq!(one.pop(pop(stray)).await.unwrap_err().code(), Code::FailedPrecondition);
    }
    assert_eq!(
        one.pop(pop(next)).await.unwrap().into_inner().dice,
        Some(v1::Throw { first: 6, second: 6 })
    );
}

#[tokio::test]
async fn a_void_blocks_the_pop_and_reopens_betting_with_every_bet_as_it_was() {
    let casino = Casino::new();
    let mut floor = casino.open().await;
    let mut player = sit(&floor, TABLE, 1, 100).await;
    act(&mut player, bet("field", 10)).await;
    act(&mut player, Action::Roll).await;
    await_event(&floor, |event| matches!(event, Kind::BetsClosed(_))).await;
    let request = v1::VoidRoundRequest {
        table: TABLE.into(),
        round: 1,
        actor: "pit".into(),
        reason: "no dice".into(),
    };
    floor.wagering.void_round(request).await.unwrap();

    casino.dice.set(dice(6, 6)).await;
    let state = dome(&floor)
        .await
        .get_dome(v1::GetDomeRequest { dome: "dome-1".into() })
        .await
        .unwrap()
        .into_inner();
    assert_eq!(
        dome(&floor)
            .await
            .pop(pop(state.last.unwrap().close.unwrap()))
            .await
            .unwrap()
            .into_inner()
            .dice,
        None
    );
    assert_eq!(view(&floor).await.round, 2);
    let report = casino.close(floor).await;
    assert_eq!((report.rolls, report.money.stakes), (0, Cents::dollars(10)));
}

#[tokio::test]
async fn a_dome_that_remembers_another_close_tilts_the_table_and_throws_nothing() {
    let casino = Casino::new();
    let floor = casino.open().await;
    assert_eq!(
        dome(&floor).await.pop(pop(first_close(9))).await.unwrap_err().code(),
        Code::Unavailable
    );
    casino.dice.set(dice(6, 6)).await;
    let mut player = sit(&floor, TABLE, 1, 100).await;
    act(&mut player, bet("field", 10)).await;
    act(&mut player, Action::Roll).await;
    await_event(&floor, |event| matches!(event, Kind::Tilted(_))).await;
    assert_eq!(
        view(&floor).await.tilt.unwrap(),
        "dome-1, round 1: round 1 was closed before, with other bets"
    );

    floor.stop().await.unwrap();
    let recorded =
        ledger::Partition::of(casino.folder.path(), "dome-1").decisions::<Dome>("dome-1");
    assert!(
        recorded
            .iter()
            .all(|(_, command, _)| matches!(command, boxman_engine::dome::Command::Request { .. }))
    );
    assert_eq!(ledger::audit(casino.folder.path()).findings[0].check, boxman_audit::Check::Dice);
}

//! The seat API, and the round behind it.

use std::sync::Arc;

use boxman::host::{Options, Standalone};
use boxman_engine::{
    Cents,
    rules::Rules,
    table::{Action, Event, Refusal},
};
use boxman_ledger::Mode;
use boxman_proto::{
    Wire, read,
    v1::{self, table_event::Kind, watch_request::Watcher},
};
use boxman_wagering::Pace;
use tonic::Code;

use crate::support::*;

fn play(token: &str, sequence: u64, round: u64, action: Action) -> v1::PlayRequest {
    v1::PlayRequest { token: token.into(), sequence, round, action: action.to_wire() }
}

#[tokio::test]
async fn a_retry_gets_the_first_answer_even_from_a_restarted_floor() {
    let casino = Casino::new();
    let mut floor = casino.open().await;
    let mut player = sit(&floor, TABLE, 1, 100).await;
    let commands =
        [play(&player.token, 2, 1, bet("field", 10)), play(&player.token, 3, 1, bet("come", 10))];
    let mut first = Vec::new();
    for command in &commands {
        let (mut one, mut other) = (floor.terminal.clone(), floor.terminal.clone());
        let (one, other) = tokio::join!(one.play(command.clone()), other.play(command.clone()));
        first.push(one.unwrap().into_inner());
        assert_eq!(first.last(), Some(other.unwrap().get_ref()));
    }
    assert_eq!(first[1].message, "That bet cannot go up at this stage of the hand.");
    casino.roll(&floor, 2, 2).await;
    floor.stop().await.unwrap();

    floor = casino.open().await;
    for (command, first) in commands.into_iter().zip(first) {
        assert_eq!(floor.terminal.play(command).await.unwrap().into_inner(), first);
    }
    let reused = floor.terminal.play(play(&player.token, 2, 1, bet("field", 20))).await;
    assert_eq!(reused.unwrap_err().code(), Code::AlreadyExists);
    player = sit(&floor, TABLE, 1, 0).await;
    assert_eq!(
        (player.player.credit, player.player.stacks.len(), player.player.next_sequence),
        (10_000, 1, 4)
    );
    casino.close(floor).await;
}

#[tokio::test]
async fn a_late_bet_is_refused_and_recorded_and_never_slips_into_the_next_round() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let (mut quick, mut slow) =
        (sit(&floor, TABLE, 1, 100).await, sit(&floor, TABLE, 2, 100).await);
    act(&mut quick, bet("pass", 10)).await;
    act(&mut quick, Action::Roll).await;
    await_event(&floor, |event| matches!(event, Kind::BetsClosed(_))).await;
    assert_eq!(slow.act(bet("field", 10)).await.unwrap().refusal(), v1::Refusal::BetsClosed);
    casino.roll(&floor, 2, 2).await;
    assert_eq!(slow.act(bet("field", 10)).await.unwrap().refusal(), v1::Refusal::WrongRound);

    assert_eq!(casino.close(floor).await.money.stakes, Cents::dollars(10));
    let recorded = ledger::Partition::of(casino.folder.path(), TABLE)
        .decisions::<boxman_engine::table::Table>(TABLE);
    let refusals = recorded.iter().flat_map(|(_, _, events)| events).filter_map(Event::refusal);
    assert_eq!(Vec::from_iter(refusals), [Refusal::BetsClosed, Refusal::WrongRound]);
}

#[tokio::test]
async fn the_timer_rolls_for_a_slow_player_and_a_departed_one_and_then_resets_the_table() {
    let mut casino = Casino { pace: Pace::Casino, ..Casino::new() };
    casino.rules = Rules::parse(
        &casino
            .rules
            .source()
            .replace("seconds = 20", "seconds = 1")
            .replace("seconds = 15", "seconds = 1"),
    )
    .unwrap();
    let floor = casino.open().await;
    let (mut quick, mut slow) =
        (sit(&floor, TABLE, 1, 100).await, sit(&floor, TABLE, 2, 100).await);
    act(&mut quick, bet("pass", 10)).await;
    act(&mut slow, bet("any-7", 1)).await;
    casino.dice.set(dice(2, 2)).await;
    act(&mut quick, Action::Roll).await;
    await_event(&floor, |event| matches!(event, Kind::BetsClosed(closed) if closed.cause() == v1::CloseCause::Timer)).await;
    await_event(&floor, |event| matches!(event, Kind::Rolled(_))).await;

    casino.dice.set(dice(1, 3)).await;
    assert_eq!(
        (act(&mut slow, Action::CashOut).await, act(&mut quick, Action::CashOut).await),
        (None, None)
    );
    await_event(&floor, |event| matches!(event, Kind::PuckReset(_))).await;
    assert_eq!(view(&floor).await.streak, [0_u32; 0]);
    assert_eq!(casino.close(floor).await.rolls, 2);
}

#[tokio::test]
async fn a_watcher_resumes_from_any_index_and_sees_only_their_own_money() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let (mut mine, mut other) =
        (sit(&floor, TABLE, 1, 1000).await, sit(&floor, TABLE, 2, 1000).await);
    for _ in 0..30 {
        act(&mut mine, bet("any-7", 1)).await;
        act(&mut other, bet("horn", 4)).await;
        casino.roll(&floor, 3, 4).await;
    }
    let last = view(&floor).await.next_index - 1;
    let watch = async |watcher, from_index| {
        let request = v1::WatchRequest { watcher: Some(watcher), from_index };
        let (mut updates, mut seen) = (
            floor.terminal.clone().watch(request).await.unwrap().into_inner(),
            Vec::<v1::Update>::new(),
        );
        while seen.last().is_none_or(|update| update.index < last) {
            seen.push(updates.message().await.unwrap().unwrap());
        }
        seen
    };
    let owners = |updates: &[v1::Update]| -> Vec<_> {
        let events = updates
            .iter()
            .flat_map(|update| read::<Vec<Event>, _>("events", update.events.clone()).unwrap());
        events.filter_map(|event| event.private_to()).map(|session| session.0).collect()
    };

    let whole = watch(Watcher::Token(mine.token.clone()), 0).await;
    assert_eq!(owners(&whole), [1; 2 + 30 * 2]);
    for seen in [1, 10, whole.len() - 1] {
        assert_eq!(
            watch(Watcher::Token(mine.token.clone()), whole[seen - 1].index + 1).await,
            whole[seen..]
        );
    }
    let onlooker = watch(Watcher::Table(TABLE.into()), 0).await;
    // Each close and each roll, and the handpay threshold that came before the first.
    assert_eq!((onlooker.len(), owners(&onlooker)), (61, vec![]));
}

#[tokio::test]
async fn a_seat_is_one_callers_until_they_leave_it() {
    let casino = Casino::new();
    let mut floor = casino.open().await;
    let mut owner = sit(&floor, TABLE, 3, 10).await;
    let stranger = v1::SitRequest { table: TABLE.into(), seat: 3, key: "another key".into() };
    assert_eq!(
        floor.terminal.sit(stranger.clone()).await.unwrap().get_ref().refusal(),
        v1::Refusal::SeatTaken
    );
    assert_eq!(act(&mut owner, Action::Leave).await, Some(Refusal::CashOutFirst));
    act(&mut owner, Action::CashOut).await;

    let next = floor.terminal.sit(stranger).await.unwrap().into_inner();
    let borrowed = next.token.replace("table-1.3.2.", "table-1.3.1.");
    assert_eq!(
        floor.terminal.reprint(v1::ReprintRequest { token: borrowed }).await.unwrap_err().code(),
        Code::Unauthenticated
    );
    assert_eq!(
        floor.terminal.play(play(&owner.token, 9, 1, Action::Clear)).await.unwrap_err().code(),
        Code::NotFound
    );
    assert_eq!(
        floor
            .terminal
            .play(play(&next.token, 1, 1, Action::Leave))
            .await
            .unwrap()
            .get_ref()
            .refusal,
        None
    );
    assert!(!view(&floor).await.seats[2].taken);
}

#[tokio::test]
async fn a_request_that_makes_no_sense_is_told_why_and_leaves_no_entry() {
    let casino = Casino::new();
    let mut floor = casino.open().await;
    let token = sit(&floor, TABLE, 1, 0).await.token;
    let size = view(&floor).await.next_index;
    let raw = |kind| v1::PlayRequest {
        token: token.clone(),
        sequence: 1,
        round: 1,
        action: Some(v1::Action { kind }),
    };
    let raw_bet = |spot, amount| raw(Some(v1::action::Kind::Bet(v1::action::Bet { spot, amount })));
    for (request, message) in [
        (raw(None), "action: no kind"),
        (raw_bet(507, 1000), "action: spot: 507 is not a spot"),
        (raw_bet(1, i64::MAX), "action: amount:"),
        (play(&token, 0, 1, Action::Clear), "sequence:"),
        (play(&token, 1, 1, Action::BuyIn { amount: Cents::dollars(1) }), "money moves by"),
    ] {
        let status = floor.terminal.play(request).await.unwrap_err();
        assert_eq!(status.code(), Code::InvalidArgument);
        assert!(status.message().contains(message), "{status}");
    }
    for (table, seat, key, code) in [
        (TABLE, 9, "long enough", Code::InvalidArgument),
        (TABLE, 2, "", Code::InvalidArgument),
        ("table-9", 2, "long enough", Code::NotFound),
    ] {
        let request = v1::SitRequest { table: table.into(), seat, key: key.into() };
        assert_eq!(floor.terminal.sit(request).await.unwrap_err().code(), code);
    }
    assert_eq!(view(&floor).await.next_index, size);
}

#[tokio::test]
async fn a_live_floor_has_no_open_seats_and_no_scripted_dice() {
    let mut casino = Casino::new();
    casino.ledger.mode = Mode::Live;
    assert!(
        Standalone::start(casino.options())
            .await
            .err()
            .unwrap()
            .to_string()
            .contains("cannot use seeded or scripted dice")
    );

    let floor =
        Standalone::start(Options { driver: Arc::new(boxman_dice::Software), ..casino.options() })
            .await
            .unwrap();
    let seat = v1::SitRequest { table: TABLE.into(), seat: 1, key: "not enrolled".into() };
    assert_eq!(floor.terminal.clone().sit(seat).await.unwrap_err().code(), Code::PermissionDenied);
}

#[tokio::test]
async fn a_stream_answers_each_command_in_turn_and_a_bad_one_ends_only_that_stream() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let mut players = Vec::new();
    for seat in 1..=8 {
        players.push(sit(&floor, TABLE, seat, 25).await);
    }
    let streams = players.iter().map(async |player| {
        // The third is a retry, and the fifth reuses its number for something else.
        let commands = [(2, 10), (3, 10), (3, 10), (4, 10), (4, 11), (5, 1)];
        let requests = commands.map(|(sequence, dollars)| v1::PlayRequest {
            token: player.token.clone(),
            sequence,
            round: 1,
            action: boxman_proto::Wire::to_wire(&bet("field", dollars)),
        });
        let replies = floor.terminal.clone().play_on(futures_util::stream::iter(requests)).await;
        let (mut replies, mut answers) = (replies.unwrap().into_inner(), Vec::new());
        loop {
            match replies.message().await {
                Ok(reply) => answers.push(reply.unwrap()),
                Err(status) => return (answers, status.code()),
            }
        }
    });
    for (answers, code) in futures_util::future::join_all(streams).await {
        let refused = Vec::from_iter(answers.iter().map(|reply| reply.refusal.is_some()));
        assert_eq!((refused, code), (vec![false, false, false, true], tonic::Code::AlreadyExists));
        assert_eq!(answers[1], answers[2]);
    }
    for mut player in players {
        player.look().await.unwrap();
        assert_eq!(player.player.credit, 500);
    }
    casino.close(floor).await;
}

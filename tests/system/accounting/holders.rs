//! What protects an account's holder: erasure, the day's losses, limits and exclusion.

use boxman_engine::table::{Action, Refusal};
use boxman_proto::v1::{
    cage_task::{Deposit, Erase, Exclude, LimitLoss},
    serve_request::{Open, ResetPin, Withdraw},
};

use super::*;
use crate::cluster::rig::until;

/// What the account has lost today and what it has up, in dollars.
async fn losses(floor: &Standalone, account: u64) -> [i64; 2] {
    let record = find(floor, &account.to_string()).await.remove(0);
    [record.lost_today, record.bets_up].map(|cents| cents / 100)
}

async fn await_patron(player: &mut SeatClient, is_awaited: impl Fn(v1::Patron) -> bool) {
    until("news from the cage", async || {
        player.look().await.unwrap();
        player.player.patron.filter(|&patron| is_awaited(patron))
    })
    .await;
}

#[tokio::test]
async fn an_account_is_not_erased_while_its_bets_ride_and_takes_nothing_afterwards() {
    for (casino, _) in casinos() {
        let floor = casino.open().await;
        let account = open_account(&floor, "A player", 40).await;
        let mut player = sit(&floor, TABLE, 1, 0).await;
        draw(&floor, &player, account, "4711", 40).await;
        act(&mut player, bet("pass", 40)).await;
        casino.roll(&floor, 2, 2).await;
        act(&mut player, Action::CashOut).await;
        let erase = || serve(&floor, Task::Erase(Erase { account }));
        assert!(erase().await.unwrap_err().contains("still has bets riding"));
        assert_eq!(find(&floor, "a player").await.len(), 1);
        casino.roll(&floor, 3, 4).await;
        erase().await.unwrap();

        for task in [
            Task::Deposit(Deposit { account, amount: 100 }),
            Task::ResetPin(ResetPin { account, pin: "4711".into() }),
            Task::LimitLoss(LimitLoss { account, limit: Some(100) }),
        ] {
            assert!(serve(&floor, task).await.unwrap_err().contains("has been erased"));
        }
        let drawn = draw(&floor, &sit(&floor, TABLE, 1, 0).await, account, "4711", 0).await;
        assert_eq!(
            (drawn.objection(), balance(&floor, account).await),
            (v1::Objection::WrongPin, 0)
        );
        casino.close(floor).await;
    }
}

#[tokio::test]
async fn money_that_is_in_a_nameless_account_all_the_same_can_be_paid_out_but_not_played() {
    let [(casino, _), _] = casinos();
    let floor = casino.open().await;
    let account = open_account(&floor, "A player", 40).await;
    floor.stop().await.unwrap();
    std::fs::remove_dir_all(casino.folder.path().join("private/accounting")).unwrap();

    let floor = casino.open().await;
    serve(&floor, Task::ResetPin(ResetPin { account, pin: "1234".into() })).await.unwrap();
    assert!(!draw(&floor, &sit(&floor, TABLE, 1, 0).await, account, "1234", 1).await.credited);
    let withdraw = Task::Withdraw(Withdraw { account, amount: 4000, pin: "1234".into() });
    assert_eq!(serve(&floor, withdraw).await.unwrap().message, "Pay $40.00.");
    casino.close(floor).await;
}

#[tokio::test]
async fn the_days_loss_is_what_the_dice_have_decided_at_every_seat() {
    for (casino, clock) in casinos() {
        let floor = casino.open().await;
        let account = open_account(&floor, "A player", 500).await;
        serve(&floor, Task::LimitLoss(LimitLoss { account, limit: Some(10_000) })).await.unwrap();
        let mut first = sit(&floor, TABLE, 1, 10).await;
        // What is lost before signing in is nobody's.
        act(&mut first, bet("any-7", 10)).await;
        casino.roll(&floor, 3, 3).await;
        draw(&floor, &first, account, "4711", 100).await;
        act(&mut first, bet("come", 40)).await;
        act(&mut first, bet("any-7", 35)).await;
        casino.roll(&floor, 2, 2).await;
        assert_eq!(losses(&floor, account).await, [35, 40]);
        act(&mut first, Action::CashOut).await;
        let mut second = sit(&floor, TABLE, 2, 0).await;
        draw(&floor, &second, account, "4711", 200).await;
        assert_eq!(losses(&floor, account).await, [35, 40]);
        assert_eq!(act(&mut second, bet("any-7", 26)).await, Some(Refusal::LossLimit));
        act(&mut second, bet("any-7", 20)).await;
        casino.roll(&floor, 2, 2).await;
        assert_eq!(losses(&floor, account).await, [15, 0]);

        if casino.ledger.version > Version::FIRST {
            await_patron(&mut second, |patron| patron.lost == 1500).await;
            assert_eq!(act(&mut second, bet("field", 86)).await, Some(Refusal::LossLimit));
            assert_eq!(act(&mut second, bet("field", 85)).await, None);
            act(&mut second, Action::CashOut).await;
            assert_eq!(find(&floor, "").await[0].holding.as_ref().unwrap().lost, 1500);
        }
        clock.set("2026-03-08T06:00:00-04:00");
        close_day(&floor, "2026-03-07", false).await.unwrap();
        assert_eq!(losses(&floor, account).await, [0, 0]);
        casino.close(floor).await;
    }
}

#[tokio::test]
async fn a_new_day_brings_a_raised_or_removed_limit_and_the_end_of_an_exclusion_to_the_seat() {
    let under = async |(casino, clock): (Casino, Arc<SetClock>)| {
        let floor = casino.open().await;
        let mut players = Vec::new();
        for (seat, limit, says) in [
            (
                1,
                Some(9000),
                "The higher loss limit holds from the next gaming day. Today's stays $20.00.",
            ),
            (2, None, "There is no loss limit from the next gaming day. Today's stays $20.00."),
        ] {
            let account = open_account(&floor, "A player", 100).await;
            serve(&floor, Task::LimitLoss(LimitLoss { account, limit: Some(2000) })).await.unwrap();
            let mut player = sit(&floor, TABLE, seat, 0).await;
            draw(&floor, &player, account, "4711", 100).await;
            let loosened = serve(&floor, Task::LimitLoss(LimitLoss { account, limit })).await;
            assert_eq!(loosened.unwrap().message, says);
            assert_eq!(act(&mut player, bet("field", 90)).await, Some(Refusal::LossLimit));
            players.push((player, limit));
        }
        let (account, mut player) =
            (open_account(&floor, "Al", 100).await, sit(&floor, TABLE, 3, 0).await);
        draw(&floor, &player, account, "4711", 100).await;
        serve(&floor, Task::Exclude(Exclude { account, until: "2026-03-08".into() }))
            .await
            .unwrap();
        await_patron(&mut player, |patron| patron.is_excluded).await;
        players.push((player, None));

        clock.set("2026-03-08T06:00:00-04:00");
        for (mut player, limit) in players {
            await_patron(&mut player, |patron| patron.loss_limit == limit && !patron.is_excluded)
                .await;
            assert_eq!(act(&mut player, bet("field", 90)).await, None);
        }
        casino.close(floor).await;
    };
    futures_util::future::join_all(casinos().map(under)).await;
}

#[tokio::test]
async fn an_exclusion_names_its_date_and_a_namesake_is_pointed_out_both_ways() {
    let (casino, _) = casino();
    let floor = casino.open().await;
    let (account, other) =
        (open_account(&floor, "Pat O'Neil", 1).await, open_account(&floor, "pat oneil", 1).await);
    let excluded =
        serve(&floor, Task::Exclude(Exclude { account, until: "2027-01-01".into() })).await;
    let free = format!("Account {other} has the same name, and is not excluded.");
    assert_eq!(
        excluded.unwrap().message,
        format!("The player is excluded from now. The first day back is 2027-01-01. {free}")
    );
    let open = |name: &str| {
        serve(
            &floor,
            Task::Open(Open { name: name.into(), pin: "4711".into(), unless_name_is_taken: true }),
        )
    };
    assert_eq!(
        open("O’Neil,  Pat").await.unwrap_err(),
        format!(
            "Account {account} has the same name, and is self-excluded until 2027-01-01. {free}"
        )
    );
    open("Pam O'Neil").await.unwrap();
    assert_eq!(find(&floor, "").await.len(), 3);
    casino.close(floor).await;
}

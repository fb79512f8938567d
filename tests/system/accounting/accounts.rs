//! Players' accounts, and vouchers at the cage.

use boxman_engine::table::{Action, Refusal};
use boxman_proto::v1::{
    cage_task::{Erase, Exclude, LimitLoss},
    redeemed::Result as Redeemed,
    serve_request::{CashVoucher, Reprint, ResetPin, Withdraw},
};

use super::*;

fn files_with(casino: &Casino, text: &str) -> String {
    let found = std::process::Command::new("grep")
        .args(["-rlF", text, "."])
        .current_dir(casino.folder.path())
        .output();
    String::from_utf8(found.unwrap().stdout).unwrap()
}

#[tokio::test]
async fn a_loss_limit_follows_the_account_from_seat_to_seat_and_winnings_follow_it_home() {
    let (casino, clock) = casino();
    let floor = casino.open().await;
    let account = open_account(&floor, "A player", 500).await;
    let mut first = sit(&floor, TABLE, 1, 0).await;
    assert_eq!(draw(&floor, &first, account, "4711", 200).await.balance, Some(30_000));
    act(&mut first, bet("pass", 40)).await;
    act(&mut first, bet("any-7", 50)).await;
    casino.roll(&floor, 2, 2).await;
    serve(&floor, Task::LimitLoss(LimitLoss { account, limit: Some(10_000) })).await.unwrap();
    await_event(&floor, |event| matches!(event, v1::table_event::Kind::Identified(new) if new.patron.unwrap().loss_limit.is_some())).await;
    assert_eq!(act(&mut first, bet("field", 11)).await, Some(Refusal::LossLimit));

    let mut second = sit(&floor, "table-2", 1, 0).await;
    assert_eq!(draw(&floor, &second, account, "4711", 100).await.objection(), v1::Objection::InUse);
    act(&mut first, Action::CashOut).await;
    assert!(draw(&floor, &second, account, "4711", 100).await.credited);
    assert_eq!(act(&mut second, bet("field", 11)).await, Some(Refusal::LossLimit));
    assert_eq!(balance(&floor, account).await, 31_000);
    casino.roll(&floor, 2, 2).await;
    assert_eq!(balance(&floor, account).await, 39_000);

    clock.set("2026-03-08T06:00:00-04:00");
    assert_eq!(act(&mut second, bet("field", 100)).await, None);
    serve(&floor, Task::Exclude(Exclude { account, until: "2027-01-01".into() })).await.unwrap();
    assert_eq!(
        draw(&floor, &second, account, "4711", 1).await.objection(),
        v1::Objection::Excluded
    );
    let request =
        v1::FindSessionsRequest { by: Some(v1::find_sessions_request::By::Account(account)) };
    let sessions = reports(&floor).find_sessions(request).await.unwrap().into_inner().sessions;
    let rated: Vec<_> = sessions
        .iter()
        .map(|session| (session.table.as_str(), session.coin_in, session.win))
        .collect();
    assert_eq!(rated, [("table-2", 0, 0), ("table-1", 9000, 1000)]);
    casino.close(floor).await;
}

#[tokio::test]
async fn a_pin_locks_after_three_tries_and_a_name_can_be_erased() {
    let (casino, _) = casino();
    let floor = casino.open().await;
    let account = open_account(&floor, "Zoë O'Test", 50).await;
    let player = sit(&floor, TABLE, 1, 0).await;
    let unknown = draw(&floor, &player, 1, "4711", 1).await;
    assert_eq!(draw(&floor, &player, account, "0000", 1).await, unknown);
    let withdraw = |pin: &str| Task::Withdraw(Withdraw { account, amount: 5000, pin: pin.into() });
    assert!(serve(&floor, withdraw("1")).await.unwrap_err().contains("PIN is wrong"));
    assert!(serve(&floor, withdraw("2")).await.unwrap_err().contains("locked"));
    floor.stop().await.unwrap();

    let floor = casino.open().await;
    assert!(serve(&floor, withdraw("4711")).await.unwrap_err().contains("locked"));
    let stored = || casino.folder.path().join("private/accounting").read_dir().unwrap().count();
    let (before, nobodys) = (stored(), Task::ResetPin(ResetPin { account: 1, pin: "4711".into() }));
    assert_eq!(serve(&floor, nobodys).await.unwrap_err(), "There is no such account.");
    assert_eq!(stored(), before);
    serve(&floor, Task::ResetPin(ResetPin { account, pin: "90210555".into() })).await.unwrap();
    assert!(serve(&floor, Task::Erase(Erase { account })).await.unwrap_err().contains("empty"));
    assert_eq!(serve(&floor, withdraw("90210555")).await.unwrap().message, "Pay $50.00.");
    assert_eq!(find(&floor, "ZOË").await[0].account, account);
    let holders = files_with(&casino, "O'Test");
    assert!(holders.starts_with("./private/") && holders.lines().count() == 1, "{holders}");

    serve(&floor, Task::Erase(Erase { account })).await.unwrap();
    assert_eq!(
        (find(&floor, "zoë").await, files_with(&casino, "O'Test"), files_with(&casino, "90210555")),
        Default::default()
    );
    casino.close(floor).await;
}

#[tokio::test]
async fn an_abandoned_seat_raises_an_alert_and_its_voucher_is_paid_once() {
    let (casino, clock) = casino();
    let floor = casino.open().await;
    let player = sit(&floor, TABLE, 3, 70).await;
    let idle = async || {
        let activity =
            reports(&floor).get_activity(v1::GetActivityRequest {}).await.unwrap().into_inner();
        Vec::from_iter(activity.tables[0].idle.iter().map(|idle| (idle.seat, idle.credit)))
    };
    assert_eq!(idle().await, []);
    clock.set("2026-03-07T20:10:01-05:00");
    assert_eq!(idle().await, [(3, 7000)]);

    attend(
        &floor,
        Deed::CashOutFor(v1::table_command::CashOutFor {
            session: player.player.session,
            by_hand: false,
        }),
    )
    .await;
    let number = serve(&floor, Task::Reprint(Reprint { serial: 1 }))
        .await
        .unwrap()
        .voucher
        .unwrap()
        .validation_number;
    let cash =
        || Task::CashVoucher(CashVoucher { validation_number: number.clone(), account: None });
    assert_eq!(serve(&floor, cash()).await.unwrap().message, "Pay $70.00 for voucher 1.");
    assert_eq!(serve(&floor, cash()).await.unwrap_err(), "That voucher has been paid already.");
    let other = sit(&floor, TABLE, 1, 0).await;
    assert_eq!(other.insert_voucher(&number).await.unwrap().result(), Redeemed::AlreadyPaid);
    let exceptions = report(&floor, Kind::Exceptions, "", Span::Day).await;
    assert!(
        rows(&exceptions, 0, "By|What")
            .contains(&"cass|Voucher 1 for $70.00 was printed again".into())
    );
    casino.close(floor).await;
    assert_eq!(files_with(&casino, &number), "");
}

#[tokio::test]
async fn guessing_numbers_shuts_out_that_seat_and_no_other() {
    let (casino, _) = casino();
    let floor = casino.open().await;
    let (guesser, other) = (sit(&floor, TABLE, 1, 0).await, sit(&floor, TABLE, 2, 0).await);
    let guesses = (0..20)
        .map(async |guess| guesser.insert_voucher(&format!("{guess:018}")).await.unwrap().result());
    let answers = futures_util::future::join_all(guesses).await;
    let count = |wanted| answers.iter().filter(|&&answer| answer == wanted).count();
    assert_eq!([Redeemed::NotFound, Redeemed::TooManyTries].map(count), [5, 15]);
    assert_eq!(other.insert_voucher(&"1".repeat(18)).await.unwrap().result(), Redeemed::NotFound);
    casino.close(floor).await;
}

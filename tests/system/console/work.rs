//! The forms that the browser's gaming day does not reach, and sending one twice.

use boxman_engine::{
    floor::Role,
    table::{Action, Refusal},
};
use boxman_proto::v1::table_event::Kind;

use super::{PASSWORD, first, managers};
use crate::{
    cluster::rig::until,
    staff::occurrences,
    support::{Casino, TABLE, act, await_event, bet, dice, sit},
};

#[tokio::test]
async fn an_account_goes_through_its_whole_life_and_a_form_sent_twice_acts_once() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [cashier, approver] = managers(&floor).await;
    let (name, pin) = ("<i>Zoë</i>", ("pin", "80417263"));
    let opened = cashier
        .post("/accounts/open", &[("request", "1"), ("name", name), pin, ("again", pin.1)])
        .await;
    let path = opened.header("location").unwrap();
    let serve = async |task: &str, request: &str, form: &[(&str, &str)]| {
        cashier.does(&format!("{path}/{task}"), &[form, &[("request", request)]].concat()).await
    };
    let balance = async || cashier.get(path).await.between("id=\"balance\">", "<").to_owned();

    let deposit = || serve("deposit", "2", &[("amount", "$1,000")]);
    assert_eq!(
        <[_; 2]>::from(tokio::join!(deposit(), deposit())),
        ["$1,000.00 was added to the account."; 2]
    );
    for _ in 0..2 {
        assert_eq!(serve("withdraw", "3", &[("amount", "400"), pin]).await, "Pay $400.00.");
    }
    assert!(serve("withdraw", "4", &[("amount", "1"), ("pin", "0000")]).await.contains("PIN"));
    assert!(
        serve("deposit", "5", &[("amount", "12,50")]).await.contains("a comma marks thousands")
    );
    assert_eq!(balance().await, "$600.00");
    let found = cashier.post("/accounts", &[("player", "zoë")]).await.body;
    assert!(found.contains("&#60;i&#62;Zoë") && !found.contains(name));

    let account = ("account", path.rsplit('/').next().unwrap());
    let form = [account, ("direction", "take"), ("amount", "600"), ("reason", "=keyed twice")];
    let twins =
        tokio::join!(cashier.post("/corrections", &form), cashier.post("/corrections", &form));
    assert_eq!([twins.0.header("location"), twins.1.header("location")], [Some("/proposals/1"); 2]);
    assert!(approver.get("/proposals/1").await.text().contains("$600.00 $0.00"));
    assert_ne!(cashier.does("/proposals/1/approve", &[]).await, "Approved.");
    assert_eq!(approver.does("/proposals/1/approve", &[]).await, "Approved.");
    until("the correction", async || (balance().await == "$0.00").then_some(())).await;

    assert_eq!(serve("limit", "6", &[("limit", "50")]).await, "The new limit holds from now.");
    assert!(cashier.get(path).await.text().contains("Loss limit today $50.00"));
    assert_eq!(
        serve("pin", "7", &[("pin", "1234"), ("again", "1235")]).await,
        "The two PINs differ."
    );
    assert!(serve("pin", "7", &[("pin", "1234"), ("again", "1234")]).await.contains("its new PIN"));
    assert_eq!(serve("erase", "8", &[]).await, "The name and PIN are erased.");
    assert!(!cashier.get(path).await.body.contains("Zoë"));

    let other = cashier
        .post("/accounts/open", &[("request", "9"), ("name", "Al"), pin, ("again", pin.1)])
        .await;
    let other = other.header("location").unwrap();
    cashier.post(&format!("{other}/exclude"), &[("request", "10"), ("until", "2999-01-01")]).await;
    assert!(cashier.get(other).await.text().contains("Excluded until 2999-01-01."));
    casino.close(floor).await;
    assert_eq!(occurrences(casino.folder.path(), pin.1), 0);
}

#[tokio::test]
async fn the_dispute_desk_shows_a_late_bet_and_the_point_that_a_player_sat_down_to() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [manager, _] = managers(&floor).await;
    act(&mut sit(&floor, TABLE, 1, 100).await, bet("pass", 10)).await;
    casino.roll(&floor, 4, 4).await;
    let mut player = sit(&floor, TABLE, 2, 100).await;
    act(&mut player, bet("place-6", 12)).await;
    let late = async {
        await_event(&floor, |event| matches!(event, Kind::BetsClosed(it) if it.round == 2)).await;
        assert_eq!(act(&mut player, bet("hard-6", 5)).await, Some(Refusal::BetsClosed));
        casino.dice.set(dice(3, 3)).await;
    };
    let (called, ()) = tokio::join!(manager.does("/tables/table-1/roll", &[("round", "2")]), late);
    assert_eq!(called, "Round 2 has ended.");

    let found = manager.get("/disputes?table=1&seat=2&time=2999-01-01T00:00").await;
    let page = manager
        .get(&format!("/sessions/{}", found.between("href=\"/sessions/", "\"")))
        .await
        .text();
    let story = [
        "round 2, point 8",
        "No more bets",
        "Bet $5.00 on hard-6 Refused",
        "Rolled 6",
        "at 7:6",
        "+$14.00",
    ];
    let places = story.map(|part| page.find(part).unwrap_or_else(|| panic!("no {part} in {page}")));
    assert!(places.is_sorted(), "{page}");
    let earlier = manager.get("/disputes?table=Table+1&seat=2&time=2001-01-01T00:00").await;
    assert!(earlier.text().contains("days later"));
    assert!(manager.get("/disputes?table=1&seat=8").await.text().contains("no such session"));
    casino.close(floor).await;
}

#[tokio::test]
async fn a_table_is_added_paused_given_new_limits_and_voided() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [manager, approver] = managers(&floor).await;
    let cabinet = [("number", "3"), ("seats", "4"), ("game", "classic")];
    assert_eq!(manager.does("/cabinets", &cabinet).await, "Table 3 is on the floor.");
    assert_eq!(manager.does("/cabinets", &cabinet).await, "The floor has table-3 already.");
    let at_table = async |deed: &str, form: &[(&str, &str)]| {
        manager.does(&format!("/tables/{TABLE}/{deed}"), form).await
    };
    let shows = async |path: &str, text: &str| {
        until(text, async || manager.get(path).await.text().contains(text).then_some(())).await
    };

    let mut player = sit(&floor, TABLE, 1, 100).await;
    at_table("status", &[("status", "pause")]).await;
    assert_eq!(act(&mut player, bet("pass", 10)).await, Some(Refusal::Paused));
    at_table("status", &[("status", "open")]).await;
    at_table("tilt-seat", &[("seat", "1"), ("reason", "a spilt drink")]).await;
    assert_eq!(act(&mut player, bet("pass", 10)).await, Some(Refusal::SeatTilted));
    assert_eq!(at_table("clear-seat", &[("seat", "1")]).await, "Seat 1 is back in service.");
    assert_eq!(at_table("clear-tilt", &[("reason", "nothing")]).await, "The tilt is cleared.");
    act(&mut player, Action::CallAttendant { on: true }).await;
    shows("/tables/table-1", "Seat 1 is calling an attendant.").await;
    assert_eq!(
        at_table("answer-call", &[("seat", "1")]).await,
        "The call from seat 1 is answered."
    );

    assert!(at_table("limits", &[("line.min", "10.00")]).await.contains("has now"));
    assert!(at_table("rules", &[("rules", "name = ")]).await.starts_with("Rules: line 1"));
    at_table("limits", &[("line.min", "25"), ("field.min", "10")]).await;
    let page = approver.get("/proposals/1").await;
    assert_eq!(page.body.matches("class=\"added\"").count(), 1);
    assert!(page.body.contains("min = <b>25</b>"));
    for text in [
        "No pay changes",
        "− min = 10 + min = 25",
        "Pass 5.382% edge $10 to $5,000 5.382% edge $25 to $5,000",
    ] {
        assert!(page.text().contains(text), "no {text} in {}", page.text());
    }
    approver.post("/proposals/1/approve", &[]).await;
    shows("/tables/table-1/rules", "Pass $25 to $5,000").await;

    assert_eq!(act(&mut player, bet("pass", 25)).await, None);
    casino.roll(&floor, 4, 4).await;
    at_table("void-and-close", &[]).await;
    assert!(approver.get("/proposals/2").await.text().contains("1 bet, worth $25.00"));
    approver.post("/proposals/2/approve", &[]).await;
    shows("/tables/table-1", "Closed").await;
    let paid = at_table("cash-out", &[("session", "1"), ("to", "cash")]).await;
    assert_eq!(paid, "The seat is free. Pay $100.00 in cash to its player.");
    casino.close(floor).await;
}

#[tokio::test]
async fn a_login_is_unlocked_renamed_and_disabled_and_a_password_changed() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let administrator = first(&floor, "administrator", Role::Administrator).await;
    let [manager, other] = managers(&floor).await;
    let log_in = async |password| {
        manager.post("/login", &[("login", "manager-1"), ("password", password)]).await
    };
    for _ in 0..5 {
        log_in("a guess").await;
    }
    assert_eq!(log_in(PASSWORD).await.status, 422);
    assert!(administrator.get("/staff/manager-1").await.body.contains(">Unlock<"));
    administrator.post("/staff/manager-1/unlock", &[]).await;
    administrator.post("/staff/manager-1/rename", &[("name", "Flo")]).await;
    assert!(other.get("/staff").await.text().contains("manager-1 Flo Manager Active"));

    let new = "boxcars at midnight";
    let changed =
        manager.post("/password", &[("old", PASSWORD), ("password", new), ("again", new)]).await;
    assert!(changed.outcome().starts_with("Your password is changed"));
    assert_eq!((manager.get("/").await.status, log_in(new).await.status), (303, 303));
    administrator.post("/staff/manager-2/disable", &[]).await;
    assert_eq!(other.get("/").await.header("location"), Some("/login"));
    casino.close(floor).await;
}

#[tokio::test]
async fn a_lost_voucher_is_reprinted_and_then_voided_and_its_number_is_kept_nowhere() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [manager, approver] = managers(&floor).await;
    sit(&floor, TABLE, 1, 75).await;
    manager.post("/tables/table-1/cash-out", &[("session", "1"), ("to", "owner")]).await;
    assert!(!manager.post("/vouchers", &[("voucher", "1")]).await.body.contains("/vouchers/cash"));
    let ticket = manager.post("/vouchers/reprint", &[("request", "1"), ("serial", "1")]).await;
    let number = ticket.between("class=\"number\">", "<").replace('-', "");
    assert!(ticket.text().contains("reprint 1"));
    assert_eq!(scan(&ticket.body), number);

    let void = [("serial", "1"), ("reason", "stolen")];
    manager.post("/corrections/void-voucher", &void).await;
    assert_eq!(manager.post("/proposals/1/reject", &[]).await.status, 303);
    manager.post("/corrections/void-voucher", &void).await;
    assert!(
        approver.get("/proposals/2").await.text().contains("Voucher 1, for $75.00 Unpaid Void")
    );
    approver.post("/proposals/2/approve", &[]).await;
    let is_done = async || manager.get("/proposals").await.text().contains("Done").then_some(());
    until("the void", is_done).await;
    let cashed = manager.does("/vouchers/cash", &[("request", "2"), ("number", &number)]).await;
    assert_eq!(cashed, "That voucher is void.");
    let owed = "Issued $75.00 Redeemed at seats $0.00 Cashed at the cage $0.00 Expired $0.00 Voided $75.00 Now $0.00";
    assert!(manager.get("/vouchers").await.text().contains(owed));
    casino.close(floor).await;
    assert_eq!(occurrences(casino.folder.path(), &number), 0);
}

/// Reads interleaved 2 of 5 by its weights, which is not how the page writes it.
fn scan(page: &str) -> String {
    let edges = page.split("<rect x=").skip(1).flat_map(|bar| {
        let [left, width] =
            [1, 3].map(|at| bar.split('"').nth(at).unwrap().parse::<u32>().unwrap());
        [left, left + width]
    });
    let wide =
        Vec::from_iter(Vec::from_iter(edges).windows(2).map(|it| u32::from(it[1] - it[0] > 1)));
    let digits = wide[4..].chunks_exact(10).flat_map(|pair| [pair, &pair[1..]]).map(|widths| {
        let weights = widths.iter().step_by(2).zip([1, 2, 4, 7, 0]);
        (weights.map(|(wide, weight)| wide * weight).sum::<u32>() % 11).to_string()
    });
    digits.collect()
}

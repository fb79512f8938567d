//! What keeps another site from using a logged-in browser, and an abandoned screen from staying in.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};

use boxman_engine::{Moment, floor::Role};
use boxman_ledger::{Clock, SystemClock};

use super::{Browser, PASSWORD, first, managers, routes::every_route};
use crate::support::Casino;

#[tokio::test]
async fn no_form_is_taken_without_its_own_token_and_the_consoles_origin() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [manager, other] = managers(&floor).await;
    let administrator = first(&floor, "administrator", Role::Administrator).await;
    let seats = format!("http://{}", floor.addresses.terminal);
    for (who, _, path) in every_route().into_iter().filter(|&(_, is_form, _)| is_form) {
        let own = if who.contains("manager") { &manager } else { &administrator };
        for origin in [None, Some("null"), Some(&*seats)] {
            let elsewhere = Browser { origin: origin.map(String::from), ..own.clone() };
            let refusal = elsewhere.does(&path, &[]).await;
            assert!(refusal.starts_with("This request did not come from"), "{path}: {refusal}");
        }
        for token in ["", &other.token].into_iter().filter(|_| who != "anyone") {
            let refusal = Browser { token: token.into(), ..own.clone() }.does(&path, &[]).await;
            assert!(refusal.starts_with("This form is from an earlier login"), "{path}: {refusal}");
        }
    }
    assert_eq!(manager.get("/logout").await.status, 404);
    let renamed = Browser { host: "casino.example".into(), ..manager.clone() };
    assert_eq!((renamed.get("/").await.status, manager.get("/").await.status), (403, 200));
    casino.close(floor).await;
}

#[tokio::test]
async fn the_socket_is_for_the_consoles_own_page_and_ends_with_its_login() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let manager = first(&floor, "manager-1", Role::Manager).await;
    for origin in [None, Some(format!("http://{}", floor.addresses.terminal))] {
        assert_eq!(Browser { origin, ..manager.clone() }.watch().await.err(), Some(403));
    }
    assert_eq!(Browser::at(manager.address).watch().await.err(), Some(303));

    let mut socket = manager.watch().await.unwrap();
    assert_eq!(socket.next().await.unwrap()["summary"]["sums"]["tables"], 2);
    manager.post("/logout", &[]).await;
    for _ in 0..100 {
        if socket.next().await.is_none() {
            return drop(casino.close(floor).await);
        }
    }
    panic!("the socket outlived its login");
}

/// So many minutes ahead.
struct Fast(AtomicI64);

impl Clock for Fast {
    fn now(&self) -> Moment {
        Moment(SystemClock.now().0 + self.0.load(Ordering::Relaxed) * 60_000_000)
    }
}

#[tokio::test]
async fn a_page_that_only_refreshes_itself_lets_its_login_go_idle() {
    let (mut casino, clock) = (Casino::new(), Arc::new(Fast(0.into())));
    casino.ledger.clock = clock.clone();
    let floor = casino.open().await;
    let [away, busy] = managers(&floor).await;
    clock.0.store(10, Ordering::Relaxed);
    assert!(away.refresh("/proposals").await.body.contains("id=\"live\""));
    let _socket = away.watch().await.unwrap();
    busy.get("/proposals").await;
    clock.0.store(20, Ordering::Relaxed);
    assert_eq!(away.refresh("/proposals").await.header("location"), Some("/login"));
    assert_eq!(busy.get("/").await.status, 200);
    for (browser, is_told) in [(&away, true), (&busy, false), (&Browser::at(busy.address), false)] {
        assert_eq!(browser.get("/login").await.text().contains("Your login has ended"), is_told);
    }

    let log_in = async |password| {
        away.post("/login", &[("login", "manager-1"), ("password", password)]).await
    };
    let (wrong, right) = (log_in("a guess").await, log_in(PASSWORD).await);
    assert_eq!((wrong.status, wrong.header("set-cookie")), (422, None));
    assert!(right.header("set-cookie").unwrap().ends_with("; HttpOnly; SameSite=Strict; Path=/"));
    casino.close(floor).await;
}

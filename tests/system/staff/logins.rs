//! Invitations, passwords, lock-out and sessions.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};

use boxman_engine::Moment;
use boxman_ledger::{Clock, SystemClock};
use futures_util::future::join_all;
use tonic::Code;

use super::*;
use crate::support::{Casino, process::Running};

#[derive(Default)]
struct MinutesAhead(AtomicI64);

impl Clock for MinutesAhead {
    fn now(&self) -> Moment {
        Moment(SystemClock.now().0 + self.0.load(Ordering::Relaxed) * 60_000_000)
    }
}

#[tokio::test]
async fn a_cashier_needs_the_administrators_link_and_a_managers_code_and_no_secret_is_recorded() {
    let casino = Casino::new();
    let (floor, folder) = (casino.open().await, casino.folder.path());
    let [admin, manager, _] = first_people(&floor).await;
    let invited = admin.invite("cage-1", Role::Cashier, " Née O'Brien ").await.unwrap();
    let accept = async |code: &str| Person::accept(channel(&floor), &invited.link, code).await;
    assert_eq!(code(accept("").await), Code::NotFound);
    assert_eq!(manager.proposals().await.unwrap().names["cage-1"], "Née O'Brien");
    assert_eq!(code(admin.approve(invited.proposal.unwrap()).await), Code::PermissionDenied);
    let told = manager.approve(invited.proposal.unwrap()).await.unwrap().code.unwrap();

    let link = v1::GetInvitationRequest { link: invited.link.clone() };
    assert!(admin.staff.clone().get_invitation(link).await.unwrap().into_inner().needs_code);
    assert_eq!(code(accept("").await), Code::InvalidArgument);
    let typed = told.to_uppercase().replace('-', " ");
    let racers = join_all([accept(&typed), accept(&typed)]).await;
    let [cashier] = &Vec::from_iter(racers.into_iter().flatten())[..] else { panic!("one use") };
    let member = cashier.look(false).await.unwrap();
    assert_eq!((member.role(), member.name.as_str()), (v1::StaffRole::Cashier, "Née O'Brien"));

    for secret in [PASSWORD, &invited.link, &told, &cashier.session] {
        assert_eq!(occurrences(folder, secret), 0, "{secret}");
    }
    for (private, count) in [("O'Brien", 1), ("$argon2id$", 4)] {
        let found = (occurrences(folder, private), occurrences(&folder.join("private"), private));
        assert_eq!(found, (count, count), "{private}");
    }
    let erase = v1::RenameRequest {
        session: admin.session.clone(),
        login: "cage-1".into(),
        name: String::new(),
    };
    admin.staff.clone().rename(erase).await.unwrap();
    admin.staff.clone().disable(admin.about("cage-1")).await.unwrap();
    assert_eq!(code(cashier.look(false).await), Code::Unauthenticated);
    casino.close(floor).await;
    assert_eq!((occurrences(folder, "O'Brien"), occurrences(folder, "$argon2id$")), (0, 3));
}

#[tokio::test]
async fn guessing_locks_a_login_tells_nothing_and_cannot_fill_the_log() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [admin, ..] = first_people(&floor).await;
    let log_in = async |login, password| Person::log_in(channel(&floor), login, password).await;
    let guesses = ["manager-1", "my-password-by-mistake", "", "Ünknown\n"].repeat(8);
    let mut refusals =
        join_all(guesses.into_iter().map(|login| log_in(login, "a wrong guess"))).await;
    refusals.push(log_in("manager-1", PASSWORD).await);
    for refusal in refusals.into_iter().map(|refusal| refusal.err().unwrap()) {
        let expected = "the login or the password is wrong, or the login is locked";
        assert_eq!((refusal.code(), refusal.message()), (Code::Unauthenticated, expected));
    }
    admin.staff.clone().unlock(admin.about("manager-1")).await.unwrap();
    log_in(" Manager-1", PASSWORD).await.unwrap();
    casino.close(floor).await;

    let lines = lines(casino.folder.path());
    let count = |line: &str| lines.iter().filter(|&other| other == line).count();
    assert_eq!(count("A wrong password for manager-1 came from 192.0.2.7"), 5);
    assert_eq!(count("manager-1 was locked out"), 1);
    let summaries = lines.iter().filter_map(|line| line.split_once("disabled names: "));
    let summaries: Vec<u64> = summaries.map(|(_, count)| count.parse().unwrap()).collect();
    assert!(summaries.len() <= 2 && summaries.iter().sum::<u64>() == 33 - 5, "{summaries:?}");
    assert_eq!(occurrences(casino.folder.path(), "by-mistake"), 0);
}

#[tokio::test]
async fn a_session_outlasts_a_restart_but_not_idleness_or_its_twelve_hours() {
    let (mut casino, clock) = (Casino::new(), Arc::<MinutesAhead>::default());
    casino.ledger.clock = clock.clone();
    let wait = |minutes| clock.0.fetch_add(minutes, Ordering::Relaxed);
    let floor = casino.open().await;
    let [busy, watcher, _] = first_people(&floor).await;
    wait(10);
    assert_eq!([code(busy.look(false).await), code(watcher.look(true).await)], [Code::Ok; 2]);
    casino.close(floor).await;

    wait(10);
    let floor = casino.open().await;
    let [busy, watcher] =
        [busy, watcher].map(|person| Person { staff: StaffClient::new(channel(&floor)), ..person });
    assert_eq!(code(watcher.look(false).await), Code::Unauthenticated);
    for _ in (20..12 * 60).step_by(10) {
        busy.look(false).await.unwrap();
        wait(10);
    }
    assert_eq!(code(busy.look(false).await), Code::Unauthenticated);
    wait(-10);
    assert_eq!(code(busy.look(false).await), Code::Unauthenticated);
    casino.close(floor).await;
}

#[tokio::test]
async fn a_new_password_ends_the_old_one_and_every_session() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [_, manager, _] = first_people(&floor).await;
    let change = async |old: &str, new: &str| {
        let [session, old_password, new_password, address] =
            [&manager.session, old, new, ADDRESS].map(String::from);
        let request = v1::ChangePasswordRequest { session, old_password, new_password, address };
        manager.staff.clone().change_password(request).await.map(Response::into_inner)
    };
    let long = "é".repeat(129);
    for (old, new, field) in [
        ("wrong", "long enough now", "old_"),
        (PASSWORD, "too short", "new_"),
        (PASSWORD, &long, "new_"),
    ] {
        assert!(change(old, new).await.unwrap_err().message().starts_with(field));
    }
    let session = change(PASSWORD, "long enough now").await.unwrap().session;
    assert_eq!(code(manager.look(false).await), Code::Unauthenticated);
    assert_eq!(
        code(Person::log_in(channel(&floor), "manager-1", PASSWORD).await),
        Code::Unauthenticated
    );
    let renewed = Person { session, ..manager };
    let elsewhere = Person::log_in(channel(&floor), "manager-1", "long enough now").await.unwrap();
    renewed.staff.clone().log_out(renewed.request()).await.unwrap();
    assert_eq!(code(renewed.look(false).await), Code::Unauthenticated);
    assert_eq!(elsewhere.look(false).await.unwrap().sessions, 1);
    casino.close(floor).await;
}

#[tokio::test]
async fn starts_stops_and_a_stepped_clock_are_recorded() {
    let (mut casino, clock) = (Casino::new(), Arc::<MinutesAhead>::default());
    casino.ledger.clock = clock.clone();
    drop(casino.open().await);
    let floor = casino.open().await;
    // The watch has taken its first reading once the service answers.
    first_people(&floor).await;
    let journal = casino.folder.path().join("journal/floor");
    let contents = || {
        journal
            .read_dir()
            .unwrap()
            .map(|file| std::fs::read(file.unwrap().path()).unwrap())
            .collect::<Vec<_>>()
    };
    let before = contents();
    clock.0.store(-3, Ordering::Relaxed);
    until("another entry", async || (contents() != before).then_some(())).await;
    casino.close(floor).await;
    let own: Vec<_> = lines(casino.folder.path())
        .into_iter()
        .filter(|line| line.starts_with("The ") && !line.starts_with("The installer"))
        .collect();
    let [started, restarted, stepped, stopped] = &own[..] else { panic!("{own:?}") };
    assert_eq!(
        [started, restarted, stopped],
        [
            "The floor started",
            "The floor started, and had not stopped cleanly",
            "The floor stopped cleanly"
        ]
    );
    assert_eq!(stepped, "The clock stepped back 180 s");
}

#[tokio::test]
async fn the_demo_prints_a_link_for_each_of_three_people() {
    let folder = tempfile::TempDir::new().unwrap();
    let mut demo =
        Running::start(&[&"demo", &"--data", &folder.path(), &"--players", &"0", &"--port", &"0"]);
    let console = demo.announced("console");
    let links =
        ["manager-1", "manager-2", "administrator"].map(|login| (login, demo.announced(login)));
    let floor = demo.connect("floor");
    for (login, link) in links {
        let link = link.strip_prefix(&format!("{console}welcome/")).unwrap();
        let person = Person::accept(floor.clone(), link, "").await.unwrap();
        assert_eq!(person.look(false).await.unwrap().login, login);
    }
}

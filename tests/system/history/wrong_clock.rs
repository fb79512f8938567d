//! The real program under libfaketime. A version 1 floor is the harder case, since it can record less.

use std::{fs, path::PathBuf, process::Command};

use boxman::{install::Role, tools::seat::SeatClient};
use boxman_engine::{
    Cents, Seat,
    cage::{Cage, Event},
    table::Action,
};
use boxman_ledger::{Clock, LONGEST_GAP, SystemClock};
use boxman_proto::v1::{
    self, cashier_client::CashierClient, serve_request::Task, terminal_client::TerminalClient,
};
use rustix::process::Signal;

use super::{kept_json, play_on::check_carried_on, site::Site};
use crate::{
    cluster::rig::until,
    containment::manual::fire,
    evidence::Desk,
    support::{
        TABLE, act,
        ledger::{Partition, audit},
        process::{Running, quiet_demo},
    },
};

/// A file that says how far off a process's clock is, and that can be changed under it.
struct FakeClock(PathBuf);

impl FakeClock {
    fn set(&self, offset: &str) {
        let draft = self.0.with_extension("new");
        fs::write(&draft, offset).and_then(|()| fs::rename(draft, &self.0)).unwrap();
    }

    /// The `faketime` command would stand between the test and the process that it signals.
    fn environment(&self) -> Vec<(&'static str, String)> {
        let asked =
            Command::new("faketime").args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]).output();
        let library =
            String::from_utf8(asked.expect("tests/run installs faketime").stdout).unwrap();
        vec![
            ("LD_PRELOAD", library.trim().into()),
            ("FAKETIME_TIMESTAMP_FILE", self.0.display().to_string()),
            ("FAKETIME_CACHE_DURATION", "1".into()),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1".into()),
        ]
    }
}

/// Nothing in the cage's log from index `from` on goes by a wrong date. Gives the vouchers printed.
fn check_cage(data: &std::path::Path, from: u64) -> usize {
    let decisions = Partition::of(data, "accounting").decisions::<Cage>("accounting");
    let events = decisions.into_iter().filter(|it| it.0 >= from).flat_map(|it| it.2);
    let (now, mut printed) = (SystemClock.now().0, 0);
    for event in events {
        match event {
            Event::Issued { voucher } => {
                assert!(voucher.issued.0.abs_diff(now) < LONGEST_GAP.unsigned_abs(), "{voucher:?}");
                assert!(voucher.expires.0 > now + 50 * LONGEST_GAP, "{voucher:?}");
                printed += 1;
            }
            Event::Expired { voucher } => assert!(voucher.expires.0 <= now, "{voucher:?}"),
            Event::DayTurned { day } => {
                assert!(i64::from(day.get()) * 86_400_000_000 < now, "{day}")
            }
            _ => {}
        }
    }
    printed
}

async fn await_doubt(site: &Site, is_doubted: bool) {
    let line = format!("\nboxman_date_in_doubt {}\n", u8::from(is_doubted));
    let page = until(&line, async || site.get("/metrics").filter(|page| page.contains(&line)));
    assert_eq!(fire("A host's clock, by days", &[Some(page.await)]), is_doubted);
}

#[tokio::test]
async fn a_start_or_a_leap_a_year_ahead_does_no_harm() {
    let (site, secrets) = (Site::live(), kept_json("live/secrets.json"));
    let (data, account) = (site.corpus.path("live/data"), secrets["account"].as_u64().unwrap());
    let cashier = || CashierClient::new(site.as_console(Role::Accounting));
    let in_days = |days: i64| {
        format!(
            "{:.10}",
            (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days)).to_string()
        )
    };
    let host = site.serve().await;
    await_doubt(&site, true).await;
    site.confirm_date().await;
    await_doubt(&site, false).await;
    site.play("table-2");
    let voucher = site.seat("cashout").split_whitespace().nth(1).unwrap().to_owned();
    let task = Some(Task::Exclude(v1::cage_task::Exclude { account, until: in_days(30) }));
    cashier().serve(v1::ServeRequest { actor: "cass".into(), request: 77, task }).await.unwrap();
    site.stop(host);
    let from = Partition::of(&data, "accounting").entries.len() as u64;

    let clock = FakeClock(site.corpus.path("clock"));
    let plays_and_harms_nothing = async || {
        await_doubt(&site, true).await;
        assert!(site.log().contains("the date is in doubt: this host's clock says"));
        for step in ["bill 100", "bet field 10", "roll"] {
            site.seat(step);
        }
        let (mut terminal, token) = site.terminal("table-2").await;
        let pin = secrets["pin"].as_str().unwrap().to_owned();
        let draw = v1::DrawFromAccountRequest { token, account, pin, amount: 100, attempt: 1 };
        let drawn = terminal.draw_from_account(draw).await.unwrap().into_inner();
        assert_eq!(drawn.objection(), v1::Objection::Excluded);
        assert!(site.seat("cashout").starts_with("voucher "));
        let close = v1::CloseDayRequest { actor: "max".into(), day: in_days(100), early: false };
        assert!(cashier().close_day(close).await.unwrap_err().message().contains("in doubt"));
    };
    clock.set("+365d");
    let host = site.serve_with(clock.environment()).await;
    plays_and_harms_nothing().await;
    site.stop(host);

    clock.set("+0");
    let host = site.serve_with(clock.environment()).await;
    await_doubt(&site, false).await;
    clock.set("+365d");
    plays_and_harms_nothing().await;
    clock.set("+0");
    await_doubt(&site, false).await;
    site.seat(&format!("voucher {voucher}"));
    site.stop(host);

    assert_eq!(check_cage(&data, from), 2);
    check_carried_on(&site.corpus, "live/data", "live/checkpoints.txt");
}

#[tokio::test]
async fn a_demo_on_a_fast_or_a_slow_clock_prints_good_vouchers() {
    let desk = Desk::new();
    let (data, log, clock) = (desk.fresh(), desk.fresh(), FakeClock(desk.fresh()));
    for (printed, offset) in (1..).zip(["+0", "+365d", "-365d", "+0"]) {
        clock.set(offset);
        let mut demo = Running::logged_to(quiet_demo(&data, "0").envs(clock.environment()), &log);
        let terminal = TerminalClient::new(demo.connect("terminal"));
        let mut player = SeatClient::sit(&terminal, TABLE, Seat::FIRST).await.unwrap().unwrap();
        for action in [Action::BuyIn { amount: Cents::dollars(5) }, Action::CashOut] {
            assert_eq!(act(&mut player, action).await, None);
        }
        assert_eq!(demo.stop(Signal::TERM), Some(0));
        let log = fs::read_to_string(&log).unwrap();
        assert_eq!(log.contains("the date is in doubt"), offset != "+0", "{log}");
        assert_eq!(check_cage(&data, 0), printed);
    }
    assert_eq!(audit(&data).findings, []);
}

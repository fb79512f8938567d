//! Money between accounting and the tables.

use std::{
    collections::BTreeMap,
    fs,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
};

use boxman::{host::Standalone, tools::seat::SeatClient};
use boxman_engine::{Cents, Moment, table::Action};
use boxman_ledger::{Clock, Ledger, SystemClock};
use boxman_proto::{
    cache::BooksHead,
    v1::{self, Account, redeemed::Result as Redeemed},
};
use futures_util::future::join_all;

use crate::support::{ledger::Partition, *};

async fn voucher(floor: &Standalone, dollars: u32) -> v1::PrintedVoucher {
    let mut player = sit(floor, TABLE, 8, dollars).await;
    act(&mut player, Action::CashOut).await;
    player.tickets.unwrap().voucher.unwrap()
}

async fn insert(player: &SeatClient, number: &str) -> Redeemed {
    player.insert_voucher(number).await.unwrap().result()
}

/// Each account that is not zero, in dollars, summed over the tables.
async fn books(floor: &Standalone) -> BTreeMap<Account, i64> {
    let trial = floor
        .accounting
        .clone()
        .get_trial_balance(v1::GetTrialBalanceRequest {})
        .await
        .unwrap()
        .into_inner();
    assert_eq!(trial.balances.iter().map(|row| row.amount).sum::<i64>(), 0);
    let mut books = BTreeMap::new();
    trial
        .balances
        .iter()
        .for_each(|row| *books.entry(row.account()).or_default() += row.amount / 100);
    books.retain(|_, amount| *amount != 0);
    books
}

#[tokio::test]
async fn a_voucher_prints_the_same_on_a_retry_and_redeems_once_at_any_table() {
    let casino = Casino::new();
    let mut floor = casino.open().await;
    let player = sit(&floor, TABLE, 1, 120).await;
    let cash_out = v1::CashOutRequest { token: player.token, sequence: 2, round: 1 };
    let paid = floor.terminal.cash_out(cash_out.clone()).await.unwrap().into_inner();
    assert_eq!(floor.terminal.cash_out(cash_out).await.unwrap().into_inner(), paid);
    let voucher = paid.tickets.unwrap().voucher.unwrap();
    assert_eq!((voucher.amount, voucher.serial, voucher.validation_number.len()), (12_000, 1, 18));
    assert_eq!(books(&floor).await, [(Account::Drop, 120), (Account::Vouchers, -120)].into());

    let next = sit(&floor, "table-2", 1, 0).await;
    let typed = format!("{}-{} ", &voucher.validation_number[..6], &voucher.validation_number[6..]);
    let insertion = v1::InsertVoucherRequest {
        token: next.token.clone(),
        validation_number: typed,
        attempt: 77,
    };
    for _retry in 0..2 {
        let redeemed = floor.terminal.insert_voucher(insertion.clone()).await.unwrap().into_inner();
        assert_eq!((redeemed.result(), redeemed.amount), (Redeemed::Credited, 12_000));
    }
    assert_eq!(insert(&next, &voucher.validation_number).await, Redeemed::AlreadyPaid);
    assert_eq!(insert(&next, "123456789012345678").await, Redeemed::NotFound);
    assert_eq!(books(&floor).await, [(Account::Drop, 120), (Account::Credits, -120)].into());
    casino.close(floor).await;

    let ledger = [TABLE, "table-2", "accounting"]
        .map(|log| Partition::of(casino.folder.path(), log).entries.concat())
        .concat();
    for number in [voucher.validation_number.as_str(), "123456789012345678"] {
        assert!(!String::from_utf8_lossy(&ledger).contains(number));
    }
}

#[tokio::test]
async fn of_many_seats_racing_for_one_voucher_one_wins() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let number = voucher(&floor, 50).await.validation_number;
    let players = join_all(
        (1..=4).flat_map(|seat| [sit(&floor, TABLE, seat, 0), sit(&floor, "table-2", seat, 0)]),
    )
    .await;
    let results = join_all(players.iter().map(|player| insert(player, &number))).await;
    assert_eq!(
        results.iter().filter(|&&result| result == Redeemed::Credited).count(),
        1,
        "{results:?}"
    );
    assert_eq!(casino.close(floor).await.money.credits, Cents::dollars(50));
}

#[tokio::test]
async fn a_voucher_that_a_table_rejects_is_still_good() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let number = voucher(&floor, 50).await.validation_number;
    let full = sit(&floor, TABLE, 1, 10_000_000).await.insert_voucher(&number).await.unwrap();
    assert_eq!((full.result(), full.refusal()), (Redeemed::Rejected, v1::Refusal::BadAmount));
    assert_eq!(books(&floor).await[&Account::Vouchers], -50);
    assert_eq!(insert(&sit(&floor, TABLE, 2, 0).await, &number).await, Redeemed::Credited);
    assert_eq!(casino.close(floor).await.money.in_transit, Cents::ZERO);
}

#[tokio::test]
async fn a_voucher_expires_after_180_days() {
    struct DaysAhead(AtomicI64);
    impl Clock for DaysAhead {
        fn now(&self) -> Moment {
            Moment(SystemClock.now().0 + self.0.load(Ordering::Relaxed) * 86_400_000_000)
        }
    }
    let (mut casino, clock) = (Casino::new(), Arc::new(DaysAhead(0.into())));
    casino.ledger.clock = clock.clone();
    let floor = casino.open().await;
    let vouchers = [voucher(&floor, 1).await, voucher(&floor, 2).await];
    let player = sit(&floor, TABLE, 1, 0).await;
    for (voucher, (days, result)) in
        vouchers.iter().zip([(179, Redeemed::Credited), (180, Redeemed::Expired)])
    {
        clock.0.store(days, Ordering::Relaxed);
        assert_eq!(insert(&player, &voucher.validation_number).await, result);
    }
    casino.close(floor).await;
}

#[tokio::test]
async fn what_a_departed_player_wins_goes_to_their_claim_ticket() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let mut leaver = sit(&floor, TABLE, 1, 10).await;
    act(&mut leaver, bet("pass", 10)).await;
    casino.roll(&floor, 2, 2).await;
    act(&mut leaver, Action::CashOut).await;
    let v1::Tickets { voucher: None, claim_number: Some(claim), .. } = leaver.tickets.unwrap()
    else {
        panic!()
    };

    let next = sit(&floor, TABLE, 1, 0).await;
    assert_eq!(insert(&next, &claim).await, Redeemed::NotFound);
    casino.roll(&floor, 1, 3).await;
    assert_eq!(
        books(&floor).await,
        [(Account::Drop, 10), (Account::Vouchers, -20), (Account::HouseWin, 10)].into()
    );
    assert_eq!(next.insert_voucher(&claim).await.unwrap().amount, 2000);
    casino.close(floor).await;
}

#[tokio::test]
async fn the_books_and_spent_vouchers_come_back_without_the_cache() {
    let mut casino = Casino::new();
    casino.ledger.state_interval = 5;
    let floor = casino.open().await;
    let number = voucher(&floor, 90).await.validation_number;
    let mut player = sit(&floor, TABLE, 1, 0).await;
    insert(&player, &number).await;
    for (spot, first, second) in [("field", 6, 6), ("buy-4", 2, 2), ("horn", 3, 4)] {
        act(&mut player, bet(spot, 20)).await;
        casino.roll(&floor, first, second).await;
    }
    let before = books(&floor).await;
    casino.close(floor).await;

    fs::remove_dir_all(casino.folder.path().join("cache")).unwrap();
    let floor = casino.open().await;
    assert_eq!(books(&floor).await, before);
    assert_eq!(insert(&sit(&floor, TABLE, 1, 0).await, &number).await, Redeemed::AlreadyPaid);
}

#[tokio::test]
async fn a_start_finishes_a_transfer_that_a_crash_left_at_any_step() {
    // Accounting's log: opening, issued, reserved, paid. The second table's: opening, sat, applied.
    for (accounting, table, in_transit) in [(1, 2, 50), (3, 2, 50), (3, 3, 0)] {
        let casino = Casino::new();
        let floor = casino.open().await;
        let number = voucher(&floor, 50).await.validation_number;
        insert(&sit(&floor, "table-2", 1, 0).await, &number).await;
        casino.close(floor).await;

        let mut cut = Partition::of(casino.folder.path(), "accounting");
        cut.entries.truncate(accounting);
        cut.write().await;
        cut.sign::<boxman_engine::cage::Cage>("accounting");
        let mut cut = Partition::of(casino.folder.path(), "table-2");
        cut.entries.truncate(table);
        cut.write().await;
        cut.sign::<boxman_engine::table::Table>("table-2");
        let report = ledger::audit(casino.folder.path());
        assert_eq!(
            (report.findings, report.money.in_transit),
            (vec![], Cents::dollars(in_transit))
        );

        let floor = casino.open().await;
        while books(&floor).await.contains_key(&Account::InTransit) {}
        let again = insert(&sit(&floor, "table-2", 1, 0).await, &number).await;
        assert_eq!(again, if accounting == 1 { Redeemed::Credited } else { Redeemed::AlreadyPaid });
        assert_eq!(books(&floor).await, [(Account::Drop, 50), (Account::Credits, -50)].into());
        casino.close(floor).await;
    }
}

#[tokio::test]
async fn a_standby_books_everything_up_to_a_cash_out_that_has_no_voucher_yet() {
    for is_answered in [true, false] {
        let casino = Casino::new();
        let floor = casino.open().await;
        let number = voucher(&floor, 50).await.validation_number;
        casino.close(floor).await;
        if !is_answered {
            let mut cut = Partition::of(casino.folder.path(), "accounting");
            cut.entries.truncate(1);
            cut.write().await;
            cut.sign::<boxman_engine::cage::Cage>("accounting");
        }
        fs::remove_dir_all(casino.folder.path().join("cache")).unwrap();

        let standby = boxman_accounting::Standby::open(casino.ledger.clone());
        standby.await.unwrap().catch_up().await.unwrap();
        let ledger = Ledger::open(casino.ledger.clone()).await.unwrap();
        let head: BooksHead = ledger.cache().current().get("books/head").unwrap();
        let journal = ledger.journal(&"wagering-1".parse().unwrap()).await.unwrap();
        let booked = head.bookmarks.get("wagering-1").map(|bookmark| bookmark.commits);
        assert_eq!(booked == journal.end().await.ok(), is_answered);
        drop(journal);
        ledger.close().await.unwrap();

        let floor = casino.open().await;
        assert_eq!(insert(&sit(&floor, TABLE, 1, 0).await, &number).await, Redeemed::Credited);
        casino.close(floor).await;
    }
}

//! Each way in which the cage's versions differ.

use super::*;
use crate::table::{Breakdown, Patron};

impl Cage {
    /// Money from table 1's session, with the table's count of losses and what of it was left behind.
    fn hear(&mut self, purpose: Purpose, amount: u32, lost: Cents, riding: u32) {
        let breakdown = Some(Breakdown { elsewhere: Cents::ZERO, riding: dollars(riding) });
        let patron = Some(Patron {
            account: ACCOUNT,
            loss_limit: None,
            lost,
            is_excluded: false,
            breakdown,
        });
        let (table, session, seat) = (LogName::table(1), Session(1), Seat::FIRST);
        let (number, amount) = (self.counts(&table).from_table.next(), dollars(amount));
        let payout = Payout { table, number, session, seat, purpose, amount, patron };
        self.run(Command::Receive { payout, tag: TAG, now: Moment(0), expires: Moment(0) })
            .unwrap();
    }

    /// One box, which is metered at $200 and counted as $20.
    fn miscount(&mut self) {
        let (table, number) = (LogName::table(1), TransferNumber(1));
        let drop = Drop { table: table.clone(), number, metered: vec![dollars(200)] };
        self.run(Command::ReceiveDrop { drop }).unwrap();
        self.task(Task::Count { table, number, counted: vec![dollars(20)] }).unwrap();
    }
}

fn recount(seat: u8, was: u32, counted: u32) -> CageOrder {
    let (table, number, seat) = (LogName::table(1), TransferNumber(1), Seat::new(seat).unwrap());
    let (was, counted, reason) = (dollars(was), dollars(counted), "a missed zero".into());
    CageOrder::Recount { table, number, seat, was, counted, reason }
}

#[test]
fn from_version_2_an_erased_account_takes_no_money() {
    for (version, objection) in [(Version::FIRST, None), (Version::SECOND, Some(Objection::Erased))]
    {
        let (mut cage, account, amount) = (Cage::stocked_under(version), ACCOUNT, dollars(100));
        cage.task(Task::Withdraw { account, amount }).unwrap();
        assert_eq!(cage.task(Task::Erase { account }), Ok(None));
        for task in [
            Task::ResetPin { account },
            Task::Deposit { account, amount },
            Task::LimitLoss { account, limit: None },
            Task::CashVoucher { tag: TAG, account: Some(account) },
        ] {
            assert_eq!(cage.task(task), Ok(objection));
        }
        let pay = CageOrder::Correct { account: Some(account), amount, reason: "owed".into() };
        assert_eq!(cage.order(pay), objection);
    }
}

#[test]
fn from_version_2_bets_left_behind_count_by_their_result_and_hold_up_an_erasure() {
    for (version, objection, lost) in [
        (Version::FIRST, None, dollars(45)),
        (Version::SECOND, Some(Objection::BetsRiding), -dollars(35)),
    ] {
        let mut cage = Cage::stocked_under(version);
        cage.task(Task::Withdraw { account: ACCOUNT, amount: dollars(100) }).unwrap();
        cage.hear(Purpose::CashOut, 0, dollars(45), 40);
        assert_eq!(cage.held().lost, dollars(45));
        assert_eq!(cage.task(Task::Erase { account: ACCOUNT }), Ok(objection));
        cage.hear(Purpose::Claim, 80, -dollars(40), 40);
        assert_eq!((cage.held().lost, cage.held().riding), (lost, Cents::ZERO));
    }
}

#[test]
fn bets_that_ride_into_a_new_day_count_against_that_day() {
    for (paid, lost) in [(0, dollars(40)), (80, -dollars(40))] {
        let mut cage = Cage::stocked();
        cage.hear(Purpose::CashOut, 0, dollars(45), 40);
        cage.run(Command::TurnDay { day: Day::default().next() }).unwrap();
        assert_eq!(cage.held().lost, dollars(40));
        cage.hear(Purpose::Claim, paid, lost, 40);
        assert_eq!(cage.held().lost, lost);
    }
}

#[test]
fn a_recount_names_the_count_that_it_replaces() {
    let mut cage = Cage::stocked();
    cage.miscount();
    let orders =
        [recount(2, 20, 200), recount(1, 20, 190), recount(1, 20, 190), recount(1, 190, 195)];
    let stale = Some(Objection::NoSuchCount);
    assert_eq!(orders.map(|order| cage.order(order)), [stale, None, stale, None]);
    assert_eq!((cage.till.cash, cage.till.over_short), (dollars(295), -dollars(5)));
}

#[test]
fn version_1_keeps_no_count_and_records_no_recount_or_drawer() {
    let mut cage = Cage::stocked_under(Version::FIRST);
    cage.miscount();
    assert_eq!(cage.latest_counts, []);
    let balanced = cage.task(Task::BalanceDrawer { opening: dollars(1), counted: dollars(1) });
    for rejection in [cage.outcome(&recount(1, 20, 200)).unwrap_err(), balanced.unwrap_err()] {
        assert!(rejection.to_string().contains("`boxman upgrade`"), "{rejection}");
    }
}

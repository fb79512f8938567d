//! What two people can do about the days: close one without a table, and go back from a wrong date.

use super::*;
use crate::orders::TurnBack;

fn day(number: u32) -> Day {
    Day::new(number).unwrap()
}

fn without(number: u32) -> CageOrder {
    CageOrder::CloseWithout {
        day: day(number),
        tables: vec![LogName::table(1)],
        reason: "halted".into(),
    }
}

fn back_to(number: u32) -> Command {
    let [asked_by, approved_by] = ["ann", "bo"].map(|login| login.parse().unwrap());
    let approval = Approval { number: 9, asked_by, approved_by };
    Command::TurnBack { turn_back: TurnBack { approval, day: day(number), at: Moment(5) } }
}

impl Cage {
    /// Closes the first open day with these ends of the first table, or names it as outstanding `since`.
    fn close(&mut self, ends: &[u32], since: Option<u32>) -> bool {
        let (table, at, standing) = (LogName::table(1), Position::default(), Standing::default());
        let end = |&number| TableEnd { table: table.clone(), day: day(number), at, standing };
        let close = DayClose {
            day: self.open_from,
            cage: self.endings[0],
            settings: Settings::default(),
            tables: ends.iter().map(end).collect(),
            outstanding: Vec::from_iter(
                since.map(|it| Outstanding { table: table.clone(), since: day(it) }),
            ),
        };
        self.run(Command::CloseDay { close }).is_ok()
    }
}

#[test]
fn a_table_is_left_out_only_by_leave_and_then_brings_every_day_along() {
    let mut cage = Cage::stocked();
    cage.run(Command::TurnDay { day: day(5) }).unwrap();
    assert!(cage.close(&[0], None) && !cage.close(&[], Some(1)));
    let late = Some(Objection::NotWaitingToClose);
    assert_eq!([0, 5, 2].map(|it| cage.order(without(it))), [late, late, None]);
    for (ends, since, closes) in [
        (&[][..], None, false),
        (&[1], Some(1), false),
        (&[], Some(1), true),
        (&[], Some(2), false),
        (&[], Some(1), true),
        (&[], Some(1), false),
        (&[3], None, false),
        (&[1, 2, 3], None, true),
        (&[4], None, true),
    ] {
        assert_eq!(cage.close(ends, since), closes, "{}: {ends:?} {since:?}", cage.open_from);
    }
}

#[test]
fn going_back_leaves_the_days_as_if_none_had_turned_past_the_true_one() {
    // The days turn to 2, 4 and 400, and so many are closed.
    for (closed, to, open_from, endings) in [
        (0, 0, 0, &[][..]),
        (0, 4, 0, &[2, 4]),
        (0, 3, 0, &[2, 3]),
        (3, 7, 3, &[4, 7]),
        (9, 7, 7, &[]),
        (3, 500, 3, &[4, 400]),
    ] {
        let mut cage = Cage::stocked();
        assert!([2, 4, 400].iter().all(|&it| cage.run(Command::TurnDay { day: day(it) }).is_ok()));
        assert!((0..closed).all(|it| cage.close(&[it], None)));
        cage.run(back_to(to)).unwrap();
        let left = Vec::from_iter(cage.endings.iter().map(|it| it.next_day.get()));
        assert_eq!(
            (cage.day, cage.open_from, &left[..]),
            (day(to.min(400)), day(open_from), endings)
        );
        assert_eq!(cage.run(back_to(to)), Err(Rejection::AlreadyDone));
    }
}

#[test]
fn an_expired_voucher_comes_back_once_and_only_after_a_turn_back() {
    let mut cage = Cage::stocked();
    let voucher = cage.tagged(TAG).next().unwrap().clone();
    let back = || Command::Reinstate { vouchers: vec![voucher.clone()] };
    let mut unexpired = cage.clone();
    assert!(unexpired.run(back_to(0)).is_ok() && unexpired.run(back()).is_err());

    cage.run(Command::Expire { now: Moment(10) }).unwrap();
    assert!(cage.run(back()).is_err() && cage.run(back_to(0)).is_ok() && cage.run(back()).is_ok());
    assert_eq!((cage.liability(), cage.till.lapsed), (dollars(30), Cents::ZERO));
    cage.run(Command::Expire { now: Moment(10) }).unwrap();
    assert!(cage.run(back()).is_err());
}

#[test]
fn version_1_has_no_entry_for_either() {
    let cage = Cage::stocked_under(Version::FIRST);
    let none = Command::Reinstate { vouchers: Vec::new() };
    for decided in
        [cage.decide(&back_to(0)), cage.decide(&none), cage.outcome(&without(0)).map(|it| vec![it])]
    {
        assert!(matches!(decided, Err(Rejection::NeedsUpgrade(_))), "{decided:?}");
    }
}

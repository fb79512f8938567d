//! The cage with no services around it. Whole days are tested with the services, in `tests/system`.

mod days;
mod versions;

use super::*;
use crate::{
    Moment, Seat, Session,
    orders::{Approval, CageOrder},
    settings::Settings,
    table::{Purpose, Refusal, Standing},
};

const ACCOUNT: Account = Account(7);
const TAG: Hash = Hash([1; 32]);

fn dollars(dollars: u32) -> Cents {
    Cents::dollars(dollars)
}

fn attempt(table: usize, number: u64) -> Attempt {
    Attempt { table: LogName::table(table), session: Session(1), number }
}

impl Cage {
    /// An account with $100, and a voucher for $30 that expires at moment 10.
    fn stocked() -> Self {
        Self::stocked_under(Version::NEWEST)
    }

    fn stocked_under(version: Version) -> Self {
        let mut cage = Self { version, ..Self::default() };
        cage.task(Task::Open { account: ACCOUNT }).unwrap();
        cage.task(Task::Deposit { account: ACCOUNT, amount: dollars(100) }).unwrap();
        let (table, number, session) = (LogName::table(9), TransferNumber(1), Session(1));
        let (seat, purpose, amount) = (Seat::FIRST, Purpose::CashOut, dollars(30));
        let payout = Payout { table, number, session, seat, purpose, amount, patron: None };
        cage.run(Command::Receive { payout, tag: TAG, now: Moment(0), expires: Moment(10) })
            .unwrap();
        cage
    }

    fn run(&mut self, command: Command) -> Result<Option<Objection>, Rejection> {
        let events = self.decide(&command)?;
        self.apply(&command, &events, Position::default()).unwrap();
        Ok(Event::objection(&events))
    }

    fn task(&mut self, task: Task) -> Result<Option<Objection>, Rejection> {
        let (request, pin) = (self.done.len() as u64, Some(Pin { is_right: true, tries: 3 }));
        self.run(Command::Serve { request, task, pin, now: Moment(0) })
    }

    fn ask(
        &mut self,
        attempt: Attempt,
        amount: u32,
        is_right: bool,
    ) -> Result<Option<Objection>, Rejection> {
        let pin = Pin { is_right, tries: 3 };
        self.run(Command::Draw { attempt, account: ACCOUNT, amount: dollars(amount), pin })
    }

    fn settle(&mut self, rejected: Option<Refusal>) {
        let (table, number) = self.open.keys().next().unwrap().clone();
        self.run(Command::Finish { table, number, rejected }).unwrap();
    }

    fn order(&mut self, order: CageOrder) -> Option<Objection> {
        let [asked_by, approved_by] = ["ann", "bo"].map(|login| login.parse().unwrap());
        let approval = Approval { number: self.last_approval + 1, asked_by, approved_by };
        self.run(Command::Obey { approval, order }).unwrap()
    }

    fn held(&self) -> &Holding {
        &self.accounts[&ACCOUNT]
    }
}

#[test]
fn wrong_pins_in_a_row_lock_an_account_until_it_has_a_new_one() {
    use Objection::{Locked, WrongPin};
    let mut cage = Cage::stocked();
    let answers = (1..).zip([false, false, true, false, false, false, true]);
    let answers: Vec<_> = answers
        .map(|(number, is_right)| cage.ask(attempt(1, number), 0, is_right).unwrap())
        .collect();
    let wrong = Some(WrongPin);
    assert_eq!(answers, [wrong, wrong, None, wrong, wrong, Some(Locked), Some(Locked)]);
    assert_eq!(
        cage.task(Task::Withdraw { account: ACCOUNT, amount: dollars(1) }),
        Ok(Some(Locked))
    );
    cage.task(Task::ResetPin { account: ACCOUNT }).unwrap();
    assert_eq!(cage.ask(attempt(1, 8), 0, true), Ok(None));
}

#[test]
fn a_draw_happens_once_and_comes_back_if_the_table_rejects_it() {
    let mut cage = Cage::stocked();
    assert_eq!(cage.ask(attempt(1, 1), 101, true), Ok(Some(Objection::InsufficientFunds)));
    cage.ask(attempt(1, 2), 60, true).unwrap();
    assert_eq!(cage.ask(attempt(1, 2), 60, true), Err(Rejection::AlreadyDone));
    assert_eq!(cage.ask(attempt(2, 1), 0, true), Ok(Some(Objection::InUse)));
    cage.settle(Some(Refusal::Tilted));
    assert_eq!(cage.ask(attempt(1, 2), 60, true), Err(Rejection::AlreadyDone));
    assert_eq!((cage.held().balance, cage.ask(attempt(2, 2), 10, true)), (dollars(100), Ok(None)));
    cage.settle(None);
    assert_eq!(
        (cage.held().balance, cage.ask(attempt(1, 3), 0, true)),
        (dollars(90), Ok(Some(Objection::InUse)))
    );
}

#[test]
fn a_late_copy_of_what_was_refused_moves_nothing() {
    let mut cage = Cage::stocked();
    let (pin, now) = (Pin { is_right: true, tries: 3 }, Moment(0));
    let task = Task::Withdraw { account: ACCOUNT, amount: dollars(150) };
    let commands = [
        Command::Redeem { attempt: attempt(1, 1), tag: TAG, now },
        Command::Redeem { attempt: attempt(2, 1), tag: TAG, now },
        Command::Draw { attempt: attempt(1, 1), account: ACCOUNT, amount: dollars(150), pin },
        Command::Serve { request: 99, task, pin: Some(pin), now },
    ];
    let short = Ok(Some(Objection::InsufficientFunds));
    let answers = commands.clone().map(|command| cage.run(command));
    assert_eq!(answers, [Ok(None), Ok(Some(Objection::InUse)), short.clone(), short]);
    cage.settle(Some(Refusal::Paused));
    cage.task(Task::Deposit { account: ACCOUNT, amount: dollars(200) }).unwrap();
    for command in commands {
        assert_eq!(cage.run(command), Err(Rejection::AlreadyDone));
    }
    assert_eq!(cage.tried_voucher(&attempt(1, 1), TAG).unwrap().rejected, Some(Refusal::Paused));
}

#[test]
fn a_late_copy_of_any_task_that_was_refused_does_nothing() {
    let (mut cage, account) = (Cage::stocked(), Account(8));
    let count =
        Task::Count { table: LogName::table(1), number: TransferNumber(1), counted: vec![] };
    let refused = [
        (Task::ResetPin { account }, Objection::NoSuchAccount),
        (Task::LimitLoss { account, limit: None }, Objection::NoSuchAccount),
        (Task::Exclude { account, until: Day::LAST }, Objection::NoSuchAccount),
        (Task::Erase { account: ACCOUNT }, Objection::NotEmpty),
        (Task::Reprint { tag: Hash([2; 32]) }, Objection::NotOutstanding),
        (count, Objection::NoSuchDrop),
    ];
    let mut sent = Vec::new();
    for (request, (task, objection)) in (100..).zip(refused) {
        let command = Command::Serve { request, task, pin: None, now: Moment(0) };
        assert_eq!(cage.run(command.clone()), Ok(Some(objection)));
        sent.push(command);
    }
    cage.task(Task::Open { account }).unwrap();
    cage.task(Task::Withdraw { account: ACCOUNT, amount: dollars(100) }).unwrap();
    for command in sent {
        assert_eq!(cage.run(command), Err(Rejection::AlreadyDone));
    }
}

#[test]
fn a_wrong_pin_counts_once_however_often_it_is_sent() {
    let mut cage = Cage::stocked();
    assert_eq!(cage.ask(attempt(1, 1), 0, false), Ok(Some(Objection::WrongPin)));
    for is_right in [false, false, true] {
        assert_eq!(cage.ask(attempt(1, 1), 0, is_right), Err(Rejection::AlreadyDone));
    }
    assert_eq!(cage.held().wrong_pins, 1);
}

#[test]
fn a_limit_tightens_at_once_and_loosens_tomorrow() {
    let mut cage = Cage::stocked();
    for (limit, today) in [(Some(50), 50), (Some(80), 50), (Some(20), 20), (None, 20)] {
        cage.task(Task::LimitLoss { account: ACCOUNT, limit: limit.map(dollars) }).unwrap();
        assert_eq!(cage.held().limits.loss_today, Some(dollars(today)));
    }
    cage.run(Command::TurnDay { day: Day::default().next() }).unwrap();
    assert_eq!(cage.held().limits.loss_today, None);
}

#[test]
fn an_exclusion_cannot_be_shortened_or_erased_but_the_money_can_leave() {
    let (mut cage, day) = (Cage::stocked(), |day| Day::new(day).unwrap());
    cage.task(Task::Exclude { account: ACCOUNT, until: day(5) }).unwrap();
    assert!(cage.task(Task::Exclude { account: ACCOUNT, until: day(4) }).is_err());
    let deposit = Task::Deposit { account: ACCOUNT, amount: dollars(1) };
    assert_eq!(cage.task(deposit), Ok(Some(Objection::Excluded)));
    assert_eq!(cage.task(Task::Withdraw { account: ACCOUNT, amount: dollars(100) }), Ok(None));
    assert_eq!(cage.task(Task::Erase { account: ACCOUNT }), Ok(Some(Objection::Excluded)));
    for (today, objection) in [(4, Some(Objection::Excluded)), (5, None)] {
        cage.run(Command::TurnDay { day: day(today) }).unwrap();
        assert_eq!(cage.ask(attempt(1, today.into()), 0, true), Ok(objection));
    }
}

#[test]
fn a_request_number_stands_for_one_task() {
    let mut cage = Cage::stocked();
    let deposit = |amount| {
        let task = Task::Deposit { account: ACCOUNT, amount: dollars(amount) };
        Command::Serve { request: 99, task, pin: None, now: Moment(0) }
    };
    let answers = [5, 5, 6].map(|amount| cage.run(deposit(amount)));
    assert_eq!(answers, [Ok(None), Err(Rejection::AlreadyDone), Err(Rejection::RequestReused(99))]);
    assert_eq!(cage.held().balance, dollars(105));
}

#[test]
fn a_voucher_on_its_way_to_a_seat_cannot_be_cashed_voided_or_swept_up() {
    let mut cage = Cage::stocked();
    let void = || CageOrder::VoidVoucher { serial: 1, reason: "stolen".into() };
    cage.run(Command::Redeem { attempt: attempt(1, 1), tag: TAG, now: Moment(9) }).unwrap();
    assert_eq!(
        cage.task(Task::CashVoucher { tag: TAG, account: None }),
        Ok(Some(Objection::InUse))
    );
    assert_eq!(
        (cage.order(void()), cage.last_declined),
        (Some(Objection::InUse), Some(Objection::InUse))
    );
    assert_eq!(cage.run(Command::Expire { now: Moment(10) }), Err(Rejection::AlreadyDone));
    cage.settle(Some(Refusal::NotSeated));
    assert_eq!(cage.run(Command::Expire { now: Moment(9) }), Err(Rejection::AlreadyDone));
    cage.run(Command::Expire { now: Moment(10) }).unwrap();
    assert_eq!(
        (cage.order(void()), cage.till.lapsed),
        (Some(Objection::NotOutstanding), dollars(30))
    );
}

#[test]
fn a_correction_cannot_overdraw_an_account() {
    let mut cage = Cage::stocked();
    let take = |amount| CageOrder::Correct {
        account: Some(ACCOUNT),
        amount: -dollars(amount),
        reason: "keyed twice".into(),
    };
    assert_eq!(
        [101, 40].map(|amount| cage.order(take(amount))),
        [Some(Objection::InsufficientFunds), None]
    );
    assert_eq!((cage.held().balance, cage.till.corrections), (dollars(60), -dollars(40)));
}

#[test]
fn days_close_in_order_once_with_the_cages_own_figures_and_every_table() {
    let (mut cage, day) = (Cage::stocked(), |day| Day::new(day).unwrap());
    cage.run(Command::TurnDay { day: day(2) }).unwrap();
    let ending = cage.endings[0];
    let mut close = |number, cage_end, ends: &[(usize, u32)]| {
        let end = |&(table, number): &(usize, u32)| TableEnd {
            table: LogName::table(table),
            day: day(number),
            at: Position::default(),
            standing: Standing::default(),
        };
        let tables = ends.iter().map(end).collect();
        let close = DayClose {
            outstanding: Vec::new(),
            day: day(number),
            cage: cage_end,
            settings: Settings::default(),
            tables,
        };
        cage.run(Command::CloseDay { close }).map(drop).map_err(|rejection| rejection.to_string())
    };
    let misstated = Ending { balances: Balances::default(), ..ending };
    for (answer, expected) in [
        (close(1, ending, &[]), "an earlier day"),
        (close(0, misstated, &[]), "the books and the cage differ"),
        (close(0, ending, &[(1, 0)]), ""),
        (close(0, ending, &[(1, 0)]), "this has been recorded"),
        (close(1, ending, &[(2, 1)]), "a table is missing"),
        (close(1, ending, &[(1, 0), (1, 1)]), "a table's days"),
        (close(1, ending, &[(1, 1), (2, 0), (2, 1)]), ""),
        (close(2, ending, &[(1, 2), (2, 2)]), "the day has not ended"),
    ] {
        let said = answer.err().unwrap_or_default();
        assert!(
            said.starts_with(expected) && said.is_empty() == expected.is_empty(),
            "{said}, not {expected}"
        );
    }
}

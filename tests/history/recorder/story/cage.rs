//! Accounting's log: accounts, vouchers, the drop, and orders from two managers.

use boxman_engine::{
    Account, Cents, Hash, LogName, Session, TransferNumber,
    cage::{self, Attempt, Command, Event, Objection, Payout, Pin, Task},
    orders::{Approval, CageOrder},
    table::{self, Action, Purpose, Refusal},
};

use crate::{
    cabinet::{Cabinet, bet, seat},
    stage::{Stage, name, state},
};

const FIRST: Account = Account(100_000_001);
const SECOND: Account = Account(100_000_002);
const NOBODY: Account = Account(100_000_003);

fn objects(events: Vec<Event>, objection: Objection) {
    assert_eq!(Event::objection(&events), Some(objection));
}

fn attempt(cabinet: &Cabinet<'_>, session: Session) -> Attempt {
    Attempt { table: cabinet.table.name().clone(), session, number: cabinet.stage.venue.request() }
}

/// Two days pass in the course of it.
pub fn work(stage: &Stage<'_>) {
    let cabinet = stage.cabinet(3);
    accounts(&cabinet);
    drops(stage);
    mistakes(stage);
    vouchers(&cabinet);
}

fn accounts(cabinet: &Cabinet<'_>) {
    let (stage, dollars) = (cabinet.stage, Cents::dollars);
    let draw = |session, account, amount, is_right| {
        let (attempt, pin) = (attempt(cabinet, session), Pin { is_right, tries: 2 });
        stage.account("terminal", Command::Draw { attempt, account, amount: dollars(amount), pin })
    };
    for account in [FIRST, SECOND] {
        stage.serve(Task::Open { account });
        stage.serve(Task::Deposit { account, amount: dollars(500) });
    }
    let stray = Task::Deposit { account: NOBODY, amount: dollars(5) };
    objects(stage.serve(stray), Objection::NoSuchAccount);

    let [player, other] = [1, 2].map(|seat| cabinet.sit(seat, 0));
    objects(draw(player, FIRST, 501, true), Objection::InsufficientFunds);
    draw(player, FIRST, 200, true);
    objects(draw(other, FIRST, 10, true), Objection::InUse);
    draw(player, SECOND, 10, true);
    cabinet.act(player, bet("field", 15));
    cabinet.roll(3, 4);
    stage.serve(Task::LimitLoss { account: FIRST, limit: Some(dollars(20)) });
    cabinet.refuses(player, bet("field", 10), Refusal::LossLimit);
    stage.serve(Task::Exclude { account: FIRST, until: "2027-01-01".parse().unwrap() });
    cabinet.refuses(player, bet("field", 10), Refusal::Excluded);
    objects(stage.serve(Task::Erase { account: FIRST }), Objection::NotEmpty);
    cabinet.act(player, Action::CashOut);
    objects(draw(other, FIRST, 10, true), Objection::Excluded);

    objects(draw(other, SECOND, 10, false), Objection::WrongPin);
    objects(draw(other, SECOND, 10, false), Objection::Locked);
    stage.serve(Task::ResetPin { account: SECOND });
    stage.serve(Task::Withdraw { account: SECOND, amount: dollars(500) });
    stage.serve(Task::Erase { account: SECOND });
    cabinet.act(other, Action::Leave);
    // The player has gone by the time that the money comes.
    draw(other, SECOND, 0, true);
}

/// One is counted, and is short. The other stays in the count room.
fn drops(stage: &Stage<'_>) {
    stage.cabinet(1).attend(table::Command::PullDrop { number: 1 });
    let cage::Drop { table, number, metered } = state(&stage.cage).drops.pop_first().unwrap().1;
    let mut counted = metered;
    counted[0] -= Cents::dollars(100);
    let count = Task::Count { table, number, counted };
    stage.serve(count.clone());
    objects(stage.serve(count), Objection::NoSuchDrop);
    stage.cabinet(4).attend(table::Command::PullDrop { number: 1 });
}

fn mistakes(stage: &Stage<'_>) {
    let rejects = |command, expected| stage.rejects(&stage.cage, command, expected);
    let (table, far, now) = (LogName::table(2), TransferNumber(99), stage.now());
    let serve =
        |request, account| Command::Serve { request, task: Task::Open { account }, pin: None, now };
    let first = state(&stage.cage).done[0].request;
    rejects(serve(first, FIRST), "AlreadyDone");
    rejects(serve(first, NOBODY), "RequestReused");
    rejects(serve(u64::MAX, FIRST), "Unusable");
    rejects(Command::Finish { table: table.clone(), number: far, rejected: None }, "NeverReserved");

    let patron =
        table::Patron { account: NOBODY, loss_limit: None, lost: Cents::ZERO, is_excluded: false };
    let receive = |number| {
        let payout = Payout {
            table: table.clone(),
            number,
            session: Session(1),
            seat: seat(1),
            purpose: Purpose::CashOut,
            amount: Cents::dollars(1),
            patron: Some(patron),
        };
        Command::Receive { payout, tag: Hash::default(), now, expires: now }
    };
    rejects(receive(far), "Gap");
    rejects(receive(TransferNumber(1)), "Objected(NoSuchAccount)");
    let approval = Approval { number: 999, asked_by: name("ada"), approved_by: name("ada") };
    let order = CageOrder::VoidVoucher { serial: 1, reason: "Alone".into() };
    rejects(Command::Obey { approval, order }, "OnePerson");
}

fn vouchers(cabinet: &Cabinet<'_>) {
    let stage = cabinet.stage;
    let cash_out = |session| {
        cabinet.act(session, Action::CashOut);
        cabinet.voucher(session, Purpose::CashOut).1
    };
    let redeem = |session, tag| {
        let attempt = attempt(cabinet, session);
        stage.account("terminal", Command::Redeem { attempt, tag, now: stage.now() })
    };
    let correct = |account, dollars: i64| {
        let (amount, reason) = (Cents::new(dollars * 100).unwrap(), "A dispute".into());
        stage.order_cage(CageOrder::Correct { account, amount, reason })
    };

    let (tag, player) = (cash_out(cabinet.sit(1, 60)), cabinet.sit(2, 0));
    stage.serve(Task::Reprint { tag });
    redeem(player, tag);
    objects(redeem(player, tag), Objection::NotOutstanding);
    stage.serve(Task::CashVoucher { tag: cash_out(player), account: Some(FIRST) });
    cash_out(cabinet.sit(1, 35));
    let (serial, reason) = (state(&stage.cage).last_serial, "Reported stolen".into());
    stage.staff("floor", stage.order_cage(CageOrder::VoidVoucher { serial, reason }));
    stage.staff("floor", correct(Some(FIRST), 12));

    // The day turns between this order and its answer, so that a state entry shows it waiting.
    let (tag, declined) = (cash_out(cabinet.sit(1, 15)), correct(None, 20_000_000));
    stage.venue.next_day();
    stage.staff("floor", declined);
    stage.staff("floor", correct(None, -3));
    let player = cabinet.sit(1, 100);
    objects(redeem(player, tag), Objection::Expired);
    stage.account("accounting", Command::Expire { now: stage.now() });
    cabinet.act(player, bet("field", 10));
    cabinet.roll(5, 6);
    cash_out(player);
    stage.venue.next_day();
}

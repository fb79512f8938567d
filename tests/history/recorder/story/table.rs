//! A table's log: each button and refusal, bills, handpays, and changes under play.

use std::sync::Arc;

use boxman_engine::{
    Cents, Position, Round, Session, Signature, Spot, TransferNumber,
    dome::Outcome,
    orders::{Approval, TableOrder},
    rules::Rules,
    settings::{Lockup, Settings},
    table::{Action, CloseCause, Command, Mode, Refusal::*, Request, Status, Switch},
};

use crate::{
    cabinet::{Cabinet, bet, dice, seat},
    stage::name,
};

fn take(spot: &str, dollars: Option<u32>) -> Action {
    Action::Take { spot: spot.parse().unwrap(), amount: dollars.map(Cents::dollars) }
}

pub fn play(cabinet: &Cabinet<'_>) {
    let players = [cabinet.sit(1, 20_000), cabinet.sit(2, 0)];
    come_out(cabinet, players);
    buttons(cabinet, players);
    repeats(cabinet, players[0]);
    stoppages(cabinet, players[0]);
    bills(cabinet, players[0]);
    handpays(cabinet, players[0]);
    changes(cabinet, players[0]);
    departures(cabinet, players);
}

fn come_out(cabinet: &Cabinet<'_>, [shooter, other]: [Session; 2]) {
    cabinet.rejects(Command::Sit { seat: seat(1), occupant: 0 }, "Refused(seat_taken)");
    cabinet.rejects(Command::Sit { seat: seat(7), occupant: 0 }, "Refused(no_such_seat)");
    for (action, reason) in [
        (bet("small", 5), NotOffered),
        (bet("pass", 0), BadAmount),
        (bet("come", 10), WrongPhase),
        (bet("pass", 1), BelowMinimum),
        (bet("pass", 6000), AboveMaximum),
        (take("field", None), NoSuchBet),
        (Action::Undo, NothingToDo),
        (Action::Roll, NoAction),
        (Action::Leave, CashOutFirst),
    ] {
        cabinet.refuses(shooter, action, reason);
    }
    cabinet.refuses(other, bet("pass", 10), InsufficientCredit);
    let early = Request { round: Round(9), ..cabinet.request(shooter, bet("pass", 10)) };
    assert_eq!(cabinet.send(early), Some(WrongRound));

    cabinet.act(other, Action::BuyIn { amount: Cents::dollars(500) });
    cabinet.act(other, bet("dont-pass", 10));
    cabinet.act(shooter, bet("pass", 10));
    cabinet.refuses(shooter, Action::SetMode { spot: Spot::Pass, mode: Mode::Off }, NotSwitchable);
    cabinet.act(shooter, Action::Roll);
    cabinet.close(CloseCause::Shooter);
    cabinet.refuses(other, bet("field", 10), BetsClosed);
    cabinet.land(dice(2, 2));
}

fn buttons(cabinet: &Cabinet<'_>, [shooter, other]: [Session; 2]) {
    cabinet.refuses(shooter, take("pass", None), Contract);
    cabinet.refuses(other, bet("pass-odds", 10), NoFlatBet);
    let mode = |mode| Action::SetMode { spot: "place-6".parse().unwrap(), mode };
    for action in [
        bet("place-6", 12),
        bet("place-8", 3000),
        Action::Double,
        Action::Undo,
        take("place-8", Some(2988)),
        Action::Clear,
        Action::Undo,
        mode(Mode::Off),
        mode(Mode::Auto),
        mode(Mode::On),
        Action::SetSwitch { switch: Switch::Numbers, on: true },
        Action::SetSwitch { switch: Switch::ComeOdds, on: false },
        bet("come", 10),
        bet("any-7", 1),
    ] {
        cabinet.act(shooter, action);
    }
    cabinet.act(other, Action::Roll);
    cabinet.close(CloseCause::Timer);
    cabinet.land(dice(1, 5));

    cabinet.act(shooter, bet("come-odds-6", 10));
    cabinet.act(shooter, Action::Repeat);
    [shooter, other].into_iter().for_each(|player| cabinet.act(player, Action::Roll));
    cabinet.close(CloseCause::AllPressed);
    cabinet.land(dice(1, 3));
    // On the come-out, the odds are off and are handed back.
    cabinet.roll(3, 4);
}

fn repeats(cabinet: &Cabinet<'_>, session: Session) {
    let request = cabinet.request(session, bet("field", 10));
    cabinet.send(request);
    for (request, expected) in [
        (request, "AlreadyDone"),
        (Request { action: Action::Clear, ..request }, "SequenceReused"),
        (Request { sequence: 0, ..request }, "SequencePassed"),
        (Request { session: Session(99), ..request }, "NotSeated"),
    ] {
        cabinet.rejects(Command::Play { request }, expected);
    }
    let (number, amount) = (TransferNumber(9), Cents::dollars(1));
    let early = Command::TransferIn { number, session, amount, patron: None };
    cabinet.rejects(early, "TransferOutOfOrder");
    let outcome = Outcome { entry: Position::default(), dice: None, signature: Signature([0; 64]) };
    cabinet.rejects(Command::Settle { round: request.round, outcome }, "NotClosed");
    cabinet.act(session, Action::Clear);
}

fn stoppages(cabinet: &Cabinet<'_>, player: Session) {
    let (seat, reason) = (seat(1), || "A drink was spilt".to_owned());
    let status = |status| Command::SetStatus { status };
    for (stop, refusal, resume) in [
        (Command::Tilt { reason: reason() }, Tilted, Command::ClearTilt),
        (Command::TiltSeat { seat, reason: reason() }, SeatTilted, Command::ClearSeatTilt { seat }),
        (status(Status::Paused), Paused, status(Status::Open)),
        (status(Status::Closing), Closed, status(Status::Open)),
    ] {
        cabinet.attend(stop);
        cabinet.refuses(player, bet("field", 10), refusal);
        cabinet.act(player, Action::CallAttendant { on: true });
        cabinet.attend(Command::AnswerCall { seat });
        cabinet.attend(resume);
    }
}

fn bills(cabinet: &Cabinet<'_>, player: Session) {
    let amount = Cents::dollars(20);
    let offer = |place, number| Command::OfferBill { seat: seat(place), number, amount };
    let end = |number, stacked| Command::EndBill { seat: seat(1), number, stacked };
    cabinet.does("terminal", offer(1, 1));
    cabinet.refuses(player, Action::CashOut, BillInEscrow);
    cabinet.rejects(offer(1, 2), "WrongBill");
    cabinet.does("terminal", end(1, false));
    cabinet.rejects(end(1, true), "BillEnded");
    for command in [offer(1, 2), end(2, true), offer(5, 1)] {
        cabinet.does("terminal", command);
    }
}

fn handpays(cabinet: &Cabinet<'_>, player: Session) {
    let usual = Settings::default().lockup;
    for (number, lockup) in [(1, Lockup { by_bet: true, ..usual.clone() }), (2, usual)] {
        cabinet.does("wagering", Command::SetLockup { lockup });
        cabinet.act(player, bet("twelve", 100));
        cabinet.act(player, bet("horn", 4));
        cabinet.roll(6, 6);
        cabinet.refuses(player, bet("field", 10), Handpay);
        let pay = Command::PayHandpay { number, to_credit: number == 2 };
        cabinet.attend(pay.clone());
        cabinet.rejects(pay, "NoSuchHandpay");
    }
}

fn changes(cabinet: &Cabinet<'_>, player: Session) {
    let approval = Approval { number: 999, asked_by: name("ada"), approved_by: name("ada") };
    cabinet.rejects(Command::Obey { approval, order: TableOrder::VoidAndClose }, "OnePerson");
    let rules = Arc::new(Rules::built_in("classic-casino").unwrap());
    cabinet.act(player, bet("pass", 10));
    cabinet.roll(4, 5);
    cabinet.order(TableOrder::ChangeRules { rules, voids: false });
    cabinet.refuses(player, bet("field", 10), ChangingRules);
    cabinet.roll(2, 5);
    cabinet.does("wagering", Command::CompleteChange);

    cabinet.act(player, bet("pass", 10));
    cabinet.act(player, bet("lay-10", 41));
    cabinet.roll(4, 4);
    cabinet.order(TableOrder::VoidAndClose);
    cabinet.does("wagering", Command::CompleteChange);
    cabinet.attend(Command::SetStatus { status: Status::Open });
}

fn departures(cabinet: &Cabinet<'_>, [first, second]: [Session; 2]) {
    cabinet.act(first, bet("pass", 10));
    cabinet.roll(5, 5);
    cabinet.attend(Command::CashOutFor { session: first, by_hand: false });
    cabinet.roll(4, 6);
    cabinet.act(second, bet("field", 10));
    cabinet.roll(2, 3);
    cabinet.attend(Command::CashOutFor { session: second, by_hand: true });
    cabinet.act(cabinet.sit(3, 0), Action::Leave);
    cabinet.does("wagering", Command::ResetPuck);
}

/// Sixty-four players leave contract bets behind, and then a seven takes them all.
pub fn crowd(cabinet: &Cabinet<'_>) {
    for throw in [11, 12, 13, 14, 15, 26, 36, 46] {
        let spot = if cabinet.state().point.is_none() { "pass" } else { "come" };
        let players = Vec::from_iter((1..=8).map(|seat| cabinet.sit(seat, 10)));
        players.iter().for_each(|&player| cabinet.act(player, bet(spot, 10)));
        cabinet.roll(throw / 10, throw % 10);
        players.iter().for_each(|&player| cabinet.act(player, Action::CashOut));
    }
    cabinet.rejects(Command::Sit { seat: seat(1), occupant: 0 }, "Refused(crowded)");
    cabinet.roll(3, 4);
}

//! A table and its dome, with the messages between them and the cage that the services would carry.

use boxman_engine::{
    Cents, Dice, Face, Hash, Moment, Seat, Session,
    cage::{self, Payout},
    dome::{self, Close, Dome, Outcome, Source},
    floor::{self, Change},
    orders::TableOrder,
    table::{Action, CloseCause, Command, Event, Purpose, Refusal, Request, Table},
};
use boxman_ledger::{Log, Mode, SecretName};

use crate::stage::{DAY, Stage, record, state};

/// A voucher of this much lasts a century, so that no test meets its end. Any other lasts a day.
pub const KEEPSAKE: Cents = Cents::dollars(77);

pub fn seat(number: u8) -> Seat {
    Seat::new(number).unwrap()
}

pub fn dice(first: u8, second: u8) -> Dice {
    Dice { first: Face::new(first).unwrap(), second: Face::new(second).unwrap() }
}

pub fn bet(spot: &str, dollars: u32) -> Action {
    Action::Bet { spot: spot.parse().unwrap(), amount: Cents::dollars(dollars) }
}

pub struct Cabinet<'a> {
    pub stage: &'a Stage<'a>,
    pub table: Log<Table>,
    pub dome: Log<Dome>,
}

impl Cabinet<'_> {
    pub fn state(&self) -> Table {
        state(&self.table)
    }

    /// Records a command in the table, and accounting's answer to each transfer in it.
    pub fn does(&self, actor: &str, command: Command) -> Vec<Event> {
        let events = record(&self.table, actor, &command);
        for answer in events.iter().filter_map(|event| self.answer(event)) {
            self.stage.account("accounting", answer);
        }
        events
    }

    fn answer(&self, event: &Event) -> Option<cage::Command> {
        let (table, now) = (self.table.name().clone(), self.stage.now());
        Some(match *event {
            Event::TransferApplied { number, .. } => {
                cage::Command::Finish { table, number, rejected: None }
            }
            Event::TransferRejected { number, reason, .. } => {
                cage::Command::Finish { table, number, rejected: Some(reason) }
            }
            Event::TransferredOut { number, session, seat, purpose, amount, patron } => {
                let payout = Payout { table, number, session, seat, purpose, amount, patron };
                let expires = Moment(now.0 + DAY * if amount == KEEPSAKE { 36_500 } else { 1 });
                cage::Command::Receive {
                    payout,
                    tag: self.voucher(session, purpose).1,
                    now,
                    expires,
                }
            }
            Event::DropPulled { number, ref metered } => {
                let drop = cage::Drop { table, number, metered: metered.clone() };
                cage::Command::ReceiveDrop { drop }
            }
            _ => return None,
        })
    }

    /// A voucher's validation number and tag, as accounting derives them. `served` checks that.
    pub fn voucher(&self, session: Session, purpose: Purpose) -> (String, Hash) {
        let secret = self.stage.ledger.keys().secret(SecretName::Vouchers).unwrap();
        let purpose = if purpose == Purpose::Claim { "claim" } else { "cash-out" };
        let digest = secret.tag(&format!("number/{}/{session}/{purpose}", self.table.name())).0;
        let fold = |number: u128, &byte| (number * 256 + u128::from(byte)) % 10_u128.pow(18);
        let number = format!("{:018}", digest.iter().fold(0, fold));
        (number.clone(), secret.tag(&format!("tag/{number}")))
    }

    pub fn attend(&self, command: Command) -> Vec<Event> {
        self.does("staff:ada", command)
    }

    pub fn rejects(&self, command: Command, expected: &str) {
        self.stage.rejects(&self.table, command, expected);
    }

    pub fn order(&self, order: TableOrder) {
        let change = Change::Table { table: self.table.name().clone(), order: order.clone() };
        let (proposal, approval) = self.stage.agree(change);
        self.does("floor", Command::Obey { approval, order });
        self.stage.staff("floor", floor::Command::Deliver { proposal, declined: None });
    }

    /// Seats a player, who buys in unless `dollars` is zero. Release 1's engine lets a live table
    /// take that too.
    pub fn sit(&self, number: u8, dollars: u32) -> Session {
        let occupant = self.stage.venue.request();
        self.does("terminal", Command::Sit { seat: seat(number), occupant });
        let session = self.state().last_session;
        if dollars > 0 {
            self.act(session, Action::BuyIn { amount: Cents::dollars(dollars) });
        }
        session
    }

    pub fn request(&self, session: Session, action: Action) -> Request {
        let table = self.state();
        Request { session, sequence: table.answers.latest(session) + 1, round: table.round, action }
    }

    pub fn send(&self, request: Request) -> Option<Refusal> {
        self.does("terminal", Command::Play { request }).iter().find_map(Event::refusal)
    }

    pub fn attempt(&self, session: Session, action: Action) -> Option<Refusal> {
        self.send(self.request(session, action))
    }

    pub fn act(&self, session: Session, action: Action) {
        assert_eq!(self.attempt(session, action), None, "{action:?}");
    }

    pub fn refuses(&self, session: Session, action: Action, reason: Refusal) {
        assert_eq!(self.attempt(session, action), Some(reason), "{action:?}");
    }

    pub fn tell_dome(&self, command: dome::Command) -> Vec<dome::Event> {
        record(&self.dome, "dice", &command)
    }

    /// Closes the bets and asks the dome.
    pub fn close(&self, cause: CloseCause) -> Close {
        self.does("wagering", Command::CloseBets { cause });
        let Table { round, close, last_outcome, .. } = self.state();
        let (entry, previous) = (close.unwrap().hash, last_outcome.map(|it| it.hash));
        let close = Close { table: self.table.name().clone(), round, entry, previous };
        self.tell_dome(dome::Command::Request { close: close.clone() });
        close
    }

    /// Takes the dome's latest outcome to the table.
    pub fn settle(&self) {
        let dome::Ended { close, entry, dice } = state(&self.dome).last.unwrap();
        let signature = self.stage.domes.key().sign(&dome::statement(entry, close.entry, dice));
        let outcome = Outcome { entry, dice, signature };
        self.does("dice", Command::Settle { round: close.round, outcome });
    }

    /// The story's dice are not random, so they can set off the bias alarm.
    pub fn clear_dome(&self) {
        if !state(&self.dome).tilts.is_empty() {
            record(&self.dome, "staff:ada", &dome::Command::Clear { reason: "Inspected".into() });
        }
    }

    pub fn land_from(&self, source: Source, dice: Dice) {
        self.tell_dome(dome::Command::Land { round: self.state().round, dice, source });
        self.settle();
        self.clear_dome();
    }

    pub fn land(&self, dice: Dice) {
        let is_live = self.stage.ledger.mode() == Mode::Live;
        self.land_from(if is_live { Source::Software } else { Source::Scripted }, dice);
    }

    pub fn roll(&self, first: u8, second: u8) {
        self.close(CloseCause::Called);
        self.land(dice(first, second));
    }
}

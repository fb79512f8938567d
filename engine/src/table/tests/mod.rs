//! A table with no services around it, for the tests in this folder.

mod properties;
mod rounds;

use super::*;
use crate::{Face, Signature, Spot, dome::Outcome};

/// A table and everything it has recorded.
#[derive(Clone)]
struct Bench {
    table: Table,
    log: Vec<(Command, Vec<Event>)>,
}

impl Bench {
    fn new(rules: Rules) -> Self {
        let table = Table::new(Arc::new(rules), Seat::LAST, LogName::dome(1), PublicKey::default());
        Self { table, log: Vec::new() }
    }

    /// Seats 1 to `players` of a built-in game, with $1,000 each.
    fn seating(game: &str, players: u8) -> Self {
        let mut bench = Self::new(Rules::built_in(game).unwrap());
        for number in 1..=players {
            bench.act(number, Action::BuyIn { amount: Cents::dollars(1000) });
        }
        bench
    }

    fn run(&mut self, command: Command) -> Result<Vec<Event>, Rejection> {
        let events = self.table.decide(&command)?;
        self.table.apply(&command, &events, position(self.log.len())).unwrap();
        self.log.push((command, events.clone()));
        Ok(events)
    }

    /// The next request of whoever is in a seat, seating somebody if need be.
    fn request(&mut self, number: u8, action: Action) -> Request {
        let seat = Seat::new(number).unwrap();
        if self.table.occupant(seat).is_none() {
            self.run(Command::Sit { seat, occupant: 0 }).unwrap();
        }
        let (session, _) = self.table.occupant(seat).unwrap();
        Request {
            session,
            sequence: self.table.answers.latest(session) + 1,
            round: self.table.round,
            action,
        }
    }

    fn send(&mut self, request: Request) -> Result<Option<Refusal>, Rejection> {
        self.run(Command::Play { request })?;
        Ok(self.table.answers.to(request).unwrap().refusal())
    }

    fn act(&mut self, seat: u8, action: Action) -> Option<Refusal> {
        let request = self.request(seat, action);
        self.send(request).unwrap()
    }

    fn close(&mut self) -> Result<Vec<Event>, Rejection> {
        self.run(Command::CloseBets { cause: CloseCause::Called })
    }

    fn land(&mut self, dice: Option<Dice>) -> Result<Vec<Event>, Rejection> {
        let outcome = Outcome { entry: Position::default(), dice, signature: Signature([0; 64]) };
        self.run(Command::Settle { round: self.table.round, outcome })
    }

    fn roll(&mut self, first: u8, second: u8) -> Vec<Event> {
        self.close().unwrap();
        self.land(Some(dice(first, second))).unwrap()
    }

    fn player(&self, seat: u8) -> &Player {
        self.table.occupant(Seat::new(seat).unwrap()).unwrap().1
    }
}

fn position(index: usize) -> Position {
    Position { index: index as u64, ..Position::default() }
}

fn dice(first: u8, second: u8) -> Dice {
    Dice { first: Face::new(first).unwrap(), second: Face::new(second).unwrap() }
}

fn spot(name: &str) -> Spot {
    name.parse().unwrap()
}

fn bet(name: &str, dollars: u32) -> Action {
    Action::Bet { spot: spot(name), amount: Cents::dollars(dollars) }
}

//! What a script is played on, and the simplest such thing: the engine alone.

use std::sync::Arc;

use anyhow::Result;
use boxman_engine::{
    Cents, Dice, LogName, Machine, Number, Position, PublicKey, Seat, Session, Signature, Spot,
    dome::Outcome,
    rules::Rules,
    table::{Action, CloseCause, Command, Event, Refusal, Rejection, Request, Table},
};

/// The point, and one player's money.
#[derive(Default)]
pub struct Standing {
    pub point: Option<Number>,
    pub credit: Cents,
    pub bets: Vec<(Spot, Cents)>,
}

pub trait Cabinet {
    async fn sit(&mut self, seat: Seat) -> Result<Session>;
    /// Gives the command's events. A refusal is among them.
    async fn act(&mut self, session: Session, action: Action) -> Result<Vec<Event>>;
    async fn roll(&mut self, dice: Dice) -> Result<Result<Vec<Event>, Refusal>>;
    /// With no session, an empty seat.
    async fn standing(&mut self, session: Option<Session>) -> Result<Standing>;
}

/// A table with no ledger and no dome, so its positions, key and signatures are blank.
pub struct Direct(Table);

impl Direct {
    pub fn new(rules: Arc<Rules>) -> Self {
        Self(Table::new(rules, Seat::LAST, LogName::dome(1), PublicKey::default()))
    }

    fn execute(&mut self, command: &Command) -> Result<Vec<Event>> {
        let events = self.0.decide(command)?;
        self.0.apply(command, &events, Position::default())?;
        Ok(events)
    }
}

impl Cabinet for Direct {
    async fn sit(&mut self, seat: Seat) -> Result<Session> {
        self.execute(&Command::Sit { seat, occupant: 0 })?;
        Ok(self.0.last_session)
    }

    async fn act(&mut self, session: Session, action: Action) -> Result<Vec<Event>> {
        let request = Request {
            session,
            sequence: self.0.answers.latest(session) + 1,
            round: self.0.round,
            action,
        };
        self.execute(&Command::Play { request })
    }

    async fn roll(&mut self, dice: Dice) -> Result<Result<Vec<Event>, Refusal>> {
        let close = Command::CloseBets { cause: CloseCause::Called };
        if let Err(Rejection::Refused(refusal)) = self.0.decide(&close) {
            return Ok(Err(refusal));
        }
        self.execute(&close)?;
        let outcome =
            Outcome { entry: Position::default(), dice: Some(dice), signature: Signature([0; 64]) };
        self.execute(&Command::Settle { round: self.0.round, outcome }).map(Ok)
    }

    async fn standing(&mut self, session: Option<Session>) -> Result<Standing> {
        let mut standing = Standing { point: self.0.point, ..Standing::default() };
        if let Some(player) = session.and_then(|session| self.0.players.get(&session)) {
            standing.credit = player.credit;
            standing.bets =
                player.stacks.iter().map(|(&spot, stack)| (spot, stack.stake)).collect();
        }
        Ok(standing)
    }
}

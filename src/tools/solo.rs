//! The engine's table with no ledger and no dome, so its positions, key and signatures are blank.

use std::{ops::Deref, sync::Arc};

use anyhow::Result;
use boxman_engine::{
    Dice, Face, LogName, Machine, Position, PublicKey, Seat, Session, Signature,
    dome::Outcome,
    rules::Rules,
    table::{Action, CloseCause, Command, Event, Request, Table},
};

pub struct Solo(Table);

impl Deref for Solo {
    type Target = Table;

    fn deref(&self) -> &Table {
        &self.0
    }
}

impl Solo {
    pub const CLOSE: Command = Command::CloseBets { cause: CloseCause::Called };

    pub fn new(rules: Arc<Rules>) -> Self {
        Self(Table::new(rules, Seat::LAST, LogName::dome(1), PublicKey::default()))
    }

    fn execute(&mut self, command: &Command) -> Result<Vec<Event>> {
        let events = self.0.decide(command)?;
        self.0.apply(command, &events, Position::default())?;
        Ok(events)
    }

    pub fn sit(&mut self, seat: Seat) -> Result<Session> {
        self.execute(&Command::Sit { seat, occupant: 0 })?;
        Ok(self.last_session)
    }

    /// Gives the command's events. A refusal is among them.
    pub fn act(&mut self, session: Session, action: Action) -> Result<Vec<Event>> {
        self.execute(&next_request(self, session, action))
    }

    /// Closes the bets, and settles them.
    pub fn roll(&mut self, dice: Dice) -> Result<Vec<Event>> {
        self.execute(&Self::CLOSE)?;
        let outcome =
            Outcome { entry: Position::default(), dice: Some(dice), signature: Signature([0; 64]) };
        self.execute(&Command::Settle { round: self.round, outcome })
    }
}

/// A session's next command, for the round under way.
pub fn next_request(table: &Table, session: Session, action: Action) -> Command {
    let sequence = table.answers.latest(session) + 1;
    Command::Play { request: Request { session, sequence, round: table.round, action } }
}

/// Fair throws without end, which are not fit for real money.
pub fn throws(seed: u64) -> impl Iterator<Item = Dice> {
    let mut luck = fastrand::Rng::with_seed(seed);
    let throw = move || {
        Some(Dice { first: Face::new(luck.u8(1..=6))?, second: Face::new(luck.u8(1..=6))? })
    };
    std::iter::from_fn(throw)
}

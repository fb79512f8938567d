//! Recall: one player's session, hand by hand and roll by roll, for settling a dispute.
//!
//! A [`Recall`] is fed a table's entries in order. It reads nothing itself and decides nothing, so
//! it shows what was recorded; whether that was right is the audit's question.

mod follow;
#[cfg(test)]
mod tests;
mod words;

use std::{collections::VecDeque, fmt::Display};

use boxman_engine::{
    Cents, Dice, Moment, Number, Round, Seat, Session, Spot,
    table::{Command, Event, Refusal},
};
pub use follow::Recall;
use serde::{Serialize, Serializer};
pub use words::{arithmetic, asked, effect};

/// One decision of a table's log.
#[derive(Debug, Clone, Copy)]
pub struct Entry<'a> {
    pub index: u64,
    pub time: Moment,
    pub actor: &'a str,
    pub command: &'a Command,
    pub events: &'a [Event],
}

/// A session as far as it has been read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct History {
    #[serde(serialize_with = "session")]
    pub session: Session,
    /// `None` until the session has been seen at the table.
    #[serde(serialize_with = "seat")]
    pub seat: Option<Seat>,
    /// If the player has signed in.
    pub account: Option<u64>,
    pub credit: Cents,
    pub layout: Vec<Bet>,
    /// Won, and waiting for an attendant.
    pub unpaid_handpays: Cents,
    pub has_ended: bool,
    /// The latest, oldest first.
    pub hands: VecDeque<Hand>,
    /// Likewise.
    pub movements: VecDeque<Movement>,
}

/// The rolls up to a seven-out in which the player had a bet or made a choice.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Hand {
    /// Counted from 1 in each session.
    pub number: u64,
    pub opening_credit: Cents,
    pub closing_credit: Cents,
    /// What its decided bets won, less what they lost and their commission.
    pub net: Cents,
    pub sevened_out: bool,
    pub rolls: Vec<Roll>,
}

/// One round. The last of a session may have choices and no close.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Roll {
    pub opening_credit: Cents,
    pub choices: Vec<Choice>,
    pub close: Option<Close>,
    /// What the player asked for between the close and the dice. No bet gets through then.
    pub late: Vec<Choice>,
    /// Choices beyond the first thousand of one round are only counted.
    pub more_choices: u64,
    pub outcome: Option<Outcome>,
    pub closing_credit: Cents,
}

/// Something that the player asked for, or that was done to their session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Choice {
    #[serde(flatten)]
    pub at: Stamp,
    pub actor: String,
    /// "Bet $10.00 on pass"
    pub asked: String,
    #[serde(serialize_with = "shown_if_any")]
    pub refusal: Option<Refusal>,
    /// What came of it, where the asking does not say.
    pub effects: Vec<String>,
    pub credit: Cents,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Close {
    #[serde(flatten)]
    pub at: Stamp,
    #[serde(serialize_with = "round")]
    pub round: Round,
    #[serde(serialize_with = "number")]
    pub point: Option<Number>,
    pub layout: Vec<Bet>,
    pub credit: Cents,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Bet {
    #[serde(serialize_with = "shown")]
    pub spot: Spot,
    pub stake: Cents,
    /// Paid when placing.
    pub commission: Cents,
    /// Whether the player has turned it on or off by itself.
    pub turned_on: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub at: Stamp,
    /// `None` is a void, which leaves every bet as it was.
    #[serde(serialize_with = "shown_if_any")]
    pub dice: Option<Dice>,
    /// As the throw leaves it.
    #[serde(serialize_with = "number")]
    pub point: Option<Number>,
    pub payouts: Vec<Payout>,
    /// What locked up, to be paid by an attendant.
    pub handpay: Option<Cents>,
}

/// What a throw did to one stack.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Payout {
    #[serde(serialize_with = "shown")]
    pub spot: Spot,
    pub stake: Cents,
    pub fate: Fate,
    /// The player's gain or loss, with any commission paid when placing.
    pub net: Cents,
    /// "wins $39.00: $20.00 at 2:1, less $1.00 commission, stays up"
    pub story: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Won,
    Lost,
    Returned,
    Travelled,
}

/// Money that came to the seat or left it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Movement {
    #[serde(flatten)]
    pub at: Stamp,
    pub what: String,
    pub amount: Cents,
    pub credit: Cents,
}

/// Which entry something is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Stamp {
    pub index: u64,
    #[serde(rename = "microseconds", serialize_with = "moment")]
    pub time: Moment,
}

fn shown<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}

fn shown_if_any<S: Serializer>(value: &Option<impl Display>, to: S) -> Result<S::Ok, S::Error> {
    value.as_ref().map(ToString::to_string).serialize(to)
}

macro_rules! as_number {
    ($($name:ident: $type:ty = $get:expr;)+) => {$(
        fn $name<S: Serializer>(value: &$type, to: S) -> Result<S::Ok, S::Error> {
            $get(*value).serialize(to)
        }
    )+};
}

as_number! {
    session: Session = |session: Session| session.0;
    round: Round = |round: Round| round.0;
    moment: Moment = |moment: Moment| moment.0;
    seat: Option<Seat> = |seat: Option<Seat>| seat.map(Seat::get);
    number: Option<Number> = |number: Option<Number>| number.map(Number::get);
}

//! What wagering knows of a table besides its log, and the pause that it gives one which lacks dice.
//!
//! That is the pause which staff can give, so every refusal in it is recorded, under any version.
//! The entry's actor tells the two apart after a restart.

mod recall;

use std::collections::BTreeMap;

use boxman_engine::{
    Seat,
    table::{Command, Status, Table},
};
use boxman_ledger::Transaction;
use parking_lot::Mutex;
pub(crate) use recall::earlier_pauses;
use tokio::{sync::watch, time::Instant};

use crate::{
    dice_watch::{News, Reach},
    links::Links,
    shut::is_shut,
};

const NO_DICE: &str = "The dice cannot be reached.";
/// Each status that a table can be paused from, and the actor of that pause.
const PAUSERS: [(Status, &str); 2] =
    [(Status::Open, "outage"), (Status::Closing, "outage-while-closing")];

pub(crate) struct Notes {
    pub news: watch::Receiver<News>,
    pub links: Links,
    /// What the seats' devices have warned of. They say so again after a restart.
    pub warnings: Mutex<BTreeMap<Seat, String>>,
    state: Mutex<State>,
}

struct State {
    /// When a running timer will close the bets.
    closes: Option<Instant>,
    /// The table has not been checked against its dome since it was recovered.
    is_unchecked: bool,
    /// Set while the table's pause is for want of dice.
    resumes_as: Option<Status>,
}

impl Notes {
    pub fn new(news: watch::Receiver<News>, is_checked: bool, resumes_as: Option<Status>) -> Self {
        let state = State { closes: None, is_unchecked: !is_checked, resumes_as };
        Self { news, warnings: Mutex::default(), links: Links::default(), state: Mutex::new(state) }
    }

    pub fn closes(&self) -> Option<Instant> {
        self.state.lock().closes
    }

    pub fn set_closes(&self, closes: Option<Instant>) {
        self.state.lock().closes = closes;
    }

    pub fn is_checked(&self) -> bool {
        !self.state.lock().is_unchecked
    }

    /// Opens the table in the same step, so that no view shows it paused for no reason.
    pub fn pass_check(&self, table: &mut Transaction<'_, Table>) {
        self.state.lock().is_unchecked = false;
        self.heed(table);
    }

    pub fn reach(&self) -> Reach {
        if self.is_checked() { self.news.borrow().reach } else { Reach::Away }
    }

    pub fn outage(&self, table: &Table) -> Option<String> {
        let is_out = match table.status {
            Status::Closed => false,
            Status::Paused if self.state.lock().resumes_as.is_some() => true,
            _ => self.reach() == Reach::Away,
        };
        is_out.then(|| NO_DICE.into())
    }

    /// Pauses the table, or lifts its own pause, as the dice come and go.
    pub fn heed(&self, table: &mut Transaction<'_, Table>) {
        let reach = self.reach();
        let resumes_as = &mut self.state.lock().resumes_as;
        resumes_as.take_if(|_| table.status != Status::Paused);
        if is_shut(table) {
            return;
        } else if reach == Reach::Answers {
            return resume(table, resumes_as);
        }
        if reach == Reach::Away
            && let Some((from, actor)) = PAUSERS.into_iter().find(|&(from, _)| from == table.status)
        {
            // It is rejected while the table voids its bets, when it takes no money anyway.
            let paused = table.execute(actor, &Command::SetStatus { status: Status::Paused });
            *resumes_as = paused.ok().map(|_| from);
        }
    }

    /// Staff set a status on the table as it would be with its dice, so a pause of theirs outlasts this one.
    pub fn hand_to_staff(&self, table: &mut Transaction<'_, Table>) {
        resume(table, &mut self.state.lock().resumes_as);
    }
}

fn resume(table: &mut Transaction<'_, Table>, resumes_as: &mut Option<Status>) {
    if let Some(status) = resumes_as.take().filter(|_| table.status == Status::Paused)
        && let Err(rejection) = table.execute("wagering", &Command::SetStatus { status })
    {
        tracing::error!("the table of {} would not leave its pause: {rejection}", table.dome);
    }
}

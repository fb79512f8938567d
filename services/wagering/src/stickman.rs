//! The task that keeps one table moving: it closes the bets when it is time and fetches the dice.

mod lookout;

use std::{
    convert::Infallible,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use boxman_engine::table::{Command, Event, Rejection, Table, Waiting};
use boxman_ledger::{LedgerError, Log, Registry, Transaction};
use boxman_proto::{TraceId, Wire, traced, v1, v1::dice_client::DiceClient};
use boxman_retry::Retry;
use futures_util::future::OptionFuture;
use lookout::Lookout;
use tokio::time::{Instant, sleep, sleep_until};
use tonic::Code;

use crate::{
    Pace,
    dice_watch::{DiceWatch, Reach},
    dome::{self, Pending},
    notes::Notes,
    shut::is_shut,
    timers::Timers,
};

const RETRY: Duration = Duration::from_millis(250);

pub(crate) struct Stickman {
    log: Log<Table>,
    dice: Arc<DiceWatch>,
    registry: Registry,
    notes: Arc<Notes>,
    timers: Timers,
    lookout: Lookout,
    is_dome_silent: bool,
}

enum Step {
    Fetch(Pending),
    Wait(Option<Instant>),
}

/// Records a command. Bets never close under any lock-up but the floor's present one.
pub(crate) fn act(
    table: &mut Transaction<'_, Table>,
    actor: &str,
    command: &Command,
    registry: &Registry,
) -> Result<Vec<Event>, Rejection> {
    if let Command::CloseBets { .. } = command {
        // It is rejected if the table has this lock-up already, or has closed its bets.
        let _ =
            table.execute("wagering", &Command::SetLockup { lockup: registry.settings().lockup });
    }
    table.execute(actor, command)
}

/// Beside the stickman, who may be waiting for a pop that is never answered.
async fn heed_dice(log: &Log<Table>, notes: &Notes) -> Result<Infallible, LedgerError> {
    let mut news = notes.news.clone();
    loop {
        let heed = || log.write(|table| notes.heed(table));
        Retry::every(RETRY).run(heed, |error| *error == LedgerError::Overloaded).await?;
        news.changed().await.map_err(|_| LedgerError::Closed)?;
    }
}

impl Stickman {
    pub fn new(
        log: Log<Table>,
        dice: Arc<DiceWatch>,
        registry: Registry,
        pace: Pace,
        notes: Arc<Notes>,
    ) -> Self {
        let (timers, lookout) =
            (Timers::new(pace), Lookout { news: notes.news.clone(), due: None });
        Self { log, dice, registry, notes, timers, lookout, is_dome_silent: false }
    }

    /// Ends when the table's log does, or if it turns out to differ from its dome's.
    pub async fn run(mut self) -> Result<Infallible, LedgerError> {
        self.await_check().await?;
        let (log, notes) = (self.log.clone(), Arc::clone(&self.notes));
        let steps = async {
            loop {
                match self.step().await {
                    Err(LedgerError::Overloaded) => sleep(RETRY).await,
                    stepped => stepped?,
                }
            }
        };
        tokio::select! {
            biased;
            ended = steps => ended,
            ended = heed_dice(&log, &notes) => ended,
        }
    }

    /// For a table that was recovered while its dome could not be reached.
    async fn await_check(&self) -> Result<(), LedgerError> {
        let Self { log, dice, notes, .. } = self;
        if notes.is_checked() {
            return Ok(());
        }
        let check = || async {
            let mut news = notes.news.clone();
            let answers = news.wait_for(|news| news.reach == Reach::Answers).await.is_ok();
            answers.then_some(()).ok_or(LedgerError::Closed)?;
            dome::check_history(log, dice.channel.clone()).await?;
            log.write(|table| notes.pass_check(table)).await
        };
        let may_pass =
            |error: &_| matches!(error, LedgerError::Unavailable(_) | LedgerError::Overloaded);
        Retry::every(RETRY).run(check, may_pass).await
    }

    async fn step(&mut self) -> Result<(), LedgerError> {
        let Self { log, dice, registry, notes, timers, lookout, .. } = self;
        if let Some(ended) = lookout.look_if_due(log, &dice.channel).await? {
            return self.fetch(&ended).await;
        }
        let mut changes = log.changes();
        // The write returns only once the close is durable, so no dome is asked before that.
        let step = log
            .write(|table| {
                let now = Instant::now();
                lookout.heed(table);
                notes.heed(table);
                let mut next = timers.next(table, now).filter(|(_, command)| match command {
                    Command::CloseBets { .. } => notes.reach() == Reach::Answers,
                    _ => !is_shut(table),
                });
                if let Some((_, command)) = next.take_if(|(due, _)| *due <= now)
                    && let Err(rejection) = act(table, "wagering", &command, registry)
                {
                    tracing::error!("{} would not take {command:?}: {rejection}", log.name());
                }
                let closes = next
                    .as_ref()
                    .filter(|(_, command)| matches!(command, Command::CloseBets { .. }));
                notes.set_closes(closes.map(|(due, _)| *due));
                match Pending::of(log.name(), table) {
                    Some(pending) if table.waiting() == Waiting::ForDice => Step::Fetch(pending),
                    _ => Step::Wait(next.map(|(due, _)| due)),
                }
            })
            .await?;
        let due = match step {
            Step::Fetch(pending) => return self.fetch(&pending).await,
            Step::Wait(due) => due.into_iter().chain(lookout.due).min(),
        };
        tokio::select! {
            biased;
            _ = changes.changed() => {}
            Ok(()) = lookout.news.changed() => {}
            Some(()) = OptionFuture::from(due.map(sleep_until)) => {}
        }
        Ok(())
    }

    async fn fetch(&mut self, pending: &Pending) -> Result<(), LedgerError> {
        let request =
            v1::PopRequest { dome: pending.dome.to_wire(), close: pending.close.to_wire() };
        let dice = &self.dice.channel;
        let pop = async { DiceClient::new(dice.clone()).pop(traced(request)).await };
        let answer = TraceId::scope(self.log.trace(), pop).await;
        let was_silent = std::mem::take(&mut self.is_dome_silent);
        match answer {
            Ok(outcome) => {
                self.dice.has_thrown.store(true, Relaxed);
                pending.settle(&self.log, dice, outcome.into_inner()).await
            }
            Err(status) if status.code() == Code::FailedPrecondition => {
                pending.tilt(&self.log, status.message()).await
            }
            Err(status) if status.code() == Code::Aborted => {
                self.lookout.tilt(&self.log, status.message()).await
            }
            Err(status) => {
                if !was_silent {
                    tracing::warn!(
                        "{} is waiting for {}: {}",
                        self.log.name(),
                        pending.dome,
                        status.message()
                    );
                }
                self.is_dome_silent = true;
                sleep(RETRY).await;
                Ok(())
            }
        }
    }
}

//! The task that keeps one table moving: it closes the bets when it is time and fetches the dice.

mod lookout;

use std::time::Duration;

use boxman_engine::table::{Command, Event, Rejection, Table, Waiting};
use boxman_ledger::{LedgerError, Log, Registry, Transaction, simulated::scheduled};
use boxman_proto::{TraceId, Wire, traced, v1, v1::dice_client::DiceClient};
use futures_util::future::OptionFuture;
pub(crate) use lookout::watch_domes;
use lookout::{Lookout, Tilted};
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until},
};
use tonic::{Code, transport::Channel};

use crate::{Pace, dome::Pending, timers::Timers};

const RETRY: Duration = Duration::from_millis(250);

pub(crate) struct Stickman {
    log: Log<Table>,
    dice: Channel,
    registry: Registry,
    timers: Timers,
    lookout: Lookout,
    /// When a running timer will close the bets.
    countdown: watch::Sender<Option<Instant>>,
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

impl Stickman {
    pub fn new(
        log: Log<Table>,
        dice: Channel,
        registry: Registry,
        pace: Pace,
        tilted: Tilted,
        countdown: watch::Sender<Option<Instant>>,
    ) -> Self {
        let (timers, lookout) = (Timers::new(pace), Lookout { tilted, due: None });
        Self { log, dice, registry, timers, lookout, countdown, is_dome_silent: false }
    }

    /// Ends when the table's log does. The ledger has raised any alarm by then.
    pub fn run(mut self) -> impl Future<Output = ()> {
        scheduled(async move {
            loop {
                match self.step().await {
                    Ok(()) => {}
                    Err(LedgerError::Overloaded) => sleep(RETRY).await,
                    Err(_) => return,
                }
            }
        })
    }

    async fn step(&mut self) -> Result<(), LedgerError> {
        let Self { log, dice, registry, timers, lookout, countdown, .. } = self;
        if let Some(ended) = lookout.look_if_due(log, dice).await? {
            return self.fetch(&ended).await;
        }
        let mut changes = log.changes();
        // The write returns only once the close is durable, so no dome is asked before that.
        let step = log
            .write(|table| {
                let now = Instant::now();
                let mut next = timers.next(table, now);
                if let Some((_, command)) = next.take_if(|(due, _)| *due <= now)
                    && let Err(rejection) = act(table, "wagering", &command, registry)
                {
                    tracing::error!("{} would not take {command:?}: {rejection}", log.name());
                }
                let closes = next
                    .as_ref()
                    .filter(|(_, command)| matches!(command, Command::CloseBets { .. }));
                lookout.heed(table);
                countdown.send_replace(closes.map(|(due, _)| *due));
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
            Ok(()) = lookout.tilted.changed() => {}
            Some(()) = OptionFuture::from(due.map(sleep_until)) => {}
        }
        Ok(())
    }

    async fn fetch(&mut self, pending: &Pending) -> Result<(), LedgerError> {
        let request =
            v1::PopRequest { dome: pending.dome.to_wire(), close: pending.close.to_wire() };
        let pop = async { DiceClient::new(self.dice.clone()).pop(traced(request)).await };
        let answer = TraceId::scope(self.log.trace(), pop).await;
        let was_silent = std::mem::take(&mut self.is_dome_silent);
        match answer {
            Ok(outcome) => pending.settle(&self.log, &self.dice, outcome.into_inner()).await,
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

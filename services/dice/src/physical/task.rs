//! The task that minds one physical dome: it tells the log what the hardware says, and the
//! hardware what the log wants.
//!
//! It remembers nothing that matters, so a start after a crash is the same as any other step: ask
//! the dome, and let the machine work out what became of the pop in flight.

use std::time::Duration;

use boxman_engine::{
    Round,
    dome::{Command, Dome, Flight, Progress, Status, Wait},
};
use boxman_faults::Task;
use boxman_ledger::{LedgerError, Log, Logs, Transaction};
use tokio::time::{Instant, sleep, timeout};

use super::{PhysicalDome, link::Link};
use crate::{protocol::Message, record::record};

const HEARTBEAT: Duration = Duration::from_millis(250);
const WHILE_THROWING: Duration = Duration::from_millis(20);

/// Ends when the dome's log does.
pub(crate) async fn run_dome(dome: PhysicalDome, logs: Logs<Dome>) {
    Task::new("dome").of(&dome.name).run(|| mind(dome.clone(), &logs)).await;
}

async fn mind(dome: PhysicalDome, logs: &Logs<Dome>) {
    let mut task = DomeTask {
        log: find(&dome, logs).await,
        link: Link::new(dome.route.clone(), dome.key.clone()),
        dome,
        heard: Instant::now(),
        attempt: None,
    };
    let mut question = Message::Poll;
    loop {
        question = match task.step(question).await {
            Ok(next) => next,
            // The dome keeps its reading until the next pop, so nothing is lost by waiting.
            Err(LedgerError::Overloaded) => {
                sleep(WHILE_THROWING).await;
                Message::Poll
            }
            Err(_) => return,
        };
    }
}

/// A cabinet can be added while the floor runs.
async fn find(dome: &PhysicalDome, logs: &Logs<Dome>) -> Log<Dome> {
    let mut warns_at = Some(Instant::now() + dome.most_silence);
    loop {
        if let Some(log) = logs.get(dome.name.as_str()) {
            return log;
        } else if warns_at.take_if(|at| *at <= Instant::now()).is_some() {
            tracing::warn!("the settings list {}, but the floor has no such dome", dome.name);
        }
        sleep(WHILE_THROWING).await;
    }
}

struct DomeTask {
    dome: PhysicalDome,
    log: Log<Dome>,
    link: Link,
    heard: Instant,
    /// The throw that is awaited, and since when.
    attempt: Option<((Round, u8), Instant)>,
}

impl DomeTask {
    /// Asks one question and gives the next. A pop is only ever the answer to a fresh status.
    async fn step(&mut self, question: Message) -> Result<Message, LedgerError> {
        let log = self.log.clone();
        let status = match self.link.ask(question).await {
            Ok(status) => status,
            Err(why) => return self.miss(&why).await.map(|()| Message::Poll),
        };
        let mut changes = log.changes();
        let recorded = log.write(|dome| {
            let pop = self.take(dome, status);
            changes.mark_unchanged();
            (pop, dome.flight.is_some())
        });
        let recorded = recorded.await;
        // After the write, since a slow disk is not the dome's silence.
        self.heard = Instant::now();
        match recorded? {
            (Some(pop), _) if pop != question => return Ok(pop),
            (_, true) => sleep(WHILE_THROWING).await,
            (_, false) => drop(timeout(HEARTBEAT, changes.changed()).await),
        }
        Ok(Message::Poll)
    }

    async fn miss(&mut self, why: &std::io::Error) -> Result<(), LedgerError> {
        let (name, is_overdue) = (&self.dome.name, self.heard.elapsed() > self.dome.most_silence);
        let time_out = Command::TimeOut { wait: Wait::Link };
        let written = self.log.write(|dome| {
            if is_overdue && record(name, dome, &time_out).is_some() {
                tracing::error!("{name} is silent: {why}");
            }
        });
        written.await?;
        sleep(HEARTBEAT / 2).await;
        Ok(())
    }

    /// Records a status, and gives the pop that the dome has yet to obey.
    fn take(&mut self, dome: &mut Transaction<'_, Dome>, status: Status) -> Option<Message> {
        record(&self.dome.name, dome, &Command::Sense { status });
        if self.is_overdue(dome) {
            record(&self.dome.name, dome, &Command::TimeOut { wait: Wait::Throw });
        }
        let round = dome.pending.as_ref()?.round;
        if status.progress != Progress::Throwing {
            let flight = Flight { round, number: status.pop.checked_add(1)? };
            // The machine refuses while it is tilted or has a pop in flight.
            record(&self.dome.name, dome, &Command::Pop { flight });
        }
        let flight = dome.flight.filter(|it| it.number > status.pop && dome.tilts.is_empty())?;
        Some(Message::Pop { boot: status.sensors.boot, number: flight.number })
    }

    fn is_overdue(&mut self, dome: &Dome) -> bool {
        let awaited =
            dome.pending.as_ref().filter(|_| dome.tilts.is_empty() || dome.flight.is_some());
        let awaited = awaited.map(|close| (close.round, dome.no_rolls));
        if self.attempt.map(|(attempt, _)| attempt) != awaited {
            self.attempt = awaited.map(|attempt| (attempt, Instant::now()));
        }
        self.attempt.take_if(|(_, since)| since.elapsed() > self.dome.longest_throw).is_some()
    }
}

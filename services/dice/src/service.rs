//! Request, pop, record, sign, reply: in that order, once for each close.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use boxman_engine::{
    LogName,
    dome::{self, Close, Command, Dome, Ended, Event, Outcome, Rejection},
};
use boxman_ledger::{Ledger, LedgerError, Log, Logs, Mode, Transaction, simulated::scheduled};
use boxman_proto::{Wire, read, v1};
use boxman_retry::Retry;
use tokio::{sync::Mutex, task::JoinSet};
use tonic::{Request, Response, Status};

use crate::{Driver, physical::run_dome, record::record};

#[derive(Clone)]
pub struct DiceService {
    domes: Logs<Dome>,
    driver: Arc<dyn Driver>,
    /// Held from a request to its outcome, so that neither a retry nor a void can overtake a pop.
    turns: Arc<Mutex<BTreeMap<LogName, Arc<Mutex<()>>>>>,
    /// One for each physical dome. They end with the last handle to the service.
    _tasks: Arc<JoinSet<()>>,
}

impl DiceService {
    pub async fn open(ledger: &Ledger, driver: Arc<dyn Driver>) -> Result<Self, LedgerError> {
        if ledger.mode() == Mode::Live && driver.source().is_demo_only() {
            return Err(LedgerError::Setup(
                "a live floor cannot use seeded or scripted dice".into(),
            ));
        }
        let domes = ledger.take_over().await?;
        let tasks = driver.physical().iter().map(|dome| run_dome(dome.clone(), domes.clone()));
        let _tasks = Arc::new(tasks.collect());
        Ok(Self { domes, driver, turns: Arc::default(), _tasks })
    }

    pub fn domes(&self) -> &Logs<Dome> {
        &self.domes
    }

    fn dome(&self, name: &str) -> Result<Log<Dome>, Status> {
        self.domes
            .get(name)
            .ok_or_else(|| Status::not_found(format!("there is no dome called {name:.70}")))
    }

    /// Gives the outcome that a close has, or gets by `command`.
    async fn end(
        &self,
        dome: &str,
        close: Close,
        actor: String,
        command: Command,
    ) -> Result<Outcome, Status> {
        let log = self.dome(dome)?;
        let Ended { close, entry, dice } =
            if self.driver.physical().iter().any(|dome| dome.name() == log.name()) {
                end_by_task(&log, &close, &actor, &command).await?
            } else {
                // In a task of its own, so that a caller who hangs up cannot abandon a throw.
                let task =
                    tokio::spawn(scheduled(self.clone().end_by_driver(log, close, actor, command)));
                task.await.map_err(|_| Status::unavailable("the dice service is stopping"))??
            };
        let signature = self.domes.key().sign(&dome::statement(entry, close.entry, dice));
        Ok(Outcome { entry, dice, signature })
    }

    async fn end_by_driver(
        self,
        log: Log<Dome>,
        close: Close,
        actor: String,
        command: Command,
    ) -> Result<Ended, Status> {
        let turn = Arc::clone(self.turns.lock().await.entry(log.name().clone()).or_default());
        let _turn = turn.lock().await;
        let ended = log.write(|dome| {
            // Rejected unless this dome had hardware until now.
            let _ = dome.execute("dice", &Command::Detach);
            ask(dome, &close, &actor, &command)
        });
        match ended.await?? {
            Some(ended) => Ok(ended),
            None => self.throw(&log, &close).await,
        }
    }

    async fn throw(&self, log: &Log<Dome>, close: &Close) -> Result<Ended, Status> {
        let dice = self.driver.pop(log.name(), close.round).await;
        let dice = dice.map_err(|error| Status::unavailable(format!("{}: {error}", log.name())))?;
        let land = Command::Land { round: close.round, dice, source: self.driver.source() };
        let write = || log.write(|dome| record(log.name(), dome, &land).and(dome.last.clone()));
        // Giving up on a busy ledger would throw a result away.
        let landed = Retry::every(Duration::from_millis(10))
            .run(write, |error| *error == LedgerError::Overloaded);
        landed.await?.ok_or_else(|| Status::internal("the dome was not waiting for dice"))
    }
}

/// The dome's task sees the request in the log and does the rest, whether or not anybody waits.
async fn end_by_task(
    log: &Log<Dome>,
    close: &Close,
    actor: &str,
    command: &Command,
) -> Result<Ended, Status> {
    let mut changes = log.changes();
    let mut ended = log.write(|dome| ask(dome, close, actor, command)).await??;
    loop {
        match ended {
            Some(ended) => return Ok(ended),
            None => changes.changed().await.map_err(|_| LedgerError::Closed)?,
        }
        ended = log.read(|dome, _| standing(dome, close)).await??;
    }
}

/// Records a request or a void.
fn ask(
    dome: &mut Transaction<'_, Dome>,
    close: &Close,
    actor: &str,
    command: &Command,
) -> Result<Option<Ended>, Status> {
    match dome.execute(actor, command).as_deref() {
        Ok([Event::Mismatched { reason }]) => {
            tracing::error!("the dome of {} refused {}: {reason}", dome.table, close.table);
            Err(Status::failed_precondition(reason))
        }
        Err(rejection @ Rejection::InFlight) => Err(Status::aborted(rejection.to_string())),
        _ => standing(dome, close),
    }
}

/// A close's outcome, or `None` if one is on its way.
fn standing(dome: &Dome, close: &Close) -> Result<Option<Ended>, Status> {
    match (dome.ended(close), dome.tilt()) {
        (Some(ended), _) => Ok(Some(ended.clone())),
        _ if dome.pending.as_ref() != Some(close) => {
            Err(Status::unavailable("the dome has gone on to a later round"))
        }
        (None, Some(tilt)) => Err(Status::aborted(tilt)),
        (None, None) => Ok(None),
    }
}

#[tonic::async_trait]
impl v1::dice_server::Dice for DiceService {
    async fn pop(&self, request: Request<v1::PopRequest>) -> Result<Response<v1::Outcome>, Status> {
        let request = request.into_inner();
        let close: Close = read("close", request.close)?;
        let command = Command::Request { close: close.clone() };
        Ok(Response::new(
            self.end(&request.dome, close, "wagering".into(), command).await?.to_wire(),
        ))
    }

    async fn void(
        &self,
        request: Request<v1::VoidRequest>,
    ) -> Result<Response<v1::Outcome>, Status> {
        let request = request.into_inner();
        let close: Close = read("close", request.close)?;
        let command =
            Command::Void { close: close.clone(), reason: read("reason", request.reason)? };
        let outcome =
            self.end(&request.dome, close, boxman_proto::staff(request.actor)?, command).await?;
        match outcome.dice {
            Some(_) => {
                Err(Status::already_exists("this round has a result, which cannot be voided"))
            }
            None => Ok(Response::new(outcome.to_wire())),
        }
    }

    async fn get_dome(
        &self,
        request: Request<v1::GetDomeRequest>,
    ) -> Result<Response<v1::DomeState>, Status> {
        Ok(Response::new(self.dome(&request.get_ref().dome)?.read(|dome, _| dome.to_wire()).await?))
    }

    async fn list_tilted(
        &self,
        _: Request<v1::ListTiltedRequest>,
    ) -> Result<Response<v1::ListTiltedResponse>, Status> {
        let mut tilted = v1::ListTiltedResponse::default();
        for log in self.domes.unsorted() {
            // One that has halted fails its own calls, and hides none of the others.
            let is_open = |dome: &Dome| dome.sensors.is_some_and(|sensors| sensors.is_open);
            if let Ok((true, is_open)) = log.read(|it, _| (!it.tilts.is_empty(), is_open(it))).await
            {
                tilted.domes.push(log.name().to_wire());
                tilted.open.extend(is_open.then(|| log.name().to_wire()));
            }
        }
        Ok(Response::new(tilted))
    }

    async fn clear_tilt(
        &self,
        request: Request<v1::ClearDomeTiltRequest>,
    ) -> Result<Response<v1::DomeState>, Status> {
        let v1::ClearDomeTiltRequest { dome, actor, reason } = request.into_inner();
        let (log, actor) = (self.dome(&dome)?, boxman_proto::staff(actor)?);
        let command = Command::Clear { reason: read("reason", reason)? };
        let cleared = log.write(|dome| match dome.execute(&actor, &command) {
            Ok(_) | Err(Rejection::NothingNew) => Ok(Dome::to_wire(dome)),
            Err(rejection) => Err(Status::failed_precondition(rejection.to_string())),
        });
        cleared.await?.map(Response::new)
    }
}

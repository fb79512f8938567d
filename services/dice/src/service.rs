//! Request, pop, record, sign, reply: in that order, once for each close.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use boxman_engine::{
    LogName,
    dome::{self, Close, Command, Dome, Ended, Event, Outcome},
};
use boxman_ledger::{Ledger, LedgerError, Log, Logs, Mode};
use boxman_proto::{Wire, read, v1};
use tokio::sync::Mutex;
use tonic::{Request, Response, Status};

use crate::Driver;

#[derive(Clone)]
pub struct DiceService {
    domes: Logs<Dome>,
    driver: Arc<dyn Driver>,
    /// Held from a request to its outcome, so that neither a retry nor a void can overtake a pop.
    turns: Arc<Mutex<BTreeMap<LogName, Arc<Mutex<()>>>>>,
}

impl DiceService {
    pub async fn open(ledger: &Ledger, driver: Arc<dyn Driver>) -> Result<Self, LedgerError> {
        if ledger.mode() == Mode::Live && driver.source().is_demo_only() {
            return Err(LedgerError::Setup(
                "a live floor cannot use seeded or scripted dice".into(),
            ));
        }
        Ok(Self { domes: ledger.take_over().await?, driver, turns: Arc::default() })
    }

    pub fn domes(&self) -> &Logs<Dome> {
        &self.domes
    }

    fn dome(&self, name: &str) -> Result<Log<Dome>, Status> {
        self.domes
            .get(name)
            .ok_or_else(|| Status::not_found(format!("there is no dome called {name:.70}")))
    }

    /// Records `command`, pops if the close still has no outcome, and gives the one it has.
    async fn end(
        self,
        log: Log<Dome>,
        close: Close,
        actor: String,
        command: Command,
    ) -> Result<Outcome, Status> {
        let turn = Arc::clone(self.turns.lock().await.entry(log.name().clone()).or_default());
        let _turn = turn.lock().await;
        let (recorded, ended) =
            log.write(|dome| (dome.execute(&actor, &command), dome.ended(&close).cloned())).await?;
        if let Ok([Event::Mismatched { reason }]) = recorded.as_deref() {
            tracing::error!("{} refused {}: {reason}", log.name(), close.table);
            return Err(Status::failed_precondition(reason));
        }
        let Ended { entry, dice, .. } = match ended {
            Some(ended) => ended,
            None => self.throw(&log, &close).await?,
        };
        let signature = self.domes.key().sign(&dome::statement(entry, close.entry, dice));
        Ok(Outcome { entry, dice, signature })
    }

    async fn throw(&self, log: &Log<Dome>, close: &Close) -> Result<Ended, Status> {
        let dice = self.driver.pop(log.name(), close.round).await;
        let dice = dice.map_err(|error| Status::unavailable(format!("{}: {error}", log.name())))?;
        let land = Command::Land { round: close.round, dice, source: self.driver.source() };
        loop {
            match log.write(|dome| dome.execute("dice", &land).ok().and(dome.last.clone())).await {
                // Giving up now would throw a result away.
                Err(LedgerError::Overloaded) => tokio::time::sleep(Duration::from_millis(10)).await,
                landed => {
                    return landed?
                        .ok_or_else(|| Status::internal("the dome was not waiting for dice"));
                }
            }
        }
    }

    /// In a task of its own, so that a caller who hangs up cannot abandon a throw.
    async fn see_through(
        &self,
        dome: &str,
        close: Close,
        actor: String,
        command: Command,
    ) -> Result<Outcome, Status> {
        let task = tokio::spawn(self.clone().end(self.dome(dome)?, close, actor, command));
        task.await.map_err(|_| Status::unavailable("the dice service is stopping"))?
    }
}

#[tonic::async_trait]
impl v1::dice_server::Dice for DiceService {
    async fn pop(&self, request: Request<v1::PopRequest>) -> Result<Response<v1::Outcome>, Status> {
        let request = request.into_inner();
        let close: Close = read("close", request.close)?;
        let command = Command::Request { close: close.clone() };
        Ok(Response::new(
            self.see_through(&request.dome, close, "wagering".into(), command).await?.to_wire(),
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
        let outcome = self
            .see_through(&request.dome, close, boxman_proto::staff(request.actor)?, command)
            .await?;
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
}

//! Players' commands on their way to wagering. A call costs far more than a command does, so those
//! that arrive while a partition's calls are out go together in its next. None ever waits for company.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use boxman_engine::LogName;
use boxman_proto::{
    Directory, TraceId, traced,
    v1::{self, submit_many_response::outcome::Kind, wagering_client::WageringClient},
};
use parking_lot::{Mutex, RwLock};
use tokio::{sync::oneshot, time::timeout};
use tonic::{Status, transport::Channel};

/// With two, one batch can be decided while the other is being synced.
const MOST_CALLS: usize = 2;
const MOST_IN_A_CALL: usize = 1024;
/// A call that is not answered by then gives its place up. Its commands are sent again.
const PATIENCE: Duration = Duration::from_secs(3);

type Answer = Result<v1::Answer, Status>;

#[derive(Clone, Default)]
pub(crate) struct Lanes(Arc<RwLock<BTreeMap<LogName, Arc<Lane>>>>);

pub(crate) struct Lane {
    client: WageringClient<Channel>,
    queue: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    waiting: Vec<(v1::submit_many_request::Command, oneshot::Sender<Answer>)>,
    calls: usize,
}

impl Lanes {
    /// A table never leaves its partition, so its lane is looked up once.
    pub async fn to(
        &self,
        table: &LogName,
        directory: &dyn Directory,
    ) -> Result<Arc<Lane>, Status> {
        if let Some(lane) = self.0.read().get(table) {
            return Ok(Arc::clone(lane));
        }
        directory.table(table.as_str()).await?;
        let groups = directory.tables().await?;
        let mut lanes = self.0.write();
        for (client, tables) in groups {
            let known = tables.iter().find_map(|table| lanes.get(table).cloned());
            let lane = known.unwrap_or_else(|| Arc::new(Lane { client, queue: Mutex::default() }));
            lanes.extend(tables.into_iter().map(|table| (table, Arc::clone(&lane))));
        }
        lanes.get(table).cloned().ok_or_else(|| Status::unavailable("the table is not listed yet"))
    }
}

impl Lane {
    pub async fn submit(self: &Arc<Self>, request: v1::SubmitRequest) -> Answer {
        let (answer, answered) = oneshot::channel();
        let trace = TraceId::current().map(TraceId::to_bytes).unwrap_or_default();
        {
            let mut queue = self.queue.lock();
            queue
                .waiting
                .push((v1::submit_many_request::Command { request: Some(request), trace }, answer));
            if queue.calls < MOST_CALLS {
                queue.calls += 1;
                tokio::spawn(Arc::clone(self).carry());
            }
        }
        answered.await.unwrap_or_else(|_| Err(Status::unavailable("wagering gave no answer")))
    }

    async fn carry(self: Arc<Self>) {
        loop {
            let (commands, answers): (Vec<_>, Vec<_>) = {
                let mut queue = self.queue.lock();
                queue.waiting.retain(|(_, answer)| !answer.is_closed());
                let count = queue.waiting.len().min(MOST_IN_A_CALL);
                if count == 0 {
                    queue.calls -= 1;
                    return;
                }
                queue.waiting.drain(..count).unzip()
            };
            match self.call(commands).await {
                Ok(outcomes) => answers
                    .into_iter()
                    .zip(outcomes)
                    .for_each(|(answer, outcome)| drop(answer.send(outcome))),
                Err(status) => {
                    answers.into_iter().for_each(|answer| drop(answer.send(Err(status.clone()))))
                }
            }
        }
    }

    async fn call(
        &self,
        commands: Vec<v1::submit_many_request::Command>,
    ) -> Result<impl Iterator<Item = Answer>, Status> {
        // The call itself is logged under its first command's trace.
        let trace = commands.first().and_then(|first| TraceId::from_bytes(&first.trace));
        let call = async {
            self.client.clone().submit_many(traced(v1::SubmitManyRequest { commands })).await
        };
        let answered = timeout(PATIENCE, TraceId::scope(trace, call)).await;
        let outcomes = answered
            .map_err(|_| Status::unavailable("wagering is not answering"))??
            .into_inner()
            .outcomes;
        Ok(outcomes.into_iter().map(|outcome| match outcome.kind {
            Some(Kind::Answer(answer)) => Ok(answer),
            Some(Kind::Failure(failure)) => Err(Status::new(failure.code.into(), failure.message)),
            None => Err(Status::data_loss("wagering gave neither an answer nor a failure")),
        }))
    }
}

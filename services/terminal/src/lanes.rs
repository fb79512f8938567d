//! Players' commands on their way to wagering. A call costs far more than a command does, so all
//! of a partition's share one stream.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use boxman_engine::LogName;
use boxman_proto::{
    Directory,
    v1::{self, wagering_client::WageringClient},
};
use futures_util::stream;
use parking_lot::{Mutex, RwLock};
use tokio::{
    sync::{mpsc, oneshot},
    time::Instant,
};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Status, transport::Channel};

/// A stream that has owed an answer for this long is given up, so no more can pile up behind it.
const PATIENCE: Duration = Duration::from_secs(3);

type Answer = Result<v1::Answer, Status>;
/// Who waits for each command that has been sent, and since when.
type Waiting = Arc<Mutex<VecDeque<(Instant, oneshot::Sender<Answer>)>>>;

#[derive(Clone, Default)]
pub(crate) struct Lanes(Arc<RwLock<BTreeMap<LogName, Arc<Lane>>>>);

pub(crate) struct Lane {
    client: WageringClient<Channel>,
    call: Mutex<Option<Call>>,
}

struct Call {
    requests: mpsc::UnboundedSender<v1::SubmitRequest>,
    waiting: Waiting,
    task: AbortOnDropHandle<()>,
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
            let lane = known.unwrap_or_else(|| Arc::new(Lane { client, call: Mutex::default() }));
            lanes.extend(tables.into_iter().map(|table| (table, Arc::clone(&lane))));
        }
        lanes.get(table).cloned().ok_or_else(|| Status::unavailable("the table is not listed yet"))
    }
}

impl Lane {
    pub async fn submit(&self, request: v1::SubmitRequest) -> Answer {
        self.send(request).await.unwrap_or_else(|_| Err(no_answer()))
    }

    fn send(&self, request: v1::SubmitRequest) -> oneshot::Receiver<Answer> {
        let ((answer, answered), now) = (oneshot::channel(), Instant::now());
        let mut call = self.call.lock();
        call.take_if(|call| call.is_over(now));
        let call = call.get_or_insert_with(|| Call::open(self.client.clone()));
        let mut waiting = call.waiting.lock();
        if call.requests.send(request).is_ok() {
            waiting.push_back((now, answer));
        }
        answered
    }
}

impl Call {
    fn open(client: WageringClient<Channel>) -> Self {
        let ((requests, queue), waiting) = (mpsc::unbounded_channel(), Waiting::default());
        let owed = Arc::clone(&waiting);
        let task = tokio::spawn(async move {
            let failure = converse(client, queue, &owed).await.err().unwrap_or_else(no_answer);
            owed.lock().drain(..).for_each(|(_, answer)| drop(answer.send(Err(failure.clone()))));
        });
        Self { requests, waiting, task: AbortOnDropHandle::new(task) }
    }

    fn is_over(&self, now: Instant) -> bool {
        let is_stuck = self.waiting.lock().front().is_some_and(|(sent, _)| now - *sent > PATIENCE);
        is_stuck || self.task.is_finished() || self.requests.is_closed()
    }
}

async fn converse(
    mut client: WageringClient<Channel>,
    mut queue: mpsc::UnboundedReceiver<v1::SubmitRequest>,
    waiting: &Waiting,
) -> Result<(), Status> {
    let requests = stream::poll_fn(move |task| queue.poll_recv(task));
    let mut replies = client.submit(requests).await?.into_inner();
    while let Some(reply) = replies.message().await? {
        let (_, answer) = waiting.lock().pop_front().ok_or_else(no_answer)?;
        // The seat may have hung up.
        let _ = answer.send(reply.answer());
    }
    Ok(())
}

fn no_answer() -> Status {
    Status::unavailable("wagering gave no answer")
}

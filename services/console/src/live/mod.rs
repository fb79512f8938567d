//! The live floor: one poll for all who watch, and a socket that pushes what has changed.

mod checkpoints;
mod copies;
mod poll;
mod row;

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use askama::Template;
use axum::extract::{
    FromRequestParts, WebSocketUpgrade,
    ws::{Message, WebSocket},
};
use boxman_faults::Task;
use boxman_proto::v1;
pub(crate) use checkpoints::{Checked, Verified};
use parking_lot::Mutex;
pub(crate) use row::{Health, phase};
use tokio::{sync::watch, time::timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Backends,
    failure::{Failure, Reply},
    frame::Frame,
    visit::Visit,
};

const LOGIN_CHECK: Duration = Duration::from_secs(3);
const SEND_TIMEOUT: Duration = Duration::from_secs(20);

/// The sockets own the poll, so it stops when the last of them closes.
#[derive(Default)]
pub(crate) struct Live(Mutex<Weak<Poll>>);

struct Poll {
    board: watch::Receiver<Option<Arc<Board>>>,
    _task: AbortOnDropHandle<()>,
}

/// The floor at one moment, already in JSON so that many watchers cost little more than one.
struct Board {
    summary: String,
    /// By table.
    rows: HashMap<String, String>,
}

impl Live {
    fn join(&self, backends: &Backends) -> Arc<Poll> {
        let mut running = self.0.lock();
        running.upgrade().unwrap_or_else(|| {
            let (sender, board) = watch::channel(None);
            let backends = backends.clone();
            let poll =
                Task::new("live-floor").run(move || poll::run(backends.clone(), sender.clone()));
            let _task = AbortOnDropHandle::new(tokio::spawn(poll));
            let poll = Arc::new(Poll { board, _task });
            *running = Arc::downgrade(&poll);
            poll
        })
    }
}

impl Board {
    fn since(&self, sent: Option<&Self>) -> String {
        let rows = self.rows.iter();
        let changed =
            rows.filter(|&(table, row)| sent.and_then(|it| it.rows.get(table)) != Some(row));
        let rows = Vec::from_iter(changed.map(|(_, row)| row.as_str())).join(",");
        format!(r#"{{"summary":{},"rows":[{rows}]}}"#, self.summary)
    }
}

#[derive(Template)]
#[template(path = "floor.html")]
struct Page {
    frame: Frame,
}

pub(crate) async fn page(visit: Visit) -> Reply {
    visit.show(&Page { frame: Frame::new(&visit, "Live floor").await? })
}

pub(crate) async fn socket(mut visit: Visit) -> Reply {
    let upgrade = WebSocketUpgrade::from_request_parts(&mut visit.parts, &()).await;
    let upgrade = upgrade.map_err(|_| Failure::unusable("This is the live floor's WebSocket."))?;
    let upgrade = upgrade.max_message_size(1024).max_frame_size(1024);
    Ok(upgrade.on_upgrade(async move |socket| {
        tokio::select! {
            () = push(socket, visit.live.join(&visit.backends)) => {}
            () = until_logged_out(&visit) => {}
        }
    }))
}

async fn push(mut socket: WebSocket, poll: Arc<Poll>) {
    let (mut boards, mut sent) = (poll.board.clone(), None);
    boards.mark_changed();
    loop {
        tokio::select! {
            Ok(()) = boards.changed() => {
                let Some(board) = boards.borrow_and_update().clone() else { continue };
                let message = Message::text(board.since(sent.as_deref()));
                if !matches!(timeout(SEND_TIMEOUT, socket.send(message)).await, Ok(Ok(()))) {
                    return;
                }
                sent = Some(board);
            }
            heard = socket.recv() => if !matches!(heard, Some(Ok(_))) { return },
        }
    }
}

/// A session that cannot be checked counts as ended. The page connects again when it can.
async fn until_logged_out(visit: &Visit) {
    let request = v1::AuthenticateRequest { session: visit.session(), is_passive: true };
    loop {
        tokio::time::sleep(LOGIN_CHECK).await;
        if visit.staff().authenticate(request.clone()).await.is_err() {
            return;
        }
    }
}

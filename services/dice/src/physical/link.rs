//! The service's end of the wire: one question at a time, reconnecting as it needs to.

use std::{io, time::Duration};

use boxman_engine::dome::Status;
use boxman_port::{Port, Route};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::timeout,
};

use crate::protocol::{Deframer, Frame, Key, Message, VERSION, random};

const ANSWER_TIME: Duration = Duration::from_millis(500);

pub(super) struct Link {
    route: Route,
    key: Key,
    session: Option<Session>,
}

struct Session {
    port: Box<dyn Port>,
    key: Key,
    sequence: u64,
}

impl Link {
    pub fn new(route: Route, key: Key) -> Self {
        Self { route, key, session: None }
    }

    /// Any failure ends the session. The next has another key, so by the time that the dome has
    /// answered in it, a question that was held up on the way can no longer take effect.
    pub async fn ask(&mut self, question: Message) -> io::Result<Status> {
        let mut session = match self.session.take() {
            Some(session) => session,
            None => self.greet().await?,
        };
        session.sequence += 1;
        let Session { port, key, sequence } = &mut session;
        let question = Frame::seal(key, *sequence, &question);
        let status = exchange(port, &question, |frame| {
            let Message::Status(status) = frame.message else { return None };
            (frame.sequence == *sequence && frame.is_from(key)).then_some(status)
        });
        let status = status.await?;
        self.session = Some(session);
        Ok(status)
    }

    async fn greet(&self) -> io::Result<Session> {
        let (mut port, ours) = (self.route.open().await?, random().map_err(io::Error::other)?);
        let hello = Frame::seal(&self.key, 0, &Message::Hello { version: VERSION, nonce: ours });
        let key = exchange(&mut port, &hello, |frame| {
            let Message::Welcome { nonce } = frame.message else { return None };
            Some(self.key.for_session(ours, nonce)).filter(|key| frame.is_from(key))
        });
        Ok(Session { key: key.await?, port, sequence: 0 })
    }
}

/// Sends a frame, and reads until `answer` accepts one.
async fn exchange<T>(
    port: &mut Box<dyn Port>,
    question: &[u8],
    answer: impl Fn(&Frame) -> Option<T>,
) -> io::Result<T> {
    let talk = async {
        port.write_all(question).await?;
        let (mut deframer, mut bytes) = (Deframer::default(), [0; 256]);
        loop {
            let length = port.read(&mut bytes).await?;
            if length == 0 {
                return Err(io::Error::other("the dome hung up"));
            } else if let Some(found) = deframer.feed(&bytes[..length]).iter().find_map(&answer) {
                return Ok(found);
            }
            // A port that never stops babbling must not starve the timer.
            tokio::task::yield_now().await;
        }
    };
    let unanswered =
        |_| io::Error::other("no valid answer; check the cable, the speed and the key");
    timeout(ANSWER_TIME, talk).await.map_err(unanswered)?
}

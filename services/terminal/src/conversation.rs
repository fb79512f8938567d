//! One `PlayOn` stream.

use boxman_proto::{TraceId, v1};
use futures_util::{StreamExt, stream, stream::BoxStream};
use tonic::{Extensions, Status, Streaming};

use crate::{TerminalService, tokens::Holder};

pub(crate) fn replies(
    terminal: TerminalService,
    caller: Extensions,
    requests: Streaming<v1::PlayRequest>,
) -> BoxStream<'static, Result<v1::Reply, Status>> {
    let conversation = Box::new(Conversation { terminal, caller, requests, known: None });
    let trace = TraceId::current();
    let replies = stream::try_unfold(conversation, move |mut it| async move {
        Ok(TraceId::scope(trace, it.next_reply()).await?.map(|reply| (reply, it)))
    });
    replies.boxed()
}

struct Conversation {
    terminal: TerminalService,
    caller: Extensions,
    requests: Streaming<v1::PlayRequest>,
    /// The last token, which need not be proved again.
    known: Option<(String, Holder)>,
}

impl Conversation {
    async fn next_reply(&mut self) -> Result<Option<v1::Reply>, Status> {
        let Some(request) = self.requests.message().await? else { return Ok(None) };
        let (_, holder) = match &mut self.known {
            Some(known) if known.0 == request.token => {
                self.terminal.check_link(&known.1.place()).await?;
                known
            }
            known => {
                let holder = self.terminal.holder(&self.caller, &request.token).await?;
                known.insert((request.token.clone(), holder))
            }
        };
        self.terminal.play_as(holder, request).await.map(Some)
    }
}

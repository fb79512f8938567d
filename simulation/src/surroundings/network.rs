//! Carries gRPC calls to whoever serves a post, and loses, delays and doubles them.

use std::{
    convert::Infallible,
    io,
    ops::Range,
    sync::{Arc, atomic::Ordering::Relaxed},
    task::{Context, Poll},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture};
use http_body_util::{BodyExt, Full};
use hyper::{Request, Response, Uri, body::Incoming, server::conn::http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until, timeout_at},
};
use tonic::{
    Status,
    body::Body,
    service::Routes,
    transport::{Channel, Endpoint},
};
use tower::{Service, ServiceExt};

use crate::{
    Seen,
    post::Post,
    world::{World, note},
};

/// How long a caller waits. Late requests come well after it.
pub(crate) const PATIENCE: Duration = Duration::from_millis(300);
/// A table keeps a link's poll this long, if nothing happens.
const LONG_POLL: Duration = Duration::from_secs(2);

/// A client's way to a post.
#[derive(Clone)]
pub(crate) struct Link {
    world: Arc<World>,
    to: Arc<Post>,
}

#[derive(Clone)]
struct Call {
    link: Link,
    uri: Uri,
    message: Bytes,
    replies: mpsc::UnboundedSender<Response<Body>>,
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let method = self.uri.path().rsplit('/').next().unwrap_or_default();
        write!(f, "{method} to {}", self.link.to.name)
    }
}

/// The services hold tonic's own channels, so their calls reach the [`Link`] by HTTP/2, in memory.
pub(crate) fn channel(world: &Arc<World>, to: &Arc<Post>) -> Channel {
    let link = Link::new(world, to);
    let open = || in_memory(move |request| link.clone().carry(request));
    to.channel.lock().get_or_insert_with(open).clone()
}

pub(crate) fn in_memory<Answer>(
    answer: impl Fn(Request<Incoming>) -> Answer + Clone + Send + 'static,
) -> Channel
where
    Answer: Future<Output = Result<Response<Body>, Infallible>> + Send + 'static,
{
    let connect = move |_| {
        let (near, far) = tokio::io::duplex(64 << 10);
        let answer = hyper::service::service_fn(answer.clone());
        let mut server = http2::Builder::new(TokioExecutor::new());
        tokio::spawn(server.auto_date_header(false).serve_connection(TokioIo::new(far), answer));
        std::future::ready(io::Result::Ok(TokioIo::new(near)))
    };
    Endpoint::from_static("http://localhost")
        .connect_with_connector_lazy(tower::service_fn(connect))
}

impl Link {
    pub fn new(world: &Arc<World>, to: &Arc<Post>) -> Self {
        Self { world: world.clone(), to: to.clone() }
    }

    async fn carry(
        self,
        request: Request<impl hyper::body::Body<Data = Bytes>>,
    ) -> Result<Response<Body>, Infallible> {
        let (head, body) = request.into_parts();
        let Some(message) = body.collect().await.ok().map(|body| body.to_bytes()) else {
            return Ok(Status::cancelled("the caller has gone").into_http());
        };
        let is_long = head.uri.path().ends_with("PollLink");
        let patience = PATIENCE + if is_long { LONG_POLL } else { Duration::ZERO };
        let (world, deadline) = (self.world.clone(), Instant::now() + patience);
        let (replies, mut replied) = mpsc::unbounded_channel();
        let call = Call { link: self, uri: head.uri, message, replies };
        if world.strikes(Seen::DoubledRequest, &call) {
            let most = if world.one_in(2) { 5 } else { 2_000 };
            call.clone().deliver_after(0..most);
        }
        if world.strikes(Seen::LateRequest, &call) {
            call.deliver_after(300..2_000);
        } else if !world.strikes(Seen::LostRequest, &call) {
            world.moment().await;
            call.deliver(world.is_due(Seen::HangUp));
        }
        let Ok(Some(reply)) = timeout_at(deadline, replied.recv()).await else {
            sleep_until(deadline).await;
            return Ok(Status::deadline_exceeded("no reply came").into_http());
        };
        world.moment().await;
        // Either answer to a doubled request may be the one that the caller acts on.
        Ok(replied.try_recv().map_or(reply, |second| {
            world.see(Seen::DoubledReply, &"the network");
            second
        }))
    }
}

impl Call {
    fn deliver_after(self, milliseconds: Range<u64>) {
        tokio::spawn(self.link.world.pause(milliseconds).map(|()| {
            note!(self.link.world, "{self}: arrives late");
            self.deliver(false);
        }));
    }

    fn deliver(self, ends_with_caller: bool) {
        let Link { world, to } = &self.link;
        let Some((process, served)) = to.server(world) else {
            let _ = self.replies.send(Status::unavailable("nobody serves it").into_http());
            return;
        };
        if process.is_deposed() {
            world.see(Seen::DeposedServed, &self);
            to.stale_calls.fetch_add(1, Relaxed);
        }
        process.life.spawn(async move {
            tokio::select! {
                biased;
                () = self.replies.closed(), if ends_with_caller => {
                    self.link.world.see(Seen::HangUp, &self);
                }
                reply = self.serve(served.routes) => self.reply(reply),
            }
        });
    }

    async fn serve(&self, routes: Routes) -> Response<Body> {
        let mut request = Request::new(Body::new(Full::new(self.message.clone())));
        *request.uri_mut() = self.uri.clone();
        let Ok(response) = routes.oneshot(request).await;
        if response.headers().contains_key(Status::GRPC_STATUS) {
            return response;
        }
        let (head, body) = response.into_parts();
        let body = match body.collect().await {
            Ok(body) => body,
            Err(status) => return status.into_http(),
        };
        let trailers = body.trailers().cloned().unwrap_or_default();
        let mut message = Vec::from(body.to_bytes());
        if self.uri.path().ends_with("/Pop")
            && self.link.world.strikes(Seen::GarbledOutcome, self)
            && let Some(end_of_signature) = message.last_mut()
        {
            *end_of_signature ^= 1;
        }
        let trailers = std::future::ready(Some(Ok(trailers)));
        Response::from_parts(head, Body::new(Full::<Bytes>::from(message).with_trailers(trailers)))
    }

    fn reply(&self, reply: Response<Body>) {
        let (world, replies) = (&self.link.world, self.replies.clone());
        if world.strikes(Seen::LateReply, self) {
            tokio::spawn(world.pause(50..400).map(move |()| replies.send(reply).is_ok()));
        } else if !world.strikes(Seen::LostReply, self) {
            // The caller may have given up.
            let _ = replies.send(reply);
        }
    }
}

impl Service<Request<Body>> for Link {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        self.clone().carry(request).boxed()
    }
}

//! One connection: who is at its other end, and serving them.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, Result};
use axum::{Router, body::Body, http};
use boxman_console::Visitor;
use boxman_ledger::Registry;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto,
};
use tokio::{net::TcpStream, time::timeout};
use tower::ServiceExt;

use super::{Caller, Credentials, endpoint::Socket, gate, seats::Claim};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);

/// Whom a port is for.
#[derive(Clone, Default)]
pub(super) enum Audience {
    #[default]
    Roles,
    /// Roles, and the seats that the floor has enrolled.
    Seats(Registry),
    /// Anyone, with no certificate. The pages ask for a password.
    Browsers,
}

struct Greeted {
    socket: Box<dyn Socket>,
    caller: Option<Caller>,
    claim: Option<Claim>,
}

/// A connection that breaks is its client's to make again.
pub(super) async fn converse(
    stream: TcpStream,
    from: SocketAddr,
    credentials: Option<Credentials>,
    audience: Audience,
    router: Router,
) {
    let greeting = timeout(HANDSHAKE_TIMEOUT, greet(stream, credentials, &audience));
    let Greeted { socket, caller, claim } = match greeting.await {
        Ok(Ok(greeted)) => greeted,
        Ok(Err(error)) => return tracing::info!("{from} was not let in: {error:#}"),
        Err(_) => return,
    };
    if let Audience::Browsers = audience {
        let service = service_fn(move |mut request: http::Request<_>| {
            request.extensions_mut().insert(Visitor(from.ip().to_canonical()));
            router.clone().oneshot(request.map(Body::new))
        });
        // With a timer, a stranger who never finishes a request's head is cut off.
        let mut http = http1::Builder::new();
        let served = http.timer(TokioTimer::new()).serve_connection(TokioIo::new(socket), service);
        return drop(served.with_upgrades().await);
    }
    let service = service_fn(move |request: http::Request<_>| {
        gate::pass(router.clone(), caller.clone(), claim.clone(), request.map(Body::new))
    });
    let mut http = auto::Builder::new(TokioExecutor::new());
    // Each watched table is a stream that stays open, and a terminal's all share one connection.
    http.http2().max_concurrent_streams(50_000);
    let _ = http.serve_connection_with_upgrades(TokioIo::new(socket), service).await;
}

async fn greet(
    stream: TcpStream,
    credentials: Option<Credentials>,
    audience: &Audience,
) -> Result<Greeted> {
    stream.set_nodelay(true)?;
    let unknown = |socket| Greeted { socket, caller: None, claim: None };
    let Some(credentials) = credentials else { return Ok(unknown(Box::new(stream))) };
    if let Audience::Browsers = audience {
        return Ok(unknown(Box::new(credentials.accept_anyone(stream).await?)));
    }
    let (stream, caller, shown) =
        credentials.accept(stream, matches!(audience, Audience::Seats(_))).await?;
    let (Audience::Seats(registry), Caller::Seat(seat)) = (audience, &caller) else {
        return Ok(Greeted { caller: Some(caller), ..unknown(Box::new(stream)) });
    };
    let claim = Claim::new(registry.clone(), seat.clone(), &shown)
        .context("the seat's certificate names no enrolment")?;
    Ok(Greeted {
        socket: claim.clone().guard(Box::new(stream)),
        caller: Some(caller),
        claim: Some(claim),
    })
}

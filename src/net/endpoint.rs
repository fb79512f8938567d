//! One port: its gRPC services and pages, with health and reflection beside them.

use std::{convert::Infallible, net::SocketAddr, time::Duration};

use anyhow::{Context, Result, ensure};
use axum::{Router, http};
use boxman_ledger::LedgerError;
use hyper_util::{
    rt::{TokioExecutor, TokioIo},
    server::conn::auto,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    sync::watch,
    task::JoinSet,
    time::{sleep, timeout},
};
use tonic::{body::Body, server::NamedService, service::Routes};
use tonic_health::ServingStatus;
use tower::Service;

use super::{Caller, Credentials, gate};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

#[derive(Default)]
pub struct Services {
    routes: Routes,
    names: Vec<&'static str>,
}

impl Services {
    pub fn pages(pages: Router) -> Self {
        Self { routes: pages.into(), names: Vec::new() }
    }

    #[must_use]
    pub fn with<S>(mut self, service: S) -> Self
    where
        S: Service<
                http::Request<Body>,
                Response = http::Response<Body>,
                Error = Infallible,
                Future: Send,
            >,
        S: NamedService + Clone + Send + Sync + 'static,
    {
        self.names.push(S::NAME);
        Self { routes: self.routes.add_service(service), names: self.names }
    }
}

/// A bound port. Callers can connect at once, and are answered when it starts to serve.
pub struct Endpoint {
    listener: TcpListener,
    credentials: Option<Credentials>,
    pub address: SocketAddr,
}

impl Endpoint {
    /// Port 0 is any free one. Without credentials it lets anyone in, so it has to be on loopback.
    pub async fn bind(host: &str, port: u16, credentials: Option<Credentials>) -> Result<Self> {
        let listener = TcpListener::bind((host, port)).await;
        let listener = listener.with_context(|| {
            format!("cannot listen on port {port} of {host}; choose another, or 0 for any")
        })?;
        let address = listener.local_addr()?;
        ensure!(
            credentials.is_some() || address.ip().is_loopback(),
            "{address} is not loopback, so it cannot be served without TLS"
        );
        Ok(Self { listener, credentials, address })
    }

    /// Serves until it is dropped, which also ends its connections. Health is NOT_SERVING once there is an alarm.
    pub async fn serve(
        self,
        services: Services,
        mut alarms: watch::Receiver<Vec<LedgerError>>,
    ) -> Result<()> {
        let (reporter, health) = tonic_health::server::health_reporter();
        let Services { routes, names } = services.with(health);
        let reflection = || {
            let builder = tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(boxman_proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET);
            names.iter().fold(builder, |builder, name| builder.with_service_name(*name))
        };
        let router = routes
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?)
            .prepare()
            .into_axum_router();

        let mut connections = JoinSet::new();
        alarms.mark_changed();
        loop {
            tokio::select! {
                biased;
                Ok(()) = alarms.changed() => {
                    let status = health_of(&alarms.borrow());
                    for name in names.iter().chain(&[""]) {
                        reporter.set_service_status(name, status).await;
                    }
                }
                Some(_) = connections.join_next() => {}
                accepted = self.listener.accept() => match accepted {
                    Ok((stream, from)) => {
                        let credentials = self.credentials.clone();
                        connections.spawn(converse(stream, from, credentials, router.clone()));
                    }
                    Err(error) => {
                        tracing::warn!("{} cannot accept a connection: {error}", self.address);
                        sleep(Duration::from_millis(100)).await;
                    }
                },
            }
        }
    }
}

fn health_of(alarms: &[LedgerError]) -> ServingStatus {
    if alarms.is_empty() { ServingStatus::Serving } else { ServingStatus::NotServing }
}

async fn converse(
    stream: TcpStream,
    from: SocketAddr,
    credentials: Option<Credentials>,
    router: Router,
) {
    let (socket, caller) = match timeout(HANDSHAKE_TIMEOUT, greet(stream, credentials)).await {
        Ok(Ok(greeted)) => greeted,
        Ok(Err(error)) => return tracing::info!("{from} was not let in: {error:#}"),
        Err(_) => return,
    };
    let service = hyper::service::service_fn(move |request: http::Request<_>| {
        gate::pass(router.clone(), caller.clone(), request.map(axum::body::Body::new))
    });
    let mut http = auto::Builder::new(TokioExecutor::new());
    // Each watched table is a stream that stays open, and a terminal's all share one connection.
    http.http2().max_concurrent_streams(50_000);
    // A connection that breaks is its client's to make again.
    let _ = http.serve_connection_with_upgrades(TokioIo::new(socket), service).await;
}

async fn greet(
    stream: TcpStream,
    credentials: Option<Credentials>,
) -> Result<(Box<dyn Socket>, Option<Caller>)> {
    stream.set_nodelay(true)?;
    Ok(match credentials {
        Some(credentials) => credentials
            .accept(stream)
            .await
            .map(|(stream, caller)| (Box::new(stream) as Box<dyn Socket>, Some(caller)))?,
        None => (Box::new(stream), None),
    })
}

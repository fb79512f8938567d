//! One service's port: its gRPC routes, with health and reflection beside them.

use std::{
    convert::Infallible,
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use anyhow::{Context, Result};
use axum::{Router, serve::ListenerExt};
use boxman_ledger::LedgerError;
use tokio::{net::TcpListener, sync::watch};
use tokio_util::sync::CancellationToken;
use tonic::{
    body::Body,
    codegen::{Service, http},
    server::NamedService,
    service::Routes,
    transport::Channel,
};
use tonic_health::ServingStatus;

/// How long one service waits for another's reply to begin. A stream may then run for ever.
const CALL_TIMEOUT: Duration = Duration::from_secs(10);

/// A bound port. Callers can connect at once, and are answered when it starts to serve.
pub(super) struct Endpoint {
    listener: TcpListener,
    pub address: SocketAddr,
}

pub(super) fn channel(address: SocketAddr) -> Result<Channel> {
    Ok(Channel::from_shared(format!("http://{address}"))?.timeout(CALL_TIMEOUT).connect_lazy())
}

impl Endpoint {
    /// On loopback. Port 0 is any free one.
    pub async fn bind(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let listener = listener.with_context(|| {
            format!("cannot listen on port {port}; choose another, or 0 for any")
        })?;
        Ok(Self { address: listener.local_addr()?, listener })
    }

    /// Serves until `stop`. Health turns to NOT_SERVING at the ledger's first alarm.
    pub async fn serve<S>(
        self,
        service: S,
        pages: Router,
        mut alarms: watch::Receiver<Vec<LedgerError>>,
        stop: CancellationToken,
    ) -> Result<()>
    where
        S: Service<
                http::Request<Body>,
                Response = http::Response<Body>,
                Error = Infallible,
                Future: Send,
            >,
        S: NamedService + Clone + Send + Sync + 'static,
    {
        let (reporter, health) = tonic_health::server::health_reporter();
        reporter.set_serving::<S>().await;
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(boxman_proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .with_service_name(S::NAME)
                .with_service_name("grpc.health.v1.Health")
        };
        let until_stopped = async move {
            let alarmed = async { alarms.wait_for(|alarms| !alarms.is_empty()).await.is_ok() };
            if stop.run_until_cancelled(alarmed).await.is_some() {
                for name in ["", S::NAME] {
                    reporter.set_service_status(name, ServingStatus::NotServing).await;
                }
                stop.cancelled().await;
            }
        };
        let routes = Routes::from(pages)
            .add_service(service)
            .add_service(health)
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?);
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        Ok(axum::serve(listener, routes.into_axum_router())
            .with_graceful_shutdown(until_stopped)
            .await?)
    }
}

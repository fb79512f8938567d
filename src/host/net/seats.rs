//! Holding a seat's certificate against the floor's log, which says which one is the latest.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use boxman_engine::floor::Device;
use boxman_ledger::Registry;
use boxman_proto::EnrolledSeat;
use futures_util::{FutureExt, future::BoxFuture};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    time::sleep,
};
use tonic::Status;

use super::endpoint::Socket;
use crate::install::Certificate;

const WATCH_PERIOD: Duration = Duration::from_secs(1);

/// What one connection's certificate claims.
#[derive(Clone)]
pub(super) struct Claim {
    registry: Registry,
    device: Device,
    enrolment: u64,
}

impl Claim {
    pub fn new(registry: Registry, seat: EnrolledSeat, shown: &Certificate) -> Option<Self> {
        let number = shown.names.get(1)?.strip_prefix("enrolment-")?.strip_suffix(".boxman")?;
        let EnrolledSeat { table, seat, takes_bills } = seat;
        let enrolment = number.parse().ok().filter(|&number| number > 0)?;
        Some(Self { registry, device: Device { table, seat, takes_bills }, enrolment })
    }

    /// Only a certificate that is newer than anything known here waits for the floor's log.
    pub async fn check(&self) -> Result<(), Status> {
        let mut latest = self.registry.latest().await?.enrolment(&self.device);
        if latest < self.enrolment {
            latest = self.registry.current().await?.1.enrolment(&self.device);
        }
        if latest == self.enrolment {
            return Ok(());
        }
        Err(Status::permission_denied(format!(
            "this is not the latest certificate for {}; use that, or enrol it again",
            self.device
        )))
    }

    /// A stream or a WebSocket makes no further request to refuse, so its connection has to end.
    pub fn guard(self, socket: Box<dyn Socket>) -> Box<dyn Socket> {
        let revoked = async move {
            loop {
                sleep(WATCH_PERIOD).await;
                let floor = self.registry.latest().await;
                if floor.is_ok_and(|floor| floor.enrolment(&self.device) > self.enrolment) {
                    return;
                }
            }
        };
        Box::new(Guarded { socket, revoked: Some(revoked.boxed()) })
    }
}

struct Guarded {
    socket: Box<dyn Socket>,
    /// None once it has happened.
    revoked: Option<BoxFuture<'static, ()>>,
}

impl AsyncRead for Guarded {
    fn poll_read(
        mut self: Pin<&mut Self>,
        task: &mut Context<'_>,
        into: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.revoked.take_if(|revoked| revoked.poll_unpin(task).is_ready());
        if self.revoked.is_none() {
            return Poll::Ready(Err(io::ErrorKind::PermissionDenied.into()));
        }
        Pin::new(&mut self.socket).poll_read(task, into)
    }
}

impl AsyncWrite for Guarded {
    fn poll_write(
        mut self: Pin<&mut Self>,
        task: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(task, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(task)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(task)
    }
}

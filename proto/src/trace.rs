//! One id that follows a command from service to service, in the W3C `traceparent` header.

use std::fmt;

use tonic::Request;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TraceId(pub u128);

tokio::task_local! {
    static CURRENT: Option<TraceId>;
}

impl TraceId {
    pub const HEADER: &str = "traceparent";

    pub fn from_header(value: &str) -> Option<Self> {
        let id = value.split('-').nth(1).filter(|id| id.len() == 32)?;
        u128::from_str_radix(id, 16).ok().filter(|&id| id != 0).map(Self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().ok().map(u128::from_be_bytes).map(Self)
    }

    pub fn to_bytes(self) -> bytes::Bytes {
        self.0.to_be_bytes().to_vec().into()
    }

    /// Boxman keeps no spans of its own, so the parent id is a constant.
    pub fn header(self) -> String {
        format!("00-{self}-0000000000000001-01")
    }

    /// The trace that this task is working for.
    pub fn current() -> Option<Self> {
        CURRENT.try_with(|trace| *trace).ok().flatten()
    }

    pub fn scope<F: Future>(trace: Option<Self>, work: F) -> impl Future<Output = F::Output> {
        CURRENT.scope(trace, work)
    }

    pub fn within<T>(trace: Option<Self>, work: impl FnOnce() -> T) -> T {
        CURRENT.sync_scope(trace, work)
    }
}

impl fmt::Display for TraceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// A request that carries on the current trace.
pub fn traced<T>(message: T) -> Request<T> {
    let mut request = Request::new(message);
    if let Some(value) = TraceId::current().and_then(|trace| trace.header().parse().ok()) {
        request.metadata_mut().insert(TraceId::HEADER, value);
    }
    request
}

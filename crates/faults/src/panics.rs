//! A panic as an error. Whoever catches one has to stop using all that the work was changing.

use std::{
    any::Any,
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind},
};

use futures_util::FutureExt;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("a fault in Boxman caused a panic: {0:.300}")]
pub struct Panic(String);

impl Panic {
    fn of(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        Self(text.or(payload.downcast_ref().copied()).unwrap_or("it gave no reason").to_owned())
    }
}

pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(Panic::of)
}

pub async fn caught<T>(work: impl Future<Output = T>) -> Result<T, Panic> {
    AssertUnwindSafe(work).catch_unwind().await.map_err(Panic::of)
}

type Tripwire = fn(work: &str, subject: &str);

thread_local! {
    /// Set only on the thread of a simulation or a test, so that it can panic where a bug might.
    pub static TRIPWIRE: Cell<Option<Tripwire>> = const { Cell::new(None) };
}

/// Marks a place where a panic has to be survived. Without a [`TRIPWIRE`] it does nothing.
pub fn trip(work: &str, subject: &str) {
    if let Some(tripwire) = TRIPWIRE.get() {
        tripwire(work, subject);
    }
}

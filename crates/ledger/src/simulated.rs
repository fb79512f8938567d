//! The seams through which a simulation stands in for a ledger's host, and paces the services' tasks.

use std::{
    cell::Cell,
    future::poll_fn,
    pin::pin,
    sync::Arc,
    task::{Context, Poll, Waker},
};

use boxman_engine::LogName;

pub use crate::{
    cache::{Change, Rows, Scan},
    private::PrivateStore,
};
use crate::{checkpoint::Checkpoints, journal::Journal};

/// All that one partition's ledger would have from its data folder and its cluster, except keys.
pub trait Host: Send + Sync + 'static {
    fn journal(&self, partition: &LogName) -> Arc<dyn Journal>;
    fn checkpoints(&self) -> Checkpoints;
    fn save_checkpoints(&self, checkpoints: &Checkpoints);
    fn cache(&self) -> Arc<dyn Rows>;
    fn private(&self) -> Arc<dyn PrivateStore>;
    /// For the floor's id and each takeover. Nothing secret is made from it.
    fn nonce(&self) -> [u8; 16];
}

/// Asked before each of a task's turns. It gives the waker to run it with, or none to hold it back.
pub type Gate = Box<dyn FnMut(&Waker) -> Option<Waker> + Send>;

thread_local! {
    /// Set on a simulation's thread, which then keeps all work to itself.
    pub static GATES: Cell<Option<fn() -> Gate>> = const { Cell::new(None) };
}

/// Wraps a task that is about to be spawned. Outside a simulation it changes nothing.
pub fn scheduled<T>(task: impl Future<Output = T>) -> impl Future<Output = T> {
    let gate = GATES.get().map(|new| new());
    async move {
        let mut task = pin!(task);
        let Some(mut gate) = gate else { return task.await };
        let turn = |context: &mut Context<'_>| match gate(context.waker()) {
            Some(waker) => task.as_mut().poll(&mut Context::from_waker(&waker)),
            None => Poll::Pending,
        };
        poll_fn(turn).await
    }
}

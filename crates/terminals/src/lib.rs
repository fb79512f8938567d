//! A seat's way to the floor's terminals. Any of them can take any call, in the middle of a hand too.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use boxman_proto::{is_transient, v1::terminal_client::TerminalClient};
use tonic::{Status, transport::Channel};

type Client = TerminalClient<Channel>;

/// A cheap handle. It stays with one terminal until that fails.
#[derive(Clone)]
pub struct Terminals {
    /// Never empty.
    all: Arc<[Client]>,
    current: Arc<AtomicUsize>,
}

impl From<&Client> for Terminals {
    fn from(only: &Client) -> Self {
        Self::new(only.clone(), [])
    }
}

impl Terminals {
    pub fn new(first: Client, others: impl IntoIterator<Item = Client>) -> Self {
        Self { all: [first].into_iter().chain(others).collect(), current: Arc::default() }
    }

    /// Makes one attempt. If it fails in a way that may pass, the next goes to another terminal.
    pub async fn call<T, Call: Future<Output = Result<T, Status>>>(
        &self,
        call: impl FnOnce(Client) -> Call,
    ) -> Result<T, Status> {
        let place = self.current.load(Relaxed);
        let answer = call(self.all[place].clone()).await;
        if answer.as_ref().is_err_and(is_transient) {
            // It fails if a call beside this one has moved on already.
            let next = (place + 1) % self.all.len();
            let _ = self.current.compare_exchange(place, next, Relaxed, Relaxed);
        }
        answer
    }

    pub fn others(&self) -> Vec<Client> {
        let mut others = self.all.to_vec();
        others.remove(self.current.load(Relaxed));
        others
    }
}

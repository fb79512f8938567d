//! What has failed in this process and has not come right. Like its metrics, it has one such list.

use std::{
    collections::BTreeMap,
    fmt::Display,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use parking_lot::Mutex;

static FAULTS: Mutex<BTreeMap<u64, (String, String)>> = Mutex::new(BTreeMap::new());
static NEXT: AtomicU64 = AtomicU64::new(0);

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    /// A log has halted.
    Log,
    /// A task has failed, and has not run for long since.
    Task,
    /// Accounting disputes a table.
    Dispute,
    /// A host's secret does not fit the ledger.
    Secret,
}

impl Kind {
    fn gauge(self) -> metrics::Gauge {
        let kind = match self {
            Self::Log => "log",
            Self::Task => "task",
            Self::Dispute => "dispute",
            Self::Secret => "secret",
        };
        metrics::gauge!("boxman_faults", "kind" => kind)
    }
}

/// It is listed until it is dropped.
#[must_use]
pub struct Fault {
    number: u64,
    gauge: metrics::Gauge,
}

impl Fault {
    pub fn new(kind: Kind, part: impl Display, why: impl Display) -> Self {
        let (number, gauge) = (NEXT.fetch_add(1, Relaxed), kind.gauge());
        FAULTS.lock().insert(number, (part.to_string(), why.to_string()));
        gauge.increment(1);
        Self { number, gauge }
    }
}

impl Drop for Fault {
    fn drop(&mut self) {
        FAULTS.lock().remove(&self.number);
        self.gauge.decrement(1);
    }
}

/// So that a dashboard can tell a host that has no fault from one that does not report them.
pub fn serve_metrics() {
    for kind in [Kind::Log, Kind::Task, Kind::Dispute, Kind::Secret] {
        kind.gauge().increment(0);
    }
}

/// Each part that has failed, and why, oldest first.
pub fn current() -> Vec<(String, String)> {
    FAULTS.lock().values().cloned().collect()
}

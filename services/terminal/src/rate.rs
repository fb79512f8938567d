//! How often each seat may do something.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use boxman_engine::{LogName, Seat};
use parking_lot::Mutex;
use tokio::time::Instant;

/// A seat that has been quiet may spend this long's allowance at once.
const BURST: Duration = Duration::from_secs(2);

/// A cheap handle. Ask it only of enrolled seats, since it remembers each.
#[derive(Clone)]
pub struct Rates {
    cost: Duration,
    paid_until: Arc<Mutex<BTreeMap<(LogName, Seat), Instant>>>,
}

impl Rates {
    pub fn per_second(most: u32) -> Self {
        Self { cost: Duration::from_secs(1) / most, paid_until: Arc::default() }
    }

    /// A refusal costs nothing, so a seat that slows down is served again at once.
    pub fn allows(&self, table: &LogName, seat: Seat) -> bool {
        let (now, mut seats) = (Instant::now(), self.paid_until.lock());
        let paid_until = seats.entry((table.clone(), seat)).or_insert(now);
        let is_allowed = *paid_until < now + BURST;
        if is_allowed {
            *paid_until = now.max(*paid_until) + self.cost;
        }
        is_allowed
    }
}

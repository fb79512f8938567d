//! Which seats' peripherals are polling this terminal, and which have stopped.
//!
//! Silence counts only while the same seat's screen is still being heard. A terminal that restarts,
//! freezes, is cut off or is failed away from hears neither, so it tilts nobody.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use boxman_engine::{LogName, Seat};
use parking_lot::Mutex;
use tokio::time::Instant;

/// Longer than a poll can wait for a table that is being taken over, with its retry.
const LOST_AFTER: Duration = Duration::from_secs(10);
/// Of a longer gap between a screen's calls, the terminal may itself have been out of reach.
const LONGEST_STEP: Duration = Duration::from_secs(2);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub table: LogName,
    pub seat: Seat,
}

struct Silence {
    counted_to: Instant,
    length: Duration,
    has_printer: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Links(Arc<Mutex<BTreeMap<Place, Silence>>>);

impl Links {
    pub fn hear(&self, place: &Place, has_printer: bool) {
        let none = Silence { counted_to: Instant::now(), length: Duration::ZERO, has_printer };
        self.0.lock().insert(place.clone(), none);
    }

    pub fn forget(&self, place: &Place) {
        self.0.lock().remove(place);
    }

    pub fn has(&self, place: &Place) -> bool {
        self.0.lock().contains_key(place)
    }

    pub fn has_printer(&self, place: &Place) -> bool {
        self.0.lock().get(place).is_some_and(|link| link.has_printer)
    }

    /// Called whenever the seat's screen is heard.
    pub fn is_lost(&self, place: &Place) -> bool {
        self.0.lock().get_mut(place).is_some_and(|silence| {
            let since = std::mem::replace(&mut silence.counted_to, Instant::now());
            silence.length += since.elapsed().min(LONGEST_STEP);
            silence.length >= LOST_AFTER
        })
    }
}

//! Slows down whoever is guessing voucher numbers or PINs.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::Instant;

const WINDOW: Duration = Duration::from_secs(60);

/// For each seat and each cashier, when it guessed wrong in the last minute.
#[derive(Default)]
pub(crate) struct Tries(Mutex<BTreeMap<String, VecDeque<Instant>>>);

/// It counts from before the answer is known, so that many at once get no further than one by one.
pub(crate) struct Try<'a> {
    tries: &'a Tries,
    who: String,
    is_wrong: bool,
}

impl Tries {
    pub fn begin(&self, who: String, most: u32) -> Option<Try<'_>> {
        let mut all = self.0.lock();
        let times = all.entry(who.clone()).or_default();
        times.retain(|time| time.elapsed() < WINDOW);
        (times.len() < most as usize).then(|| {
            times.push_back(Instant::now());
            Try { tries: self, who, is_wrong: false }
        })
    }
}

impl Try<'_> {
    pub fn end(mut self, is_wrong: bool) {
        self.is_wrong = is_wrong;
    }
}

impl Drop for Try<'_> {
    fn drop(&mut self) {
        let mut all = self.tries.0.lock();
        if let Some(times) = all.get_mut(&self.who).filter(|_| !self.is_wrong) {
            times.pop_back();
            if times.is_empty() {
                all.remove(&self.who);
            }
        }
    }
}

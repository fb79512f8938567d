//! A host's cache, which a crash can take back to any earlier batch.

use std::{collections::BTreeMap, ops::Range};

use boxman_ledger::{
    Order,
    simulated::{Change, Rows, Scan},
};
use bytes::Bytes;
use parking_lot::Mutex;

#[derive(Default)]
pub(crate) struct MemoryCache(Mutex<Held>);

#[derive(Default)]
struct Held {
    rows: BTreeMap<String, Bytes>,
    /// For each batch, what takes it back.
    undo: Vec<Vec<Change>>,
    fails_next_write: bool,
}

impl Held {
    fn change(&mut self, (key, value): Change) -> Change {
        let old = match value {
            Some(value) => self.rows.insert(key.clone(), value),
            None => self.rows.remove(&key),
        };
        (key, old)
    }
}

impl MemoryCache {
    pub fn batches(&self) -> usize {
        self.0.lock().undo.len()
    }

    pub fn fail_next_write(&self) {
        self.0.lock().fails_next_write = true;
    }

    pub fn keep_only(&self, batches: usize) {
        let mut held = self.0.lock();
        for change in held.undo.split_off(batches).into_iter().flatten().rev() {
            held.change(change);
        }
    }
}

impl Rows for MemoryCache {
    fn get(&self, key: &str) -> Option<Option<Bytes>> {
        Some(self.0.lock().rows.get(key).cloned())
    }

    fn scan(&self, keys: Range<String>, order: Order) -> Scan {
        let held = self.0.lock();
        let rows = held.rows.range(keys.start..).take_while(|(key, _)| **key < keys.end);
        let rows = Vec::from_iter(rows.map(|(key, value)| Some((key.clone(), value.clone()))));
        match order {
            Order::Rising => Box::new(rows.into_iter()),
            Order::Falling => Box::new(rows.into_iter().rev()),
        }
    }

    fn apply(&self, batch: Vec<Change>) -> Option<()> {
        let mut held = self.0.lock();
        if std::mem::take(&mut held.fails_next_write) {
            return None;
        }
        let undo = batch.into_iter().map(|change| held.change(change)).collect();
        held.undo.push(undo);
        Some(())
    }

    fn remove(&self, keys: Range<String>) -> Option<()> {
        self.apply(self.scan(keys, Order::Rising).flatten().map(|(key, _)| (key, None)).collect())
    }

    fn flush(&self) -> Option<()> {
        Some(())
    }
}

//! The rows that only grow in number, in SQLite, whose memory does not grow with them.

use std::{
    ops::Range,
    path::Path,
    sync::{Arc, Weak},
};

use bytes::Bytes;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension};

use super::{Change, Order, Rows, Scan};

/// With these settings a power cut loses the latest transactions, and damages nothing.
const SET_UP: &str = "
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -2048;
    PRAGMA journal_size_limit = 8388608;
    CREATE TABLE IF NOT EXISTS rows (key TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID";
/// Batches share a transaction until a flush, or until it has this many changes.
const MOST_CHANGES: usize = 2048;
/// A scan reads ever more rows at a time, up to this, and lets others in between.
const MOST_ROWS: u32 = 256;

pub(super) struct History(Arc<Mutex<Database>>);

struct Database {
    connection: Connection,
    uncommitted: usize,
}

impl Database {
    /// A transaction that fails half way is never committed, since its cache is then dropped.
    fn change(
        &mut self,
        count: usize,
        work: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> rusqlite::Result<()> {
        if self.connection.is_autocommit() {
            self.connection.execute_batch("BEGIN")?;
        }
        work(&self.connection)?;
        self.uncommitted += count;
        if self.uncommitted >= MOST_CHANGES { self.commit() } else { Ok(()) }
    }

    fn commit(&mut self) -> rusqlite::Result<()> {
        self.uncommitted = 0;
        if self.connection.is_autocommit() {
            Ok(())
        } else {
            self.connection.execute_batch("COMMIT")
        }
    }
}

impl History {
    pub fn open(file: &Path) -> rusqlite::Result<Self> {
        let connection = Connection::open(file)?;
        connection.execute_batch(SET_UP)?;
        Ok(Self(Arc::new(Mutex::new(Database { connection, uncommitted: 0 }))))
    }
}

impl Rows for History {
    fn get(&self, key: &str) -> Option<Option<Bytes>> {
        let database = self.0.lock();
        let mut select =
            database.connection.prepare_cached("SELECT value FROM rows WHERE key = ?").ok()?;
        select.query_one([key], |row| row.get::<_, Vec<u8>>(0).map(Bytes::from)).optional().ok()
    }

    fn scan(&self, keys: Range<String>, order: Order) -> Scan {
        let database = Arc::downgrade(&self.0);
        Box::new(Cursor { database, keys, order, stride: 1, read: Vec::new().into_iter() })
    }

    fn apply(&self, batch: Vec<Change>) -> Option<()> {
        let changed = self.0.lock().change(batch.len(), |connection| {
            let mut insert = connection.prepare_cached("REPLACE INTO rows VALUES (?, ?)")?;
            let mut delete = connection.prepare_cached("DELETE FROM rows WHERE key = ?")?;
            batch.iter().try_for_each(|(key, value)| match value {
                Some(value) => insert.execute((key, &value[..])).map(drop),
                None => delete.execute([key]).map(drop),
            })
        });
        changed.ok()
    }

    fn remove(&self, Range { start, end }: Range<String>) -> Option<()> {
        let delete = "DELETE FROM rows WHERE key >= ? AND key < ?";
        self.0
            .lock()
            .change(1, |connection| connection.execute(delete, [start, end]).map(drop))
            .ok()
    }

    fn flush(&self) -> Option<()> {
        self.0.lock().commit().ok()
    }
}

struct Cursor {
    /// A scan that is left unfinished does not keep the file open.
    database: Weak<Mutex<Database>>,
    /// Those that have not been read yet.
    keys: Range<String>,
    order: Order,
    stride: u32,
    read: std::vec::IntoIter<(String, Bytes)>,
}

impl Cursor {
    fn read_more(&mut self) -> Option<()> {
        let select = match self.order {
            Order::Rising => "SELECT * FROM rows WHERE key >= ? AND key < ? ORDER BY key LIMIT ?",
            Order::Falling => {
                "SELECT * FROM rows WHERE key >= ? AND key < ? ORDER BY key DESC LIMIT ?"
            }
        };
        let database = self.database.upgrade()?;
        let database = database.lock();
        let mut select = database.connection.prepare_cached(select).ok()?;
        let rows = select.query_map((&self.keys.start, &self.keys.end, self.stride), |row| {
            Ok((row.get::<_, String>(0)?, row.get::<_, Vec<u8>>(1)?.into()))
        });
        let rows: Vec<_> = rows.and_then(Iterator::collect).ok()?;
        match (rows.last(), self.order) {
            // Damage can put a key out of its place, and a scan must not go round in circles.
            (Some((last, _)), _) if !self.keys.contains(last) => return None,
            (Some((last, _)), Order::Rising) => self.keys.start = format!("{last}\0"),
            (Some((last, _)), Order::Falling) => self.keys.end.clone_from(last),
            (None, _) => {}
        }
        (self.stride, self.read) = (MOST_ROWS.min(self.stride * 4), rows.into_iter());
        Some(())
    }
}

impl Iterator for Cursor {
    type Item = Option<(String, Bytes)>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.read.len() == 0 && self.read_more().is_none() {
            return Some(None);
        }
        self.read.next().map(Some)
    }
}

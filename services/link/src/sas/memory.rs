//! The file in which a seat's machine is kept. It holds tickets' numbers, and nothing can rebuild it.

use std::{fs, io::ErrorKind, path::PathBuf};

use boxman_ledger::{Access, random, write_file};
use boxman_sas::Memory;
use futures_util::{FutureExt, future::BoxFuture};
use serde::{Deserialize, Serialize};

use super::happenings::Seen;
use crate::Error;

pub(super) const FORMAT: u32 = 1;

/// A disk, or a simulation's stand-in for one.
pub trait Store: Send + Sync + 'static {
    fn load(&self) -> Result<Option<Vec<u8>>, Error>;
    /// All or nothing, and durable once it has ended.
    fn save(&self, bytes: Vec<u8>) -> BoxFuture<'_, Result<(), Error>>;
    /// Keeps what is there for staff to look into, and gives a random name for what takes its place.
    fn start_afresh(&self) -> Result<u64, Error>;
}

#[derive(Serialize, Deserialize)]
pub(super) struct Saved<M = Memory> {
    pub format: u32,
    /// The table knows which memory it obeys by this.
    pub link: u64,
    pub seen: Seen,
    pub machine: M,
}

/// A file that is damaged is as good as lost, and the table then tilts the seat.
pub(super) fn load(store: &dyn Store) -> Result<Option<Saved>, Error> {
    #[derive(Deserialize)]
    struct Heading {
        format: u32,
    }
    let Some(bytes) = store.load()? else { return Ok(None) };
    if serde_json::from_slice(&bytes).is_ok_and(|it: Heading| it.format > FORMAT) {
        return Err(Error("a newer Boxman has written this link's data; run that one".into()));
    }
    Ok(serde_json::from_slice(&bytes).ok())
}

pub struct MemoryFile(pub PathBuf);

impl Store for MemoryFile {
    fn load(&self) -> Result<Option<Vec<u8>>, Error> {
        match fs::read(&self.0) {
            Err(why) if why.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(|why| Error::at(&self.0, why)),
        }
    }

    fn save(&self, bytes: Vec<u8>) -> BoxFuture<'_, Result<(), Error>> {
        let file = self.0.clone();
        let write = move || write_file(&file, &bytes, Access::OwnerOnly);
        let saved = tokio::task::spawn_blocking(write).map(|written| match written {
            Ok(written) => written.map_err(|why| Error(why.to_string())),
            Err(why) => Err(Error::at(&self.0, why)),
        });
        saved.boxed()
    }

    fn start_afresh(&self) -> Result<u64, Error> {
        let name = u64::from_le_bytes(random().map_err(|why| Error(why.to_string()))?).max(1);
        if self.0.exists() {
            let aside = self.0.with_extension(format!("before-{name:016x}"));
            fs::copy(&self.0, &aside).map_err(|why| Error::at(&aside, why))?;
        }
        Ok(name)
    }
}

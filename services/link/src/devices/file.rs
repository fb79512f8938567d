//! What a device's loop keeps through a crash.

use std::path::PathBuf;

use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Error,
    sas::{MemoryFile, Store},
};

pub(super) struct Kept {
    file: MemoryFile,
    /// Whether the last save did.
    pub has_failed: bool,
}

impl Kept {
    pub fn open<T: DeserializeOwned + Default>(path: PathBuf) -> Result<(Self, T), Error> {
        let file = MemoryFile(path);
        // The parser's own words could quote a ticket's number.
        let why = "it is damaged, or a newer Boxman wrote it. If you move it away, staff are asked about any bill that was on its way";
        let read =
            |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(|_| Error::at(&file.0, why));
        let memory = file.load()?.map(read).transpose()?.unwrap_or_default();
        Ok((Self { file, has_failed: false }, memory))
    }

    /// Whether it is durable.
    pub async fn save(&mut self, memory: &impl Serialize) -> bool {
        let saved = match serde_json::to_vec(memory) {
            Ok(bytes) => self.file.save(bytes).await,
            Err(why) => Err(Error::at(&self.file.0, why)),
        };
        if let Some(why) = saved.as_ref().err().filter(|_| !self.has_failed) {
            tracing::error!("no paper moves until this can be saved: {why}");
        }
        self.has_failed = saved.is_err();
        saved.is_ok()
    }
}

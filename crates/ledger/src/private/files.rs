//! A private store as a folder, with a file for each value.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;

use super::PrivateStore;
use crate::{
    Result,
    disk::{self, Access, At},
};

/// The lock keeps a reader from seeing a file that is being overwritten, or is not yet durable.
pub(super) struct Files(Arc<Mutex<PathBuf>>);

impl Files {
    pub fn new(folder: PathBuf) -> Self {
        Self(Arc::new(Mutex::new(folder)))
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Path) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let folder = Arc::clone(&self.0);
        disk::blocking(move || work(&folder.lock())).await
    }
}

#[async_trait]
impl PrivateStore for Files {
    async fn get(&self, name: &str) -> Result<Option<Bytes>> {
        let name = name.to_owned();
        self.with(move |folder| read(&folder.join(name))).await
    }

    async fn set(&self, name: &str, value: Option<Bytes>) -> Result<()> {
        let name = name.to_owned();
        self.with(move |folder| {
            for folder in folder.parent().into_iter().chain([folder]) {
                disk::create_folder(folder, Access::OwnerOnly)?;
            }
            let path = folder.join(name);
            // A crash can leave a draft, with a value that was never acknowledged.
            supplant(&path.with_added_extension("draft"), None)?;
            supplant(&path, value.as_deref())
        })
        .await
    }

    async fn all(&self) -> Result<BTreeMap<String, Bytes>> {
        self.with(|folder| {
            let mut values = BTreeMap::new();
            for name in if folder.exists() { disk::list(folder)? } else { Vec::new() } {
                values.extend(read(&folder.join(&name))?.map(|value| (name, value)));
            }
            Ok(values)
        })
        .await
    }

    /// The data folder's own lock lets in one process only.
    async fn claim(&self, _: u64) -> Result<()> {
        Ok(())
    }
}

/// A backup runs in another process, and can open a file just before it is replaced and overwritten.
/// That file has lost its name by then, so a second reading shows it up.
fn read(path: &Path) -> Result<Option<Bytes>> {
    let once = || if_present(fs::read(path)).at(path);
    loop {
        let first = once()?;
        if first == once()? {
            return Ok(first.map(Bytes::from));
        }
    }
}

/// The old file is overwritten only once it has lost its name, so a crash never leaves half a value.
fn supplant(path: &Path, value: Option<&[u8]>) -> Result<()> {
    let old = if_present(File::options().write(true).open(path)).at(path)?;
    if let Some(value) = value {
        disk::replace(path, value, Access::OwnerOnly)?;
    } else if let (Some(_), Some(folder)) = (&old, path.parent()) {
        fs::remove_file(path).at(path)?;
        disk::sync_folder(folder)?;
    }
    let overwrite = |mut old: File| {
        io::copy(&mut io::repeat(0).take(old.metadata()?.len()), &mut old)?;
        old.sync_all()
    };
    old.map_or(Ok(()), overwrite).at(path)
}

fn if_present<T>(found: io::Result<T>) -> io::Result<Option<T>> {
    match found {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

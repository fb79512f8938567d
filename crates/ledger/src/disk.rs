//! File operations that are durable when they return, the folder's own entry included.

use std::{
    fs::{self, DirBuilder, File, OpenOptions},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::Path,
};

use crate::{LedgerError, Result, simulated::GATES};

#[derive(Clone, Copy)]
pub enum Access {
    Anyone,
    OwnerOnly,
}

/// Names the file in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| LedgerError::Io { path: path.to_owned(), cause: error.to_string() })
    }
}

pub fn create_folder(path: &Path, access: Access) -> Result<()> {
    if !path.is_dir() {
        create_folder(parent(path), Access::Anyone)?;
        let mode = match access {
            Access::Anyone => 0o777,
            Access::OwnerOnly => 0o700,
        };
        DirBuilder::new().mode(mode).create(path).at(path)?;
        sync_folder(parent(path))?;
    }
    Ok(())
}

/// After a crash the file has its old contents or its new ones, never a mixture.
pub fn replace(path: &Path, contents: &[u8], access: Access) -> Result<()> {
    let draft = path.with_added_extension("draft");
    let mode = match access {
        Access::Anyone => 0o666,
        Access::OwnerOnly => 0o600,
    };
    let mut file = OpenOptions::new()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(mode)
        .open(&draft)
        .at(&draft)?;
    file.write_all(contents).and_then(|()| file.sync_all()).at(&draft)?;
    fs::rename(&draft, path).at(path)?;
    sync_folder(parent(path))
}

pub(crate) fn sync_folder(path: &Path) -> Result<()> {
    File::open(path).and_then(|folder| folder.sync_all()).at(path)
}

/// The names in a folder, sorted.
pub(crate) fn list(path: &Path) -> Result<Vec<String>> {
    let names = fs::read_dir(path)
        .at(path)?
        .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<_>>>().at(path)?;
    names.sort();
    Ok(names)
}

/// Runs disk work where it cannot hold up other tasks. A simulation keeps it on its own thread.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    if GATES.get().is_some() {
        return work();
    }
    tokio::task::spawn_blocking(work).await.unwrap_or(Err(LedgerError::Closed))
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

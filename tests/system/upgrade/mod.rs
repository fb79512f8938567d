//! Moving a floor from version 1 to the newest.

mod cluster;
mod folder;
mod forgeries;
mod release_1;

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
};

use boxman_engine::Version;
use serde_json::{Value, json};

use crate::{
    cluster::rig::succeeds,
    evidence::{Desk, audit, refuses},
    staff::PASSWORD,
    support::{
        process::{Ran, boxman, boxman_reading},
        *,
    },
};

fn old_casino() -> Casino {
    let mut casino = Casino::new();
    casino.ledger.version = Version::FIRST;
    casino
}

fn upgrade(path: &Path, options: &[&dyn AsRef<OsStr>]) -> Value {
    let upgrade: [&dyn AsRef<OsStr>; 3] = [&"upgrade", &path, &"--json"];
    succeeds(boxman(&[&upgrade, options].concat())).parse().unwrap()
}

fn upgrade_by(path: &Path, [one, other]: [&str; 2], password: &str) -> Ran {
    let passwords = format!("{PASSWORD}\n{password}\n");
    boxman_reading(
        &[&"upgrade", &path, &"--json", &"--by", &one, &"--approved-by", &other],
        passwords.as_bytes(),
    )
}

const MANAGERS: [&str; 2] = ["manager-1", "manager-2"];

fn under(version: u32, waiting: &[&str]) -> Value {
    json!({"version": version, "newest": 2, "waiting": waiting})
}

/// Every file under a folder, with its bytes.
fn contents(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    match path.read_dir() {
        Ok(names) => names.flat_map(|name| contents(&name.unwrap().path())).collect(),
        Err(_) => BTreeMap::from([(path.to_owned(), fs::read(path).unwrap())]),
    }
}

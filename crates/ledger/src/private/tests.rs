//! What [`Private`] promises, checked against both backends.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use futures_util::future::try_join_all;
use tempfile::TempDir;

use super::*;
use crate::{
    Backend, Ledger, Mode, Options, Share,
    journal::conformance::{Server, Storage},
};

fn holds(path: &Path, text: &str) -> bool {
    match fs::read_dir(path) {
        Ok(mut inside) => inside.any(|entry| holds(&entry.unwrap().path(), text)),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).contains(text),
    }
}

async fn open(options: &Options) -> (Ledger, Private) {
    let ledger = Ledger::open(options.clone()).await.unwrap();
    let private = ledger.private(&LogName::floor());
    (ledger, private)
}

async fn keeps_and_erases(options: &Options, files: &Path) {
    let (ledger, private) = open(options).await;
    assert_eq!((private.get("absent").await, private.erase("absent").await), (Ok(None), Ok(())));
    let keys = ["../a b.*", "empty", "owner", "renamed", "erased"];
    let values = ["odd key", "", "no claim", "First Name", "Erased Name"];
    try_join_all(keys.into_iter().zip(values).map(|(key, value)| private.put(key, value)))
        .await
        .unwrap();
    assert!(holds(files, "First Name") && holds(files, "Erased Name"));
    private.put("renamed", "Second Name").await.unwrap();
    private.erase("erased").await.unwrap();
    assert!(!holds(files, "First Name") && !holds(files, "Erased Name"));
    for (key, size) in [(String::new(), 1), ("k".repeat(101), 1), ("large".into(), 1 << 20)] {
        assert!(matches!(private.put(&key, vec![0; size]).await, Err(LedgerError::Setup(_))));
    }
    ledger.close().await.unwrap();

    let (_ledger, private) = open(options).await;
    let kept = keys.into_iter().zip(["odd key", "", "no claim", "Second Name"]);
    let kept: BTreeMap<_, _> = kept.map(|(key, value)| (key.to_owned(), value.into())).collect();
    assert_eq!(private.all().await.as_ref(), Ok(&kept));
    assert_eq!(private.get("renamed").await, Ok(Some("Second Name".into())));
    assert_eq!(private.get("erased").await, Ok(None));

    let backup = TempDir::new().unwrap();
    let copy = Private::in_folder(&Folder::claim(backup.path()).unwrap().0, &LogName::floor());
    copy.put("erased", "from an earlier backup").await.unwrap();
    assert_eq!((private.copy_to(&copy).await, copy.all().await), (Ok(4), Ok(kept)));
}

#[tokio::test]
async fn files_keep_and_erase_and_are_the_owners_alone() {
    let folder = TempDir::new().unwrap();
    keeps_and_erases(&Options::new(folder.path(), Mode::Demo), folder.path()).await;
    let store = folder.path().join("private/floor");
    for path in [store.join(hex::encode("renamed")), store] {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0);
    }
}

#[tokio::test]
async fn jetstream_keeps_and_erases_and_shuts_out_an_earlier_owner() {
    let (server, [one, other]) = (Server::new().await, [(); 2].map(|()| TempDir::new().unwrap()));
    let (cluster, floor) = (server.cluster().await, LogName::floor());
    cluster.private(&floor).put("empty", "imported before any service").await.unwrap();
    let options = Options {
        backend: Backend::Cluster(cluster.clone()),
        ..Options::new(one.path(), Mode::Demo)
    };
    keeps_and_erases(&options, server.folder.path()).await;

    let (ledger, earlier) = open(&options).await;
    let share = Share::Partition { name: floor.clone(), keys: ledger.keys() };
    let (_ledger, later) = open(&Options { share, folder: other.path().into(), ..options }).await;
    for stale in [earlier, cluster.private(&floor)] {
        assert!(matches!(stale.put("renamed", "stale").await, Err(LedgerError::Fenced(_))));
        assert!(matches!(stale.erase("renamed").await, Err(LedgerError::Fenced(_))));
    }
    assert_eq!(later.get("renamed").await, Ok(Some("Second Name".into())));
    assert_eq!(later.put("renamed", "Third Name").await, Ok(()));
}

//! Real ptys.

use std::{io::ErrorKind, path::Path};

use boxman_devices::ValidatorProtocol;

use crate::{Cable, Plug, Route};

fn route(path: &Path) -> Route {
    Route::new(Some(path), None, None, ValidatorProtocol::Ebds.wiring()).unwrap()
}

#[tokio::test]
async fn a_port_has_one_owner_under_any_of_its_names() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("by-id");
    let _plug = Plug::pty(&link).unwrap();
    let owner = route(&link).open().await.unwrap();
    for name in [link.clone(), link.canonicalize().unwrap()] {
        let refusal = route(&name).open().await.err().unwrap();
        assert_eq!(refusal.kind(), ErrorKind::ResourceBusy, "{refusal}");
    }
    drop(owner);
    route(&link).open().await.unwrap();
}

#[tokio::test]
async fn what_is_no_port_says_what_to_try() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (path, advice) in [
        (file.path(), "check that it is a serial port"),
        (&file.path().with_extension("gone"), "look in /dev/serial/by-id"),
    ] {
        let refusal = route(path).open().await.err().unwrap().to_string();
        assert!(refusal.ends_with(advice), "{refusal}");
    }
}

#[tokio::test]
async fn an_adapter_that_is_pulled_is_picked_up_when_it_is_back() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("by-id");
    let mut cable = Cable::new(route(&link));
    for word in [b"one", b"two"] {
        while !cable.advice().contains("no such port") {
            cable.send(b"lost").await;
        }
        let mut plug = Plug::pty(&link).unwrap();
        cable.send(word).await;
        assert_eq!(plug.receive().await.unwrap(), word);
    }
}

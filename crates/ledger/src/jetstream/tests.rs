//! A server whose disk has spoiled a message, which it then reports as not found.

use std::{fs, path::Path};

use futures_util::{StreamExt, TryStreamExt, stream};

use super::*;
use crate::journal::conformance::{Server, Storage};

const VALUES: [&str; 3] = ["first", "spoiled", "third"];

fn spoil(store: &Path, stream: &str) {
    let block = store.join(format!("jetstream/$G/streams/{stream}/msgs/1.blk"));
    let mut bytes = fs::read(&block).unwrap();
    let place = bytes.windows(7).position(|it| it == b"spoiled").unwrap();
    bytes[place] ^= 1;
    fs::write(block, bytes).unwrap();
}

#[tokio::test]
async fn a_commit_that_the_server_cannot_read_comes_from_the_archive() {
    let (mut server, floor) = (Server::new().await, LogName::floor());
    let journal = server.open().await;
    for (sequence, commit) in (0..).zip(VALUES) {
        journal.append(sequence, commit.into()).await.unwrap();
    }
    server.restart_after(|store| spoil(store, "boxman-floor"));

    let cluster = server.cluster().await;
    let read = async |cluster: &Cluster| {
        cluster.journal(&floor).follow(0).take(3).try_collect::<Vec<_>>().await
    };
    assert!(matches!(read(&cluster).await, Err(LedgerError::Unusable { sequence: 1, .. })));
    let archive = |_: &LogName, range: Range<u64>| {
        stream::iter(range).map(|it| Ok(Bytes::from(VALUES[usize::try_from(it).unwrap()]))).boxed()
    };
    assert_eq!(read(&cluster.with_archive(Arc::new(archive))).await.unwrap(), VALUES);
}

#[tokio::test]
async fn a_private_value_that_the_server_cannot_read_is_an_error_and_not_an_absence() {
    let (mut server, floor) = (Server::new().await, LogName::floor());
    let private = server.cluster().await.private(&floor);
    for (key, value) in ["a", "b", "c"].into_iter().zip(VALUES) {
        private.put(key, value).await.unwrap();
    }
    server.restart_after(|store| spoil(store, "boxman-private-floor"));

    let cluster = server.cluster().await;
    let error = cluster.private(&floor).all().await.unwrap_err().to_string();
    assert!(error.contains("has 3 messages, and can read only"), "{error}");
    let last = async |key| {
        let subject = streams::private_subject(&floor, &hex::encode(key));
        cluster.last(&streams::private(&floor), &subject).await
    };
    assert!(last("b").await.unwrap_err().to_string().contains("cannot read it"));
    assert!(last("d").await.unwrap().is_none());
}

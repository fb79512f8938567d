//! On a real server: batches, a message that its disk has spoiled, and the founding of a floor.

use std::{fs, path::Path, sync::atomic::Ordering};

use futures_util::{StreamExt, TryStreamExt, stream};

use super::*;
use crate::{
    Backend, Ledger, Mode, Options,
    journal::conformance::{Server, Storage},
};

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

/// Of the keys a, b and c, it cannot read b.
async fn with_a_spoiled_value() -> Server {
    let (mut server, floor) = (Server::new().await, LogName::floor());
    let private = server.cluster().await.private(&floor);
    for (key, value) in ["a", "b", "c"].into_iter().zip(VALUES) {
        private.put(key, value).await.unwrap();
    }
    server.restart_after(|store| spoil(store, "boxman-private-floor"));
    server
}

#[tokio::test]
async fn a_private_value_that_the_server_cannot_read_is_an_error_and_not_an_absence() {
    let (server, floor) = (with_a_spoiled_value().await, LogName::floor());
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

/// Commit `n` is `n` as text, but for one that has to be stored in parts and one that can be spoiled.
fn numbered(sequence: u64) -> Bytes {
    match sequence {
        700 => vec![7; 3 << 20].into(),
        900 => "spoiled".into(),
        _ => sequence.to_string().into(),
    }
}

/// Reads 1,500 commits back, and gives how many messages the client sent for that.
async fn requests_to_read(cluster: &Cluster) -> u64 {
    let sent = || cluster.client().statistics().out_messages.load(Ordering::Relaxed);
    let before = sent();
    let read = cluster.journal(&LogName::floor()).follow(0).take(1500).try_collect::<Vec<_>>();
    assert!(read.await.unwrap().into_iter().eq((0..1500).map(numbered)));
    sent() - before
}

#[tokio::test]
async fn a_range_is_read_in_batches_and_singly_where_they_are_not_to_be_had() {
    let server = Server::new().await;
    let (journal, cluster) = (server.open().await, server.cluster().await);
    for sequence in 0..1500 {
        journal.append(sequence, numbered(sequence)).await.unwrap();
    }
    let requests = requests_to_read(&cluster).await;
    assert_eq!(requests < 20, cluster.client().is_server_compatible(2, 11, 0), "{requests}");

    // As with a nats.conf that does not permit them: the request is heard, and never answered.
    let unanswered = Cluster { api: "nobody".into(), ..server.cluster().await };
    let mut heard = unanswered.client().subscribe("nobody.>").await.unwrap();
    for _ in 0..2 {
        assert!(requests_to_read(&unanswered).await >= 1500);
    }
    heard.drain().await.unwrap();
    assert_eq!(heard.count().await, 1);

    // As release 1 made its streams.
    let stream = cluster.context.get_stream("boxman-floor").await.unwrap();
    let mut config = stream.cached_info().config.clone();
    config.allow_direct = false;
    cluster.context.update_stream(config).await.unwrap();
    assert!(requests_to_read(&server.cluster().await).await >= 1500);
}

#[tokio::test]
async fn trimming_gives_back_the_room_of_a_commits_parts() {
    let (server, floor) = (Server::new().await, LogName::floor());
    let (journal, cluster) = (server.open().await, server.cluster().await);
    let commits = [1, 2].map(|fill| Bytes::from(vec![fill; 3 << 20]));
    for (sequence, commit) in (0..).zip(commits.clone()) {
        journal.append(sequence, commit).await.unwrap();
    }
    let mib = async || cluster.info(streams::NOTES).await.unwrap().state.bytes >> 20;
    assert_eq!(mib().await, 6);
    cluster.trim(&floor, 1, cluster.parts_of(&floor, &commits[0])).await.unwrap();
    assert_eq!(mib().await, 3);
    assert!(journal.follow(1).try_next().await.unwrap().as_ref() == Some(&commits[1]));
}

#[tokio::test]
async fn a_batch_never_passes_over_a_commit_that_the_server_cannot_read() {
    let mut server = Server::new().await;
    let journal = server.open().await;
    for sequence in 850..950 {
        journal.append(sequence - 850, numbered(sequence)).await.unwrap();
    }
    server.restart_after(|store| spoil(store, "boxman-floor"));

    let archive = |_: &LogName, range: Range<u64>| {
        stream::iter(range).map(|it| Ok(numbered(it + 850))).boxed()
    };
    let cluster = server.cluster().await.with_archive(Arc::new(archive));
    let read = cluster.journal(&LogName::floor()).follow(0).take(100).try_collect::<Vec<_>>();
    assert_eq!(read.await.unwrap(), Vec::from_iter((850..950).map(numbered)));
}

#[tokio::test]
async fn an_erase_does_not_pass_over_a_value_that_the_server_cannot_read() {
    let (server, floor) = (with_a_spoiled_value().await, LogName::floor());
    let cluster = server.cluster().await;
    let private = cluster.private(&floor);
    for _ in 0..2 {
        let error = private.erase("b").await.unwrap_err().to_string();
        assert!(error.contains("cannot overwrite"), "{error}");
        // Another replica can read the value, so the message that hides it has to stay.
        let subject = streams::private_subject(&floor, &hex::encode("b"));
        let held = cluster.counts(&streams::private(&floor), &subject, 0).await.unwrap();
        assert!(held[&subject] > 1);
        assert_eq!(private.get("b").await, Ok(None));
    }
}

#[tokio::test]
async fn a_floor_is_founded_only_by_a_permit_or_on_streams_that_release_1_made() {
    let (server, floor) = (Server::new().await, [LogName::floor()]);
    let cluster = server.cluster().await;
    let founds = async || {
        let folder = tempfile::TempDir::new().unwrap();
        let backend = Backend::Cluster(cluster.clone());
        match Ledger::open(Options { backend, ..Options::new(folder.path(), Mode::Demo) }).await {
            Ok(ledger) => ledger.close().await.is_ok(),
            Err(error) => {
                assert!(error.to_string().contains("none may be founded"), "{error}");
                assert_eq!(cluster.extent(&floor[0]).await, Ok(0..0));
                false
            }
        }
    };
    let lose_streams = async || {
        for stream in streams::names(&floor) {
            cluster.context.delete_stream(stream).await.unwrap();
        }
        cluster.create_streams_again(&floor, 1).await.unwrap();
    };
    assert!(founds().await);
    lose_streams().await;
    assert!(!founds().await);
    cluster.permit_founding(false).await.unwrap();
    cluster.create_streams(&floor, 1).await.unwrap();
    assert!(!founds().await);
    cluster.permit_founding(true).await.unwrap();
    assert!(founds().await);

    lose_streams().await;
    let mut config = cluster.info("boxman-floor").await.unwrap().config;
    config.description = None;
    cluster.context.update_stream(config).await.unwrap();
    assert!(founds().await);
}

//! Three NATS nodes with no services on them, when one lags, one is wiped and one is lost.

use std::{fs, ops::Range, sync::atomic::Ordering, time::Duration};

use boxman::install::{Config, Role};
use boxman_engine::LogName;
use boxman_ledger::{Private, jetstream::Cluster};
use futures_util::{StreamExt, TryStreamExt};
use prost::bytes::Bytes;
use rustix::process::Signal;
use tokio::time::{sleep, timeout};

use super::rig::*;
use crate::{staff::occurrences, support::process::boxman};

const NAME: &str = "An Erased Name";
/// Longer than an election, which starts within nine seconds.
const ELECTION: Duration = Duration::from_secs(14);

fn dice() -> LogName {
    Role::Dice.post()
}

fn commit(sequence: u64) -> Bytes {
    format!("commit {sequence}").into()
}

async fn append(cluster: &Cluster, commits: Range<u64>) {
    for sequence in commits {
        let append =
            async || cluster.journal(&dice()).append(sequence, commit(sequence)).await.ok();
        until("a commit", append).await;
    }
}

async fn holds(cluster: &Cluster, commits: u64) {
    let end = until("a leader", async || cluster.extent(&dice()).await.ok()).await.end;
    assert_eq!(end, commits);
    let read = cluster.journal(&dice()).follow(0).take((0..commits).count());
    let read: Vec<_> = read.try_collect().await.unwrap();
    assert_eq!(read, Vec::from_iter((0..commits).map(commit)));
}

async fn all_are_current(cluster: &Cluster) {
    let is_whole = async || cluster.copies(3).await.short().next().is_none().then_some(());
    until("every replica to be current", is_whole).await;
}

/// The leader of the dice's stream is the last.
async fn by_rank(cluster: &Cluster) -> [&'static str; 3] {
    let nats = async_nats::jetstream::with_prefix(cluster.client(), "boxman.api");
    let leader =
        async || nats.get_stream("boxman-dice").await.ok()?.cached_info().cluster.clone()?.leader;
    let (leader, mut nodes) = (until("a leader", leader).await, NATS);
    nodes.sort_by_key(|&node| node == leader);
    nodes
}

async fn a_role_may_read_in_batches(rig: &Rig, commits: u64) {
    until("a reading that takes few requests", async || {
        let reader = rig.config("observer").cluster(Role::Observer).await.ok()?;
        holds(&reader, commits).await;
        let are_few = reader.client().statistics().out_messages.load(Ordering::Relaxed) < 10;
        (are_few == reader.client().is_server_compatible(2, 11, 0)).then_some(())
    })
    .await;
}

/// It runs for a moment every second, so it is heard from and never keeps up. Gives the stream's end.
async fn a_slow_node_shows_as_lagging(rig: &Rig, slow: &str, from: u64) -> u64 {
    // A client of the slow node itself would write no faster than that node reads.
    let (admin, mut end) = (rig.path("admin/others.toml"), from);
    let servers = rig.config("admin").nats.unwrap().servers;
    let others = NATS.into_iter().zip(&servers).filter(|&(node, _)| node != slow);
    let others = Vec::from_iter(others.map(|(_, server)| server));
    let text = fs::read_to_string(rig.path("admin/boxman.toml")).unwrap();
    fs::write(&admin, text.replace(&format!("{servers:?}"), &format!("{others:?}"))).unwrap();
    let cluster = &Config::load(&admin).unwrap().cluster(Role::Admin).await.unwrap();
    let named = format!("boxman-dice has 2 of 3 current; {slow} is lagging");
    let hobble = async {
        loop {
            rig.signal(slow, Signal::STOP);
            sleep(Duration::from_millis(700)).await;
            rig.signal(slow, Signal::CONT);
            sleep(Duration::from_millis(15)).await;
        }
    };
    let write = async {
        loop {
            append(cluster, end..end + 1).await;
            end += 1;
            sleep(Duration::from_millis(10)).await;
        }
    };
    let look = until("the lag to show", async || {
        let admin = admin.clone();
        let check = tokio::task::spawn_blocking(move || boxman(&[&"check", &"--config", &admin]));
        check.await.ok().filter(|checked| checked.code == 1 && checked.out.contains(&named))
    });
    tokio::select! { _ = look => {}, () = hobble => {}, () = write => {} }
    rig.signal(slow, Signal::CONT);
    append(cluster, end..end + 1).await;
    all_are_current(cluster).await;
    end + 1
}

/// The floor's, as its owner has it.
async fn private_store(rig: &Rig) -> Private {
    let ledger = rig.floor_ledger().await;
    let private = ledger.private(&LogName::floor());
    ledger.close().await.unwrap();
    private
}

/// A clean stop leaves a snapshot in place of the Raft log, as a few minutes would.
async fn stop_cleanly(rig: &mut Rig, node: &str) {
    rig.signal(node, Signal::INT);
    until("a clean stop", async || rig.log(node).contains("Server Exiting").then_some(())).await;
    rig.kill(node);
}

#[tokio::test(flavor = "multi_thread")]
async fn with_one_node_lagging_one_wiped_and_one_lost_no_commit_goes_and_no_erased_name_stays() {
    let mut rig = Rig::new(&[&"--cluster"]).await;
    rig.start_nats().await;
    let cluster = rig.config("admin").cluster(Role::Admin).await.unwrap();
    let private = private_store(&rig).await;
    for (key, value) in [("before", "kept"), ("name", NAME), ("after", "kept")] {
        private.put(key, value).await.unwrap();
    }
    let copies = |rig: &Rig| {
        NATS.map(|node| occurrences(&rig.path(node).join("nats-data/jetstream/streams"), NAME))
    };
    append(&cluster, 0..100).await;
    a_role_may_read_in_batches(&rig, 100).await;
    let [lagging, wiped, lost] = by_rank(&cluster).await;
    let shared = a_slow_node_shows_as_lagging(&rig, lagging, 100).await;
    until("three copies", async || (copies(&rig) == [1; 3]).then_some(())).await;

    rig.kill(lagging);
    append(&cluster, shared..shared + 10).await;
    until("the erasure", async || private.erase("name").await.ok()).await;
    assert_eq!(private.get("name").await, Ok(None));
    assert_eq!(Vec::from_iter(private.all().await.unwrap().into_keys()), ["after", "before"]);
    rig.kill(wiped);
    stop_cleanly(&mut rig, lost).await;
    fs::remove_dir_all(rig.path(wiped).join("nats-data")).unwrap();

    // These two are a majority, and neither has the last ten commits.
    rig.start(lagging);
    rig.start(wiped);
    let forked = timeout(ELECTION, cluster.journal(&dice()).append(shared, "a fork".into())).await;
    assert!(!matches!(forked, Ok(Ok(()))), "acknowledged commits were dropped");

    rig.start(lost);
    all_are_current(&cluster).await;
    holds(&cluster, shared + 10).await;
    until("the name to go from every disk", async || (copies(&rig) == [0; 3]).then_some(())).await;
    assert_eq!(private.get("name").await, Ok(None));
}

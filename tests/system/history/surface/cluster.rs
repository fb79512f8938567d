//! The metrics, NATS subjects and streams of a cluster that runs from release 1's bundles.

use std::fs;

use boxman_proto::v1;
use serde_json::Value;

use super::{Lines, assert_kept, assert_noticed};
use crate::{
    cluster::rig::{turn, until},
    history::site::Site,
};

pub struct Seen {
    /// The page of metrics.
    pub metrics: String,
    /// The server's trace, and then each stream's settings as a line of JSON.
    pub nats: String,
}

/// Plays a round and tilts a seat, so that there is something on each topic.
pub async fn observe() -> Seen {
    let (_turn, site) = (turn().await, Site::cluster());
    let (_nats, host) = (site.start_nats().await, site.serve().await);
    site.play("table-1");
    let fault = Some(v1::Fault::Printer.into());
    let poll = v1::PollRequest {
        table: "table-1".into(),
        seat: 1,
        fault,
        signing_off: true,
        ..Default::default()
    };
    site.terminal("table-1").await.0.poll(poll).await.unwrap();

    // Events are published in the background and in order, so this waits for a fourth topic.
    let trace =
        || String::from_utf8_lossy(&fs::read(site.corpus.path("nats.log")).unwrap()).into_owned();
    let topics = || subjects(&trace()).iter().filter(|it| it.contains("table-1")).count();
    until("an event on each topic", async || (topics() >= 4).then_some(())).await;
    let metrics = site.get("/metrics").unwrap();
    site.stop(host);

    let streams = fs::read_dir(site.corpus.path("cluster/all/data/jetstream/streams/streams"));
    let settings = |it: fs::DirEntry| fs::read_to_string(it.path().join("meta.inf")).unwrap();
    let streams = Vec::from_iter(streams.unwrap().map(Result::unwrap).map(settings));
    Seen { metrics, nats: format!("{}\n{}", trace(), streams.join("\n")) }
}

pub fn metrics(page: &str) -> Lines {
    let mut lines = Lines::new();
    for line in page.lines() {
        if let Some(typed) = line.strip_prefix("# TYPE ") {
            lines.insert(typed.replace(' ', " is a "));
        } else if let Some((name, rest)) = line.split_once('{') {
            let labels = rest.rsplit_once('}').unwrap().0.split(',');
            // Which other calls are made, and how they end, varies from run to run.
            let is_steady = name != "boxman_calls_total" || line.contains("Terminal/Play\"");
            for (label, value) in labels.map(|pair| pair.split_once('=').unwrap()) {
                lines.insert(format!("{name} has {label}"));
                let is_steady = is_steady && (label != "code" || value == "\"Ok\"");
                lines.extend(is_steady.then(|| format!("{name} has {label}={value}")));
            }
        }
    }
    lines
}

pub fn subjects(seen: &str) -> Lines {
    let mut lines = Lines::new();
    for line in seen.lines() {
        let sent = ["<<- [PUB ", "<<- [HPUB "].iter().find_map(|mark| line.split_once(mark));
        if let Some(subject) = sent.and_then(|it| it.1.split(' ').next()) {
            // Calls to NATS's own API are no promise, and a private value's name is random.
            if !["boxman.api.", "boxman.private.", "_INBOX."]
                .iter()
                .any(|it| subject.starts_with(it))
            {
                lines.insert(format!("published: {subject}"));
            }
        } else if line.starts_with('{') {
            let stream: Value = line.parse().unwrap();
            let (name, subjects) = (&stream["name"], stream["subjects"].as_array().unwrap());
            lines.extend(subjects.iter().map(|subject| format!("stream {name} stores {subject}")));
            lines.extend(
                stream["republish"].get("dest").map(|to| format!("stream {name} repeats to {to}")),
            );
        }
    }
    lines
}

#[tokio::test]
async fn every_metric_subject_and_stream_is_kept_and_a_change_is_noticed() {
    let seen = observe().await;
    assert_kept("metrics", &metrics(&seen.metrics));
    assert_kept("nats", &subjects(&seen.nats));

    let edits = [
        ["boxman_ready", "boxman_up", "boxman_ready is a gauge"],
        ["alarms_total counter", "alarms_total gauge", "boxman_alarms_total is a counter"],
        ["{post=", "{lease=", "boxman_post_owned has post"],
        ["\"tilted\"", "\"stopped\"", "boxman_tables has state=\"tilted\""],
        ["{post=", "{host=\"all\",post=", ""],
    ];
    assert_noticed(&seen.metrics, metrics, &edits);
    let edits = [
        ["table-1.rolls", "table-1.throws", "published: boxman.events.table-1.rolls"],
        [
            "\"boxman-dice\"",
            "\"boxman-domes\"",
            "stream \"boxman-dice\" stores \"boxman.journal.dice\"",
        ],
        ["\"subjects\":[", "\"subjects\":[\"boxman.more\",", ""],
    ];
    assert_noticed(&seen.nats, subjects, &edits);
}

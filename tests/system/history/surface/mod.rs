//! Release 1's public surface, as lines that each make one promise. New lines pass.
//!
//! The same probes give the pins when they are run on release 1, and today's lines otherwise.

mod cluster;
mod flags;
mod json;
mod routes;
mod schema;

use std::{collections::BTreeSet, fs};

use super::kept;

type Lines = BTreeSet<String>;

fn broken(promised: &Lines, now: &Lines) -> Vec<String> {
    promised.difference(now).cloned().collect()
}

fn pinned(kind: &str) -> Lines {
    let text = fs::read_to_string(kept(&format!("pins/{kind}.txt"))).unwrap();
    assert!(!text.is_empty(), "nothing of {kind} is pinned");
    text.lines().map(String::from).collect()
}

fn assert_kept(kind: &str, now: &Lines) {
    let broken = broken(&pinned(kind), now);
    assert!(broken.is_empty(), "release 1 promised these, now gone or changed: {broken:#?}");
}

/// Edits what a probe saw, and checks that the edit breaks the given promise, or with "" none.
fn assert_noticed(seen: &str, read: impl Fn(&str) -> Lines, edits: &[[&str; 3]]) {
    for [old, new, promise] in edits {
        assert!(seen.contains(old), "there is no {old:?} to change");
        let broken = broken(&read(seen), &read(&seen.replace(old, new)));
        let is_as_expected = match *promise {
            "" => broken.is_empty(),
            promise => broken.iter().any(|line| line == promise),
        };
        assert!(is_as_expected, "changing {old:?} to {new:?} broke {broken:#?}");
    }
}

#[tokio::test]
#[ignore = "tests/history/record runs it, to write the pins"]
async fn record() {
    assert!(std::env::var_os("BOXMAN").is_some(), "BOXMAN has to name release 1's program");
    let seen = cluster::observe().await;
    let pins = [
        ("flags", flags::probe()),
        ("json", &json::of_evidence() | &json::of_a_running_floor().await),
        ("json-bench", json::of_benchmarks()),
        ("metrics", cluster::metrics(&seen.metrics)),
        ("nats", cluster::subjects(&seen.nats)),
        ("routes", routes::probe().await),
    ];
    fs::create_dir_all(kept("pins")).unwrap();
    for (kind, lines) in pins {
        let text = String::from_iter(lines.into_iter().map(|line| line + "\n"));
        fs::write(kept(&format!("pins/{kind}.txt")), text).unwrap();
    }
}

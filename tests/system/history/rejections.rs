//! A command that release 1 turned away with no entry is still turned away, for the same reason.

use boxman_engine::{Hash, Position, cage::Cage, dome::Dome, floor::Floor, table::Table};
use boxman_proto::{
    Logged, Record,
    v1::{self, entry::Body},
};
use bytes::Bytes;
use prost::Message;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{kept, kept_json, records::entries};

/// Replays a machine's logs, trying each case where release 1 did. Gives how many it tried.
fn try_cases<M: Logged>(prefix: &str, entries: &[Bytes], cases: &[Value]) -> usize {
    let (mut machines, mut tried) = (std::collections::BTreeMap::<String, M>::new(), 0);
    for stored in entries {
        let v1::Entry { log, index, body, .. } = v1::Entry::decode(stored.clone()).unwrap();
        match body.unwrap() {
            _ if !log.starts_with(prefix) => continue,
            Body::State(state) => {
                drop(machines.insert(log.clone(), M::decode(&state.machine).unwrap()))
            }
            Body::Decision(v1::Decision { command, events, .. }) => {
                let events = Vec::from_iter(events.iter().map(|it| Record::decode(it).unwrap()));
                let hash = Hash(Sha256::digest([&[0], &stored[..]].concat()).into());
                let (machine, at) = (machines.get_mut(&log).unwrap(), Position { index, hash });
                machine.apply(&Record::decode(&command).unwrap(), &events, at).unwrap();
            }
        }
        for case in cases.iter().filter(|case| case["log"] == *log && case["after"] == index + 1) {
            let command = hex::decode(case["command"].as_str().unwrap()).unwrap();
            let decided =
                format!("{:?}", machines[&log].decide(&Record::decode(&command).unwrap()));
            let expected = format!("Err({}", case["rejection"].as_str().unwrap());
            assert!(decided.starts_with(&expected), "{case} now gives {decided}");
            tried += 1;
        }
    }
    tried
}

#[test]
fn each_machine_rejects_what_it_did() {
    let (entries, cases) = (entries(&kept("demo/data")), kept_json("demo/rejections.json"));
    let cases = cases.as_array().unwrap();
    let tried = [
        try_cases::<Floor>("floor", &entries, cases),
        try_cases::<Dome>("dome-", &entries, cases),
        try_cases::<Table>("table-", &entries, cases),
        try_cases::<Cage>("accounting", &entries, cases),
    ];
    assert!(!tried.contains(&0));
    assert_eq!(tried.iter().sum::<usize>(), cases.len());
}

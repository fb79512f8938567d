//! The corpus holds every command, event and refusal in release 1's schema.

use std::collections::BTreeSet;

use prost_reflect::{Kind, MessageDescriptor};

use super::{
    kept, kept_json,
    records::{Contents, MACHINES, case, commits, descriptor},
};

/// Only `Sit` is refused for these reasons, and a refused `Sit` leaves no entry. Each is pinned in
/// `rejections.json` instead.
const NEVER_RECORDED: [&str; 3] = ["REFUSAL_CROWDED", "REFUSAL_NO_SUCH_SEAT", "REFUSAL_SEAT_TAKEN"];

const ONLY_IN_STATES: [&str; 5] = [
    // The floor lists every log but its own, so only a charter has this.
    "LOG_KIND_FLOOR",
    // An event has a standing only when a proposal is dropped, and these are the others.
    "PROPOSAL_STANDING_APPROVED",
    "PROPOSAL_STANDING_DECLINED",
    "PROPOSAL_STANDING_DONE",
    "PROPOSAL_STANDING_OPEN",
];

/// Each `oneof` case and enum value that a command or an event can hold, at any depth.
fn possible() -> BTreeSet<String> {
    let roots = MACHINES.iter().flat_map(|it| [format!("{it}Command"), format!("{it}Event")]);
    let mut waiting: Vec<MessageDescriptor> = roots.map(|name| descriptor(&name)).collect();
    let (mut visited, mut possible) = (BTreeSet::new(), BTreeSet::new());
    while let Some(message) = waiting.pop() {
        for field in message.fields().filter(|it| visited.insert(it.full_name().to_owned())) {
            possible.extend(case(&field));
            match field.kind() {
                Kind::Message(inner) => waiting.push(inner),
                // Zero stands for a field that is missing, which no reader accepts.
                Kind::Enum(all) => possible.extend(
                    all.values().filter(|it| it.number() != 0).map(|it| it.name().to_owned()),
                ),
                _ => {}
            }
        }
    }
    possible
}

fn missing(contents: &Contents) -> Vec<String> {
    possible().difference(&contents.in_decisions).cloned().collect()
}

#[test]
fn the_two_floors_hold_every_case_and_value_that_a_decision_can() {
    let folders = ["demo/data", "live/data"].map(|data| commits(&kept(data)));
    let contents = Contents::of(folders.concat());
    assert_eq!(missing(&contents), [&ONLY_IN_STATES[..], &NEVER_RECORDED].concat());
    for value in ONLY_IN_STATES {
        assert!(contents.in_states.contains(value), "no state has {value}");
    }
    let rejections = kept_json("demo/rejections.json");
    for value in NEVER_RECORDED {
        let pinned = format!("Refused({})", value["REFUSAL_".len()..].to_lowercase());
        assert!(
            rejections.as_array().unwrap().iter().any(|it| it["rejection"] == *pinned),
            "{value}"
        );
    }
}

/// A later version may treat a live floor differently, so the demo cannot stand in for it.
#[test]
fn the_live_floor_holds_every_command_and_event() {
    let missing = missing(&Contents::of(commits(&kept("live/data"))));
    assert_eq!(Vec::from_iter(missing.iter().filter(|name| name.contains('.'))), [""; 0]);
}

#[test]
fn a_small_floor_is_seen_to_lack_things_at_every_depth() {
    let missing = missing(&Contents::of(commits(&kept("data"))));
    for name in ["DomeCommand.pop", "CageTask.erase", "Action.undo", "OBJECTION_LOCKED"] {
        assert!(missing.iter().any(|it| it == name), "{name}");
    }
    assert!(!missing.iter().any(|it| it == "TableEvent.won"));
}

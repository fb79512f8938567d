//! Reads a data folder as release 1 would: by its segment format and its pinned descriptors.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
    sync::LazyLock,
};

use boxman_proto::v1::{self, entry::Body};
use bytes::{Buf, Bytes};
use prost::Message;
use prost_reflect::{
    DescriptorPool, DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, ReflectMessage, Value,
};

use super::kept;

static SCHEMA: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(&*fs::read(kept("descriptors.bin")).unwrap()).unwrap());

/// In the order of their `LogKind`s, from 1.
pub const MACHINES: [&str; 4] = ["Floor", "Dome", "Table", "Cage"];

pub fn descriptor(name: &str) -> MessageDescriptor {
    SCHEMA.get_message_by_name(&format!("boxman.v1.{name}")).unwrap()
}

/// The name of a field, if it is one of a `oneof`'s.
pub fn case(field: &FieldDescriptor) -> Option<String> {
    let is_case = field.containing_oneof().is_some_and(|oneof| !oneof.is_synthetic());
    is_case.then(|| field.full_name().replace("boxman.v1.", ""))
}

/// Every partition's commits. It shares no code with the ledger, whose reader may learn new formats.
pub fn commits(data: &Path) -> Vec<Bytes> {
    let inside = |folder: &Path| {
        BTreeSet::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()))
    };
    let files = inside(&data.join("journal")).into_iter().flat_map(|journal| inside(&journal));
    let mut commits = Vec::new();
    for segment in files.filter(|file| file.extension().is_some_and(|it| it == "seg")) {
        let mut bytes = Bytes::from(fs::read(&segment).unwrap());
        assert!(bytes.split_to(24).starts_with(b"BOXMANJL\0\0\0\x01"), "{}", segment.display());
        while !bytes.is_empty() {
            let length = bytes.split_to(20).get_u32();
            commits.push(bytes.split_to(length as usize));
        }
    }
    commits
}

pub fn entries(data: &Path) -> Vec<Bytes> {
    commits(data).into_iter().flat_map(|it| v1::Commit::decode(it).unwrap().entries).collect()
}

/// The `oneof` cases and enum values that some records hold, and whatever release 1 does not know.
#[derive(Default)]
pub struct Contents {
    pub in_decisions: BTreeSet<String>,
    pub in_states: BTreeSet<String>,
    pub unknown: BTreeSet<String>,
    pub entries: u64,
    machines: BTreeMap<String, &'static str>,
}

impl Contents {
    pub fn of(commits: impl IntoIterator<Item = Bytes>) -> Self {
        let mut contents = Self::default();
        for commit in commits {
            contents.read("Commit", &commit);
            for entry in v1::Commit::decode(commit).unwrap().entries {
                contents.add(entry);
            }
        }
        contents
    }

    fn add(&mut self, stored: Bytes) {
        self.entries += 1;
        let (outer, entry) = (self.read("Entry", &stored), v1::Entry::decode(stored).unwrap());
        match entry.body {
            Some(Body::State(v1::State { charter, machine: state, .. })) => {
                let v1::Charter { format_version, engine_version, kind, .. } = charter.unwrap();
                if (format_version, engine_version) != (1, 1) {
                    self.unknown
                        .insert(format!("format {format_version}, engine {engine_version}"));
                }
                let machine = MACHINES[kind.unsigned_abs() as usize - 1];
                self.machines.insert(entry.log, machine);
                let inner = self.read(&format!("{machine}State"), &state);
                self.in_states.extend(outer.into_iter().chain(inner));
            }
            Some(Body::Decision(v1::Decision { command, events, .. })) => {
                let machine = self.machines[&entry.log];
                let events = events.iter().map(|event| ("Event", event));
                for (part, bytes) in events.chain([("Command", &command)]) {
                    let found = self.read(&format!("{machine}{part}"), bytes);
                    self.in_decisions.extend(found);
                }
            }
            _ => drop(self.unknown.insert("an entry of neither kind".into())),
        }
    }

    fn read(&mut self, name: &str, bytes: &[u8]) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        self.walk(&DynamicMessage::decode(descriptor(name), bytes).unwrap(), &mut found);
        found
    }

    fn walk(&mut self, message: &DynamicMessage, found: &mut BTreeSet<String>) {
        let name = |number| format!("field {number} of {}", message.descriptor().name());
        self.unknown.extend(message.unknown_fields().map(|field| name(field.number())));
        for (field, value) in message.fields() {
            found.extend(case(&field));
            self.value(&field.kind(), value, found);
        }
    }

    fn value(&mut self, kind: &Kind, value: &Value, found: &mut BTreeSet<String>) {
        match (kind, value) {
            (_, Value::Message(inner)) => self.walk(inner, found),
            (_, Value::List(items)) => items.iter().for_each(|it| self.value(kind, it, found)),
            (Kind::Message(pair), Value::Map(items)) => {
                let kind = pair.map_entry_value_field().kind();
                items.values().for_each(|it| self.value(&kind, it, found));
            }
            (Kind::Enum(values), &Value::EnumNumber(number)) => {
                match values.get_value(number) {
                    Some(known) => found.insert(known.name().to_owned()),
                    None => self.unknown.insert(format!("value {number} of {}", values.name())),
                };
            }
            _ => {}
        }
    }
}

#[test]
fn a_newer_version_field_or_value_is_found_wherever_it_is() {
    let entries = entries(&kept("live/data")).into_iter().map(|it| v1::Entry::decode(it).unwrap());
    let table = Vec::from_iter(entries.filter(|entry| entry.log == "table-1").take(2));
    let unknown = |change: &dyn Fn(&mut v1::State, &mut v1::Decision)| {
        let mut table = table.clone();
        let [first, second] = &mut table[..] else { panic!("the log is too short") };
        let (Some(Body::State(state)), Some(Body::Decision(decision))) =
            (&mut first.body, &mut second.body)
        else {
            panic!("a log starts with a state and a decision")
        };
        change(state, decision);
        let entries = table.iter().map(|entry| entry.encode_to_vec().into()).collect();
        let commit = v1::Commit { entries, ..Default::default() };
        Vec::from_iter(Contents::of([commit.encode_to_vec().into()]).unknown).join("; ")
    };
    // Field 99, with the value 1.
    let extend = |bytes: &mut Bytes| *bytes = [&bytes[..], &[0x98, 6, 1]].concat().into();
    let refused = v1::table_event::Refused { session: 1, reason: 99 };
    let refused = v1::TableEvent { kind: Some(v1::table_event::Kind::Refused(refused)) };

    assert_eq!(unknown(&|_, _| {}), "");
    assert_eq!(
        unknown(&|it, _| it.charter.as_mut().unwrap().engine_version = 2),
        "format 1, engine 2"
    );
    assert_eq!(unknown(&|it, _| extend(&mut it.machine)), "field 99 of TableState");
    assert_eq!(unknown(&|_, it| extend(&mut it.command)), "field 99 of TableCommand");
    assert_eq!(
        unknown(&|_, it| it.events[0] = refused.encode_to_vec().into()),
        "value 99 of Refusal"
    );
}

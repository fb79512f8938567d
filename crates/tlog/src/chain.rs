//! Entries as they are stored, and the links between them.

use std::fmt;

use boxman_engine::{Hash, Position, PublicKey, Version, floor::Kind};
use boxman_proto::{Logged, Malformed, Record, Wire, read, v1, v1::entry::Body};
use bytes::Bytes;
use prost::Message;

use crate::{Frontier, leaf_hash};

/// An entry together with the bytes that it was read from, and their hash.
#[derive(Debug, Clone)]
pub struct Stored {
    pub entry: v1::Entry,
    pub hash: Hash,
    pub bytes: Bytes,
}

impl Stored {
    pub fn decode(bytes: Bytes) -> Result<Self, Malformed> {
        Ok(Self { hash: leaf_hash(&bytes), entry: v1::Entry::decode(bytes.clone())?, bytes })
    }

    pub fn position(&self) -> Position {
        Position { index: self.entry.index, hash: self.hash }
    }
}

/// A recorded command and its events, as the engine knows them.
pub fn decode_decision<M: Logged>(
    decision: &v1::Decision,
) -> Result<(M::Command, Vec<M::Event>), Malformed> {
    Ok((M::Command::decode(&decision.command)?, decode_events(decision)?))
}

/// For a reader who does not need the command.
pub fn decode_events<E: Record>(decision: &v1::Decision) -> Result<Vec<E>, Malformed> {
    let mut events = Vec::with_capacity(decision.events.len());
    for event in &decision.events {
        events.push(E::decode(event)?);
    }
    Ok(events)
}

/// The end of a log.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Head {
    pub tree: Frontier,
    pub last: Option<Hash>,
}

impl Head {
    pub fn size(&self) -> u64 {
        self.tree.size()
    }

    /// What the next entry's `previous` must be.
    pub fn previous(&self) -> &[u8] {
        self.last.as_ref().map_or(&[], |hash| &hash.0)
    }

    pub fn is_followed_by(&self, entry: &v1::Entry) -> bool {
        entry.index == self.size() && entry.previous == self.previous()
    }

    pub fn push(&mut self, hash: Hash) {
        self.tree.push(hash);
        self.last = Some(hash);
    }
}

/// Tells one floor's logs from any other's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FloorId(pub [u8; 16]);

impl fmt::Display for FloorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Live,
    /// Play money.
    Demo,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Live => "live",
            Self::Demo => "demo",
        })
    }
}

impl From<Mode> for v1::FloorMode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Live => Self::Live,
            Mode::Demo => Self::Demo,
        }
    }
}

/// Something that a later Boxman wrote. A version has the number of the release that brought it in.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "{what} has version {found}, and this Boxman knows up to {}; use a newer Boxman: release {found} or later",
    Version::NEWEST
)]
pub struct Newer {
    pub what: String,
    pub found: u32,
}

impl Newer {
    pub fn check(found: u32, what: impl FnOnce() -> String) -> Result<(), Self> {
        if found > Version::NEWEST.get() { Err(Self { what: what(), found }) } else { Ok(()) }
    }
}

/// What a log says of itself in its first entry and every later state entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Charter {
    pub version: Version,
    pub floor: FloorId,
    pub mode: Mode,
    pub kind: Kind,
    pub key: PublicKey,
}

impl Charter {
    /// Comes before any other reading of an entry, since a newer state may not parse at all.
    pub fn check_version(entry: &v1::Entry) -> Result<(), Newer> {
        let Some(Body::State(v1::State { charter: Some(charter), .. })) = &entry.body else {
            return Ok(());
        };
        let found = charter.format_version.max(charter.engine_version);
        Newer::check(found, || format!("entry {} of {}", entry.index, entry.log))
    }

    pub fn of(state: &v1::State) -> Result<Self, Malformed> {
        let malformed = |what: &str| Malformed(format!("the charter has no valid {what}"));
        let wire = state.charter.as_ref().ok_or_else(|| malformed("contents"))?;
        Ok(Self {
            version: Version::new(wire.engine_version)
                .filter(|version| version.get() == wire.format_version)
                .ok_or_else(|| malformed("version"))?,
            floor: FloorId(wire.floor_id.as_ref().try_into().map_err(|_| malformed("floor id"))?),
            mode: match wire.mode() {
                v1::FloorMode::Live => Mode::Live,
                v1::FloorMode::Demo => Mode::Demo,
                v1::FloorMode::Unspecified => return Err(malformed("mode")),
            },
            kind: read("kind", wire.kind)?,
            key: read("key", wire.key.clone())?,
        })
    }

    pub fn is_live(&self) -> bool {
        self.mode == Mode::Live
    }

    /// The body of a state entry that follows `head`.
    pub fn state(&self, head: &Head, machine: &impl Record) -> v1::State {
        let charter = v1::Charter {
            format_version: self.version.get(),
            engine_version: self.version.get(),
            floor_id: Bytes::copy_from_slice(&self.floor.0),
            mode: v1::FloorMode::from(self.mode).into(),
            kind: self.kind.to_wire(),
            key: self.key.to_wire(),
        };
        v1::State {
            charter: Some(charter),
            frontier: head.tree.peaks().to_wire(),
            machine: machine.encode(),
            handovers: Vec::new(),
        }
    }
}

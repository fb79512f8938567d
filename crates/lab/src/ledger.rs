//! One dome's rolls, from a data folder that may be in use.

use std::{collections::BTreeMap, error::Error, path::Path};

use boxman_engine::{
    Dice, Unreadable,
    dome::{Dome, Event},
    floor::Kind,
};
use boxman_ledger::{Folder, Stored, decode_decision, journal::Reader, partitions_of};
use boxman_proto::v1::{self, entry::Body};
use prost::Message;

use crate::{Rolls, Sample};

/// The throws of one pair of dice.
#[derive(Default)]
struct Set {
    serials: Option<[u64; 2]>,
    rolls: Vec<Dice>,
    uncounted: u64,
}

/// Reads one set of dice, counted from 1, or the latest. A floor's only dome need not be named.
pub fn read_ledger(
    path: &Path,
    dome: Option<&str>,
    set: Option<usize>,
) -> Result<Sample, Unreadable> {
    let mut domes = read_sets(path, dome).map_err(|error| Unreadable(error.to_string()))?;
    let names = domes.keys().cloned().collect::<Vec<_>>().join(", ");
    let only = (domes.len() == 1).then_some(names.as_str());
    let Some((name, mut sets)) = dome.or(only).and_then(|name| domes.remove_entry(name)) else {
        let names = if names.is_empty() { "none" } else { &names };
        return Err(Unreadable(format!(
            "choose a dome with --dome; {} has {names}",
            path.display()
        )));
    };
    let (count, number) = (sets.len(), set.unwrap_or(sets.len()));
    if !(1..=count).contains(&number) {
        return Err(Unreadable(format!("{name} has no dice set {number}; its last is {count}")));
    }
    let Set { serials, rolls, uncounted } = sets.swap_remove(number - 1);
    let dice = serials.map_or("no physical dice".into(), |[one, other]| {
        format!("die 1 has serial {one} and die 2 has {other}")
    });
    let notes = vec![
        format!("{name}, dice set {number} of {count}: {dice}."),
        format!("Throws that were no roll, and are in no test: {uncounted}."),
    ];
    Ok(Sample { rolls: Rolls::Faces(rolls), notes })
}

/// Lists every dome, but keeps the rolls of only the one wanted, or else of the first.
fn read_sets(
    path: &Path,
    wanted: Option<&str>,
) -> Result<BTreeMap<String, Vec<Set>>, Box<dyn Error>> {
    let folder = Folder::existing(path)?;
    let mut partitions = folder.partitions()?;
    partitions.retain(|partition| partitions_of(Kind::Dome).contains(partition));
    let (mut domes, mut wanted) = (BTreeMap::new(), wanted.map(str::to_owned));
    for (partition, end) in folder.cut(&partitions) {
        let mut reader = Reader::open(&folder.journal(&partition), 0)?;
        for _ in 0..end?.commits {
            for bytes in v1::Commit::decode(reader.expect_commit()?)?.entries {
                let v1::Entry { log, body, .. } = Stored::decode(bytes)?.entry;
                let is_wanted = *wanted.get_or_insert_with(|| log.clone()) == log;
                let sets = domes.entry(log).or_insert_with(|| vec![Set::default()]);
                if let (true, Some(Body::Decision(decision))) = (is_wanted, body) {
                    decode_decision::<Dome>(&decision)?.1.iter().for_each(|it| take(sets, it));
                }
            }
        }
    }
    Ok(domes)
}

fn take(sets: &mut Vec<Set>, event: &Event) {
    let Some(set) = sets.last_mut() else { return };
    let serials = match *event {
        Event::Landed { dice, .. } => return set.rolls.push(dice),
        Event::NoRolled { .. } | Event::Lost { .. } | Event::Discarded { .. } => {
            return set.uncounted += 1;
        }
        Event::DiceChanged { serials } => Some(serials),
        Event::Detached => None,
        _ => return,
    };
    sets.pop_if(|set| set.serials.is_none() && set.rolls.is_empty());
    sets.push(Set { serials, ..Set::default() });
}

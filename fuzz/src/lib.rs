//! What must hold of each parser, whatever it is given. None may panic, hang or take much memory.
//!
//! `fuzz/run` searches for inputs that break this. The test here keeps the targets working, and
//! tries again every input in `found/`.

mod devices;
mod floor;
mod ledger;
mod sas;
mod text;

use std::{fs, path::Path};

use boxman_dice::protocol::{Deframer, Frame, Key, Message};

pub struct Target {
    pub name: &'static str,
    pub check: fn(&[u8]),
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: [Target; 13] = [
    Target { name: "segment", check: ledger::segment, seeds: ledger::segments },
    Target { name: "journal", check: ledger::journal, seeds: ledger::edits },
    Target { name: "export", check: ledger::export, seeds: ledger::edits },
    Target { name: "checkpoint", check: text::checkpoint, seeds: text::checkpoints },
    Target { name: "script", check: text::script, seeds: || files_in("tests/scenarios") },
    Target { name: "rules", check: text::rules, seeds: || files_in("rules") },
    Target { name: "rolls", check: text::rolls, seeds: text::roll_logs },
    Target { name: "frames", check: frames, seeds: || vec![Frame::seal(&KEY, 1, &Message::Poll)] },
    Target { name: "sas", check: sas::line, seeds: sas::lines },
    Target { name: "ebds", check: devices::ebds, seeds: devices::ebds_replies },
    Target { name: "id003", check: devices::id003, seeds: devices::id003_replies },
    Target { name: "tcl", check: devices::tcl, seeds: devices::tcl_replies },
    Target { name: "escpos", check: devices::escpos, seeds: devices::escpos_replies },
];

const KEY: Key = Key([7; 32]);

fn files_in(folder: &str) -> Vec<Vec<u8>> {
    let files = floor::files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder));
    files.iter().map(|path| fs::read(path).unwrap()).collect()
}

fn frames(bytes: &[u8]) {
    // As noise: it never passes for the dome, and never costs the frame that follows.
    let mut deframer = Deframer::default();
    let found = deframer.feed(&[bytes, &Frame::seal(&KEY, 9, &Message::Poll)].concat());
    let last = found.last().expect("the frame after the noise");
    assert!(last.is_from(&KEY) && (last.sequence, last.message) == (9, Message::Poll));

    // With a right checksum, to get past it: whatever is accepted has only that one encoding.
    let checked = [bytes, &crc32fast::hash(bytes).to_be_bytes()].concat();
    for frame in deframer.feed(&[cobs::encode_vec(&checked), vec![0]].concat()) {
        let sealed = Frame::seal(&KEY, frame.sequence, &frame.message);
        let again = cobs::decode_vec(&sealed[1..sealed.len() - 1]).expect("its own frame");
        assert_eq!(again[..again.len() - 20], bytes[..bytes.len() - 16]);
        assert_eq!(frame.is_from(&KEY), again == checked);
    }
}

#[test]
fn each_target_holds_for_its_seeds_for_a_few_changes_to_them_and_for_all_that_was_found() {
    let found = floor::files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("found"));
    let mut luck = fastrand::Rng::with_seed(1);
    for Target { name, check, seeds } in TARGETS {
        let seeds = seeds();
        seeds.iter().for_each(|seed| check(seed));
        for mut changed in seeds.into_iter().cycle().take(20) {
            let place = luck.usize(..changed.len());
            changed[place] = luck.u8(..);
            check(&changed);
        }
        for path in
            found.iter().filter(|path| path.to_str().unwrap().contains(&format!("found/{name}-")))
        {
            println!("{}", path.display());
            check(&fs::read(path).unwrap());
        }
    }
    floor::clear_away();
}

//! The dome's frame parser against any bytes: `cargo +nightly fuzz run frames`.
#![no_main]

use boxman_dice::protocol::{Deframer, Frame, Key, Message};

const KEY: Key = Key([7; 32]);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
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
});

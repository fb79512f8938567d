//! The frames of docs/dome.md, and what damage does to them.

use boxman_engine::dome::{Lie, Progress, Reading, Sensors, Status};

use super::*;

fn key() -> Key {
    Key(std::array::from_fn(|at| u8::try_from(at).unwrap()))
}

/// The conversation at the end of docs/dome.md.
fn conversation() -> Vec<(Key, u64, Message)> {
    let (host, dome) = ([0x11; 16], [0x22; 16]);
    let session = key().for_session(host, dome);
    let sensors = Sensors {
        boot: 7,
        is_open: false,
        openings: 5,
        fault: 0,
        serials: [101, 102],
        is_emulated: false,
    };
    let readings = [(101, 3), (102, 4)].map(|(serial, face)| Reading {
        serial,
        faces: [face; 2],
        lie: Lie::Flat,
    });
    let status = |progress| Message::Status(Status { sensors, pop: 1, progress });
    vec![
        (key(), 0, Message::Hello { version: VERSION, nonce: host }),
        (session.clone(), 0, Message::Welcome { nonce: dome }),
        (session.clone(), 1, Message::Pop { boot: 7, number: 1 }),
        (session.clone(), 1, status(Progress::Throwing)),
        (session.clone(), 2, Message::Poll),
        (session, 2, status(Progress::Read { readings })),
    ]
}

#[test]
fn the_manual_shows_the_bytes_that_are_sent() {
    let manual: String = include_str!("../../../../docs/dome.md").split_whitespace().collect();
    for (key, sequence, message) in conversation() {
        let sent = hex::encode(Frame::seal(&key, sequence, &message));
        assert!(manual.contains(&sent), "{message:?} is {sent}");
    }
}

#[test]
fn frames_are_found_in_any_noise_however_it_is_cut_up() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut stream = Vec::new();
        for (key, sequence, message) in conversation() {
            let frame = Frame::seal(&key, sequence, &message);
            stream.extend((0..rng.usize(..400)).map(|_| rng.u8(..)));
            stream.extend(&frame[..rng.usize(..frame.len() - 1)]);
            stream.extend(frame);
        }
        let mut deframer = Deframer::default();
        let found: Vec<_> =
            stream.chunks(rng.usize(1..50)).flat_map(|chunk| deframer.feed(chunk)).collect();
        assert_eq!(found.len(), conversation().len());
        for (frame, (key, sequence, message)) in found.iter().zip(conversation()) {
            assert_eq!((frame.sequence, frame.message), (sequence, message));
            assert!(frame.is_from(&key));
        }
    }
}

#[test]
fn no_flipped_bit_gets_through() {
    for (key, sequence, message) in conversation() {
        let frame = Frame::seal(&key, sequence, &message);
        for bit in 0..frame.len() * 8 {
            let mut damaged = frame.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(Deframer::default().feed(&damaged), [], "bit {bit} of {message:?}");
        }
    }
}

#[test]
fn a_tag_holds_for_one_session_one_sequence_number_and_one_message() {
    let session = key().for_session([1; 16], [2; 16]);
    let sent = Frame::seal(&session, 5, &Message::Pop { boot: 1, number: 1 });
    let frame = Deframer::default().feed(&sent).remove(0);
    assert!(frame.is_from(&session));
    for other in [key(), key().for_session([1; 16], [3; 16]), key().for_session([3; 16], [2; 16])] {
        assert!(!frame.is_from(&other));
    }
    let (mut later, mut changed) = (frame.clone(), frame);
    later.sequence = 6;
    changed.message = Message::Pop { boot: 1, number: 2 };
    assert!(!later.is_from(&session) && !changed.is_from(&session));
}

//! What a casino's host, or noise, may put on a SAS line.

use std::time::Duration;

use boxman_sas::{
    CashOut, Decoder, Framing, Handpay, Heard, Machine, Memory, Now, Seat, Setup, Speech,
    Validation,
};

/// Each poll is its command, the length of its data, and that data.
pub fn lines() -> Vec<Vec<u8>> {
    let transfer = [[0x72, 54, 53, 0, 0, 0, 0, 0, 0, 1].as_slice(), &[0; 12], &[0xE9, 3]].concat();
    vec![
        vec![0x57, 0, 0x58, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0x4D, 1, 0, 0x1B, 0, 0x94, 0],
        vec![0x2F, 4, 3, 0, 0, 5, 0x74, 4, 0, 1, 1, 0, 0x7C, 4, 3, 0, 1, b'A', 0x0E, 1, 1],
        [transfer.as_slice(), &[0; 22], &[1, b'T'], &[0; 7], &[0x72, 3, 2, 0xFF, 0]].concat(),
        vec![0xFF, 0, 0x80, 0xFF, 0, 1, 1, 0x51, 8, 0xFF, 0, 0x81],
    ]
}

fn machine(now: Now) -> Machine {
    let setup = Setup {
        address: 1,
        asset: 1001,
        tickets: Some(Validation::System),
        transfer_limit: Some(300_000),
        chirps: true,
        repeats_handpays: true,
        host_resets_handpays: true,
        reply_within: Duration::from_millis(20),
        serial: "1".into(),
        game: "Craps".into(),
        paytable: "A".into(),
        max_bet: 100,
        payback: 9859,
    };
    let mut machine = Machine::start(setup, Memory::default(), now);
    machine.observe(Seat {
        is_in_play: true,
        room: 1_000_000,
        cash_out: Some(CashOut { number: 1, amount: 500 }),
        handpays: vec![Handpay {
            number: 1,
            amount: 9,
            is_win: true,
            may_go_to_credit: true,
            is_paid: false,
        }],
        ..Seat::default()
    });
    machine
}

/// No reply is longer than a frame can be, and noise never costs the poll that comes after a pause.
pub fn line(bytes: &[u8]) {
    let mut now = Now { steady: Duration::ZERO, local: jiff::civil::DateTime::default() };
    let mut heard = vec![Heard::General { address: 0 }];
    for framing in [Framing::Marked, Framing::Plain] {
        let mut decoder = Decoder::new(framing);
        heard.extend(decoder.feed(bytes, Duration::ZERO));
        let poll: &[u8] = if framing == Framing::Plain { &[0x81] } else { &[0xFF, 0, 0x81] };
        let after = decoder.feed(poll, Duration::from_secs(1));
        assert_eq!(after.last(), Some(&Heard::General { address: 1 }));
    }
    // As polls with a right CRC, to get past it.
    let mut rest = bytes;
    while let Some((&[command, length], more)) = rest.split_first_chunk() {
        let data;
        (data, rest) = more.split_at(more.len().min(length.into()));
        heard.push(Heard::Long { address: 1, command, data: data.to_vec() });
    }

    let mut machine = machine(now);
    for message in heard {
        now.steady += Duration::from_millis(200);
        machine.hear(&message, now);
        if let Some((revision, _)) = machine.unsaved() {
            machine.saved(revision);
        }
        if let Some(Speech::Reply(reply)) = machine.speak(now) {
            assert!(reply.len() <= 260, "{message:?} {:?}", machine.orders());
        }
    }
}

//! EBDS byte for byte, and as the `ebds` crate reads and writes it.

use std::time::Duration;

use ::ebds::{
    AckNak, ExtendedNoteReply, MessageOps, OmnibusCommand, OmnibusCommandOps, OmnibusReply,
    OmnibusReplyOps, SetEscrowTimeoutCommand, SetEscrowTimeoutReply, SoftReset,
};

use super::{DIGITS, OPEN, TWENTY, barcode, bytes};
use crate::{emulator::Emulator, validator::ebds::frame, *};

const POLL: &str = "02 08 10 7F 1C 02 03 79";
const ESCROW: &str = "02 0B 20 04 10 28 00 55 10 03 52";
const STACK: &str = "02 08 11 7F 3C 02 03 58";
const STACKED: &str = "02 0B 21 11 10 28 00 55 10 03 46";
const ACCEPTING: [u8; 6] = [0x02, 0x10, 0, 0, 0x55, 0x10];

/// It has had one reply, and its next toggle is 0.
fn driver() -> Box<dyn Validator> {
    let mut driver = ValidatorProtocol::Ebds.start(1);
    driver.ask(OPEN);
    assert_eq!(driver.hear(&frame(0x21, &ACCEPTING)).len(), 1);
    driver
}

fn reading(reply: &[u8]) -> Reading {
    let mut driver = driver();
    driver.ask(OPEN);
    driver.hear(reply).pop().expect("a reading")
}

#[test]
fn the_samples_are_sent_and_read() {
    for (order, sent) in [(Order::Stack, STACK), (Order::Return, "02 08 11 7F 5C 02 03 38")] {
        let mut driver = driver();
        assert_eq!(driver.ask(Wish { order: Some(order), ..OPEN }), bytes(POLL));
        assert_eq!(driver.hear(&bytes(ESCROW))[0].path, Path::Escrow(Some(TWENTY)));
        assert_eq!(driver.ask(Wish { order: Some(order), ..OPEN }), bytes(sent));
        let ending = Some(Ending::Stacked(Some(TWENTY)));
        assert_eq!(
            driver.hear(&bytes(STACKED)),
            [Reading { ending, path: Path::Empty, faults: vec![] }]
        );
        assert_eq!(driver.version().unwrap(), "model 85, revision 16");
    }
    assert_eq!(driver().ask(Wish { resets: true, ..OPEN }), bytes("02 08 60 7F 7F 7F 03 17"));
}

#[test]
fn the_emulator_gives_the_samples() {
    let mut device = Emulator::validator(ValidatorProtocol::Ebds, Duration::ZERO);
    let mut hear = |order: &str, sent: &[u8]| {
        device.obey(order);
        device.hear(&[], Duration::ZERO);
        device.hear(sent, Duration::ZERO)
    };
    hear("", &frame(0x11, &[0x7F, 0x1C, 0x02]));
    assert_eq!(hear("bill 20", &bytes(POLL)), bytes(ESCROW));
    hear("pause stacking", &bytes(STACK));
    hear("", &bytes(POLL));
    assert_eq!(hear("go", &frame(0x11, &[0x7F, 0x1C, 0x02])), bytes(STACKED));
}

#[test]
fn a_frame_goes_again_until_its_own_reply_comes_whole() {
    let (mut driver, reply) = (driver(), bytes(ESCROW));
    assert_eq!(driver.ask(OPEN), bytes(POLL));
    for place in 0..reply.len() * 8 {
        let mut spoilt = reply.clone();
        spoilt[place / 8] ^= 1 << (place % 8);
        assert_eq!(driver.hear(&spoilt), []);
    }
    assert_eq!(driver.hear(&[bytes(STACKED), bytes(POLL)].concat()), []);
    assert_eq!(driver.ask(Wish::default()), bytes(POLL));
    assert_eq!(reply.iter().flat_map(|&byte| driver.hear(&[byte])).count(), 1);
}

#[test]
fn barcodes_and_extended_notes_are_read() {
    let extended = |subtype: u8, rest: &[u8]| {
        frame(0x70, &[&[subtype, 0x04, 0x10, 0, 0, 0x55, 0x10], rest].concat())
    };
    for (text, paper) in [(DIGITS, Paper::Ticket(barcode())), ("1234", Paper::Unknown)] {
        let reply = extended(1, format!("{text:(<28}").as_bytes());
        assert_eq!((reply.len(), reading(&reply).path), (40, Path::Escrow(Some(paper))));
    }
    for (text, paper) in
        [("USD002+01", TWENTY), ("EUR002+01", Paper::Unknown), ("USD999+99", Paper::Unknown)]
    {
        let reply = extended(2, format!("\0{text}\0AAAA\0\0\0").as_bytes());
        ExtendedNoteReply::new().from_buf(&reply).unwrap();
        assert_eq!(reading(&reply).path, Path::Escrow(Some(paper)));
    }
}

#[test]
fn another_implementation_reads_our_polls() {
    for (bills, tickets) in [(true, true), (true, false), (false, true), (false, false)] {
        for order in [None, Some(Order::Stack), Some(Order::Return)] {
            let mut driver = driver();
            driver.ask(OPEN);
            driver.hear(&bytes(ESCROW));
            let mut poll = OmnibusCommand::new();
            poll.from_buf(&driver.ask(Wish { takes: Takes { bills, tickets }, order, ..OPEN }))
                .unwrap();
            assert_eq!(poll.acknak(), AckNak::Nak);
            assert_eq!(u8::from(poll.denomination()), if bills { 0x7F } else { 0 });
            assert_eq!(poll.orientation_control(), ::ebds::OrientationControl::FourWay);
            assert_eq!(poll.power_up(), ::ebds::PowerUp::A);
            let bits: [bool; 5] = [
                poll.escrow_mode().into(),
                poll.barcode().into(),
                poll.document_stack().into(),
                poll.document_return().into(),
                poll.extended_note().into(),
            ];
            let [stacks, returns] = [Order::Stack, Order::Return].map(|it| order == Some(it));
            assert_eq!(bits, [true, tickets, stacks, returns, false]);
        }
    }
    SoftReset::new().from_buf(&driver().ask(Wish { resets: true, ..OPEN })).unwrap();
}

#[test]
fn another_implementation_reads_our_time_outs_which_a_device_need_not_know() {
    let mut driver = driver();
    driver.ask(OPEN);
    driver.hear(&frame(0x20, &[0x01, 0x10, 0, 0, 0x55, 0x10]));
    let (sent, mut command) = (driver.ask(OPEN), SetEscrowTimeoutCommand::new());
    command.from_buf(&sent).unwrap();
    assert_eq!((command.notes_timeout(), command.barcodes_timeout()), (30, 60));
    let mut device = Emulator::validator(ValidatorProtocol::Ebds, Duration::ZERO);
    SetEscrowTimeoutReply::new().from_buf(&device.hear(&sent, Duration::ZERO)).unwrap();
    assert_eq!([(); 3].map(|()| driver.ask(OPEN).len()), [11, 11, 8]);
}

#[test]
fn we_read_another_implementations_replies() {
    type Set = fn(&mut OmnibusReply);
    let check = |set: Set, ending, path, faults: &[Fault]| {
        let mut reply = OmnibusReply::new();
        reply.set_cassette_attached(true.into());
        reply.set_idling(true.into());
        set(&mut reply);
        assert_eq!(reading(reply.as_bytes()), Reading { ending, path, faults: faults.to_vec() });
    };
    let endings: [(Set, _); 4] = [
        (|it| it.set_stacked_event(true.into()), Ending::Stacked(None)),
        (|it| it.set_returned_event(true.into()), Ending::Returned),
        (|it| it.set_rejected(true.into()), Ending::Rejected),
        (|it| it.set_cheated(true.into()), Ending::Cheated),
    ];
    endings.into_iter().for_each(|(set, ending)| check(set, Some(ending), Path::Empty, &[]));
    let faults: [(Set, _); 6] = [
        (|it| it.set_jammed(true.into()), Fault::Jam),
        (|it| it.set_stalled(true.into()), Fault::Jam),
        (|it| it.set_stacker_full(true.into()), Fault::BoxFull),
        (|it| it.set_cassette_attached(false.into()), Fault::BoxOut),
        (|it| it.set_transport_open(true.into()), Fault::PathOpen),
        (|it| it.set_failure(true.into()), Fault::Failed),
    ];
    faults.into_iter().for_each(|(set, fault)| check(set, None, Path::Empty, &[fault]));
    let busy: [Set; 5] = [
        |it| it.set_accepting(true.into()),
        |it| it.set_stacking(true.into()),
        |it| it.set_returning(true.into()),
        |it| it.set_paused(true.into()),
        |it| it.set_power_up(true.into()),
    ];
    busy.into_iter().for_each(|set| check(set, None, Path::Busy, &[]));
    let unvouched: Set = |it| {
        it.set_power_up(true.into());
        it.set_stacked_event(true.into());
    };
    check(unvouched, Some(Ending::Unvouched), Path::Busy, &[]);

    for (code, dollars) in (1..).zip([1, 2, 5, 10, 20, 50, 100]) {
        let (mut reply, mut status) = (OmnibusReply::new(), ::ebds::ExceptionStatus::from(0));
        status.set_note_value(code);
        reply.set_exception_status(status);
        reply.set_escrowed_state(true.into());
        let bill = Paper::Bill { cents: dollars * 100 };
        assert_eq!(reading(reply.as_bytes()).path, Path::Escrow(Some(bill)));
    }
}

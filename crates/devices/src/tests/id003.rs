//! ID-003 byte for byte.

use std::time::Duration;

use super::{DIGITS, OPEN, TWENTY, barcode, bytes};
use crate::{
    emulator::Emulator,
    validator::id003::{frame, parts},
    *,
};

const STATUS: &str = "FC 05 11 27 56";
const ACK: &str = "FC 05 50 AA 05";

#[test]
fn the_samples_pass_between_the_driver_and_the_emulator() {
    let mut driver = ValidatorProtocol::Id003.start(0);
    let mut device = Emulator::validator(ValidatorProtocol::Id003, Duration::ZERO);
    let (mut line, mut readings) = (Vec::new(), Vec::new());
    device.obey("bill 20");
    for _ in 0..20 {
        let sent = driver.ask(Wish { order: Some(Order::Stack), ..OPEN });
        let reply = device.hear(&sent, Duration::ZERO);
        readings.extend(driver.hear(&reply));
        line.push([sent, reply]);
    }
    let said = Vec::from_iter(line.iter().map(|[sent, _]| parts(sent)).take(12));
    let settings: [(u8, &[u8]); 12] = [
        (0x11, &[]),
        (0x40, &[]),
        (0x11, &[]),
        (0x88, &[]),
        (0xC0, &[0x82, 0]),
        (0xC1, &[0, 0]),
        (0xC2, &[0]),
        (0xC4, &[0]),
        (0xC5, &[2, 0]),
        (0xC6, &[1, 0x12]),
        (0xC7, &[0]),
        (0xC3, &[0]),
    ];
    assert_eq!(said, settings);
    assert_eq!(line[1], ["FC 05 40 2B 15", ACK].map(bytes));
    let bill = [
        [STATUS, "FC 06 13 65 94 BD"],
        ["FC 05 41 A2 04", ACK],
        [STATUS, "FC 05 15 03 10"],
        [ACK, ""],
    ];
    assert_eq!(line[13..17], bill.map(|pair| pair.map(bytes)));
    assert!(readings.iter().any(|it| it.path == Path::Escrow(Some(TWENTY))));
    assert_eq!(Vec::from_iter(readings.iter().filter_map(|it| it.ending)), [Ending::Stacked(None)]);
    assert_eq!(driver.version().unwrap(), "BOXMAN EMULATOR ID003 V1");
}

#[test]
fn a_driver_that_restarts_does_not_reset_the_device() {
    for status in 0x11..=0x1B {
        let mut driver = ValidatorProtocol::Id003.start(0);
        assert_eq!(driver.ask(OPEN), bytes(STATUS));
        driver.hear(&frame(status, &[]));
        assert_ne!(parts(&driver.ask(OPEN)).0, 0x40);
    }
}

#[test]
fn only_dollars_and_whole_barcodes_are_known_in_escrow() {
    let ticket = |digits: &str| [&[0x6F], digits.as_bytes()].concat();
    for (data, paper) in [
        (ticket(DIGITS), Paper::Ticket(barcode())),
        (ticket(&DIGITS[1..]), Paper::Unknown),
        (vec![0x62], Paper::Unknown),
        (vec![], Paper::Unknown),
    ] {
        let read = ValidatorProtocol::Id003.start(0).hear(&frame(0x13, &data));
        assert_eq!(read[0].path, Path::Escrow(Some(paper)));
    }
}

#[test]
fn no_wrong_bit_passes_for_a_stacking() {
    let (mut driver, status) = (ValidatorProtocol::Id003.start(0), bytes("FC 05 15 03 10"));
    for place in 0..status.len() * 8 {
        let mut spoilt = status.clone();
        spoilt[place / 8] ^= 1 << (place % 8);
        assert_eq!(driver.hear(&spoilt), []);
    }
    assert_eq!(driver.hear(&status).len(), 1);
}

//! What a validator or a printer, or noise, may put on its line, and what an emulator may be sent.

use std::time::Duration;

use boxman_devices::{emulator::Emulator, *};

const OPEN: Seat =
    Seat { takes_bills: true, barred: [false; 7], tickets: Some(Issuer::Host), bill: None };

/// Each piece is a length and that many bytes.
fn pieces(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = usize::from(*bytes.split_off_first()? % 64).min(bytes.len());
        bytes.split_off(..length)
    })
}

fn joined(pieces: &[&[u8]]) -> Vec<Vec<u8>> {
    vec![pieces.iter().flat_map(|piece| [&[piece.len() as u8], *piece].concat()).collect()]
}

pub fn ebds_replies() -> Vec<Vec<u8>> {
    let ticket =
        [b"\x70\x01\x04\x10\0\0\x55\x10".as_slice(), b"011234567890123456(((((((((("].concat();
    let note = b"\x71\x02\x04\x10\0\0\x55\x10\0USD002+01\0AAAA\0\0\0";
    joined(&[b"\x20\x04\x10\x28\0\x55\x10", b"\x21\x11\x10\x28\0\x55\x10", &ticket, note])
}

pub fn id003_replies() -> Vec<Vec<u8>> {
    joined(&[
        b"\x41",
        b"\x1B",
        b"\x88V1",
        b"\x13\x65",
        b"\x15",
        b"\x13\x6F011234567890123456",
        b"\x1A",
    ])
}

pub fn tcl_replies() -> Vec<Vec<u8>> {
    joined(&[b"*S|0|VVVVVVVVV|@|@|@|@|@|P0|*", b"^Se|^", b"*S|0|VVVVVVVVV|||@|@|@|p|P0|*"])
}

pub fn escpos_replies() -> Vec<Vec<u8>> {
    joined(&[
        &[0x12; 4],
        b"_TM\0",
        b"\x1B@a\n\x1DVB\0\x1Dr\x01\x10\x04\x01",
        &[0, 0x12, 0x12, 0x12, 0x1E],
    ])
}

pub fn ebds(bytes: &[u8]) {
    validator(ValidatorProtocol::Ebds, bytes, |body| {
        let checked = [&[body.len() as u8 + 4], body].concat();
        [&[2], &checked[..], &[3, checked.iter().fold(0, |sum, byte| sum ^ byte)]].concat()
    });
}

pub fn id003(bytes: &[u8]) {
    validator(ValidatorProtocol::Id003, bytes, |body| {
        let checked = [&[0xFC, body.len() as u8 + 4], body].concat();
        let crc = crc::Crc::<u16>::new(&crc::CRC_16_KERMIT).checksum(&checked);
        [&checked[..], &crc.to_le_bytes()].concat()
    });
}

/// As noise, and with right checks to get past them. No bill is called stacked that the table has not held.
fn validator(protocol: ValidatorProtocol, bytes: &[u8], seal: fn(&[u8]) -> Vec<u8>) {
    let mut acceptor = Acceptor::new(protocol, Memory::default());
    let mut device = Emulator::validator(protocol, Duration::ZERO);
    let mut held = None;
    acceptor.observe(Some(OPEN));
    for (turn, piece) in (0..).zip(pieces(bytes)) {
        acceptor.turn();
        for heard in [seal(piece), piece.to_vec()] {
            acceptor.hear(&heard);
            device.hear(&heard, TURN * turn);
        }
        acceptor.saved();
        let Some(errand) = acceptor.errand() else { continue };
        let answer = match errand {
            Errand::OfferBill { number, cents } if piece.len() % 2 == 1 => {
                assert!(DOLLARS.contains(&(cents / 100)));
                held = Some(number);
                Answer::Bill(BillStage::Held)
            }
            Errand::OfferBill { .. } => Answer::Bill(BillStage::Refused),
            Errand::EndBill { number, .. } => {
                assert_eq!(held.take(), Some(number));
                Answer::Done
            }
            _ => Answer::Take(turn % 2 == 0),
        };
        acceptor.answer(errand, answer);
        acceptor.saved();
    }
}

pub fn tcl(bytes: &[u8]) {
    printer(PrinterProtocol::Tcl, bytes);
}

pub fn escpos(bytes: &[u8]) {
    printer(PrinterProtocol::EscPos, bytes);
}

/// As replies: noise never keeps the printer from being heard afterwards. As text: it adds no command.
fn printer(protocol: PrinterProtocol, bytes: &[u8]) {
    let slip = |text: &str| Slip::test(text, jiff::civil::DateTime::default());
    let mut spooler = Spooler::new(protocol.start(None));
    let mut device = Emulator::printer(protocol, Duration::ZERO);
    spooler.print(slip(""));
    for piece in pieces(bytes) {
        spooler.turn();
        spooler.hear(piece);
        device.hear(piece, Duration::ZERO);
    }
    let mut device = Emulator::printer(protocol, Duration::ZERO);
    for _ in 0..15 {
        let reply = device.hear(&spooler.turn(), Duration::ZERO);
        spooler.hear(&reply);
    }
    assert_eq!(spooler.health().map(|health| health.trouble), Some(None));

    let commands = |text: &str| {
        let mut job = protocol.start(None).print(&slip(text));
        let is_tcl = protocol == PrinterProtocol::Tcl;
        job.retain(|byte| {
            !matches!(byte, b'\n' | b' '..=b'~') || (is_tcl && b"\n^|~".contains(byte))
        });
        job
    };
    assert_eq!(commands(&String::from_utf8_lossy(bytes)), commands("plain"));
}

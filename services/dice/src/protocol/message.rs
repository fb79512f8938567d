//! The five messages and their fields, all big-endian.

use boxman_engine::dome::{Lie, Progress, Reading, Sensors, Status};
use bytes::{Buf, BufMut};

use super::Nonce;

const HELLO: u8 = 0x01;
const POLL: u8 = 0x02;
const POP: u8 = 0x03;
const WELCOME: u8 = 0x81;
const STATUS: u8 = 0x82;

const DOOR_OPEN: u8 = 1;
const EMULATED: u8 = 2;

/// In the order of their codes.
const LIES: [Lie; 4] = [Lie::Flat, Lie::Cocked, Lie::Stacked, Lie::Disturbed];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Message {
    Hello { version: u8, nonce: Nonce },
    Poll,
    Pop { boot: u64, number: u64 },
    Welcome { nonce: Nonce },
    Status(Status),
}

impl Message {
    pub(super) fn encode(&self, sequence: u64) -> Vec<u8> {
        let (kind, body) = match *self {
            Self::Hello { version, nonce } => (HELLO, [[version].as_slice(), &nonce].concat()),
            Self::Poll => (POLL, Vec::new()),
            Self::Pop { boot, number } => (POP, [boot, number].map(u64::to_be_bytes).concat()),
            Self::Welcome { nonce } => (WELCOME, nonce.to_vec()),
            Self::Status(status) => (STATUS, encode_status(status)),
        };
        [[kind].as_slice(), &sequence.to_be_bytes(), &body].concat()
    }

    pub(super) fn decode(mut bytes: &[u8]) -> Option<(u64, Self)> {
        let rest = &mut bytes;
        let (kind, sequence) = (rest.try_get_u8().ok()?, number(rest)?);
        let message = match kind {
            HELLO => Self::Hello { version: rest.try_get_u8().ok()?, nonce: array(rest)? },
            POLL => Self::Poll,
            POP => Self::Pop { boot: number(rest)?, number: number(rest)? },
            WELCOME => Self::Welcome { nonce: array(rest)? },
            STATUS => Self::Status(decode_status(rest)?),
            _ => return None,
        };
        rest.is_empty().then_some((sequence, message))
    }
}

fn encode_status(Status { sensors, pop, progress }: Status) -> Vec<u8> {
    let mut bytes = Vec::new();
    bytes.put_u64(sensors.boot);
    bytes.put_u8(u8::from(sensors.is_open) * DOOR_OPEN + u8::from(sensors.is_emulated) * EMULATED);
    bytes.put_u8(sensors.fault);
    for number in [sensors.openings, sensors.serials[0], sensors.serials[1], pop] {
        bytes.put_u64(number);
    }
    match progress {
        Progress::Idle => bytes.put_u8(0),
        Progress::Throwing => bytes.put_u8(1),
        Progress::Read { readings } => {
            bytes.put_u8(2);
            for Reading { serial, faces, lie } in readings {
                bytes.put_u64(serial);
                bytes.extend(faces);
                bytes.extend((0_u8..).zip(LIES).find_map(|(code, it)| (it == lie).then_some(code)));
            }
        }
    }
    bytes
}

fn decode_status(rest: &mut &[u8]) -> Option<Status> {
    let (boot, [flags, fault]) = (number(rest)?, array(rest)?);
    let sensors = Sensors {
        boot,
        is_open: flags & DOOR_OPEN != 0,
        is_emulated: flags & EMULATED != 0,
        fault,
        openings: number(rest)?,
        serials: [number(rest)?, number(rest)?],
    };
    let pop = number(rest)?;
    let progress = match array(rest)? {
        [0] => Progress::Idle,
        [1] => Progress::Throwing,
        [2] => Progress::Read { readings: [decode_reading(rest)?, decode_reading(rest)?] },
        _ => return None,
    };
    (flags & !(DOOR_OPEN | EMULATED) == 0).then_some(Status { sensors, pop, progress })
}

fn decode_reading(rest: &mut &[u8]) -> Option<Reading> {
    let (serial, [one, other, lie]) = (number(rest)?, array(rest)?);
    Some(Reading { serial, faces: [one, other], lie: *LIES.get(usize::from(lie))? })
}

fn number(rest: &mut &[u8]) -> Option<u64> {
    rest.try_get_u64().ok()
}

fn array<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    rest.try_copy_to_slice(&mut bytes).ok().map(|()| bytes)
}

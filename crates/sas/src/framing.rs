//! From a line's bytes to the host's messages, and from a machine's speech to bytes.

use std::{fmt, time::Duration};

use crate::{assumed::WAKE_UP_MARK, fields::crc, poll::Poll};

/// Far more than SAS allows, since hosts and adapters deliver a message in pieces.
const BETWEEN_BYTES: Duration = Duration::from_millis(50);
const GENERAL: u8 = 0x80;

/// How a line shows the wake-up bit, which is set on the first byte of each of the host's messages.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Framing {
    /// A port with space parity that marks its errors. It reads as `Marked` does, and writes bytes
    /// as they are; whoever owns it switches to mark parity for a chirp.
    Serial,
    /// Escapes stand for the bit, in both directions.
    Marked,
    /// There is no such bit, and a message's length follows from its command.
    Plain,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Heard {
    /// At address 0 it is for nobody.
    General {
        address: u8,
    },
    /// Address 0 is a broadcast. The data leaves out the CRC.
    Long {
        address: u8,
        command: u8,
        data: Vec<u8>,
    },
    BadCrc {
        address: u8,
        command: u8,
    },
    /// A wake-up byte, and no whole message after it.
    Fragment,
}

/// What a machine puts on the line.
#[derive(Clone, PartialEq, Eq)]
pub enum Speech {
    Reply(Vec<u8>),
    /// Its address with the wake-up bit, to show a host that has gone quiet that it is there.
    Chirp(u8),
}

impl Framing {
    /// With `wakes`, the first byte has the wake-up bit. Only escapes can show that here.
    pub fn encode(self, bytes: &[u8], wakes: bool) -> Vec<u8> {
        if self != Self::Marked {
            return bytes.to_vec();
        }
        let (woken, rest) = bytes.split_at(usize::from(wakes).min(bytes.len()));
        let escaped = |&byte| std::iter::repeat_n(byte, 1 + usize::from(byte == WAKE_UP_MARK[0]));
        let woken = woken.iter().flat_map(|&byte| WAKE_UP_MARK.into_iter().chain([byte]));
        woken.chain(rest.iter().flat_map(escaped)).collect()
    }
}

impl Speech {
    /// Its bytes, and whether the first has the wake-up bit.
    pub fn bytes(&self) -> (&[u8], bool) {
        match self {
            Self::Reply(bytes) => (bytes, false),
            Self::Chirp(address) => (std::slice::from_ref(address), true),
        }
    }
}

/// Takes the escapes out of a line that has them.
#[derive(Default)]
pub struct Marks {
    /// How much of [`WAKE_UP_MARK`] has just gone by.
    seen: usize,
}

impl Marks {
    /// Whether a byte has the wake-up bit, unless it is part of an escape.
    pub fn read(&mut self, byte: u8) -> Option<bool> {
        match std::mem::take(&mut self.seen) {
            seen if WAKE_UP_MARK.get(seen) == Some(&byte) => {
                self.seen = seen + 1;
                None
            }
            seen => Some(seen == WAKE_UP_MARK.len()),
        }
    }
}

/// The whole length of a message that starts like this, once that is known. An unknown command's
/// is taken to be its first two bytes.
fn length(start: &[u8]) -> Option<(usize, bool)> {
    let known = match *start.get(1)? {
        0x0F..=0x20 | 0x27 | 0x28 | 0x2A..=0x2C | 0x31..=0x4A | 0x4F | 0x51 | 0x54..=0x57 => 2,
        0x6A | 0x70 | 0x7E | 0x84 | 0x85 | 0x87 | 0x8E..=0x90 | 0xB1..=0xB3 => 2,
        0x01..=0x07 | 0x0A | 0x0B | 0x94 => 4,
        0x0E | 0x4D | 0x50 | 0xA8 | 0xAA => 5,
        0x21 | 0x2D | 0x2E | 0x52 | 0x53 | 0x83 | 0x95..=0x9A | 0xA0 | 0xA4 | 0xB5 => 6,
        0x09 => 7,
        0x74 | 0xB4 => 8,
        0x08 | 0x8A => 9,
        0x4C => 10,
        0x7F | 0x80 => 11,
        0x58 | 0x8C => 13,
        0x8B => 15,
        0x2F | 0x6E | 0x6F | 0x71..=0x73 | 0x75 | 0x76 | 0x7B..=0x7D | 0x86 | 0xAF | 0xB0 => {
            5 + usize::from(*start.get(2)?)
        }
        _ => return Some((2, false)),
    };
    Some((known, true))
}

pub struct Decoder {
    framing: Framing,
    marks: Marks,
    message: Vec<u8>,
    /// On a plain line, nothing shows where the next message starts but a pause.
    awaits_pause: bool,
    latest: Duration,
}

impl Decoder {
    pub fn new(framing: Framing) -> Self {
        let (marks, message, awaits_pause, latest) = Default::default();
        Self { framing, marks, message, awaits_pause, latest }
    }

    /// `now` is by a clock that never steps.
    pub fn feed(&mut self, bytes: &[u8], now: Duration) -> Vec<Heard> {
        let mut heard = Vec::new();
        if bytes.is_empty() {
            return heard;
        } else if now.saturating_sub(std::mem::replace(&mut self.latest, now)) > BETWEEN_BYTES {
            (self.marks, self.awaits_pause) = Default::default();
            heard.extend(self.abandon());
        }
        for &byte in bytes {
            match self.unmark(byte) {
                Some(true) => {
                    heard.extend(self.abandon());
                    match byte.checked_sub(GENERAL) {
                        Some(address) => heard.push(Heard::General { address }),
                        None => self.message.push(byte),
                    }
                }
                Some(false) if !self.message.is_empty() => heard.extend(self.add(byte)),
                _ => {}
            }
        }
        heard
    }

    /// Whether a byte has the wake-up bit, unless it is no part of a message.
    fn unmark(&mut self, byte: u8) -> Option<bool> {
        if self.framing == Framing::Plain {
            return (!self.awaits_pause).then_some(self.message.is_empty());
        }
        self.marks.read(byte)
    }

    fn abandon(&mut self) -> Option<Heard> {
        (!std::mem::take(&mut self.message).is_empty()).then_some(Heard::Fragment)
    }

    fn add(&mut self, byte: u8) -> Option<Heard> {
        self.message.push(byte);
        let (_, is_known) = length(&self.message).filter(|it| it.0 == self.message.len())?;
        self.awaits_pause = !is_known;
        let message = std::mem::take(&mut self.message);
        let (&[address, command], rest) = message.split_first_chunk()?;
        Some(match rest.split_last_chunk() {
            // No broadcast lacks a CRC, so this is noise, such as a break in the line.
            None if address == 0 => Heard::Fragment,
            None => Heard::Long { address, command, data: Vec::new() },
            Some((data, sent)) if *sent == crc(&message[..message.len() - 2]) => {
                Heard::Long { address, command, data: data.to_vec() }
            }
            Some(_) => Heard::BadCrc { address, command },
        })
    }
}

/// Decoded, and with nothing in it that a ticket could be made from.
impl fmt::Debug for Heard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::General { address } => write!(f, "{address}: general poll"),
            Self::Long { address, command, data } => match Poll::read(*command, data) {
                Ok(poll) => write!(f, "{address}: {command:02X} {poll:?}"),
                Err(why) => write!(f, "{address}: {command:02X} {why:?}"),
            },
            Self::BadCrc { address, command } => write!(f, "{address}: {command:02X} bad CRC"),
            Self::Fragment => f.write_str("a fragment"),
        }
    }
}

/// Likewise.
impl fmt::Debug for Speech {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chirp(address) => write!(f, "{address}: chirp"),
            Self::Reply(bytes) => match bytes[..] {
                [address, command @ (0x4C | 0x4D | 0x70 | 0x71), ..] => {
                    write!(f, "[{address:02X}, {command:02X}, masked]")
                }
                _ => write!(f, "{bytes:02X?}"),
            },
        }
    }
}

//! The fields of a message: BCD, binary, text, dates and the CRC.

use crc::{CRC_16_KERMIT, Crc};
use jiff::civil::DateTime;

const CRC: Crc<u16> = Crc::<u16>::new(&CRC_16_KERMIT);

/// As it is sent, low byte first.
pub fn crc(bytes: &[u8]) -> [u8; 2] {
    CRC.checksum(bytes).to_le_bytes()
}

/// Fields being written.
#[derive(Default)]
pub struct Fields(Vec<u8>);

impl Fields {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn byte(self, byte: u8) -> Self {
        self.bytes(&[byte])
    }

    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend(bytes);
        self
    }

    pub fn then(self, more: Self) -> Self {
        self.bytes(&more.0)
    }

    /// Its last digits, so a meter wraps as a mechanical one does.
    pub fn bcd(self, number: u64, width: u32) -> Self {
        let pair = |place| (u128::from(number) / 100_u128.pow(place) % 100).to_le_bytes()[0];
        (0..width)
            .rev()
            .map(pair)
            .fold(self, |fields, pair| fields.byte(pair / 10 * 16 + pair % 10))
    }

    /// The largest number that fits stands for any larger.
    pub fn capped_bcd(self, number: u64, width: u32) -> Self {
        self.bcd(number.min(100_u64.saturating_pow(width) - 1), width)
    }

    /// Low byte first.
    pub fn binary(self, number: u32, width: usize) -> Self {
        self.bytes(&number.to_le_bytes()[..width])
    }

    pub fn zeros(self, count: usize) -> Self {
        self.bytes(&vec![0; count])
    }

    /// Cut, or filled with spaces, to just this width.
    pub fn text(self, text: &str, width: usize) -> Self {
        self.bytes(&Vec::from_iter(printable(text).chain(std::iter::repeat(b' ')).take(width)))
    }

    pub fn text_up_to(self, text: &str, most: usize) -> Self {
        self.bytes(&Vec::from_iter(printable(text).take(most)))
    }

    /// MMDDYYYY, and then HHMMSS.
    pub fn time(self, time: DateTime) -> Self {
        let small = |number: i8| u64::from(number.unsigned_abs());
        let date = self.bcd(small(time.month()), 1).bcd(small(time.day()), 1);
        let date = date.bcd(time.year().unsigned_abs().into(), 2);
        date.bcd(small(time.hour()), 1).bcd(small(time.minute()), 1).bcd(small(time.second()), 1)
    }

    /// The same after a byte that counts them. No reply has more than a byte can count.
    pub fn counted(self) -> Self {
        Self::new().byte(u8::try_from(self.0.len()).unwrap_or(u8::MAX)).then(self)
    }

    pub fn framed(self, address: u8, command: u8) -> Vec<u8> {
        let Self(mut frame) = Self::new().byte(address).byte(command).then(self);
        frame.extend(crc(&frame));
        frame
    }
}

fn printable(text: &str) -> impl Iterator<Item = u8> {
    text.chars().map(|mark| u8::try_from(mark).ok().filter(is_printable).unwrap_or(b'?'))
}

pub(crate) fn is_printable(byte: &u8) -> bool {
    (b' '..=b'~').contains(byte)
}

pub(crate) fn from_bcd(bytes: &[u8]) -> Option<u64> {
    let mut digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.try_fold(0, |number, digit| (digit < 10).then(|| number * 10 + u64::from(digit)))
}

/// Fields being read. `None` means that the message is too short, or is not BCD where it should be.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes(N)?.try_into().ok()
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn flag(&mut self) -> Option<bool> {
        self.byte().filter(|&byte| byte <= 1).map(|byte| byte == 1)
    }

    /// At most 9 bytes.
    pub fn bcd(&mut self, width: usize) -> Option<u64> {
        from_bcd(self.bytes(width)?)
    }

    /// At most 4 bytes.
    pub fn binary(&mut self, width: usize) -> Option<u32> {
        Some(self.bytes(width)?.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    /// As many bytes as the next one counts.
    pub fn counted(&mut self) -> Option<&'a [u8]> {
        let count = self.byte()?;
        self.bytes(count.into())
    }

    /// Counted text that is bound for a printer, so all but printable ASCII is left out.
    pub fn text(&mut self) -> Option<String> {
        Some(self.counted()?.iter().copied().filter(is_printable).map(char::from).collect())
    }

    pub fn time(&mut self) -> Option<DateTime> {
        let (month, day, year) = (self.small()?, self.small()?, self.bcd(2)?.try_into().ok()?);
        DateTime::new(year, month, day, self.small()?, self.small()?, self.small()?, 0).ok()
    }

    fn small(&mut self) -> Option<i8> {
        self.bcd(1)?.try_into().ok()
    }
}

//! The long polls that a machine answers, read from their bytes.

use std::fmt;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use crate::{
    Barcode, assumed,
    fields::{Reader, from_bcd},
};

const MOST_METERS: usize = 10;
const MOST_LONG_METERS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unusable {
    /// It gets silence.
    Unsupported,
    /// It gets a NACK.
    BadData,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Poll {
    Setting(Setting),
    Meters(Reading),
    /// With the game that it names, if it names one.
    About(Question, Option<u64>),
    Handpay(HandpayPoll),
    TicketOut(TicketOutPoll),
    TicketIn(TicketInPoll),
    Cashless(CashlessPoll),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Setting {
    Unlocked(bool),
    Bills(bool),
    /// Sound, and maintenance mode.
    Ignored,
    WhichBills {
        mask: u32,
        stays_on: bool,
    },
    Game {
        game: u64,
        is_on: bool,
    },
    RealTimeEvents(bool),
    Time(DateTime),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Four bytes for each of these codes, after the game if there is one.
    Fixed(Option<u64>, &'static [u8]),
    WithDoorsAndPower,
    RecentGames,
    BillsInDollars,
    LastBill,
    Chosen {
        game: u64,
        codes: Vec<u8>,
    },
    ChosenLong {
        game: u64,
        codes: Vec<u32>,
    },
    Category {
        game: u64,
        number: u64,
    },
    Validations {
        kind: u8,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Question {
    Identity,
    Version,
    HowManyGames,
    SelectedGame,
    EnabledGames,
    GameDetails,
    Features,
    Time,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum HandpayPoll {
    Read,
    Reset,
    ResetToCredit(bool),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum TicketOutPoll {
    Amount,
    Number(Barcode),
    ValidationId(ValidationId),
    Record(u8),
    Options {
        mask: u32,
        values: u32,
        days: u64,
        restricted_days: u64,
    },
    /// Each line that is `None` stays as it is, and so do the days.
    Text {
        lines: [Option<String>; 3],
        days: Option<u8>,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ValidationId {
    pub machine: u32,
    pub sequence: u32,
}

/// The two together give every ticket's number.
impl fmt::Debug for ValidationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("masked")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TicketInPoll {
    Barcode,
    Status,
    /// A refusal may come with no more than its code.
    Verdict {
        code: u8,
        amount: Option<u64>,
        barcode: Option<Barcode>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum CashlessPoll {
    Transfer(Request),
    Ask { code: u8, index: u8 },
    Register { code: u8, details: Option<Registration> },
    Lock { code: u8, conditions: u8, hundredths: u64 },
    ReceiptText,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Request {
    pub is_partial: bool,
    pub index: u8,
    pub kind: u8,
    /// Cashable, restricted and promotional. `None` for one that is not BCD.
    pub amounts: [Option<u64>; 3],
    pub flags: u8,
    pub asset: u32,
    pub id: Vec<u8>,
    pub lock_hundredths: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Registration {
    pub asset: u32,
    pub key: [u8; 20],
    pub till: u32,
}

impl Poll {
    pub fn read(command: u8, data: &[u8]) -> Result<Self, Unusable> {
        let from = &mut Reader(data);
        let fixed = |codes| Some(Self::Meters(Reading::Fixed(None, codes)));
        let about = |question| Some(Self::About(question, None));
        let poll = match command {
            0x01..=0x0B | 0x0E | 0x7F => setting(command, from).map(Self::Setting),
            0x0F => fixed(&[0x04, 0x00, 0x01, 0x24, 0x02, 0x05]),
            0x10..=0x17 => {
                let place = usize::from(command - 0x10);
                fixed(&[0x04, 0x00, 0x01, 0x24, 0x02, 0x05, 0x06, 0x07][place..=place])
            }
            0x19 => fixed(&[0x00, 0x01, 0x24, 0x02, 0x05]),
            0x1A => fixed(&[0x0C]),
            0x1E => fixed(&[0x40, 0x42, 0x43, 0x44, 0x46, 0x47]),
            0x2A | 0x2B => fixed(&[0x08]),
            0x31..=0x37 => {
                let place = usize::from(command - 0x31);
                fixed(&[0x40, 0x41, 0x42, 0x43, 0x44, 0x46, 0x47][place..=place])
            }
            0x46 => fixed(&[0x0B]),
            0x49 => fixed(&[0x3E]),
            0x4A => fixed(&[0x3F]),
            0x18 | 0x1C | 0x20 | 0x2D | 0x2F | 0x48 | 0x50 | 0x52 | 0x6F | 0xAF | 0xB4 => {
                reading(command, from).map(Self::Meters)
            }
            0x1F => about(Question::Identity),
            0x51 => about(Question::HowManyGames),
            0x54 => about(Question::Version),
            0x55 => about(Question::SelectedGame),
            0x56 => about(Question::EnabledGames),
            0x7E => about(Question::Time),
            0x53 => from.bcd(2).map(|game| Self::About(Question::Identity, Some(game))),
            0xA0 => from.bcd(2).map(|game| Self::About(Question::Features, Some(game))),
            0xB5 => from.bcd(2).map(|game| Self::About(Question::GameDetails, Some(game))),
            0x1B => Some(Self::Handpay(HandpayPoll::Read)),
            0x94 => Some(Self::Handpay(HandpayPoll::Reset)),
            0xA8 => from.flag().map(HandpayPoll::ResetToCredit).map(Self::Handpay),
            0x4C | 0x4D | 0x57 | 0x58 | 0x7B..=0x7D => {
                ticket_out(command, from).map(Self::TicketOut)
            }
            0x70 => Some(Self::TicketIn(TicketInPoll::Barcode)),
            0x71 => verdict(from).map(Self::TicketIn),
            0x72..=0x75 => cashless(command, from).map(Self::Cashless),
            _ => return Err(Unusable::Unsupported),
        };
        poll.ok_or(Unusable::BadData)
    }

    /// Whether a host may send it to every machine at once.
    pub fn may_be_broadcast(&self) -> bool {
        matches!(
            self,
            Self::Setting(Setting::Time(_)) | Self::TicketOut(TicketOutPoll::Text { .. })
        )
    }
}

fn setting(command: u8, from: &mut Reader<'_>) -> Option<Setting> {
    Some(match command {
        0x01 | 0x02 => Setting::Unlocked(command == 0x02),
        0x06 | 0x07 => Setting::Bills(command == 0x06),
        0x08 => Setting::WhichBills { mask: from.binary(4)?, stays_on: from.byte()? & 1 == 1 },
        0x09 => {
            Setting::Game { game: from.bcd(2)?, is_on: u8::from(from.flag()?) == assumed::GAME_ON }
        }
        0x0E => Setting::RealTimeEvents(from.flag()?),
        0x7F => Setting::Time(from.time()?),
        _ => Setting::Ignored,
    })
}

fn reading(command: u8, from: &mut Reader<'_>) -> Option<Reading> {
    Some(match command {
        0x18 => Reading::RecentGames,
        0x1C => Reading::WithDoorsAndPower,
        0x20 => Reading::BillsInDollars,
        0x2D => Reading::Fixed(Some(from.bcd(2)?), &[0x03]),
        0x48 => Reading::LastBill,
        0x50 => Reading::Validations { kind: from.byte()? },
        0x52 => Reading::Fixed(Some(from.bcd(2)?), &[0x00, 0x01, 0x02, 0x05]),
        0xB4 => Reading::Category { game: from.bcd(2)?, number: from.bcd(2)? },
        _ => {
            let mut from = Reader(from.counted()?);
            let (game, codes) = (from.bcd(2)?, from.0);
            if command == 0x2F {
                Reading::Chosen { game, codes: codes.iter().copied().take(MOST_METERS).collect() }
            } else {
                let codes = codes.chunks(2).take(MOST_LONG_METERS).map(|it| Reader(it).binary(2));
                Reading::ChosenLong { game, codes: codes.collect::<Option<_>>()? }
            }
        }
    })
}

fn ticket_out(command: u8, from: &mut Reader<'_>) -> Option<TicketOutPoll> {
    use TicketOutPoll::*;
    let mut lines = [None, None, None];
    if command >= 0x7B {
        *from = Reader(from.counted()?);
    }
    Some(match command {
        0x4C => {
            ValidationId(self::ValidationId { machine: from.binary(3)?, sequence: from.binary(3)? })
        }
        0x4D => Record(from.byte()?),
        0x57 => Amount,
        0x58 => Number(Barcode(from.bcd(9)?)),
        0x7B => Options {
            mask: from.binary(2)?,
            values: from.binary(2)?,
            days: from.bcd(2)?,
            restricted_days: from.bcd(2)?,
        },
        0x7C => {
            while let Some(code) = from.byte() {
                let text = from.text()?;
                if let Some(line) = assumed::TICKET_TEXT_CODES.iter().position(|&it| it == code) {
                    lines[line] = Some(text);
                }
            }
            Text { lines, days: None }
        }
        _ => {
            let (_host, days) = (from.binary(2)?, from.byte());
            for line in &mut lines {
                *line = if from.is_empty() { None } else { Some(from.text()?) };
            }
            Text { lines, days }
        }
    })
}

fn verdict(from: &mut Reader<'_>) -> Option<TicketInPoll> {
    let mut from = Reader(from.counted()?);
    let (code, amount) = (from.byte()?, from.bcd(5));
    let barcode = from.byte().filter(|&parsing| parsing == 0).and(from.bcd(9)).map(Barcode);
    Some(match code {
        0xFF => TicketInPoll::Status,
        _ => TicketInPoll::Verdict { code, amount, barcode },
    })
}

fn cashless(command: u8, from: &mut Reader<'_>) -> Option<CashlessPoll> {
    if command != 0x74 {
        *from = Reader(from.counted()?);
    }
    if command == 0x75 {
        return Some(CashlessPoll::ReceiptText);
    }
    Some(match (command, from.byte()?) {
        (0x72, code @ (0x00 | 0x01)) => CashlessPoll::Transfer(request(code == 0x01, from)?),
        (0x72, code) => CashlessPoll::Ask { code, index: from.byte().unwrap_or(0) },
        (0x73, code @ (0x00 | 0x01 | 0x40)) => {
            let (asset, key, till) = (from.binary(4)?, from.array()?, from.binary(4)?);
            CashlessPoll::Register { code, details: Some(Registration { asset, key, till }) }
        }
        (0x73, code) => CashlessPoll::Register { code, details: None },
        (_, code) => {
            CashlessPoll::Lock { code, conditions: from.byte()?, hundredths: from.bcd(2)? }
        }
    })
}

fn request(is_partial: bool, from: &mut Reader<'_>) -> Option<Request> {
    let (index, kind) = (from.byte()?, from.byte()?);
    let amounts = [from.bytes(5)?, from.bytes(5)?, from.bytes(5)?].map(from_bcd);
    let (flags, asset, _key) = (from.byte()?, from.binary(4)?, from.bytes(20)?);
    let id = from.counted()?.to_vec();
    let (_expiry_and_pool, _receipt) = (from.bytes(6)?, from.counted()?);
    let lock_hundredths = if from.is_empty() { 0 } else { from.bcd(2)? };
    Some(Request { is_partial, index, kind, amounts, flags, asset, id, lock_hundredths })
}

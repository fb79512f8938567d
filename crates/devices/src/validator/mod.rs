//! What a validator's protocol has to do. Another maker is one more file here, and a name below.

pub(crate) mod ebds;
pub(crate) mod id003;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Barcode, Fault, Wiring};

pub trait Validator: Send + Sync {
    /// The next frame. It may acknowledge the last reading, so what that changed has to be saved first.
    /// An order goes out only if the device has just shown paper in escrow.
    fn ask(&mut self, wish: Wish) -> Vec<u8>;

    fn hear(&mut self, bytes: &[u8]) -> Vec<Reading>;

    /// What the protocol needs after a restart in order to miss no ending. It starts with this again.
    fn mark(&self) -> u8;

    fn version(&self) -> Option<String>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ValidatorProtocol {
    Ebds,
    #[serde(rename = "id-003", alias = "id003")]
    Id003,
}

impl ValidatorProtocol {
    pub const ALL: [Self; 2] = [Self::Ebds, Self::Id003];

    pub fn start(self, mark: u8) -> Box<dyn Validator> {
        match self {
            Self::Ebds => Box::new(ebds::Ebds::new(mark)),
            Self::Id003 => Box::new(id003::Id003::new(mark)),
        }
    }

    pub fn wiring(self) -> Wiring {
        let has_seven_bits = self == Self::Ebds;
        Wiring { baud: 9600, has_seven_bits, has_even_parity: true, has_xon_xoff: false }
    }
}

impl fmt::Display for ValidatorProtocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ebds => "EBDS",
            Self::Id003 => "ID-003",
        })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Wish {
    pub takes: Takes,
    /// With none, paper stays in escrow.
    pub order: Option<Order>,
    pub resets: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Takes {
    pub bills: bool,
    pub tickets: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    Stack,
    Return,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Paper {
    Bill {
        cents: u64,
    },
    Ticket(Barcode),
    /// Another currency, or a barcode that is not 18 digits.
    Unknown,
}

impl Paper {
    fn dollars(dollars: Option<u64>) -> Self {
        dollars.map_or(Self::Unknown, |dollars| Self::Bill { cents: dollars * 100 })
    }

    fn barcode(digits: &[u8]) -> Self {
        str::from_utf8(digits).ok().and_then(Barcode::parse).map_or(Self::Unknown, Self::Ticket)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    /// It came before whatever the path now shows.
    pub ending: Option<Ending>,
    pub path: Path,
    pub faults: Vec<Fault>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Path {
    /// For certain, and no ending is still to come.
    Empty,
    Busy,
    /// With no paper named, it is what was there before.
    Escrow(Option<Paper>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// With what it was, if the device says. It may come more than once.
    Stacked(Option<Paper>),
    /// Something went into the box, and the device does not vouch for it.
    Unvouched,
    Returned,
    Rejected,
    Cheated,
}

/// Finds frames that start with one byte and then their whole length, whatever lies between them.
#[derive(Default)]
pub(crate) struct Deframer(Vec<u8>);

impl Deframer {
    pub fn feed(&mut self, bytes: &[u8], start: u8, is_whole: fn(&[u8]) -> bool) -> Vec<Vec<u8>> {
        self.0.extend(bytes);
        let (mut frames, mut place, mut used) = (Vec::new(), 0, 0);
        while let Some(&[first, length]) = self.0[place..].first_chunk() {
            let frame = self.0[place..].get(..length.into());
            match frame.filter(|frame| first == start && frame.len() >= 5 && is_whole(frame)) {
                Some(frame) => {
                    frames.push(frame.to_vec());
                    place += frame.len();
                    used = place;
                }
                None => place += 1,
            }
        }
        self.0.drain(..used.max(self.0.len().saturating_sub(u8::MAX.into())));
        frames
    }
}

//! Both ends of each line in one thread.

mod cabinet;
mod crashes;
mod ebds;
mod id003;
mod paper;
mod printers;

use crate::{Barcode, Paper, Takes, Wish};

const DIGITS: &str = "011234567890123456";
const TWENTY: Paper = Paper::Bill { cents: 2000 };
const OPEN: Wish = Wish { takes: Takes { bills: true, tickets: true }, order: None, resets: false };

fn bytes(text: &str) -> Vec<u8> {
    hex::decode(text.replace(' ', "")).unwrap()
}

fn barcode() -> Barcode {
    Barcode::parse(DIGITS).unwrap()
}

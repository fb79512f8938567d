//! What goes on one piece of paper, whatever prints it.

use jiff::civil::DateTime;

use crate::Barcode;

/// How the barcode of a handpay's slip starts.
const HANDPAY: &str = "99";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    CashOut,
    Claim,
    Handpay,
    Receipt,
    Test,
}

/// Any text may be given: a printer gets only its plain characters.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Slip {
    pub kind: Kind,
    /// The casino's name, and two lines of its address.
    pub place: [String; 3],
    pub barcode: Option<Barcode>,
    pub cents: Option<u64>,
    /// A sentence for the bearer.
    pub note: String,
    pub time: DateTime,
    /// As `TICKET # 0001`.
    pub serial: String,
    /// As `180 days`.
    pub expiry: String,
    /// Where it was printed.
    pub machine: String,
    pub is_reprint: bool,
}

impl Slip {
    pub fn new(kind: Kind, casino: &str, machine: &str, time: DateTime) -> Self {
        Self {
            kind,
            place: [casino.into(), String::new(), String::new()],
            barcode: None,
            cents: None,
            note: String::new(),
            time,
            serial: String::new(),
            expiry: String::new(),
            machine: machine.into(),
            is_reprint: false,
        }
    }

    /// It has all that a voucher has, and a barcode of zeros.
    pub fn test(machine: &str, time: DateTime) -> Self {
        let (barcode, note) = (Barcode::parse(&"0".repeat(18)), "VOID - NO CASH VALUE".into());
        Self { barcode, cents: Some(0), note, ..Self::new(Kind::Test, "Boxman", machine, time) }
    }

    pub fn numbered(self, serial: u64) -> Self {
        Self { serial: format!("TICKET # {serial:04}"), ..self }
    }

    pub fn expiring(self, at: DateTime) -> Self {
        Self { expiry: at.strftime("%m/%d/%Y %H:%M").to_string(), ..self }
    }

    pub fn of_demo(mut self) -> Self {
        self.place[1] = "DEMO - PLAY MONEY - NO CASH VALUE".into();
        self
    }

    /// It names the table's number and the handpay's, and is not money.
    pub fn handpay_barcode(table: u64, handpay: u64) -> Option<Barcode> {
        Barcode::parse(&format!("{HANDPAY}{table:06}{handpay:010}"))
    }

    /// The reverse. A voucher's number can look like one, so look for that first.
    pub fn handpay_of(barcode: Barcode) -> Option<(u64, u64)> {
        let digits = barcode.reveal();
        let (table, handpay) = digits.strip_prefix(HANDPAY)?.split_at(6);
        Some((table.parse().ok()?, handpay.parse().ok()?))
    }

    pub(crate) fn title(&self) -> &'static str {
        match self.kind {
            Kind::CashOut => "CASHOUT VOUCHER",
            Kind::Claim => "CLAIM TICKET",
            Kind::Handpay => "HANDPAY SLIP",
            Kind::Receipt => "RECEIPT",
            Kind::Test => "TEST TICKET",
        }
    }

    pub(crate) fn amount(&self) -> String {
        self.cents.map_or_else(String::new, |cents| {
            let dollars = (cents / 100).to_string();
            let groups = dollars.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
            format!("${}.{:02}", Vec::from_iter(groups).join(","), cents % 100)
        })
    }

    pub(crate) fn words(&self) -> String {
        self.cents.map(boxman_ticket::in_words).unwrap_or_default().to_uppercase()
    }

    pub(crate) fn number(&self) -> String {
        self.barcode.map(|barcode| boxman_ticket::grouped(&barcode.reveal())).unwrap_or_default()
    }

    pub(crate) fn date_and_time(&self) -> [String; 2] {
        ["%m/%d/%Y", "%H:%M:%S"].map(|format| self.time.strftime(format).to_string())
    }
}

/// Printable ASCII and nothing else, so that no text can be a command.
pub(crate) fn plain(text: &str) -> String {
    let spelt = deunicode::deunicode(&text.replace(char::is_control, " "));
    spelt.replace(|mark: char| !mark.is_ascii_graphic(), " ")
}

/// The same, in lines of at most `width`.
pub(crate) fn lines(text: &str, width: usize) -> Vec<String> {
    let plain = plain(text);
    let mut lines = Vec::<String>::new();
    for word in plain.split_whitespace().flat_map(|word| word.as_bytes().chunks(width)) {
        let word = String::from_utf8_lossy(word);
        match lines.last_mut().filter(|line| line.len() + word.len() < width) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.into_owned()),
        }
    }
    lines
}

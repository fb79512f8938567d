//! A machine on a plain line, with a model of its table and devices, and a clock that tests move.

mod cashless;
mod crashes;
mod framing;
mod line;
mod polls;
mod table;
mod tickets;

use std::time::Duration;

use jiff::civil::date;

use self::table::Table;
use crate::{fields::crc, *};

const BARCODE: &str = "011234567890123456";

fn bytes(text: &str) -> Vec<u8> {
    hex::decode(text.replace(' ', "")).unwrap()
}

fn text(bytes: &[u8]) -> String {
    Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02X}"))).join(" ")
}

fn barcode(digits: &str) -> Barcode {
    Barcode::parse(digits).unwrap()
}

/// A long poll for address 1, with its length and its CRC where it has them.
fn frame(poll: &str) -> Vec<u8> {
    let mut frame = [vec![1], bytes(poll)].concat();
    if let 0x2F | 0x6F | 0x71..=0x73 | 0x75 | 0x7B..=0x7D | 0xAF = frame[1] {
        frame.insert(2, u8::try_from(frame.len() - 2).unwrap());
    }
    if frame.len() > 2 || matches!(frame[1], 0x01..=0x0B | 0x94) {
        frame.extend(crc(&frame));
    }
    frame
}

/// Poll 72, for a cashable amount.
fn transfer(code: &str, kind: &str, cents: u64, flags: &str, id: &str) -> String {
    let (zeros, length, id) = ("00".repeat(10), id.len(), hex::encode(id));
    format!(
        "72 {code} 00 {kind} {cents:010} {zeros} {flags} E9030000 {zeros}{zeros} {length:02X} {id} 00000000 0000 00"
    )
}

fn setup() -> Setup {
    Setup {
        address: 1,
        asset: 1001,
        tickets: Some(Validation::System),
        transfer_limit: Some(300_000),
        chirps: true,
        repeats_handpays: true,
        host_resets_handpays: true,
        reply_within: Duration::from_millis(20),
        serial: "T1S1".into(),
        game: "Bubble craps".into(),
        paytable: "BUBBLE".into(),
        max_bet: 50_000,
        payback: 9859,
    }
}

struct Rig {
    setup: Setup,
    machine: Machine,
    decoder: Decoder,
    table: Table,
    /// As last saved: the memory, and how many of the table's entries it has seen.
    file: (String, usize),
    seen: usize,
    now: Now,
}

impl Rig {
    /// Synchronized, and with the exceptions of its start taken.
    fn new() -> Self {
        Self::with(setup())
    }

    fn with(setup: Setup) -> Self {
        let mut rig = Self::unsynchronized(setup);
        rig.send("80");
        assert!(rig.exceptions().ends_with("18 17"));
        rig
    }

    fn unsynchronized(setup: Setup) -> Self {
        let now = Now { steady: Duration::ZERO, local: date(2026, 12, 31).at(23, 59, 59, 0) };
        let (machine, decoder) =
            (Machine::start(setup.clone(), Memory::default(), now), Decoder::new(Framing::Plain));
        let file = (serde_json::to_string(&Memory::default()).unwrap(), 0);
        let mut rig = Self { setup, machine, decoder, table: Table::new(), file, seen: 0, now };
        rig.follow();
        rig
    }

    fn restart(&mut self) {
        let memory = serde_json::from_str(&self.file.0).unwrap();
        self.machine = Machine::start(self.setup.clone(), memory, self.now);
        self.seen = self.file.1.saturating_sub(1);
        self.follow();
    }

    fn save(&mut self) {
        if let Some((revision, memory)) = self.machine.unsaved() {
            self.file = (serde_json::to_string(memory).unwrap(), self.seen);
            self.machine.saved(revision);
        }
    }

    fn follow(&mut self) {
        for seat in &self.table.log[self.seen..] {
            self.machine.observe(seat.clone());
        }
        self.seen = self.table.log.len();
    }

    fn change(&mut self, change: impl FnOnce(&mut Seat)) {
        self.table.change(change);
        self.follow();
    }

    /// Carries out orders until there are none.
    fn work(&mut self) {
        for _ in 0..10 {
            self.follow();
            self.machine.speak(self.now);
            self.save();
            for order in self.machine.orders() {
                self.table.obey(order, &mut self.machine, self.now);
            }
        }
        assert_eq!(self.machine.orders(), []);
    }

    fn hear(&mut self, bytes: &[u8]) {
        for heard in self.decoder.feed(bytes, self.now.steady) {
            self.machine.hear(&heard, self.now);
        }
    }

    fn said(&mut self) -> String {
        self.machine.speak(self.now).map_or(String::new(), |it| text(it.bytes().0))
    }

    /// Just these bytes, and the whole reply.
    fn send(&mut self, sent: &str) -> String {
        self.hear(&bytes(sent));
        self.save();
        self.said()
    }

    /// A long poll that the host acknowledges. Gives what lies between the reply's command and CRC.
    fn ask(&mut self, poll: &str) -> String {
        let reply = bytes(&self.send(&text(&frame(poll))));
        self.send("80");
        let Some((body, sent)) = reply.split_last_chunk().filter(|_| reply.len() > 3) else {
            return text(&reply);
        };
        assert_eq!((*sent, &body[..2]), (crc(body), &frame(poll)[..2]));
        text(&body[2..])
    }

    /// The byte at this place in the answer.
    fn status(&mut self, poll: &str, place: usize) -> String {
        self.ask(poll).split(' ').nth(place).unwrap().to_owned()
    }

    /// Takes all that are waiting.
    fn exceptions(&mut self) -> String {
        let mut next =
            || Some(self.send("81")).filter(|code| self.send("80").is_empty() && code != "00");
        Vec::from_iter(std::iter::from_fn(&mut next).take(100)).join(" ")
    }

    /// The host goes on polling, and acknowledges each reply.
    fn wait(&mut self, milliseconds: u64) {
        for _ in 0..milliseconds / 100 {
            self.now.steady += Duration::from_millis(100);
            self.ask("51");
        }
    }

    /// The host is silent.
    fn pause(&mut self, milliseconds: u64) -> String {
        self.now.steady += Duration::from_millis(milliseconds);
        self.said()
    }
}

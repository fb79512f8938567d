//! What is sent to a printer, and what is known of each job afterwards.

use std::time::Duration;

use super::{DIGITS, barcode, bytes};
use crate::{emulator::Emulator, *};

fn voucher() -> Slip {
    let time = jiff::civil::date(2026, 12, 31).at(23, 59, 59, 0);
    Slip {
        place: ["NAME", "ADDRESS 1", "ADDRESS 2"].map(String::from),
        barcode: Some(barcode()),
        cents: Some(4750),
        serial: "TICKET # 0001".into(),
        expiry: "180 days".into(),
        ..Slip::new(Kind::CashOut, "", "MACHINE# 1001", time)
    }
}

struct Desk {
    spooler: Spooler,
    device: Emulator,
    turns: u32,
    printed: Vec<String>,
}

impl Desk {
    fn new(protocol: PrinterProtocol, template: Option<char>) -> Self {
        let device = Emulator::printer(protocol, Duration::from_millis(700));
        let spooler = Spooler::new(protocol.start(template));
        let mut desk = Self { spooler, device, turns: 0, printed: Vec::new() };
        desk.does(&[], 10);
        desk
    }

    fn does(&mut self, orders: &[&str], turns: u32) -> Option<Outcome> {
        orders.iter().for_each(|order| assert!(self.device.obey(order), "{order}"));
        for _ in 0..turns {
            self.turns += 1;
            let reply = self.device.hear(&self.spooler.turn(), TURN * self.turns);
            self.spooler.hear(&reply);
        }
        self.printed.extend(self.device.news().into_iter().filter(|it| it.starts_with("printed")));
        self.spooler.outcome()
    }

    fn print(&mut self, slip: Slip) -> Option<Outcome> {
        self.spooler.print(slip);
        self.does(&[], 40)
    }
}

fn each(test: impl Fn(&mut Desk)) {
    for protocol in PrinterProtocol::ALL {
        println!("{protocol}");
        test(&mut Desk::new(protocol, None));
    }
}

#[test]
fn the_tcl_samples_are_sent_and_read() {
    let mut printer = PrinterProtocol::Tcl.start(None);
    assert_eq!(printer.ask(), b"^C|^^Se|^");
    let well = Status { trouble: None, is_paper_low: false, is_busy: false, job: None };
    assert_eq!(printer.hear(b"\x11*S|0|VVVVVVVVV|@|@|\x13@|@|@|P0|*"), Some(well));
    assert_eq!(printer.version().unwrap(), "VVVVVVVVV");
    assert_eq!(
        String::from_utf8(printer.print(&voucher())).unwrap(),
        "^P|0|1|01-1234-5678-9012-3456|NAME|ADDRESS 1|ADDRESS 2|||01-1234-5678-9012-3456|12/31/2026|\
         23:59:59|TICKET # 0001|FORTY-SEVEN DOLLARS AND FIFTY CENTS||$47.50||180 days|MACHINE# 1001|\
         011234567890123456|^"
    );
    assert_eq!(printer.ask(), b"^Se|^");
    let status = printer.hear(b"*S|0|VVVVVVVVV|||@|@|@|@|P0|*").unwrap();
    assert_eq!((status.trouble, status.job), (Some(PrinterTrouble::PaperOut), Some(Job::Failed)));
}

#[test]
fn the_last_tickets_flags_do_not_pass_for_the_next() {
    let mut printer = PrinterProtocol::Tcl.start(None);
    let (done, busy) = (b"*S|0|VVVVVVVVV|@|@|@|@|p|P0|*", b"*S|0|VVVVVVVVV|`|@|@|@|@|P0|*");
    printer.hear(done);
    printer.print(&voucher());
    let jobs = [done, busy, done].map(|status| printer.hear(status).unwrap().job);
    assert_eq!(jobs, [None, None, Some(Job::Done)]);
}

#[test]
fn the_escpos_samples_are_sent_and_read() {
    let mut printer = PrinterProtocol::EscPos.start(None);
    let job = hex::encode_upper(printer.print(&voucher()));
    assert!(job.starts_with("1B401B6101") && job.ends_with("1D5642001D7201"), "{job}");
    assert!(job.contains("1B45011D2111") && job.contains("1D68781D7703"), "{job}");
    assert!(job.contains(&format!("1D6B4612{}", hex::encode(DIGITS))), "{job}");
    for (reply, trouble, is_paper_low, job) in [
        ("12 12 12 12", None, false, None),
        ("1A 12 12 12", Some(PrinterTrouble::Failed), false, None),
        ("1A 16 12 12", Some(PrinterTrouble::Open), false, None),
        ("1A 32 12 7E", Some(PrinterTrouble::PaperOut), true, None),
        ("1A 52 1A 12", Some(PrinterTrouble::Jam), false, None),
        ("1A 52 32 12", Some(PrinterTrouble::Failed), false, None),
        ("12 13 03 12 11 12 1E", None, true, Some(Job::Done)),
    ] {
        assert_eq!(printer.ask(), bytes("10 04 01 10 04 02 10 04 03 10 04 04"));
        assert_eq!(
            printer.hear(&bytes(reply)),
            Some(Status { trouble, is_paper_low, is_busy: false, job })
        );
    }
}

#[test]
fn a_line_that_dies_does_not_confirm_a_job() {
    let mut printer = PrinterProtocol::EscPos.start(None);
    printer.print(&voucher());
    printer.ask();
    printer.hear(&[0]);
    printer.ask();
    assert_eq!(printer.hear(&[0x12; 4]).unwrap().job, None);
}

#[test]
fn each_kind_of_paper_says_what_it_is_and_a_reprint_says_so() {
    each(|desk| {
        assert!(desk.spooler.version().unwrap().starts_with("EMULATOR"));
        let note = "Keep this.".to_owned();
        for (slip, words) in [
            (voucher(), "FORTY-SEVEN DOLLARS AND FIFTY CENTS"),
            (Slip { is_reprint: true, ..voucher() }, "REPRINT"),
            (Slip { cents: Some(123_456_789), ..voucher() }, "$1,234,567.89"),
            (Slip { kind: Kind::Claim, cents: None, note, ..voucher() }, "CLAIM TICKET"),
            (Slip { kind: Kind::Handpay, ..voucher() }, "HANDPAY SLIP"),
            (Slip::test("here", voucher().time), "NO CASH VALUE"),
        ] {
            let digits = slip.barcode.unwrap().reveal();
            assert_eq!(desk.print(slip.clone()), Some(Outcome::Printed));
            let paper = desk.printed.pop().unwrap();
            assert!(
                paper.contains(words) && paper.contains(&format!("barcode {digits}")),
                "{paper}"
            );
            assert_eq!(paper.contains("REPRINT"), slip.is_reprint);
        }
    });
}

#[test]
fn a_handpay_slips_barcode_names_it() {
    assert_eq!(Slip::handpay_barcode(12, 345).and_then(Slip::handpay_of), Some((12, 345)));
    assert_eq!((Slip::handpay_barcode(1_000_000, 1), Slip::handpay_of(barcode())), (None, None));
}

#[test]
fn text_stays_text() {
    let every = String::from_iter(('\0'..='\u{FF}').filter(|mark| !mark.is_alphanumeric()));
    let commands = |protocol: PrinterProtocol, text: &str| {
        let mut job = protocol.start(None).print(&Slip {
            place: [text; 3].map(String::from),
            note: text.into(),
            serial: text.into(),
            expiry: text.into(),
            machine: text.into(),
            ..voucher()
        });
        job.retain(|&byte| match protocol {
            PrinterProtocol::Tcl => b"^|~".contains(&byte) || !(b' '..=b'~').contains(&byte),
            PrinterProtocol::EscPos => !matches!(byte, b'\n' | b' '..=b'~'),
        });
        job
    };
    for protocol in PrinterProtocol::ALL {
        for text in ["a|^^P|0|1|x", "a\x1B@\x1Dk\x46\x12", "a\x10\x04\x01", "｜＾～¦ˆ a", &every]
        {
            assert_eq!(commands(protocol, text), commands(protocol, "plain"), "{text}");
        }
    }
    each(|desk| {
        desk.print(Slip { place: ["Casinò\nd’Été", "", ""].map(String::from), ..voucher() });
        assert!(desk.printed[0].contains("Casino d'Ete"), "{:?}", desk.printed);
    });
}

#[test]
fn a_printer_with_a_fault_is_sent_nothing_and_low_paper_only_warns() {
    use PrinterTrouble::*;
    for (order, trouble) in
        [("paper out", PaperOut), ("open", Open), ("jam", Jam), ("fail", Failed), ("cut", Silent)]
    {
        each(|desk| {
            desk.does(&[order], 0);
            assert_eq!(desk.print(voucher()), Some(Outcome::Unsent(trouble)));
            desk.does(&["mend", "join", "paper low"], 40);
            assert_eq!(desk.spooler.health(), Some(Health { trouble: None, is_paper_low: true }));
            assert_eq!((desk.printed.len(), desk.print(voucher())), (0, Some(Outcome::Printed)));
        });
    }
}

#[test]
fn a_template_that_the_printer_lacks_is_named() {
    let refused = Outcome::Doubtful(Some(PrinterTrouble::RefusesJob));
    assert_eq!(Desk::new(PrinterProtocol::Tcl, Some('7')).print(voucher()), Some(refused));
}

#[test]
fn whatever_happens_at_any_turn_a_job_is_called_printed_or_unsent_only_if_it_is() {
    let mut outcomes = Vec::new();
    for protocol in PrinterProtocol::ALL {
        for mishap in ["paper out", "open", "tear", "power-cycle", "cut", "garble"] {
            for (turn, lasts) in (0..10).flat_map(|turn| [(turn, 2), (turn, 60)]) {
                let mut desk = Desk::new(protocol, None);
                desk.print(voucher());
                desk.spooler.print(voucher());
                let ends = [(&[][..], turn), (&[mishap], lasts), (&["mend", "join"], 60)];
                let mut ends =
                    Vec::from_iter(ends.iter().flat_map(|(it, turns)| desk.does(it, *turns)));
                if ends.is_empty() {
                    ends.extend(desk.does(&["mend"], 60));
                }
                let case = format!("{protocol}: {mishap} at {turn} for {lasts}: {ends:?}");
                match ends[..] {
                    [Outcome::Printed] => assert_eq!(desk.printed.len(), 2, "{case}"),
                    [Outcome::Unsent(_)] => assert_eq!(desk.printed.len(), 1, "{case}"),
                    [Outcome::Doubtful(_)] => assert!(desk.printed.len() <= 2, "{case}"),
                    _ => panic!("{case}"),
                }
                outcomes.push(std::mem::discriminant(&ends[0]));
            }
        }
    }
    assert_eq!(std::collections::HashSet::<_>::from_iter(outcomes).len(), 3);
}

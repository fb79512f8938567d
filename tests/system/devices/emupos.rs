//! Other people's code judges our ESC/POS: emupos prints it, and zxing-cpp scans the image.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use boxman_devices::{Barcode, Kind, Outcome, PrinterProtocol, PrinterTrouble, Slip, Spooler};
use boxman_port::{Cable, Route};

use crate::peripherals::rig::Device;
use crate::support::{in_repository, process::command_of};

pub struct Emupos {
    judge: Option<Device>,
    pub pty: PathBuf,
    scanned: usize,
}

impl Emupos {
    pub fn start(folder: &Path) -> Self {
        let found = Command::new(in_repository("tests/emupos")).output().unwrap();
        assert!(found.status.success(), "{}", String::from_utf8_lossy(&found.stderr));
        let python = PathBuf::from(String::from_utf8(found.stdout).unwrap().trim());
        let judge =
            command_of(&python, &[&in_repository("tests/system/devices/judge.py"), &folder]);
        Self {
            judge: Some(Device::of(judge, "listening")),
            pty: folder.join("emupos/front"),
            scanned: 0,
        }
    }

    pub fn fault(&mut self, fault: &str, holds: bool) {
        let order = format!("{} {fault}", if holds { "PUT" } else { "DELETE" });
        self.judge.as_mut().unwrap().does(&[&order], "ok");
    }

    /// The barcodes and the text of the next paper, which has to be the only new one.
    pub fn scan(&mut self) -> (Vec<String>, String) {
        self.scanned += 1;
        let said =
            self.judge.as_mut().unwrap().does(&[&format!("scan {}", self.scanned)], "scanned");
        let (count, codes, text): (usize, _, _) =
            serde_json::from_str(&said["scanned".len()..]).unwrap();
        assert_eq!(count, self.scanned, "{said}");
        (codes, text)
    }
}

impl Drop for Emupos {
    /// Killed, it would leave emupos running.
    fn drop(&mut self) {
        self.judge.take().unwrap().end_input();
    }
}

#[tokio::test]
async fn each_barcode_scans_through_paper_out_and_an_open_cover() {
    let folder = tempfile::tempdir().unwrap();
    let mut emupos = Emupos::start(folder.path());
    let mut cable = Cable::new(Route::Serial(emupos.pty.clone(), PrinterProtocol::EscPos.wiring()));
    let fresh = || Spooler::new(PrinterProtocol::EscPos.start(None));
    let slip = |kind, digits| Slip {
        barcode: Barcode::parse(digits),
        cents: Some(4750),
        ..Slip::new(kind, "Café \x1DV\0\x1Bp\0 ^|", "here", jiff::civil::DateTime::default())
    };

    for (fault, trouble, kind, digits) in [
        ("paper-out", PrinterTrouble::PaperOut, Kind::CashOut, "001234567890123456"),
        ("cover-open", PrinterTrouble::Open, Kind::Claim, "999999999900000001"),
    ] {
        emupos.fault(fault, true);
        assert_eq!(cable.print(&mut fresh(), slip(kind, digits)).await, Err(trouble.to_string()));
        emupos.fault(fault, false);

        // The fault comes between the status and the job, so the printer keeps the job.
        let mut spooler = fresh();
        spooler.print(slip(kind, digits));
        cable.greet_printer(&mut spooler).await.unwrap();
        emupos.fault(fault, true);
        while spooler.health().unwrap().trouble != Some(trouble) {
            cable.spool(&mut spooler).await;
        }
        assert_eq!(spooler.outcome(), None);
        emupos.fault(fault, false);
        let outcome = loop {
            cable.spool(&mut spooler).await;
            if let Some(outcome) = spooler.outcome() {
                break outcome;
            }
        };
        let (codes, text) = emupos.scan();
        assert_eq!((outcome, codes), (Outcome::Printed, vec![digits.to_owned()]));
        assert!(text.starts_with("Cafe V p ^|") && text.contains("$47.50"), "{text}");
    }

    emupos.fault("paper-near-end", true);
    let mut spooler = fresh();
    let ticket = Slip::test("here", jiff::civil::DateTime::default());
    assert!(cable.print(&mut spooler, ticket).await.unwrap().is_paper_low);
    assert_eq!(emupos.scan().0, ["0".repeat(18)]);
    assert!(spooler.version().unwrap().contains("TM-T20III"), "{:?}", spooler.version());
}

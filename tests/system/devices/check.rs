//! `boxman link --check`, and a file that names a device wrongly.

use std::fs;

use super::rig::{configure, emulate};
use crate::support::{Casino, process::boxman};

#[tokio::test(flavor = "multi_thread")]
async fn a_check_says_what_answers_and_what_to_try() {
    let (casino, folder) = (Casino::new(), tempfile::tempdir().unwrap());
    let floor = casino.open().await;
    let check = |validator, printer| {
        let devices = [("validator", validator), ("printer", printer)];
        let config = configure(folder.path(), floor.addresses.terminal, &devices);
        boxman(&[&"link", &"--config", &config, &"--check", &"--test-ticket"])
    };
    let unplugged = check("ebds", "tcl");
    assert_eq!(
        (unplugged.code, unplugged.out.matches("look in /dev/serial/by-id").count()),
        (1, 2)
    );

    let _validator = emulate("id-003", &folder.path().join("validator"));
    let mut printer = emulate("esc-pos", &folder.path().join("printer"));
    let well = check("id-003", "esc-pos");
    assert_eq!(well.code, 0, "{}{}", well.out, well.errors);
    for words in ["as BOXMAN EMULATOR ID003 V1", "as EMULATOR, 1, and has printed a test ticket"] {
        assert!(well.out.contains(words), "{}", well.out);
    }
    let paper = printer.says("printed");
    assert!(
        paper.contains("barcode 000000000000000000") && paper.contains("NO CASH VALUE"),
        "{paper}"
    );

    printer.does(&["paper out"], "ok");
    let unwell = check("ebds", "esc-pos");
    assert_eq!(unwell.code, 1);
    for words in [
        "nothing answers; check the power",
        "9600 baud, 7 bits and even parity",
        "but is out of paper",
    ] {
        assert!(unwell.out.contains(words), "{}", unwell.out);
    }
}

#[test]
fn a_device_that_is_named_wrongly_is_refused_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let config =
        configure(folder.path(), "127.0.0.1:1", &[("validator", "ebds"), ("printer", "tcl")]);
    let good = fs::read_to_string(&config).unwrap();
    for (from, to, why) in [
        ("\"ebds\"", "\"cctalk\"", ":6: unknown variant `cctalk`"),
        ("serial = \"validator\"", "", ":5: seat.0.validator: give either `serial` or `tcp`"),
        (
            "serial = \"printer\"",
            "serial = \"validator\"",
            "seat.0.printer: another device has this port",
        ),
        ("\"tcl\"", "\"tcl\"\ntemplate = \"|^\"", "`template` is one digit or letter"),
    ] {
        fs::write(&config, good.replace(from, to)).unwrap();
        let ran = boxman(&[&"link", &"--config", &config, &"--check"]);
        assert!(ran.code == 2 && ran.errors.contains(why), "{}", ran.errors);
    }
}

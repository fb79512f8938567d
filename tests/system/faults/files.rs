//! Files as Windows saves them and as people type them: the same result, or the line and the cause.

use std::{ffi::OsStr, fs, path::Path};

use tempfile::TempDir;

use crate::{
    cluster::rig::succeeds,
    support::{in_repository, process::boxman},
};

const SAVINGS: [fn(&str) -> Vec<u8>; 5] = [
    |text| text.replace('\n', "\r\n").into(),
    |text| text.replace('\n', " \t\n  ").into(),
    |text| format!("\u{feff}{}", text.trim_end()).into(),
    |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| [b"# caf\xe9\n", text.as_bytes()].concat(),
];

fn reads_the_same(file: &Path, command: &[&dyn AsRef<OsStr>]) {
    let (text, clean) = (fs::read_to_string(file).unwrap(), succeeds(boxman(command)));
    for save in SAVINGS {
        fs::write(file, save(&text)).unwrap();
        assert_eq!(succeeds(boxman(command)), clean);
    }
}

/// Each slip is made on the first line that has its text, and that line must be named.
fn names_the_line(file: &Path, command: &[&dyn AsRef<OsStr>], slips: &[(&str, &str, &str)]) {
    let text = fs::read_to_string(file).unwrap();
    for (right, wrong, cause) in slips {
        fs::write(file, text.replacen(right, wrong, 1)).unwrap();
        let line = 1 + text.split_once(right).unwrap().0.matches('\n').count();
        let (ran, place) = (boxman(command), format!("{}:{line}: ", file.display()));
        assert_eq!(ran.code, 2, "{wrong}");
        assert!(
            ran.errors.contains(&place) && ran.errors.contains(cause),
            "{wrong}: {}",
            ran.errors
        );
    }
    fs::write(file, text).unwrap();
}

#[test]
fn a_configuration_reads_the_same_however_it_was_saved_and_each_slip_has_its_line() {
    let folder = TempDir::new().unwrap();
    succeeds(boxman(&[&"init", &folder.path()]));
    let file = folder.path().join("boxman.toml");
    let check: [&dyn AsRef<OsStr>; 3] = [&"check", &"--config", &file];
    let slips = [
        ("host = \"floor\"", "host = \"Main Floor\"", "is not a name"),
        ("host = ", "host\u{a0}= ", "no-break"),
        ("\"UTC\"", "“UTC”", "curly quotes"),
        ("\"UTC\"", "\"Eastern Standard Time\"", "floor.time-zone"),
        ("starting-hour", "starting–hour", "long dash"),
        ("starting-hour = 6", "starting-hour = 24", "give 0 to 23"),
        ("port = 7711", "port = 65535", "ports above"),
        ("port = 7711", "data = \"D:\\Boxman\"\nport = 7711", "single quotes"),
        ("rules = [\"bubble\"]", "rules = []", "at least one game"),
        (
            "[[floor.login]]\nname = \"manager-2\"",
            "[[floor.login]]\nname = \"Bo\"",
            "\"Bo\" is not",
        ),
    ];
    names_the_line(&file, &check, &slips);
    reads_the_same(&file, &check);
}

#[test]
fn a_rule_file_from_a_word_processor_has_its_line_and_cause_named() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("rules.toml");
    fs::copy(in_repository("rules/bubble.toml"), &file).unwrap();
    let slips =
        [("= \"down\"", "= “down”", "curly quotes"), ("name = ", "name\u{a0}= ", "no-break")];
    names_the_line(&file, &[&"init", &folder.path().join("floor"), &"--rules", &file], &slips);
}

#[test]
fn checkpoints_and_key_lists_read_the_same_however_they_were_saved() {
    let folder = TempDir::new().unwrap();
    let [data, old, new, keys] =
        ["data", "old", "new", "keys"].map(|name| folder.path().join(name));
    let script = in_repository("tests/scenarios/bubble-commission-on-win.craps");
    succeeds(boxman(&[&"play", &script, &"--record", &data]));
    let printed = succeeds(boxman(&[&"checkpoint", &data]));
    let key_list = printed.split_once("\n\n").unwrap().0;
    for (file, text) in [(&old, printed.as_str()), (&new, &printed), (&keys, key_list)] {
        fs::write(file, text).unwrap();
    }
    let verify: [&dyn AsRef<OsStr>; 6] =
        [&"verify-checkpoint", &new, &"--since", &old, &"--trust", &keys];
    names_the_line(&keys, &verify, &[("/table-1+", "/table-1+0", "not a whole verifier key")]);
    for file in [&old, &new, &keys] {
        reads_the_same(file, &verify);
    }
}

#[test]
fn an_archive_or_a_script_with_no_commands_is_named_for_what_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let [script, packed, out] =
        ["empty.craps", "export.tgz", "out"].map(|it| folder.path().join(it));
    for text in ["", "# to do\n", "rules classic\n"] {
        fs::write(&script, text).unwrap();
        crate::evidence::refuses(boxman(&[&"play", &script]), "has no commands");
    }
    let mut tar = std::process::Command::new("tar");
    assert!(
        tar.arg("-czf")
            .arg(&packed)
            .arg("-C")
            .arg(folder.path())
            .arg("empty.craps")
            .status()
            .unwrap()
            .success()
    );
    let commands: [&[&dyn AsRef<OsStr>]; 5] = [
        &[&"audit", &packed],
        &[&"ledger", &packed],
        &[&"upgrade", &packed],
        &[&"dice-check", &packed],
        &[&"restore", &packed, &out],
    ];
    commands.into_iter().for_each(|command| crate::evidence::refuses(boxman(command), "unpack it"));
}

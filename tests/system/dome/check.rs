//! `dice-check` and `rng-sample`, as a test lab would run them.

use std::fs;

use crate::support::process::{Ran, boxman, boxman_reading, command};

fn check(log: &[u8]) -> Ran {
    boxman_reading(&[&"dice-check", &"-", &"--json"], log)
}

fn log(rolls: &[[u8; 2]], line: impl Fn(usize, u8, u8) -> String) -> String {
    (1..).zip(rolls).map(|(number, &[first, second])| line(number, first, second)).collect()
}

fn fair(count: usize) -> Vec<[u8; 2]> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..count).map(|_| [rng.u8(1..=6), rng.u8(1..=6)]).collect()
}

/// The counts are those of Rudolf Wolf's two dice. Their order and pairing here are shuffled.
#[test]
fn wolfs_dice_are_biased() {
    let mut rng = fastrand::Rng::with_seed(1);
    let [one, other] = [[3407, 3631, 3176, 2916, 3448, 3422], [3246, 3449, 2897, 2841, 3635, 3932]]
        .map(|counts| {
            let mut faces: Vec<u8> =
                (1..).zip(counts).flat_map(|(face, n)| vec![face; n]).collect();
            rng.shuffle(&mut faces);
            faces
        });
    let rolls: Vec<_> = one.into_iter().zip(other).map(<[u8; 2]>::from).collect();
    let folder = tempfile::tempdir().unwrap();
    let (file, page) = (folder.path().join("<wolf>.txt"), folder.path().join("wolf.html"));
    fs::write(&file, log(&rolls, |_, a, b| format!("{a} {b}\n"))).unwrap();

    let ran = boxman(&[&"dice-check", &file, &"--json", &"--html", &page]);
    let report = ran.json();
    assert_eq!(
        (ran.code, &report["rolls"], &report["verdict"]),
        (1, &20_000.into(), &"biased".into())
    );
    for (name, expected) in [("faces of die 1", "94.2"), ("faces of die 2", "271.0")] {
        let test = report["tests"].as_array().unwrap().iter().find(|test| test["name"] == name);
        assert_eq!(format!("{:.1}", test.unwrap()["chi_square"].as_f64().unwrap()), expected);
    }
    let page = fs::read_to_string(page).unwrap();
    assert_eq!(page.matches("<svg").count(), 4);
    assert!(
        page.contains("chi-square 271.0") && page.contains("BIASED") && !page.contains("<wolf>")
    );
    assert!(boxman(&[&"dice-check", &file]).out.contains("chi-square 94.2 (5 df)"));
    assert_eq!(boxman(&[&"dice-check", &file, &"--html", &file]).code, 2);
}

#[test]
fn a_resaved_log_gives_the_same_answer() {
    let rolls = fair(400);
    let answer = |log: &[u8]| {
        let mut report = check(log).json();
        report["notes"].take();
        report
    };
    let clean = answer(log(&rolls, |_, a, b| format!("{a} {b}\n")).as_bytes());
    assert_eq!((&clean["rolls"], &clean["verdict"]), (&400.into(), &"fair".into()));

    let sheet = log(&rolls, |n, a, b| format!("{n};{a};{b};{};Zoë\r\n;;;;\r\n", a + b));
    let sheet = format!("\u{feff}Würfel, Tisch 3;;;;\r\n\r\nNr;Rot;Grün;Summe;Wer\r\n{sheet}");
    for resaved in [
        sheet.clone().into_bytes(),
        sheet.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        sheet.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        log(&rolls, |_, a, b| format!("{a}-{b} # checked\r")).into_bytes(),
        log(&rolls, |n, a, b| format!("{a}{b}{}", if n % 7 == 0 { "\n" } else { " " }))
            .into_bytes(),
        log(&rolls, |_, a, b| format!("\"{a}\",\"{b}\"\n")).into_bytes(),
    ] {
        assert_eq!(answer(&resaved), clean);
    }
}

#[test]
fn a_short_log_is_too_few_and_a_wrong_one_is_unusable() {
    let ran = check(log(&fair(179), |_, a, b| format!("{}\n", a + b)).as_bytes());
    assert_eq!((ran.code, &ran.json()["verdict"]), (0, &"too_few".into()));
    for (log, message) in
        [("3 4\n1 1\n2 7\n", "line 3"), ("11\n12\n", "--format"), ("", "no rolls")]
    {
        let ran = check(log.as_bytes());
        assert!(
            ran.code == 2 && ran.out.is_empty() && ran.errors.contains(message),
            "{}",
            ran.errors
        );
    }
}

/// A verdict on true randomness would be wrong once in a hundred runs, so this asks far less.
#[test]
fn samples_of_the_generator_have_the_size_asked_for_and_every_value() {
    let report = check(boxman(&[&"rng-sample", &"--rolls", &"5000"]).out.as_bytes()).json();
    assert_eq!(report["rolls"], 5000);
    for test in report["tests"].as_array().unwrap() {
        assert!(test["p_value"].as_f64().unwrap() > 1e-12, "{test}");
    }
    let bytes = command(&[&"rng-sample", &"--bytes", &"70000"]).output().unwrap().stdout;
    assert_eq!(bytes.len(), 70_000);
    assert!((0..=255).all(|byte| bytes.contains(&byte)));
}

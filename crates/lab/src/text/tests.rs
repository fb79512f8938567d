//! Logs as rows of text, and what each must be read as.

use super::*;

fn read(log: &str, format: Option<Format>) -> String {
    read_columns(log, format, &[])
}

fn read_columns(log: &str, format: Option<Format>, columns: &[&str]) -> String {
    let columns = Vec::from_iter(columns.iter().map(ToString::to_string));
    let spell = |name: &str, values: Vec<String>| format!("{name} {}", values.join(" "));
    match read_log(log, format, &columns).map(|sample| sample.rolls) {
        Ok(Rolls::Faces(all)) => spell("faces", all.iter().map(|it| it.to_string()).collect()),
        Ok(Rolls::Totals(all)) => spell("totals", all.iter().map(|it| it.to_string()).collect()),
        Ok(Rolls::Die(all)) => spell("die", all.iter().map(|it| it.get().to_string()).collect()),
        Err(error) => error.0,
    }
}

fn check(expected: &str, logs: &[&str]) {
    let wrong = logs.iter().map(|log| (log, read(log, None))).filter(|(_, read)| read != expected);
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn faces_are_read_however_they_were_kept() {
    check(
        "faces 3-4 1-1 6-2 5-6",
        &[
            "3 4\n1 1\n6 2\n5 6",
            "3-4\n1-1\n6 - 2\n5–6\n",
            "34\n11\n62\n56",
            "34 11\n62 56",
            "3-4, 1-1, 6-2, 5-6",
            "Die 1 Die 2\n3 4\n1 1\n6 2\n5 6",
            "a,b\n3,4\n1,1\n6,2\n5,6",
            "Table 3, 1 May\n\nrot;weiß\n3;4\n;\n1,0;1,0\n6;2;\n5;6",
            "sep=;\nx;y\n3;4\n1;1\nx;y\n6;2\n5;6",
            "# night shift\n3 4 # cocked?\n1 1\nShooter 2\n6 2\n// break\n5 6",
            "\"red\",\"green\",\"note\"\n\"3\",\"4\",\"a, b\"\n1,1,\n6,2,\"5\"\" high\n5,6,",
            "roll,a,b,sum\n1,3,4,7\n2,1,1,2\n3,6,2,8\n4,5,6,11",
            "1\t3\t4\n2\t1\t1\n3\t6\t2\n4\t5\t6",
            "time,table,a,b\n10:01,2,3,4\n10:02,2,1,1\n10:03,2,6,2\n10:04,2,5,6",
            "seat,die1,die2\n1,3,4\n5,1,1\n2,6,2\n3,5,6",
            "who,roll,total\nA,3-4,7\nB,1-1,2\nA,6-2,8\nC,5-6,11",
            "3 4 7\n1 1 2\n6 2 8\n5 6 11",
            "| a | b |\n|---|---|\n| 3 | 4 |\n| 1 | 1 |\n| 6 | 2 |\n| 5 | 6 |",
            "[[3, 4], [1, 1],\n [6, 2], [5, 6]]",
            "```\n3.0e+00 4.0e+00\n1e0 1\n6 2\n5 6\n```",
            "Roll 1: 3 4\nRoll 2: 1 1\nRoll 3: 6 2\nRoll 4: 5 6",
            "Table,3\none,two\n3,4\n1,1\n6,2\n5,6",
            "(3, 4)\n(1, 1)\n(6, 2)\n(5, 6)",
            "die2,die1\n4,3\n1,1\n2,6\n6,5",
            "n;Second die;First die\n1;4;3\n2;1;1\n3;2;6\n4;6;5",
            "a,b,note\n3,4,\"it showed\n2,5,not this\"\n1,1,\n6,2,\"one\n\n# \"\"two\"\"\n3\"\n5,6,",
            "note,a,b\n\"see #a // b\",3,4\n,1,1\n\"x\ny\",6,2\n,5,6",
            "a,b,note\n3,4,\"tall\n1,1,\n6,2,\"wide\n5,6,",
            "\"Die\n1\",\"Die\n2\"\n3,4\n1,1\n6,2\n5,6",
            r#"[{"hand":1,"rolls":[{"die1":3,"die2":4},{"die2":1,"die1":1}]},{"rolls":[{"die1":"6","die2":2.0},{"die1":5,"die2":6}]}]"#,
            "{\"d1\":3,\"d2\":4}\n{\"d1\":1,\"d2\":1}\n{\"d1\":6,\"d2\":2}\n{\"d1\":5,\"d2\":6}",
            r#"{"rolls": [[3, 4], [1, 1], [6, 2], [5, 6]]}"#,
            "count,a,b\n1,3,4\n2,1,1\n3,6,2\n4,5,6",
            "Rolls (2024)\n3 4\n1 1\n6 2\n5 6",
            "[10:01] 3 4\n[10:02] 1 1\n[10:03] 6 2\n[10:04] 5 6",
        ],
    );
}

#[test]
fn totals_and_single_dice_are_read_however_they_were_kept() {
    check(
        "totals 7 11 4 12 8 7",
        &[
            "7\n11\n4\n12\n8\n7",
            "total\n7.0\n11\n04\n12\n8\n7",
            "7 11 4 12 8 7",
            "7,11,4,\n12,8,7",
            "7\n11\n4 12 8 7",
            "Friday at the dome\n7 11 4\n12 8 7",
            "Shooter 1: 7, 11, 4\nShooter 2: 12, 8, 7",
            "[7, 11, 4, 12, 8, 7]",
            "Hands (first night)\nShooter 1: [7, 11]\nShooter 2: [4,\n  12, 8, 7]",
            "n;total\n1;7\n2;11\n3;4\n4;12\n5;8\n6;7",
            "shooter,total\n1,7\n1,11\n2,4\n2,12\n3,8\n3,7",
        ],
    );
    check("die 1 6 2 2 5 3 4", &["1\n6\n2\n2\n5\n3\n4", "n,x\n1,1\n2,6\n3,2\n4,2\n5,5\n6,3\n7,4"]);
}

#[test]
fn what_the_file_does_not_settle_is_asked() {
    for (log, format, expected) in [
        ("11\n12\n11", Format::Faces, "faces 1-1 1-2 1-1"),
        ("11\n12\n11", Format::Totals, "totals 11 12 11"),
        ("2\n6\n4", Format::Die, "die 2 6 4"),
        ("1 6 2 5\n3 3 4 1", Format::Die, "die 1 6 2 5 3 3 4 1"),
    ] {
        assert!(read(log, None).contains("--format"), "{log:?}: {}", read(log, None));
        assert_eq!(read(log, Some(format)), expected);
    }
}

#[test]
fn columns_can_be_chosen_by_name_or_number() {
    let log = "roll,red,white,green\n1,5,1,5\n2,6,2,3\n3,2,3,4\n4,6,6,1";
    for (columns, expected) in [
        (
            &[][..],
            "columns 2 (red), 3 (white), 4 (green) could all hold rolls; choose one, or the two dice, as in --columns red,white",
        ),
        (&["Green", "red"], "faces 5-5 3-6 4-2 1-6"),
        (&["2", "3"], "faces 5-1 6-2 2-3 6-6"),
        (&["white"], "die 1 2 3 6"),
        (
            &["blue"],
            "it has no column \"blue\"; its columns are 1 (roll), 2 (red), 3 (white), 4 (green)",
        ),
        (
            &["red", "2"],
            "--columns takes one column of any format, or two different ones with a die in each",
        ),
    ] {
        assert_eq!(read_columns(log, None, columns), expected);
    }
    assert_eq!(read_columns(r#"[{"red": 3, "white": 4}]"#, None, &["white", "red"]), "faces 4-3");
}

#[test]
fn a_file_that_is_no_log_of_rolls_gets_one_line_that_says_what_it_is() {
    for (log, word) in [
        ("face,count\n1,98\n2,104\n3,95\n4,110\n5,91\n6,102", "counts"),
        ("Face;Times seen\n1;3\n2;5\n3;2\n4;4\n5;6\n6;2", "counts"),
        ("die1,die2,frequency\n1,1,3\n1,2,5\n1,3,2\n1,4,2", "counts"),
        ("1 98\n2 104\n3 95\n4 110\n5 91\n6 102", "counts"),
        ("1,2,3,4,5,6\n98,104,95,110,91,102", "counts"),
        ("[{\"hand\": 1,\n \"sum\": 7},\n {\"hand\": 2,\n \"sum\": 8}]", "JSON"),
        (r#"[{"die1": 3, "die2": 4}, {"die1": 3}]"#, "roll 2 of the JSON"),
    ] {
        let message = read(log, None);
        assert!(message.contains(word) && !message.contains('\n'), "{log:?}: {message}");
    }
}

#[test]
fn an_impossible_value_is_reported_with_its_line() {
    for (log, line) in [
        ("3 4\n2 9", 2),
        ("3 9\n2 2\n1 5", 1),
        ("x,3\n2,2\n1,5", 1),
        ("three 4\n2 2\n1 5", 1),
        ("a,b\n3,4\n\n0,2\n1,1", 4),
        ("a,b\n3,4\n,2\n1,1", 3),
        ("a,b\n3,4\nn/a,n/a\n1,1", 3),
        ("a,b\n3,4\n2.5,1\n1,1", 3),
        ("a,b\nabout 3,4\n2,1\n1,1", 2),
        ("a,b\n3,4\n#N/A,1\n1,1", 3),
        ("total\nNaN\n7\n8", 2),
        ("Roll 1: 3 4\nRoll 2: x 1\nRoll 3: 6 2", 2),
        ("a,b,note\n3,4,\"x\ny\"\n9,1,\n1,1,", 4),
        ("3 4\n5\n1 1", 2),
        ("3 4\n5 -2\n1 1", 2),
        ("3 4\n5 2 6\n1 1", 2),
        ("34\n17\n66", 2),
        ("3-4\n4-Mar\n1-1", 2),
        ("7\n8\n13\n9", 3),
        ("7\n8\nseven\n9", 3),
        ("7\n8\n1\n9", 3),
        ("1\n1\n7\n3", 3),
        ("[7, 8,\n 14, 9]", 2),
        ("[7, 8]\n[9, x]", 2),
        ("[7, 8]\n[9, 4", 2),
    ] {
        assert!(
            read(log, None).starts_with(&format!("line {line}: ")),
            "{log:?}: {}",
            read(log, None)
        );
    }
}

#[test]
fn colour_codes_are_named_as_the_cause() {
    check(
        "line 2 has a terminal's colour codes; save the log without colour",
        &["die1,die2\n\x1b[32m3\x1b[0m,4\n\x1b[32m1\x1b[0m,1\n"],
    );
}

#[test]
fn what_is_passed_over_is_named() {
    let notes =
        read_log("Night\nn,a,b\n1,3,4\nNew shooter\n2,1,1\n3,6,2", None, &[]).unwrap().notes;
    assert_eq!(
        notes,
        ["Lines with text that was passed over: 1, 2, 4.", "Columns that were read: 2 (a), 3 (b)."]
    );
}

#[test]
fn any_text_gives_rolls_or_an_error() {
    let mut rng = fastrand::Rng::with_seed(1);
    let pieces: Vec<_> =
        "1~3~6~7~12~34~ ~ ~\n~\n~\n~,~;~\t~-~–~[~]~(~)~\"~#~//~é~Roll~.0~{~}~count~die2"
            .split('~')
            .collect();
    let mut read = 0;
    for _ in 0..20_000 {
        let log: String = (0..rng.usize(..16)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        match read_log(
            &log,
            rng.choice([None, None, Some(Format::Faces), Some(Format::Die)]).unwrap(),
            &[],
        ) {
            Ok(Sample { rolls: Rolls::Faces(rolls), .. }) => assert!(!rolls.is_empty(), "{log:?}"),
            Ok(_) => read += 1,
            Err(error) => assert!(!error.0.is_empty()),
        }
    }
    assert!(read > 100);
}

//! Cashless transfers, locks, history, and cashing out to the host.

use super::*;

const ALL: u64 = 9_999_999_999;

fn funded(cents: u64) -> Rig {
    let mut rig = Rig::new();
    rig.change(|seat| seat.free = cents);
    rig
}

/// Runs a whole cycle, and gives its place, its status and the amount that moved.
fn cycle(rig: &mut Rig, request: &str) -> String {
    rig.ask(request);
    rig.work();
    let answer = bytes(&rig.ask("72 FF 00"));
    format!("{} {}", text(&answer[1..3]), fields::from_bcd(&answer[5..10]).unwrap())
}

#[test]
fn a_transfer_in_is_pending_until_the_table_has_it() {
    let mut rig = Rig::new();
    let ask = "01 72 02 FF 00 0F 22";
    assert_eq!(rig.send(ask), "01 72 03 00 FF FF 25 D2");
    let request = "01 72 37 00 00 00 00 00 01 00 00 00 00 00 00 00 00 00 00 00 00 00 E9 03 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 02 54 31 00 00 00 00 00 00 00 00 00 41 D6";
    let pending = "01 72 2B 00 40 FF 00 00 00 01 00 00 00 00 00 00 00 00 00 00 00 00 00 E9 03 00 00 02 54 31 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 06 75";
    assert_eq!([request, request, ask].map(|poll| rig.send(poll)), [pending; 3]);
    assert_eq!([rig.status("72 80", 2), rig.exceptions()], ["40", ""]);
    rig.work();
    assert_eq!([rig.exceptions(), rig.status("72 FE 00", 2)], ["69", "00"]);
    assert_eq!(rig.ask(&transfer("00", "00", 5, "00", "T2")), "02 00 C0");
    assert_eq!(
        rig.send(ask),
        "01 72 3A 01 00 FF 00 00 00 01 00 00 00 00 00 00 00 00 00 00 00 00 00 E9 03 00 00 02 54 31 12 31 20 26 23 59 59 00 00 00 00 00 00 05 00 00 01 00 00 05 00 00 00 00 00 05 00 00 00 00 00 3C 12"
    );
    assert_eq!(
        rig.send("01 74 FF 00 00 00 1A F9"),
        "01 74 23 E9 03 00 00 FF 03 01 92 7F 00 00 01 00 00 00 00 00 00 00 00 00 00 00 00 00 00 30 00 00 00 00 00 00 00 00 E7 16"
    );
    assert_eq!([&rig.send(request)[12..14], &rig.ask("72 02 00")], ["81", "02 00 C1"]);
    rig.work();
    assert_eq!(rig.table.seat().free, 10_000);
}

#[test]
fn a_refusal_is_final_at_once_and_is_remembered() {
    let (usual, zeros) = (transfer("00", "00", 500, "00", "T"), "00".repeat(10));
    for (status, request) in [
        ("82", transfer("00", "10", 500, "80", "T")),
        ("82", usual.replacen(&zeros, "00000000000000000001", 1)),
        ("83", usual.replace("0000000500", "00000005A0")),
        ("90", transfer("00", "00", 500, "C0", "T")),
        ("94", transfer("00", "00", 300_001, "40", "T")),
        ("84", transfer("00", "00", 300_001, "00", "T").replace("E903", "EA03")),
        ("93", usual.replace("E903", "EA03")),
        ("95", transfer("00", "00", 500, "00", "")),
        ("95", transfer("00", "00", 500, "00", "a\nb")),
        ("95", transfer("00", "00", 500, "00", &"x".repeat(200))),
        ("83", transfer("00", "80", 1001, "00", "T")),
    ] {
        let mut rig = funded(1000);
        assert_eq!(rig.status(&request, 2), status, "{request}");
        rig.restart();
        assert_eq!(rig.machine.orders(), []);
        assert_eq!(
            [rig.send("80"), rig.exceptions(), rig.status("72 FF 00", 2)],
            ["", "18 17", status]
        );
    }
    let causes: [fn(&mut Rig); 3] = [
        |rig| rig.change(|seat| seat.is_in_play = false),
        |rig| rig.machine.lose_table(),
        |rig| drop(rig.ask("01")),
    ];
    for cause in causes {
        let mut rig = Rig::new();
        cause(&mut rig);
        assert_eq!(rig.status(&usual, 2), "87");
    }
}

#[test]
fn the_table_fixes_the_amount() {
    let mut rig = funded(1000);
    assert_eq!(cycle(&mut rig, &transfer("01", "00", 400_000, "00", "A")), "01 01 300000");
    let everything =
        transfer("01", "80", ALL, "00", "B").replacen(&"00".repeat(10), &"9".repeat(20), 1);
    rig.ask(&everything);
    rig.change(|seat| seat.free -= 700);
    assert_eq!(cycle(&mut rig, &everything), "02 01 300300");

    rig.change(|seat| seat.free = 1000);
    let whole = transfer("00", "80", 1000, "00", "C");
    rig.ask(&whole);
    rig.change(|seat| seat.free -= 1);
    assert_eq!(cycle(&mut rig, &whole), "00 83 0");
    assert_eq!(cycle(&mut rig, &transfer("00", "80", 900, "08", "C")), "03 00 900");
    assert_eq!(rig.ask("57"), "00 00 00 00 00 99", "what is left is cashed out");
}

#[test]
fn the_history_is_a_ring_of_127() {
    let mut rig = Rig::new();
    for number in 1..=128 {
        cycle(&mut rig, &transfer("00", "00", number, "00", &number.to_string()));
    }
    assert_eq!(cycle(&mut rig, &transfer("00", "00", 0, "00", "none")), "00 00 0");
    let mut amount = |index: &str| {
        bytes(&rig.ask(&format!("72 FF {index}"))).get(5..10).and_then(fields::from_bcd)
    };
    let wanted = [Some(128), Some(2), Some(127), Some(128), Some(127), Some(2), None];
    assert_eq!(["01", "02", "7F", "FF", "FE", "81", "80"].map(&mut amount), wanted);
}

#[test]
fn a_lock_holds_the_seat_until_its_time_its_transfer_a_tilt_or_the_link() {
    let ends: [fn(&mut Rig); 6] = [
        |rig| rig.wait(2900),
        |rig| drop(rig.ask("74 80 00 0000")),
        |rig| assert_eq!(cycle(rig, &transfer("00", "00", 5, "40", "T")), "01 00 5"),
        |rig| rig.change(|seat| seat.is_in_play = false),
        |rig| drop([rig.ask("74 00 01 9999"), rig.pause(5000)]),
        Rig::restart,
    ];
    for end in ends {
        let mut rig = Rig::new();
        assert_eq!([rig.status("74 00 03 0800", 5), rig.exceptions()], ["40", ""]);
        rig.work();
        assert_eq!([rig.status("74 FF 00 0000", 5), rig.exceptions()], ["00", "6F"]);
        rig.wait(5100);
        assert_eq!((rig.exceptions(), rig.table.seat().hold.is_some()), ("6F".into(), true));
        end(&mut rig);
        rig.work();
        rig.send("80");
        assert_eq!((rig.status("74 FF 00 0000", 5), rig.table.seat().hold), ("FF".into(), None));
    }
    let mut rig = Rig::new();
    cycle(&mut rig, &format!("{} 0100", transfer("00", "00", 5, "10", "T")));
    assert_eq!(rig.status("74 FF 00 0000", 5), "00", "it was asked to lock afterwards");
    rig.wait(1000);
    assert_eq!([rig.ask("01"), rig.status("74 00 01 0100", 5)], ["01", "FF"]);
}

fn offered(flags: &str) -> Rig {
    let mut rig = funded(4750);
    assert_eq!(cycle(&mut rig, &transfer("00", "00", 0, flags, "flags")), "00 00 0");
    rig.change(table::cash_out);
    rig.change(|seat| seat.is_in_play = false);
    assert_eq!(rig.exceptions(), "6A");
    rig
}

#[test]
fn a_cash_out_goes_to_the_host_that_asked_for_it_or_after_8_s_to_a_ticket() {
    let mut rig = offered("03");
    assert!(rig.ask("74 FF 00 0000").starts_with("23 E9 03 00 00 FF 02 03 92 7F 00 00 00 47 50"));
    let request = transfer("01", "80", ALL, "00", "T");
    rig.ask(&request);
    rig.wait(9000);
    assert_eq!([rig.exceptions(), cycle(&mut rig, &request)], ["", "01 01 4750"]);
    assert_eq!(
        (rig.exceptions(), rig.table.seat().meters.cashless_out.cents),
        (String::new(), 4750)
    );

    let mut rig = offered("03");
    rig.wait(800);
    assert_eq!(rig.exceptions(), "6A");
    rig.wait(7200);
    assert_eq!([rig.exceptions(), rig.status(&request, 2)], ["57", "87"]);

    let mut rig = offered("03");
    cycle(&mut rig, &transfer("00", "80", 0, "00", "no"));
    assert_eq!(rig.exceptions(), "57");

    let mut rig = offered("07");
    rig.pause(60_000);
    assert_eq!([rig.send("80"), rig.exceptions()], ["", "6A"]);
}

#[test]
fn a_registration_is_kept_and_told_back() {
    let (mut rig, details) = (Rig::new(), format!("E9030000 {} 07000000", "AB".repeat(20)));
    assert_eq!(rig.ask("73 FF"), text(&bytes(&format!("1D 80 E9030000 {}", "00".repeat(24)))));
    assert_eq!(rig.status(&format!("73 00 {details}"), 1), "00");
    assert_eq!(rig.ask(&format!("73 01 {details}")), text(&bytes(&format!("1D 01 {details}"))));
    assert_eq!([rig.status("73 FF", 1), rig.status("74 FF 00 0000", 8)], ["01", "9A"]);
    assert_eq!(
        [rig.status("73 80", 1), rig.status(&format!("73 01 {}", details.replace("E9", "EA")), 1)],
        ["80"; 2]
    );
}

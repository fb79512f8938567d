//! Meters, settings, what a machine says of itself, and handpays.

use super::*;

fn metered() -> Rig {
    let (mut rig, tally) = (Rig::new(), |count, cents| Tally { count, cents });
    rig.change(|seat| {
        seat.meters = Meters {
            other_bills: 0,
            coin_in: 123_456,
            coin_out: 100_000,
            jackpots: 2000,
            cancelled_by_hand: 300,
            games_played: 42,
            games_won: 17,
            bills: [1, 2, 3, 4, 5, 6, 7],
            last_bill: Some(Bill::Fifty),
            in_box: tally(9, 990),
            tickets_in: tally(2, 5000),
            tickets_out: tally(3, 60_000),
            cashless_in: tally(4, 700),
            cashless_out: tally(5, 8000),
            credits: 29_944,
            theoretical_win: 1741,
            categories: vec![Category { payback: 10_000, coin_in: 456 }],
        }
    });
    rig
}

fn check(rig: &mut Rig, rows: &[(&str, &str)]) {
    for (poll, wanted) in rows {
        assert_eq!(rig.ask(poll), text(&bytes(wanted)), "{poll}");
    }
}

#[test]
fn whole_frames_are_as_other_implementations_have_them() {
    let mut rig = metered();
    for (poll, reply) in [
        ("01 01 51 08", "01"),
        ("01 02 CA 3A", "01"),
        ("01 11", "01 11 00 12 34 56 73 6D"),
        ("01 54", "01 54 07 36 30 32 54 31 53 31 28 BF"),
        ("01 2F 03 00 00 05 26 7C", "01 2F 07 00 00 05 00 00 00 42 7A 96"),
        ("01 A0 00 00 6C 13", "01 A0 00 00 B0 4D 01 00 00 00 56 7C"),
        ("00 7F 12 31 20 26 23 59 59 EE FB", ""),
    ] {
        assert_eq!(rig.send(poll), reply);
    }
    rig.change(|seat| seat.meters.coin_in = 123_456_789);
    assert_eq!(
        rig.send("01 6F 04 00 00 00 00 FD 08"),
        "01 6F 0E 00 00 00 00 09 00 00 00 00 01 23 45 67 89 9F 2C"
    );
    assert_eq!(rig.ask("11"), "23 45 67 89", "a short meter wraps");
}

#[test]
fn every_meter_poll_gives_its_figures() {
    let mut rig = metered();
    let game = Event::GameEnded { win: 0 };
    let door = [Condition::DoorOpened, Condition::DoorShut].map(Event::Plain);
    [game, door[0], door[1], game].into_iter().for_each(|event| rig.machine.raise(event));
    let five = "00123456 00100000 00121700 00002000 00000042";
    check(
        &mut rig,
        &[
            ("0F", &format!("00068300 {five}")),
            ("19", five),
            ("1C", &format!("{five} 00000017 00000001 00000001")),
            ("10", "00068300"),
            ("12", "00100000"),
            ("13", "00121700"),
            ("14", "00002000"),
            ("15", "00000042"),
            ("16", "00000017"),
            ("17", "00000025"),
            ("18", "0002 0001"),
            ("1A", "00029944"),
            ("1E", "00000001 00000003 00000004 00000005 00000006 00000007"),
            ("20", "00001160"),
            ("2A", "00000000"),
            ("2B", "00000000"),
            ("31", "00000001"),
            ("32", "00000002"),
            ("37", "00000007"),
            ("46", "00116000"),
            ("48", "37 06 00000006"),
            ("49", "00000009"),
            ("4A", "00000990"),
            ("2D 0000", "0000 00000300"),
            ("52 0001", "0001 00123456 00100000 00002000 00000042"),
            ("50 00", "00 00000003 0000060000"),
            ("50 80", "80 00000002 0000005000"),
            ("50 20", "20 00000000 0000000000"),
            ("2F 0000 0D 45 7F A1", "12 0000 0D0000005000 7F00009858 A100000004"),
            ("2F 0000 22 23 26 BA", "17 0000 2200102000 2300002300 2600000001 BA0000000000"),
            ("AF 0001 B800 0001", "0E 0001 B800 09 000000000000008000"),
            ("B4 0000 0000", "12 0000 0000 39383539 09 000000000000123456"),
            ("B4 0001 0001", "12 0001 0001 39393939 09 000000000000000456"),
            ("B4 0001 0002", "09 0001 0002 00000000 00"),
        ],
    );
    rig.machine.lose_table();
    check(&mut rig, &[("11", "01 00"), ("74 FF 00 0000", "01 00"), ("51", "0001")]);
}

#[test]
fn a_machine_describes_itself() {
    let identity = "4258 435250 01 FF 00 0000 425542424C45 39383539";
    check(
        &mut metered(),
        &[
            ("1F", identity),
            ("53 0001", &format!("0001 {identity}")),
            ("55", "0001"),
            ("56", "03 01 0001"),
            ("09 0001 00", "01"),
            ("56", "01 00"),
            (
                "B5 0001",
                "1F 0001 9999 00 00000000 0C 427562626C65206372617073 06 425542424C45 0001",
            ),
            ("7E", "12312026 235959"),
            ("7F 02292028 010203", "01"),
            ("7E", "02292028 010203"),
        ],
    );
    let secure = Setup { tickets: Some(Validation::SecureEnhanced), ..setup() };
    check(&mut Rig::with(secure), &[("A0 0000", "0000 D04D01 000000")]);
    let mut bare = Rig::with(Setup { tickets: None, transfer_limit: None, ..setup() });
    check(
        &mut bare,
        &[("A0 0000", "0000 000D01 000000"), ("57", ""), ("70", ""), ("72 FF 00", "")],
    );
    bare.machine.raise(Event::Plain(Condition::CashOutPressed));
    assert_eq!(bare.exceptions(), "");
}

#[test]
fn bad_data_gets_a_nack_and_what_is_unsupported_gets_silence() {
    let mut rig = Rig::new();
    for poll in [
        "7F 02302026 000000",
        "0E 02",
        "2D 00AA",
        "6F 0000 01",
        "72 00",
        "7C 00 05 41",
        "74 01 00 0000",
    ] {
        assert_eq!(rig.ask(poll), "81", "{poll}");
    }
    for poll in ["21 0000", "3D", "B1", "53 0002", "2F 0002 00", "09 0002 00", "4C 010000 010000"] {
        assert_eq!(rig.ask(poll), "", "{poll}");
    }
    assert_eq!(
        ["01 01 51 09", "01 21 00 00 00 00", "02 01 51 09"].map(|it| rig.send(it)),
        ["81", "", ""]
    );
    assert_eq!(rig.machine.orders(), []);
    check(
        &mut rig,
        &[("03", "01"), ("05", "01"), ("0A", "01"), ("0B", "01"), ("75 00 01 41", "01")],
    );
}

#[test]
fn switches_last_across_a_restart() {
    let mut rig = Rig::new();
    check(&mut rig, &[("01", "01"), ("07", "01"), ("09 0001 00", "01")]);
    rig.restart();
    rig.work();
    let off = Switches { is_unlocked: false, takes_bills: false, is_game_on: false };
    assert_eq!((rig.table.seat().switches, rig.machine.takes(Bill::One)), (off, false));
    rig.send("80");
    check(&mut rig, &[("02", "01"), ("06", "01"), ("09 0001 01", "01"), ("08 91000000 00", "01")]);
    rig.work();
    assert_eq!(rig.table.seat().switches, Switches::default());
    let taken = Bill::ALL.into_iter().filter(|&bill| rig.machine.takes(bill));
    assert_eq!(Vec::from_iter(taken), [Bill::One, Bill::Twenty, Bill::Hundred]);
    rig.machine.raise(Event::Bill { bill: Bill::One, count: 1 });
    assert!(!rig.machine.takes(Bill::One));
}

fn win(number: u64, amount: u64) -> Handpay {
    Handpay { number, amount, is_win: true, may_go_to_credit: true, is_paid: false }
}

#[test]
fn handpays_are_told_in_order_and_a_retry_never_resets_the_next() {
    let mut rig = Rig::new();
    let cancelled = Handpay { is_win: false, may_go_to_credit: false, ..win(2, 75) };
    rig.change(|seat| seat.handpays = vec![win(1, 250_000), cancelled]);
    assert_eq!([rig.exceptions(), rig.ask("94")], ["51", "01"]);
    rig.wait(15_000);
    assert_eq!(rig.exceptions(), "51");
    let record = "01 1B 00 00 00 00 25 00 00 00 00 01 00 00 00 00 00 00 00 00 00 00 89 95";
    assert_eq!([rig.send("01 1B"), rig.send("01 1B"), rig.ask("A8 01")], [record, record, "00"]);
    assert_eq!([rig.ask("1B"), rig.send("01 94 75 CB")], [text(&[0; 20]), "01 94 00 E1 24".into()]);
    rig.restart();
    assert_eq!(rig.machine.orders(), [Order::PayHandpay { number: 1, to_credit: true }]);
    rig.work();
    assert_eq!([rig.send("80"), rig.ask("94"), rig.exceptions()], ["", "00", "52 51 18 17"]);
    assert_eq!((rig.ask("94"), rig.machine.orders()), ("01".into(), vec![]));

    // Staff pay the second before the host has read it.
    rig.change(|seat| seat.handpays.clear());
    assert!(rig.ask("1B").starts_with("00 80 00 00 00 00 75 00 00 00"));
    assert_eq!([rig.exceptions(), rig.ask("94"), rig.ask("A8 00")], ["52", "02", "02"]);
}

#[test]
fn settings_stop_a_handpays_repeats_and_its_reset() {
    let mut rig =
        Rig::with(Setup { repeats_handpays: false, host_resets_handpays: false, ..setup() });
    rig.change(|seat| seat.handpays = vec![win(1, 100)]);
    assert_eq!(rig.exceptions(), "51");
    rig.wait(16_000);
    assert_eq!([rig.exceptions(), rig.status("1B", 9), rig.ask("94")], ["", "00", "01"]);
}

//! Synchronizing, implied acknowledgements, the queue, chirps and real-time events.

use super::*;

const DOOR: Event = Event::Plain(Condition::DoorOpened);

#[test]
fn nothing_is_answered_until_a_poll_for_another_has_gone_by() {
    let mut rig = Rig::unsynchronized(setup());
    assert_eq!(
        ["81", "01 11", "02 01 00 00", "81", "82", "81"].map(|it| rig.send(it)),
        ["", "", "", "", "", "18"]
    );
    let mut off = Rig::unsynchronized(Setup { address: 0, ..setup() });
    assert_eq!([off.send("81"), off.send("80"), off.pause(6000)], [""; 3]);
}

#[test]
fn an_exception_goes_only_once_the_host_moves_on() {
    for (next, is_acknowledged) in [
        ("80", true),
        ("82", true),
        ("01 11", true),
        ("02 11", true),
        ("00 7F 12 31 20 26 23 59 59 EE FB", true),
        ("81 80", true),
        ("81 81 80", false),
        ("0101000080", false),
    ] {
        let mut rig = Rig::new();
        rig.machine.raise(DOOR);
        assert_eq!(rig.send("81"), "11");
        match next.starts_with("81") {
            true => {
                next.split(' ').for_each(|poll| assert!(["11", ""].contains(&&*rig.send(poll))))
            }
            false => drop(rig.send(next)),
        }
        assert_eq!(rig.exceptions(), if is_acknowledged { "" } else { "11" }, "{next}");
    }
}

#[test]
fn a_try_that_was_damaged_or_went_unanswered_counts_among_the_three() {
    for first in ["81", "01 01 00 00"] {
        let mut rig = Rig::new();
        rig.machine.raise(DOOR);
        rig.hear(&bytes(first));
        assert_eq!(
            [rig.send("81"), rig.send("81"), rig.send("80"), rig.exceptions()],
            ["11", "11", "", "11"],
            "{first}"
        );
    }
}

#[test]
fn a_repeat_gets_the_same_exception_though_a_more_urgent_one_has_come() {
    let mut rig = Rig::new();
    rig.machine.raise(DOOR);
    assert_eq!(rig.send("81"), "11");
    rig.change(|seat| seat.free = 5);
    rig.change(table::cash_out);
    assert_eq!([rig.send("81"), rig.send("80"), rig.exceptions()], ["11", "", "57"]);
}

#[test]
fn a_reply_waits_for_its_save_and_one_that_is_late_is_neither_sent_nor_acknowledged() {
    let mut rig = Rig::new();
    rig.hear(&frame("01"));
    assert_eq!((rig.said(), rig.machine.orders()), (String::new(), vec![]));
    rig.save();
    assert_eq!(rig.pause(20), "01");

    rig.machine.raise(DOOR);
    rig.hear(&frame("02"));
    rig.hear(&[0x81]);
    assert_eq!(rig.pause(21), "");
    rig.save();
    assert_eq!([rig.said(), rig.send("80"), rig.exceptions()], ["", "", "11"]);
}

#[test]
fn a_broken_loop_gets_chirps_and_its_last_reply_stays_unacknowledged() {
    let mut rig = Rig::new();
    rig.machine.raise(DOOR);
    assert_eq!(rig.send("81"), "11");
    assert_eq!([4999, 1, 199, 1].map(|time| rig.pause(time)), ["", "01", "", "01"]);
    assert!(rig.machine.is_link_down());
    assert_eq!(
        [rig.send("81"), rig.pause(200), rig.send("80"), rig.exceptions()],
        ["", "", "", "11"]
    );
    assert!(!rig.machine.is_link_down());
    assert_eq!(Rig::with(Setup { chirps: false, ..setup() }).pause(6000), "");
}

#[test]
fn the_link_is_down_after_30_s_with_no_acknowledgement() {
    let mut rig = Rig::new();
    for second in 1..=30 {
        rig.pause(1000);
        rig.send("81");
        assert_eq!(rig.machine.is_link_down(), second == 30);
    }
    rig.send("80");
    assert!(!rig.machine.is_link_down());
}

#[test]
fn the_queue_outlives_a_restart_and_a_full_one_owes_70() {
    let mut rig = Rig::new();
    rig.machine.raise(DOOR);
    assert_eq!(rig.send("81"), "11");
    (0..64).for_each(|_| rig.machine.raise(Event::Plain(Condition::Tilt)));
    rig.send("80");
    rig.restart();
    rig.send("80");
    assert_eq!(rig.exceptions(), format!("70 {}18 17", "20 ".repeat(62)));
}

#[test]
fn each_event_has_its_code_and_in_real_time_its_data() {
    let bill = |bill| Event::Bill { bill, count: 2 };
    let game = [Event::GameStarted { wager: 12_345, coin_in: 678 }, Event::GameEnded { win: 90 }];
    let mut rig = Rig::new();
    Bill::ALL.map(bill).into_iter().chain(game).for_each(|event| rig.machine.raise(event));
    assert_eq!(rig.exceptions(), "47 4D 48 49 4A 4B 4C 7E 7F");

    assert_eq!([rig.ask("0E 01"), rig.send("81"), rig.send("80")], ["01", "", ""]);
    for (event, wanted) in [
        (DOOR, "01 FF 11 14 A4"),
        (bill(Bill::Twenty), "01 FF 4F 37 04 00 00 00 02 25 B4"),
        (game[0], "01 FF 7E 99 99 00 00 06 78 00 00"),
        (game[1], "01 FF 7F 00 00 00 90"),
        (Event::RecallShown { games_back: 3 }, "01 FF 8A 00 01 00 03"),
    ] {
        rig.machine.raise(event);
        let reply = rig.send("81");
        assert!(reply.starts_with(wanted) && crc(&bytes(&reply)) == [0, 0], "{reply}");
        rig.send("80");
    }
}

#[test]
fn a_real_time_event_displaces_a_long_poll_which_is_then_not_obeyed() {
    let mut rig = Rig::new();
    rig.ask("0E 01");
    rig.restart();
    for code in ["18", "17"] {
        rig.send("80");
        assert!(rig.send("01 01 51 08").starts_with(&format!("01 FF {code}")));
        assert_eq!(rig.machine.orders(), []);
    }
    assert_eq!([rig.send("80"), rig.send("01 01 51 08")], ["", "01"]);
    assert_eq!(rig.machine.orders().len(), 1);
}

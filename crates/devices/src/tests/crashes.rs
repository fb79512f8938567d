//! Each mishap at each moment of a piece of paper's way, under both protocols.

use std::collections::BTreeMap;

use super::{
    DIGITS,
    cabinet::{Cabinet, MOMENTS},
};
use crate::{BillStage, Fault, Issuer, ValidatorProtocol};

/// From the slot until all is over and the validator is idle again.
const WAY: u32 = 14 * MOMENTS;

type Mishap = (&'static str, fn(&mut Cabinet));

fn down_for(cabinet: &mut Cabinet, seconds: u32, meanwhile: &[&str]) {
    cabinet.kill();
    cabinet.does(meanwhile, seconds);
    cabinet.start();
}

fn cut_for(cabinet: &mut Cabinet, seconds: u32, meanwhile: &[&str]) {
    cabinet.lose_reply();
    cabinet.does(&[&["cut"], meanwhile].concat(), seconds);
    cabinet.does(&["join"], 0);
}

fn without_table_for(cabinet: &mut Cabinet, seconds: u32) {
    cabinet.is_table_cut_off = true;
    cabinet.run(seconds);
    cabinet.is_table_cut_off = false;
}

/// None of these may need staff to find the paper.
const HARMLESS: [Mishap; 7] = [
    ("kill", |it| down_for(it, 0, &[])),
    ("kill for a second", |it| down_for(it, 1, &[])),
    ("lose a reply", Cabinet::lose_reply),
    ("garble a reply", |it| it.does(&["garble"], 0)),
    ("cut for a second", |it| cut_for(it, 1, &[])),
    ("lose the table for a second", |it| without_table_for(it, 1)),
    ("lose the table for long", |it| without_table_for(it, 12)),
];

const GRAVE: [Mishap; 7] = [
    ("kill for long", |it| down_for(it, 35, &[])),
    ("cut for long", |it| cut_for(it, 35, &[])),
    ("power-cycle", |it| it.does(&["power-cycle"], 0)),
    ("power-cycle unseen", |it| cut_for(it, 1, &["power-cycle"])),
    ("power cut to the cabinet", |it| down_for(it, 2, &["power-cycle"])),
    ("power-cycle, and then kill", |it| {
        it.does(&["power-cycle"], 1);
        down_for(it, 0, &[]);
    }),
    ("two power-cycles", |it| {
        it.does(&["power-cycle"], 1);
        it.does(&["power-cycle"], 0);
    }),
];

fn each_case(prepare: impl Fn(&mut Cabinet), mut check: impl FnMut(Cabinet, bool, &str)) {
    for protocol in ValidatorProtocol::ALL {
        let mishaps = HARMLESS.map(|it| (it, true)).into_iter().chain(GRAVE.map(|it| (it, false)));
        for ((name, mishap), is_harmless) in mishaps {
            for moment in 0..WAY {
                let mut cabinet = Cabinet::new(protocol);
                prepare(&mut cabinet);
                (0..moment).for_each(|_| cabinet.step());
                mishap(&mut cabinet);
                cabinet.run(7);
                let case = format!("{protocol}: {name} at {moment}: {:?}", cabinet.seen);
                assert!(!cabinet.saw("disputed"), "{case}");
                check(cabinet, is_harmless, &case);
            }
        }
    }
}

/// Staff look in the box only if they are told to. After that the seat has to work again.
fn settle_bill(mut cabinet: Cabinet, is_harmless: bool, case: &str) -> &'static str {
    let (meter, in_box) = cabinet.meter_and_box();
    assert!(meter <= in_box, "{case}");
    let is_in_doubt = cabinet.tilts.contains(&Fault::BillInDoubt);
    let is_held = matches!(cabinet.bill(), Some((_, BillStage::Held)));
    assert_eq!(is_held, is_in_doubt, "{case}");
    assert!(!is_harmless || cabinet.tilts.is_empty(), "{:?} {case}", cabinet.tilts);
    assert!(is_in_doubt || !cabinet.tilts.contains(&Fault::Stray), "{case}");
    if is_in_doubt {
        cabinet.staff_say(in_box > 0);
    }
    assert_eq!(cabinet.meter_and_box(), (in_box, in_box), "{case}");
    cabinet.clear();
    cabinet.does(&["bill 5"], 5);
    assert_eq!(cabinet.meter_and_box(), (in_box + 5, in_box + 5), "{case}");
    assert_eq!(cabinet.clear(), [], "{case}");
    match (is_in_doubt, in_box) {
        (true, _) => "for staff",
        (_, 0) => "given back",
        _ => "credited",
    }
}

#[test]
fn a_bill_ends_in_credit_with_its_player_or_with_staff() {
    let mut endings = BTreeMap::<_, u32>::new();
    each_case(
        |cabinet| cabinet.does(&["bill 20"], 0),
        |cabinet, is_harmless, case| {
            *endings.entry(settle_bill(cabinet, is_harmless, case)).or_default() += 1;
        },
    );
    assert_eq!(Vec::from_iter(endings.keys()), [&"credited", &"for staff", &"given back"]);
    assert!(endings["credited"] > 5 * endings["for staff"], "{endings:?}");
}

/// EBDS tells of a stacking once, on either toggle.
#[test]
fn a_kill_loses_no_stacking_however_long_that_took() {
    for protocol in ValidatorProtocol::ALL {
        for (turns, moment) in (0..2).flat_map(|turns| (0..3 * MOMENTS).map(move |it| (turns, it)))
        {
            let mut cabinet = Cabinet::new(protocol);
            cabinet.does(&["pause stacking", "bill 20"], 3);
            (0..turns * MOMENTS).for_each(|_| cabinet.step());
            cabinet.does(&["go"], 0);
            (0..moment).for_each(|_| cabinet.step());
            down_for(&mut cabinet, 0, &[]);
            cabinet.run(2);
            assert_eq!(cabinet.meter_and_box(), (20, 20), "{protocol}: {turns}, {moment}");
        }
    }
}

#[test]
fn a_bill_that_the_table_refuses_is_never_kept() {
    let prepare = |cabinet: &mut Cabinet| {
        cabinet.stand_up();
        cabinet.does(&["bill 20"], 0);
    };
    each_case(prepare, |cabinet, _, case| {
        assert_eq!(cabinet.meter_and_box(), (0, 0), "{case}");
        assert!(cabinet.tilts.iter().all(|fault| *fault == Fault::Silent), "{case}");
        assert_eq!(cabinet.saw("accepting"), cabinet.saw("returned"), "{case}");
    });
}

#[test]
fn a_second_bill_is_never_taken_for_the_first() {
    for protocol in ValidatorProtocol::ALL {
        for (second, seconds) in [("bill 20", 2), ("bill 1", 2), ("bill 20", 5), ("bill 1", 5)] {
            for moment in 1..WAY {
                let mut cabinet = Cabinet::new(protocol);
                cabinet.does(&["bill 20"], 0);
                (0..moment).for_each(|_| cabinet.step());
                down_for(&mut cabinet, seconds, &[second]);
                cabinet.run(7);
                let case = format!("{protocol}: {second} at {moment}: {:?}", cabinet.seen);
                let (meter, in_box) = cabinet.meter_and_box();
                assert_eq!(meter, in_box, "{case}");
            }
        }
    }
}

#[test]
fn a_voucher_is_kept_only_once_it_has_paid() {
    each_case(
        |cabinet| cabinet.does(&[&format!("ticket {DIGITS}")], 0),
        |cabinet, _, case| {
            assert!(cabinet.has_redeemed || cabinet.device.in_box().is_empty(), "{case}");
            assert!(!cabinet.disk.contains(&DIGITS[1..]), "{case}");
        },
    );
}

#[test]
fn the_host_hears_where_its_ticket_went_or_staff_are_asked() {
    let prepare = |cabinet: &mut Cabinet| {
        cabinet.issuer = Issuer::Host;
        cabinet.does(&[&format!("ticket {DIGITS}")], 0);
    };
    each_case(prepare, |cabinet, is_harmless, case| {
        let is_in_box = !cabinet.device.in_box().is_empty();
        match cabinet.tilts.contains(&Fault::TicketInDoubt) {
            true => assert!(cabinet.host_heard.is_none() && !is_harmless, "{case}"),
            false => assert_eq!(cabinet.host_heard.unwrap_or(false), is_in_box, "{case}"),
        }
    });
}

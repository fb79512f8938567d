//! What becomes of paper when the validator misbehaves, under both protocols.

use super::{DIGITS, cabinet::Cabinet};
use crate::{BillStage, Fault, Issuer, Memory, ValidatorProtocol};

fn each(test: impl Fn(&mut Cabinet)) {
    for protocol in ValidatorProtocol::ALL {
        println!("{protocol}");
        test(&mut Cabinet::new(protocol));
    }
}

#[test]
fn every_bill_is_credited_at_its_value() {
    each(|cabinet| {
        let mut sum = 0;
        for dollars in [1, 5, 10, 20, 50, 100] {
            cabinet.does(&[&format!("bill {dollars}")], 4);
            sum += dollars;
            assert_eq!(cabinet.meter_and_box(), (sum, sum));
        }
    });
}

#[test]
fn a_bill_that_is_barred_goes_back_unoffered() {
    each(|cabinet| {
        cabinet.barred[6] = true;
        cabinet.does(&["bill 100"], 4);
        cabinet.does(&["bill 50"], 4);
        assert_eq!(
            (cabinet.meter_and_box(), cabinet.bill()),
            ((50, 50), Some((1, BillStage::Stacked)))
        );
    });
}

#[test]
fn paper_that_is_rejected_or_pulled_back_is_not_credited() {
    each(|cabinet| {
        cabinet.does(&["junk"], 3);
        cabinet.does(&["reject", "bill 20"], 4);
        assert_eq!(cabinet.bill(), Some((1, BillStage::Returned)));
        assert_eq!((cabinet.acceptor.as_ref().unwrap().rejections(), cabinet.clear()), (2, vec![]));
        cabinet.does(&["cheat", "bill 20"], 4);
        assert_eq!(cabinet.bill(), Some((2, BillStage::Returned)));
        assert_eq!((cabinet.meter_and_box(), cabinet.clear()), ((0, 0), vec![Fault::Cheated]));
        assert_eq!(cabinet.clear(), []);
    });
}

#[test]
fn staff_say_where_a_jammed_bill_went_before_or_after_they_free_it() {
    each(|cabinet| {
        cabinet.does(&["jam", "bill 20"], 4);
        assert_eq!(cabinet.clear(), [Fault::Jam]);
        cabinet.does(&["free box"], 1);
        assert!(cabinet.tilts.contains(&Fault::BillInDoubt));
        cabinet.staff_say(true);
        cabinet.clear();

        cabinet.does(&["jam", "bill 5"], 4);
        cabinet.staff_say(false);
        cabinet.run(1);
        cabinet.does(&["free player"], 1);
        assert_eq!((cabinet.meter_and_box(), cabinet.clear()), ((20, 20), vec![Fault::Jam]));
        assert_eq!(cabinet.clear(), []);
    });
}

#[test]
fn a_stacking_that_nobody_ordered_is_never_credited() {
    each(|cabinet| {
        cabinet.does(&["swallow", "bill 100"], 3);
        assert_eq!((cabinet.meter_and_box(), cabinet.clear()), ((0, 100), vec![Fault::Stray]));
    });
}

#[test]
fn a_fault_shuts_the_slot_for_as_long_as_it_lasts() {
    for (order, fault, remedy) in [
        ("full", Fault::BoxFull, "mend"),
        ("box out", Fault::BoxOut, "box in"),
        ("fail", Fault::Failed, "mend"),
        ("cut", Fault::Silent, "join"),
    ] {
        each(|cabinet| {
            cabinet.does(&[order], 6);
            cabinet.does(&["bill 20"], 2);
            assert_eq!((cabinet.clear(), cabinet.clear()), (vec![fault], vec![fault]));
            assert!(!cabinet.saw("accepting"));
            cabinet.does(&[remedy], 2);
            cabinet.clear();
            cabinet.does(&["bill 20"], 4);
            assert_eq!(cabinet.clear(), []);
            assert!(matches!(cabinet.meter_and_box(), (meter @ 20.., in_box) if meter == in_box));
        });
    }
}

#[test]
fn a_validator_that_has_failed_is_reset() {
    each(|cabinet| {
        cabinet.does(&["fail"], 35);
        assert_eq!((cabinet.clear(), cabinet.clear()), (vec![Fault::Failed], vec![]));
    });
}

#[test]
fn a_box_that_was_out_while_the_table_was_out_of_reach_is_reported_after_a_restart() {
    each(|cabinet| {
        cabinet.is_table_cut_off = true;
        cabinet.does(&["box out"], 2);
        cabinet.does(&["box in"], 2);
        cabinet.kill();
        cabinet.start();
        cabinet.is_table_cut_off = false;
        assert_eq!((cabinet.clear(), cabinet.clear()), (vec![Fault::BoxOut], vec![]));
    });
}

#[test]
fn a_ticket_waits_for_a_slow_verdict_but_not_for_ever() {
    for (issuer, patience) in [(Issuer::Host, 45), (Issuer::Boxman { session: 1 }, 25)] {
        each(|cabinet| {
            let ticket = format!("ticket {DIGITS}");
            (cabinet.issuer, cabinet.verdict) = (issuer, None);
            cabinet.does(&[&ticket], patience);
            cabinet.verdict = Some(true);
            cabinet.run(4);
            assert_eq!((cabinet.device.in_box().len(), cabinet.saw("returning")), (1, false));
            (cabinet.verdict, cabinet.host_heard) = (None, None);
            cabinet.does(&[&ticket], patience + 10);
            assert!(cabinet.saw("returned"));
            cabinet.verdict = Some(false);
            cabinet.does(&[&ticket], 4);
            assert_eq!((cabinet.device.in_box().len(), cabinet.clear()), (1, vec![]));
        });
    }
}

fn kill_with_a_bill_held(cabinet: &mut Cabinet) {
    cabinet.does(&["bill 20"], 0);
    while cabinet.bill().is_none() {
        cabinet.step();
    }
    cabinet.kill();
}

#[test]
fn a_bill_in_escrow_goes_where_staff_have_said() {
    for (is_stacked, dollars) in [(true, 20), (false, 0)] {
        each(|cabinet| {
            kill_with_a_bill_held(cabinet);
            cabinet.staff_say(is_stacked);
            cabinet.start();
            cabinet.run(4);
            assert_eq!(
                (cabinet.meter_and_box(), cabinet.saw("disputed")),
                ((dollars, dollars), false)
            );
        });
    }
}

#[test]
fn a_held_bill_is_for_staff_if_the_memory_of_it_is_lost() {
    each(|cabinet| {
        kill_with_a_bill_held(cabinet);
        cabinet.disk = serde_json::to_string(&Memory::default()).unwrap();
        cabinet.start();
        cabinet.run(4);
        assert_eq!((cabinet.meter_and_box(), cabinet.clear()), ((0, 0), vec![Fault::BillInDoubt]));
    });
}

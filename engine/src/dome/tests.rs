//! The dome's machine against hardware that misbehaves, and its monitor against bad dice.

use super::*;
use crate::Face;

const SENSORS: Sensors =
    Sensors { boot: 1, is_open: false, openings: 0, fault: 0, serials: [8, 9], is_emulated: false };
const FLIGHT: Flight = Flight { round: Round(1), number: 1 };

fn run(dome: &mut Dome, command: Command) -> Result<Vec<Event>, Rejection> {
    let events = dome.decide(&command)?;
    dome.apply(&command, &events, Position::default()).unwrap();
    Ok(events)
}

fn close() -> Close {
    Close { table: LogName::table(1), round: Round(1), entry: Hash([1; 32]), previous: None }
}

fn sense(sensors: Sensors, pop: u64, progress: Progress) -> Command {
    Command::Sense { status: Status { sensors, pop, progress } }
}

fn read(dice: [(u64, u8); 2]) -> Progress {
    let flat = |(serial, face)| Reading { serial, faces: [face; 2], lie: Lie::Flat };
    Progress::Read { readings: dice.map(flat) }
}

fn dice(first: usize, second: usize) -> Dice {
    Dice { first: Face::ALL[first - 1], second: Face::ALL[second - 1] }
}

fn void() -> Command {
    Command::Void { close: close(), reason: String::new() }
}

/// A dome with its first pop in flight.
fn popped() -> Dome {
    let mut dome = Dome::new(LogName::table(1));
    run(&mut dome, sense(SENSORS, 0, Progress::Idle)).unwrap();
    run(&mut dome, Command::Request { close: close() }).unwrap();
    run(&mut dome, Command::Pop { flight: FLIGHT }).unwrap();
    dome
}

#[test]
fn a_status_settles_the_pop_in_flight_or_leaves_it() {
    let first = |command| popped().decide(&command).ok().map(|mut events| events.remove(0));
    let (flight, good) = (FLIGHT, read([(9, 4), (8, 3)]));
    let landed = Some(Event::Landed { round: Round(1), close: close().entry, dice: dice(3, 4) });
    let no_roll = |why| Some(Event::NoRolled { flight, why });
    let tampered = Sensors { is_open: true, serials: [5, 6], ..SENSORS };
    for (sensors, pop, progress, expected) in [
        (SENSORS, 0, Progress::Idle, None),
        (SENSORS, 0, good, None),
        (SENSORS, 1, Progress::Throwing, None),
        (SENSORS, 1, good, landed.clone()),
        (tampered, 1, good, landed),
        (SENSORS, 1, read([(8, 3), (9, 7)]), no_roll(NoRoll::Unread)),
        (SENSORS, 1, read([(8, 3), (0, 4)]), no_roll(NoRoll::Unread)),
        (SENSORS, 1, read([(8, 3), (8, 4)]), no_roll(NoRoll::Strangers)),
        (tampered, 1, read([(5, 3), (6, 4)]), no_roll(NoRoll::Strangers)),
        (SENSORS, 1, Progress::Idle, Some(Event::Lost { flight })),
        (SENSORS, 2, good, Some(Event::Lost { flight })),
        (Sensors { boot: 2, ..SENSORS }, 0, Progress::Idle, Some(Event::Lost { flight })),
        (Sensors { boot: 2, ..SENSORS }, 1, good, Some(Event::Lost { flight })),
    ] {
        assert_eq!(
            first(sense(sensors, pop, progress)),
            expected,
            "{sensors:?} {pop} {progress:?}"
        );
    }
}

#[test]
fn nothing_buys_a_second_throw_while_the_first_can_be_read() {
    let land = Command::Land { round: Round(1), dice: dice(6, 6), source: Source::Software };
    for command in [void(), land, Command::Pop { flight: Flight { number: 2, ..FLIGHT } }] {
        assert_eq!(popped().decide(&command), Err(Rejection::InFlight));
    }
}

#[test]
fn a_pop_that_a_tilt_overtook_is_recalled_so_that_the_round_can_be_voided() {
    let (mut dome, open) = (popped(), Sensors { is_open: true, ..SENSORS });
    run(&mut dome, sense(open, 0, Progress::Idle)).unwrap();
    let recalled = run(&mut dome, sense(open, 0, Progress::Idle));
    assert_eq!(recalled, Ok(vec![Event::Recalled { flight: FLIGHT }]));
    assert_eq!(dome.decide(&Command::Pop { flight: FLIGHT }), Err(Rejection::Tilted(Tilt::Door)));
    run(&mut dome, void()).unwrap();
    assert_eq!(dome.tilts, [Tilt::Door]);
}

#[test]
fn taking_the_hardware_away_does_not_let_software_finish_its_round() {
    let mut dome = popped();
    run(&mut dome, Command::Detach).unwrap();
    assert_eq!((dome.flight, &dome.tilts), (None, &vec![Tilt::Lost, Tilt::DiceChanged]));
    assert_eq!(dome.decide(&Command::Detach), Err(Rejection::NothingNew));
}

/// Seeded dice, from a generator small enough to live here.
fn chance(mut state: u64) -> impl FnMut(usize) -> usize {
    move |below| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        usize::try_from(state >> 33).unwrap() % below
    }
}

#[test]
fn a_face_that_turns_loaded_is_warned_of_and_then_caught_in_time() {
    let mut below = chance(1);
    let mut month_old = Monitor::default();
    for _ in 0..400 * 24 * 30 {
        month_old.observe(Some(dice(below(6) + 1, below(6) + 1)));
        assert!(!month_old.gauges.iter().any(|gauge| gauge.has_warned));
    }
    for (one_in, most) in [(5, 7000), (4, 1200)] {
        let mut trial = |_| {
            let (mut monitor, mut was_warned) = (month_old.clone(), false);
            let rolls = (1..).find(|_| {
                was_warned = monitor.gauges[11].has_warned;
                let second = if below(one_in) == 0 { 6 } else { below(5) + 1 };
                monitor.observe(Some(dice(below(6) + 1, second)));
                monitor.gauges[11].is_alarming()
            });
            assert!(was_warned);
            rolls.unwrap()
        };
        let mut delays: Vec<u32> = (0..41).map(&mut trial).collect();
        delays.sort_unstable();
        assert!(delays[20] <= most, "{delays:?}");
    }
}

/// A sum starts afresh whenever it falls to zero. So its rate of alarms is the chance that one
/// excursion from zero reaches the limit, over the mean length of an excursion.
fn alarm_rate(cusum: &Cusum, limit: u64, chance: f64) -> f64 {
    let limit = usize::try_from(limit).unwrap();
    let steps = [(cusum.hit, chance), (cusum.miss, 1.0 - chance)];
    let steps = steps.map(|(step, share)| (isize::try_from(step).unwrap(), share));
    let (mut spread, mut alarmed, mut length) = (vec![0.0; limit], 0.0, 0.0);
    spread[0] = 1.0;
    while spread.iter().sum::<f64>() > 1e-16 {
        // From the top, so that one pass carries the chances through a whole run of falls.
        for sum in (0..limit).rev() {
            let mass = std::mem::take(&mut spread[sum]);
            length += mass;
            for &(step, share) in &steps {
                if let to @ 1.. = sum.saturating_add_signed(step) {
                    *spread.get_mut(to).unwrap_or(&mut alarmed) += mass * share;
                }
            }
        }
    }
    alarmed / length
}

/// The sums' rates are added, so an alarm that two of them raise together is counted twice.
#[test]
fn a_fair_dome_alarms_as_seldom_as_the_manual_says() {
    let years = |limit: fn(&Cusum) -> u64| {
        let rate = |subject: Subject, chance| {
            subject.cusums().iter().map(|it| alarm_rate(it, limit(it), chance)).sum::<f64>()
        };
        let a_roll = 15.0 * rate(Subject::Sevens, 1.0 / 6.0) + rate(Subject::NoRolls, 0.02) / 0.98;
        1.0 / (a_roll * 400.0 * 8766.0)
    };
    let (warning, tilt) = (years(|it| it.warns_at), years(|it| it.tilts_at));
    let figures = format!("warns once in {warning:.0} years and tilts once in {tilt:.0}");
    assert!(
        warning > 100.0 && include_str!("../../../docs/dice.md").contains(&figures),
        "{figures}"
    );
}

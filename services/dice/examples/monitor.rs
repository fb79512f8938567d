//! Measures the live monitor for docs/dice.md: how soon it catches bad dice, and how seldom it
//! accuses fair ones. Every run gives the same figures.
//!
//! `cargo run --release -p boxman-dice --example monitor -- [TRIALS [FAIR_YEARS]]`

use std::error::Error;

use boxman_engine::{
    Dice, Face,
    dome::{Gauge, Monitor},
};
use fastrand::Rng;

const ROLLS_A_MONTH: u64 = 400 * 24 * 30;
const ROLLS_A_YEAR: u64 = 400 * 8766;
const HEALTHY_NO_ROLLS: f64 = 0.02;

#[derive(Debug, Clone, Copy)]
enum Flaw {
    /// The first die shows a six this often.
    Six(f64),
    /// The first die fails to tumble this often.
    Sticks(f64),
    /// The dice make seven this often, though each alone is fair.
    Sevens(f64),
    NoRolls(f64),
}

const FAIR: Flaw = Flaw::NoRolls(HEALTHY_NO_ROLLS);

#[derive(Clone)]
struct Dome {
    monitor: Monitor,
    lying: usize,
}

impl Dome {
    /// Throws until there is a roll.
    fn roll(&mut self, flaw: Flaw, rng: &mut Rng) {
        let no_rolls = if let Flaw::NoRolls(rate) = flaw { rate } else { HEALTHY_NO_ROLLS };
        while rng.f64() < no_rolls {
            self.lying = rng.usize(..6);
            self.monitor.observe(None);
        }
        let (mut first, mut second) = (rng.usize(..6), rng.usize(..6));
        match flaw {
            Flaw::Six(rate) => first = if rng.f64() < rate { 5 } else { rng.usize(..5) },
            Flaw::Sticks(rate) if rng.f64() < rate => first = self.lying,
            Flaw::Sevens(rate) if rng.f64() < rate => second = 5 - first,
            Flaw::Sevens(_) => second = (5 - first + rng.usize(1..6)) % 6,
            _ => {}
        }
        self.lying = first;
        self.monitor.observe(Some(Dice { first: Face::ALL[first], second: Face::ALL[second] }));
    }

    fn rolls_until(&mut self, flaw: Flaw, rng: &mut Rng, done: fn(&Gauge) -> bool) -> u64 {
        let mut rolls = 0;
        while !self.monitor.gauges.iter().any(done) {
            self.roll(flaw, rng);
            rolls += 1;
        }
        rolls
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let argument = |place, usual| std::env::args().nth(place).map_or(Ok(usual), |it| it.parse());
    let (trials, years): (u64, u64) = (argument(1, 1000)?.max(1), argument(2, 300)?);
    let mut rng = Rng::with_seed(1);
    let new_dome = || Dome { monitor: Monitor::default(), lying: 0 };

    let month_old = |_| {
        let mut dome = new_dome();
        (0..ROLLS_A_MONTH).for_each(|_| dome.roll(FAIR, &mut rng));
        dome
    };
    let domes: Vec<_> = (0..trials).map(month_old).collect();
    println!("Rolls from the flaw to: warning (median), tilt (median), tilt (90th percentile)");
    let flaws = [0.19, 0.2, 0.22, 0.25, 0.33, 0.5, 0.13, 0.1].map(Flaw::Six).into_iter();
    let flaws = flaws.chain([0.05, 0.1, 0.5, 1.0].map(Flaw::Sticks));
    for flaw in flaws.chain([0.2, 0.13].map(Flaw::Sevens)).chain([0.06, 0.1].map(Flaw::NoRolls)) {
        let trial = |mut dome: Dome| {
            let warned = dome.rolls_until(flaw, &mut rng, |gauge| gauge.has_warned);
            (warned, warned + dome.rolls_until(flaw, &mut rng, Gauge::is_alarming))
        };
        let (mut warned, mut tilted): (Vec<_>, Vec<_>) = domes.iter().cloned().map(trial).unzip();
        warned.sort_unstable();
        tilted.sort_unstable();
        let (half, most) = (domes.len() / 2, domes.len() * 9 / 10);
        println!("{flaw:?}: {} {} {}", warned[half], tilted[half], tilted[most]);
    }

    let warning = |dome: &Dome| dome.monitor.gauges.iter().filter(|it| it.has_warned).count();
    let (mut dome, mut warnings, mut tilts) = (new_dome(), 0, 0);
    for _ in 0..years * ROLLS_A_YEAR {
        let before = warning(&dome);
        dome.roll(FAIR, &mut rng);
        let after = warning(&dome);
        warnings += after.saturating_sub(before);
        if after > 0 && dome.monitor.gauges.iter().any(Gauge::is_alarming) {
            tilts += 1;
            dome.monitor.acknowledge();
        }
    }
    println!("In {years} simulated fair years: {warnings} warnings, {tilts} tilts");
    Ok(())
}

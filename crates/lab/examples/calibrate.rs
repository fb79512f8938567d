//! Measures for docs/dice.md how often the report calls fair dice biased, and loaded ones too.
//!
//! `cargo run --release -p boxman-lab --example calibrate`

use boxman_engine::{Dice, Face};
use boxman_lab::{Report, Rolls, Sample, Verdict};

const SAMPLES: u32 = 20_000;

fn main() {
    let mut rng = fastrand::Rng::with_seed(1);
    for sixes in [1.0 / 6.0, 0.2] {
        for count in [180, 1000, 5000] {
            let mut roll = |_| {
                let first = if rng.f64() < sixes { 5 } else { rng.usize(..5) };
                Dice { first: Face::ALL[first], second: Face::ALL[rng.usize(..6)] }
            };
            let is_biased = |_: &u32| {
                let rolls = Rolls::Faces((0..count).map(&mut roll).collect());
                let report = Report::new(String::new(), Sample { rolls, notes: Vec::new() });
                report.verdict == Verdict::Biased
            };
            let biased = (0..SAMPLES).filter(is_biased).count() as f64 / f64::from(SAMPLES);
            println!("sixes at {sixes:.3}, {count} rolls: {:.2}% biased", biased * 100.0);
        }
    }
}

//! Which tests a sample gets, and the verdict that they add up to.

use std::{cmp::Ordering, fmt, ops::RangeInclusive};

use boxman_engine::{Dice, Face, Hop};
use serde::Serialize;

use crate::{
    Format, Rolls, Sample,
    statistics::{self, Measure, Statistic},
};

/// The chance of calling fair dice biased. The tests share it equally, after Bonferroni.
pub(crate) const RISK: f64 = 0.01;

/// Five expected in each of 36 cells, which is what a chi-square needs.
const ENOUGH: usize = 180;
const ENOUGH_FOR_FACES: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// No test found bias, which is no proof that there is none.
    Fair,
    Biased,
    TooFew,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub(crate) source: String,
    pub(crate) rolls: usize,
    pub verdict: Verdict,
    format: Format,
    confidence: f64,
    /// A test fails if its p-value is below this.
    pub(crate) threshold: f64,
    pub(crate) tests: Vec<Test>,
    pub(crate) counts: Vec<Counts>,
    pub(crate) notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Test {
    pub name: String,
    #[serde(flatten)]
    measure: Option<Measure>,
    /// `None` if it could not be run.
    pub passed: Option<bool>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Counts {
    pub of: &'static str,
    pub values: Vec<u8>,
    pub seen: Vec<u64>,
    pub chances: Vec<f64>,
}

impl Counts {
    fn new(of: &'static str, rolls: &[u8], all: impl Iterator<Item = u8>) -> Self {
        let ways: Vec<_> = all.collect();
        let mut values = ways.clone();
        values.sort_unstable();
        values.dedup();
        let count = |list: &[u8], value| list.iter().filter(|&it| it == value).count() as u64;
        let seen = values.iter().map(|value| count(rolls, value)).collect();
        let chances = values.iter().map(|it| count(&ways, it) as f64 / ways.len() as f64).collect();
        Self { of, values, seen, chances }
    }

    fn fit(&self) -> Option<Measure> {
        statistics::fit(&self.seen, &self.chances)
    }
}

/// Totals in five classes, none rarer than a face.
const TOTAL_CLASSES: [RangeInclusive<u8>; 5] = [2..=4, 5..=6, 7..=7, 8..=9, 10..=12];

impl Report {
    pub fn new(source: String, Sample { rolls, notes }: Sample) -> Self {
        let (format, count) = match &rolls {
            Rolls::Faces(rolls) => (Format::Faces, rolls.len()),
            Rolls::Totals(rolls) => (Format::Totals, rolls.len()),
            Rolls::Die(rolls) => (Format::Die, rolls.len()),
        };
        let mut report = Self {
            source,
            rolls: count,
            verdict: Verdict::TooFew,
            format,
            confidence: 1.0 - RISK,
            threshold: RISK,
            tests: Vec::new(),
            counts: Vec::new(),
            notes,
        };
        match rolls {
            Rolls::Faces(rolls) if are_sorted(&rolls) => report.test_sorted_dice(&rolls),
            Rolls::Faces(rolls) => report.test_dice(&rolls),
            Rolls::Totals(rolls) => report.test_totals(rolls.iter().map(|total| total.get())),
            Rolls::Die(rolls) => report.test_die("the die", rolls.into_iter()),
        }
        report.judge();
        report
    }

    fn test_dice(&mut self, rolls: &[Dice]) {
        self.test_die("die 1", rolls.iter().map(|dice| dice.first));
        self.test_die("die 2", rolls.iter().map(|dice| dice.second));
        self.test_totals(rolls.iter().map(|dice| dice.total().get()));

        self.test_pairs("the 36 pairs", rolls, |dice| dice);
        let classes = rolls.iter().map(|dice| (class(dice.first.get()), class(dice.second.get())));
        self.add("independence of the dice".into(), ENOUGH, statistics::independence(classes));
    }

    /// Which die showed which face is lost, so each throw counts as an unordered pair.
    fn test_sorted_dice(&mut self, rolls: &[Dice]) {
        let faces =
            Vec::from_iter(rolls.iter().flat_map(|dice| [dice.first.get(), dice.second.get()]));
        let faces = Counts::new("faces", &faces, 1..=6);
        self.add("faces of both dice".into(), ENOUGH_FOR_FACES, faces.fit());
        self.counts.push(faces);
        self.test_totals(rolls.iter().map(|dice| dice.total().get()));
        self.test_pairs("the 21 unordered pairs", rolls, |dice| Hop::of(dice).dice());
        let note = "Every roll has its faces in order, so they were tested as unordered pairs. \
            That finds a loaded die, and cannot say which it is.";
        self.notes.push(note.into());
    }

    fn test_pairs(&mut self, name: &str, rolls: &[Dice], written: fn(Dice) -> Dice) {
        let code = |dice| written(dice).first.get() * 10 + written(dice).second.get();
        let codes: Vec<_> = rolls.iter().copied().map(code).collect();
        let pairs = Counts::new("pairs", &codes, Dice::all().map(code));
        self.add(name.into(), ENOUGH, pairs.fit());
        self.counts.push(pairs);
    }

    fn test_die(&mut self, name: &'static str, faces: impl Iterator<Item = Face>) {
        let values: Vec<_> = faces.map(Face::get).collect();
        let counts = Counts::new(name, &values, 1..=6);
        self.add(format!("faces of {name}"), ENOUGH_FOR_FACES, counts.fit());
        self.counts.push(counts);
        self.test_order(name, &values, 3.5, class);
    }

    fn test_totals(&mut self, totals: impl Iterator<Item = u8>) {
        let values: Vec<_> = totals.collect();
        let counts = Counts::new("totals", &values, Dice::all().map(|dice| dice.total().get()));
        self.add("totals".into(), ENOUGH, counts.fit());
        self.counts.push(counts);
        let class = |total| TOTAL_CLASSES.iter().take_while(|it| !it.contains(&total)).count();
        self.test_order("totals", &values, 7.0, class);
    }

    fn test_order(&mut self, name: &str, values: &[u8], middle: f64, class: fn(u8) -> usize) {
        let steps = values.array_windows().map(|&[one, next]| (class(one), class(next)));
        self.add(format!("succession of {name}"), ENOUGH, statistics::independence(steps));
        self.add(format!("runs of {name}"), ENOUGH, statistics::runs(values, middle));
        let correlation = statistics::serial_correlation(values);
        self.add(format!("serial correlation of {name}"), ENOUGH, correlation);
    }

    fn add(&mut self, name: String, needs: usize, measure: Option<Measure>) {
        let measure = measure.filter(|_| self.rolls >= needs);
        self.tests.push(Test { name, measure, passed: None });
    }

    fn judge(&mut self) {
        self.threshold = RISK / self.tests.len() as f64;
        for test in &mut self.tests {
            test.passed = test.measure.map(|measure| measure.p_value >= self.threshold);
        }
        if self.tests.iter().any(|test| test.passed == Some(false)) {
            self.verdict = Verdict::Biased;
        } else if self.rolls >= ENOUGH {
            self.verdict = Verdict::Fair;
        }
    }

    pub(crate) fn summary(&self) -> String {
        let what = match self.format {
            Format::Faces => "rolls of two dice",
            Format::Totals => "totals of two dice",
            Format::Die => "rolls of one die",
        };
        format!(
            "{} {what}. For 99% confidence overall, a test fails at p < {:.5}.",
            self.rolls, self.threshold
        )
    }

    pub(crate) fn conclusion(&self) -> String {
        let failed = self.tests.iter().filter(|test| test.passed == Some(false)).count();
        match self.verdict {
            Verdict::Fair => "FAIR: no test found bias.".into(),
            Verdict::Biased => format!("BIASED: {failed} of {} tests failed.", self.tests.len()),
            Verdict::TooFew => format!("TOO FEW: the tests need {ENOUGH} rolls."),
        }
    }
}

/// Low face first throughout, or high. Thirty fair rolls come so about once in five million logs.
fn are_sorted(rolls: &[Dice]) -> bool {
    let never = |order| rolls.iter().all(|dice| dice.first.cmp(&dice.second) != order);
    rolls.len() >= ENOUGH_FOR_FACES && (never(Ordering::Less) || never(Ordering::Greater))
}

fn class(face: u8) -> usize {
    usize::from(face - 1)
}

impl Test {
    /// The statistic, the p-value and the result, for people.
    pub fn cells(&self) -> [String; 3] {
        let Some(Measure { statistic, p_value }) = self.measure else {
            return [String::new(), String::new(), "not run".into()];
        };
        let statistic = match statistic {
            Statistic::ChiSquare { chi_square, degrees_of_freedom } => {
                format!("chi-square {chi_square:.1} ({degrees_of_freedom} df)")
            }
            Statistic::Normal { z } => format!("z {z:+.2}"),
        };
        let p_value = match p_value {
            ..1e-99 => "< 1e-99".into(),
            ..1e-4 => format!("{p_value:.1e}"),
            _ => format!("{p_value:.4}"),
        };
        [statistic, p_value, if self.passed == Some(true) { "pass" } else { "FAIL" }.into()]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Dice check of {}\n{}\n", self.source, self.summary())?;
        for counts in self.counts.iter().filter(|counts| counts.of != "pairs") {
            let cells = counts.values.iter().zip(&counts.seen);
            let cells: Vec<_> = cells.map(|(value, seen)| format!("{value}:{seen}")).collect();
            writeln!(f, "  {:<8} {}", counts.of, cells.join("  "))?;
        }
        writeln!(f, "\n  {:<30} {:<28} {:>8}", "test", "statistic", "p")?;
        for test in &self.tests {
            let [statistic, p_value, result] = test.cells();
            writeln!(f, "  {:<30} {statistic:<28} {p_value:>8}  {result}", test.name)?;
        }
        writeln!(f)?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        write!(f, "{}", self.conclusion())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names of the tests that fail for 3,000 rolls, each made of a fair one and the one before.
    fn failures(next: fn(Dice, Dice, bool) -> Dice) -> Vec<String> {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut last = Dice { first: Face::ALL[0], second: Face::ALL[0] };
        let roll = |_| {
            let [first, second] = [(); 2].map(|()| Face::ALL[rng.usize(..6)]);
            last = next(Dice { first, second }, last, rng.u8(..5) == 0);
            last
        };
        let rolls = Rolls::Faces((0..3000).map(roll).collect());
        let tests = Report::new(String::new(), Sample { rolls, notes: Vec::new() }).tests;
        tests.into_iter().filter(|test| test.passed != Some(true)).map(|test| test.name).collect()
    }

    #[test]
    fn faces_that_were_written_in_order_pass_if_fair_and_fail_if_a_die_is_loaded() {
        fn high_first(dice: Dice) -> Dice {
            Dice { first: dice.first.max(dice.second), second: dice.first.min(dice.second) }
        }
        assert_eq!(failures(|fair, _, _| Hop::of(fair).dice()), [""; 0]);
        assert_eq!(failures(|fair, _, _| high_first(fair)), [""; 0]);
        let loaded = failures(|fair, _, often| {
            high_first(Dice { second: if often { Face::ALL[5] } else { fair.second }, ..fair })
        });
        assert_eq!(loaded, ["faces of both dice", "totals", "the 21 unordered pairs"]);
    }

    #[test]
    fn each_kind_of_bias_fails_its_own_tests() {
        assert_eq!(failures(|fair, _, _| fair), [""; 0]);
        assert_eq!(
            failures(|fair, _, often| Dice {
                second: if often { Face::ALL[5] } else { fair.second },
                ..fair
            }),
            ["faces of die 2", "totals", "the 36 pairs"]
        );
        assert_eq!(
            failures(|fair, _, often| Dice {
                second: if often { fair.first } else { fair.second },
                ..fair
            }),
            ["totals", "the 36 pairs", "independence of the dice"]
        );
        let sticky = failures(|fair, last, often| Dice {
            first: if often { last.first } else { fair.first },
            ..fair
        });
        assert_eq!(
            sticky[..3],
            ["succession of die 1", "runs of die 1", "serial correlation of die 1"]
        );
    }
}

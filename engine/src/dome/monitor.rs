//! The live watch on a dome's dice: cumulative sums, in integers so that replay is exact.
//!
//! A test over all rolls so far would be slow to notice a die that goes bad after a fair month, and
//! one repeated at 99% would cry wolf. A sum that never falls below zero forgets the fair past, and
//! its limit sets the rate of false alarms. docs/dice.md has the measured figures.

use std::fmt;

use crate::{Dice, Face, Total};

/// One cumulative sum. Its steps are in the ratio of the log-likelihoods of the rate that it looks
/// for, so it drifts down at the fair rate and up at that one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cusum {
    pub hit: i64,
    pub miss: i64,
    pub warns_at: u64,
    pub tilts_at: u64,
}

/// For whatever comes one time in six. They look for about 20%, 24%, 90% and 12%.
const ONE_IN_SIX: [Cusum; 4] = [
    Cusum { hit: 9, miss: -2, warns_at: 1020, tilts_at: 1200 },
    Cusum { hit: 4, miss: -1, warns_at: 225, tilts_at: 265 },
    Cusum { hit: 4, miss: -5, warns_at: 60, tilts_at: 68 },
    Cusum { hit: -6, miss: 1, warns_at: 365, tilts_at: 430 },
];

/// Takes 2% of throws as healthy, and looks for about 6%.
const NO_ROLLS: [Cusum; 1] = [Cusum { hit: 25, miss: -1, warns_at: 400, tilts_at: 480 }];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Die {
    First,
    Second,
}

impl Die {
    fn of(self, dice: Dice) -> Face {
        match self {
            Self::First => dice.first,
            Self::Second => dice.second,
        }
    }
}

impl fmt::Display for Die {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::First => "die 1",
            Self::Second => "die 2",
        })
    }
}

/// Something whose rate is watched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Face { die: Die, face: Face },
    Repeats { die: Die },
    Sevens,
    NoRolls,
}

impl Subject {
    pub fn cusums(self) -> &'static [Cusum] {
        if self == Self::NoRolls { &NO_ROLLS } else { &ONE_IN_SIX }
    }

    /// `None` if this throw says nothing about it.
    fn happened(self, throw: Option<Dice>, before: Option<Dice>) -> Option<bool> {
        Some(match self {
            Self::Face { die, face } => die.of(throw?) == face,
            Self::Repeats { die } => die.of(throw?) == die.of(before?),
            Self::Sevens => throw?.total() == Total::SEVEN,
            Self::NoRolls => throw.is_none(),
        })
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Face { die, face } => write!(f, "face {} of {die}", face.get()),
            Self::Repeats { die } => write!(f, "repeats of {die}"),
            Self::Sevens => f.write_str("sevens"),
            Self::NoRolls => f.write_str("no-rolls"),
        }
    }
}

/// One subject's record since the dice were put in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Gauge {
    pub subject: Subject,
    pub trials: u64,
    pub hits: u64,
    /// One for each of the subject's [`Cusum`]s.
    pub sums: [u64; 4],
    /// Holds until every sum is under half its limit, so that a sum that hovers warns once.
    pub has_warned: bool,
}

impl Gauge {
    fn new(subject: Subject) -> Self {
        Self { subject, trials: 0, hits: 0, sums: [0; 4], has_warned: false }
    }

    pub fn is_alarming(&self) -> bool {
        self.has_warned && self.reaches(|cusum| cusum.tilts_at)
    }

    fn reaches(&self, limit: impl Fn(&Cusum) -> u64) -> bool {
        self.sums.iter().zip(self.subject.cusums()).any(|(&sum, cusum)| sum >= limit(cusum))
    }

    fn count(&mut self, is_hit: bool) {
        self.trials = self.trials.saturating_add(1);
        self.hits = self.hits.saturating_add(is_hit.into());
        let share = if self.has_warned { 2 } else { 1 };
        self.has_warned = false;
        for (sum, cusum) in self.sums.iter_mut().zip(self.subject.cusums()) {
            *sum = sum.saturating_add_signed(if is_hit { cusum.hit } else { cusum.miss });
            self.has_warned |= sum.saturating_mul(share) >= cusum.warns_at;
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Monitor {
    pub gauges: [Gauge; 16],
    /// How the dice lie, unless the last throw was no roll.
    pub before: Option<Dice>,
}

impl Default for Monitor {
    fn default() -> Self {
        let subject = |place: usize| match place {
            0..6 => Subject::Face { die: Die::First, face: Face::ALL[place] },
            6..12 => Subject::Face { die: Die::Second, face: Face::ALL[place - 6] },
            12 => Subject::Repeats { die: Die::First },
            13 => Subject::Repeats { die: Die::Second },
            14 => Subject::Sevens,
            _ => Subject::NoRolls,
        };
        Self { gauges: std::array::from_fn(|place| Gauge::new(subject(place))), before: None }
    }
}

impl Monitor {
    /// `None` is a throw that did not count, for whatever reason.
    pub fn observe(&mut self, throw: Option<Dice>) {
        for gauge in &mut self.gauges {
            if let Some(is_hit) = gauge.subject.happened(throw, self.before) {
                gauge.count(is_hit);
            }
        }
        self.before = throw;
    }

    /// Staff have chosen to play on, so a gauge that alarmed must gather its evidence anew.
    pub fn acknowledge(&mut self) {
        for gauge in self.gauges.iter_mut().filter(|gauge| gauge.is_alarming()) {
            (gauge.sums, gauge.has_warned) = Default::default();
        }
    }
}

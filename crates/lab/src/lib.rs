//! A test lab's look at dice: it reads rolls from a ledger or a log, tests them, and reports.

mod html;
mod ledger;
mod report;
mod statistics;
mod text;

use std::str::FromStr;

use boxman_engine::{Dice, Face, Total, Unreadable};
pub use ledger::read_ledger;
pub use report::{Report, Verdict};
pub use text::read_log;

/// In the order that they were thrown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rolls {
    Faces(Vec<Dice>),
    Totals(Vec<Total>),
    Die(Vec<Face>),
}

/// Rolls, and what the reader of the report should know about how they were come by.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sample {
    pub rolls: Rolls,
    pub notes: Vec<String>,
}

/// What one value in a log stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Faces,
    Totals,
    Die,
}

impl Format {
    const ALL: [Self; 3] = [Self::Faces, Self::Totals, Self::Die];

    fn name(self) -> &'static str {
        match self {
            Self::Faces => "faces",
            Self::Totals => "totals",
            Self::Die => "die",
        }
    }
}

impl FromStr for Format {
    type Err = Unreadable;

    fn from_str(text: &str) -> Result<Self, Unreadable> {
        let format = Self::ALL.into_iter().find(|format| format.name() == text);
        format.ok_or_else(|| Unreadable("the formats are faces, totals and die".into()))
    }
}

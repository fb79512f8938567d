//! One value of a log, in whichever way it was spelled.

use std::borrow::Cow;

use boxman_engine::{Dice, Face, Total};

use crate::Format;

pub(super) const DASHES: [char; 4] = ['-', '–', '—', '−'];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Cell<'a> {
    pub line: usize,
    pub text: Cow<'a, str>,
}

impl<'a> Cell<'a> {
    /// Without the quotes and signs by which a spreadsheet keeps a value from becoming a date.
    pub fn new(line: usize, text: &'a str) -> Self {
        let is_wrapping = |it: char| it.is_whitespace() || "\"'=\u{feff}\u{200b}".contains(it);
        Self { line, text: text.trim_matches(is_wrapping).into() }
    }

    pub fn into_owned(self) -> Cell<'static> {
        Cell { line: self.line, text: self.text.into_owned().into() }
    }

    /// Two cells that hold one throw.
    pub fn joined(&self, other: &Self) -> Self {
        let spelled = |cell: &Self| match cell.number() {
            Some(number) => number.to_string(),
            None if cell.text.is_empty() => "(nothing)".into(),
            None => cell.text.to_string(),
        };
        Self { line: self.line, text: format!("{} & {}", spelled(self), spelled(other)).into() }
    }

    /// A whole number, perhaps as `3.0`, `3,00` or `3.0e+00`.
    pub fn number(&self) -> Option<u64> {
        if self.text.contains(['e', 'E']) {
            return self.text.parse::<f64>().ok()?.to_string().parse().ok();
        }
        let (whole, fraction) = self.text.split_once(['.', ',']).unwrap_or((&self.text, ""));
        whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
    }

    fn pair(&self) -> Option<[u8; 2]> {
        let is_between =
            |it: char| it.is_whitespace() || DASHES.contains(&it) || ",/+&".contains(it);
        let (first, second) = self.text.split_once(is_between)?;
        let second = second.trim_start().trim_start_matches([',', '/', '+', '&']).trim_start();
        let second = second.strip_prefix(DASHES).filter(|it| it.starts_with(' ')).unwrap_or(second);
        Some([first.parse().ok()?, second.trim_start().parse().ok()?])
    }

    /// Whether it has the shape of a roll, possible or not.
    pub fn is_value(&self) -> bool {
        self.number().is_some() || self.pair().is_some()
    }

    pub fn has_word(&self) -> bool {
        self.text.contains(char::is_alphabetic)
    }

    fn small(&self) -> Option<u8> {
        self.number()?.try_into().ok()
    }

    pub fn face(&self) -> Option<Face> {
        Face::new(self.small()?)
    }

    pub fn total(&self) -> Option<Total> {
        Total::new(self.small()?)
    }

    pub fn dice(&self) -> Option<Dice> {
        let [first, second] = self.small().map(|it| [it / 10, it % 10]).or_else(|| self.pair())?;
        Some(Dice { first: Face::new(first)?, second: Face::new(second)? })
    }

    pub fn fits(&self, format: Format) -> bool {
        match format {
            Format::Faces => self.dice().is_some(),
            Format::Totals => self.total().is_some(),
            Format::Die => self.face().is_some(),
        }
    }
}

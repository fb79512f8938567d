//! How often each throw has come at one table.

use crate::Dice;

/// A row for each face of the first die, and in it a count for each face of the second.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally(pub [[u64; 6]; 6]);

impl Tally {
    pub(super) fn count(&mut self, dice: Dice) {
        let [row, column] = [dice.first, dice.second].map(|face| usize::from(face.get() - 1));
        self.0[row][column] = self.0[row][column].saturating_add(1);
    }
}

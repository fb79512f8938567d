//! The count room: each drop's count, and putting a mistyped one right.

use super::{Cage, Event, Objection, Rejection, teller::is_holdable};
use crate::{Breach, Cents, LogName, Seat, TransferNumber};

const COUNTS_KEPT: usize = 1024;

/// One table's bill boxes, pulled together.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Drop {
    pub table: LogName,
    pub number: TransferNumber,
    /// What each seat's meter says that its box holds.
    pub metered: Vec<Cents>,
}

impl Drop {
    pub fn total(&self) -> Cents {
        self.metered.iter().copied().sum()
    }
}

/// A drop, and what each of its boxes held.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Count {
    pub drop: Drop,
    pub counted: Vec<Cents>,
}

impl Count {
    pub fn is_of(&self, table: &LogName, number: TransferNumber) -> bool {
        (&self.drop.table, self.drop.number) == (table, number)
    }

    /// A seat's box by its meter, and as counted.
    pub fn of_seat(&self, seat: Seat) -> Option<(Cents, Cents)> {
        Some((*self.drop.metered.get(place(seat))?, *self.counted.get(place(seat))?))
    }
}

fn place(seat: Seat) -> usize {
    usize::from(seat.get()) - 1
}

impl Cage {
    pub(super) fn count(
        &self,
        table: &LogName,
        number: TransferNumber,
        counted: &[Cents],
    ) -> Result<Event, Rejection> {
        let drop = self.drops.get(&(table.clone(), number)).ok_or(Objection::NoSuchDrop)?;
        let is_sound =
            counted.len() == drop.metered.len() && counted.iter().copied().all(is_holdable);
        Rejection::unless(is_sound, "give each seat's box an amount from $0 to $10,000,000")?;
        Ok(Event::Counted { drop: drop.clone(), counted: counted.to_vec() })
    }

    pub(super) fn note_count(&mut self, drop: &Drop, counted: &[Cents]) {
        if self.version.keeps_latest_counts() {
            if self.latest_counts.len() >= COUNTS_KEPT {
                self.latest_counts.pop_front();
            }
            self.latest_counts.push_back(Count { drop: drop.clone(), counted: counted.to_vec() });
        }
    }

    /// Gives the box's meter, if its count still stands at `was`.
    pub(super) fn check_recount(
        &self,
        (table, number, seat): (&LogName, TransferNumber, Seat),
        was: Cents,
        counted: Cents,
    ) -> Result<Cents, Objection> {
        let count = self.latest_counts.iter().find(|count| count.is_of(table, number));
        match count.and_then(|count| count.of_seat(seat)) {
            _ if !is_holdable(counted) => Err(Objection::TooLarge),
            Some((metered, standing)) if standing == was => Ok(metered),
            _ => Err(Objection::NoSuchCount),
        }
    }

    pub(super) fn note_recount(
        &mut self,
        (table, number, seat): (&LogName, TransferNumber, Seat),
        counted: Cents,
    ) -> Result<(), Breach> {
        let count = self.latest_counts.iter_mut().find(|count| count.is_of(table, number));
        let standing = count.and_then(|count| count.counted.get_mut(place(seat)));
        let uncounted = || Breach(format!("drop {number} of {table} has no count of seat {seat}"));
        let change = counted - std::mem::replace(standing.ok_or_else(uncounted)?, counted);
        self.till.cash += change;
        self.till.over_short += change;
        Ok(())
    }
}

//! Places in a journal's latest segments, so that a reader need not start at a segment's top.

use std::collections::VecDeque;

use super::segment::Parked;

const BYTES_BETWEEN: u64 = 256 << 10;
/// Enough for four segments.
const MOST: usize = 512;

#[derive(Default)]
pub(super) struct Marks(VecDeque<Parked>);

impl Marks {
    /// Is shown the place after each commit, in order.
    pub fn note(&mut self, place: Parked) {
        let last = self.0.back().filter(|last| last.first == place.first);
        if place.offset >= last.map_or(0, |last| last.offset) + BYTES_BETWEEN {
            if self.0.len() == MOST {
                self.0.pop_front();
            }
            self.0.push_back(place);
        }
    }

    /// A place not far before this commit.
    pub fn before(&self, sequence: u64) -> Option<Parked> {
        let later = self.0.partition_point(|mark| mark.sequence <= sequence);
        self.0.get(later.checked_sub(1)?).copied()
    }
}

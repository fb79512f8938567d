//! Books after two people have gone back from a wrong date.
//!
//! They are made anew, from entries that are read as if no day had turned past the true one.

use boxman_engine::{Day, Machine, Moment, cage, floor, orders::TurnBack, table};
use boxman_proto::Wire;

use super::{Body, Books, Entry};
use crate::projections::Projections;

impl Books {
    pub fn last_turn_back(&self) -> u64 {
        let approval = self.head.turn_backs.last().and_then(|last| last.approval.as_ref());
        approval.map_or(0, |approval| approval.number)
    }

    /// These books if they know of just these turn-backs, and else empty ones that do.
    pub fn under(self, turn_backs: &[TurnBack], projections: &Projections) -> Self {
        let turn_backs = Vec::from_iter(turn_backs.iter().map(Wire::to_wire));
        if self.head.turn_backs == turn_backs {
            return self;
        }
        projections.clear();
        let mut books = Self::default();
        books.head.turn_backs = turn_backs;
        books.keep_tables_behind(&self);
        books
    }

    /// Takes out of an entry whatever a later turn-back undoes.
    pub fn put_date_right(&mut self, entry: &mut Entry) {
        if self.head.turn_backs.is_empty() {
            return;
        }
        let taken = self.head.turn_backs_taken.entry(entry.log.to_string()).or_default();
        let mut before = *taken;
        *taken = before.max(turn_back_in(&entry.body));
        if let Body::TableState(_) | Body::CageState(_) = entry.body {
            before = *taken;
        }
        let later =
            self.head.turn_backs.iter().cloned().filter_map(|it| TurnBack::from_wire(it).ok());
        let later = later.filter(|it| it.approval.number > before);
        let (last_day, last_time) = later
            .fold((Day::LAST, Moment(i64::MAX)), |(day, at), it| (day.min(it.day), at.min(it.at)));
        let figures = match self.tables.get(&entry.log) {
            Some(book) => &book.figures,
            None => &self.head.cage,
        };
        let today = figures.as_ref().map_or(0, |figures| figures.day);
        let still_turns = |day: &mut Day| {
            *day = last_day.min(*day);
            day.get() > today
        };
        match &mut entry.body {
            Body::TableState(table) => table.day = table.day.min(last_day),
            Body::CageState(cage) => cage.day = cage.day.min(last_day),
            Body::Table(events) => events.retain_mut(|event| match event {
                table::Event::DayTurned { day } => still_turns(day),
                _ => true,
            }),
            Body::Cage(_, events) => events.retain_mut(|event| match event {
                cage::Event::DayTurned { day } => still_turns(day),
                cage::Event::DayClosed { day } => *day < last_day,
                _ => true,
            }),
            Body::Floor(_) | Body::Upgrade(_) => {}
            // Nothing says whether these came before a turn-back or after.
            Body::Dome(_) | Body::Takeover => return,
        }
        entry.time = entry.time.min(last_time);
    }
}

/// The approval of the latest turn-back that an entry shows its log to have taken, or 0.
fn turn_back_in(body: &Body) -> u64 {
    let number = |turn_back: &TurnBack| turn_back.approval.number;
    match body {
        Body::TableState(table) => table.last_turn_back(),
        Body::CageState(cage) => cage.last_turn_back(),
        Body::Table(events) if let [table::Event::TurnedBack { turn_back }] = &events[..] => {
            number(turn_back)
        }
        Body::Cage(_, events) if let [cage::Event::TurnedBack { turn_back }] = &events[..] => {
            number(turn_back)
        }
        Body::Floor(events)
            if let [_, floor::Event::TurnedBack { turn_back }, ..] = &events[..] =>
        {
            number(turn_back)
        }
        _ => 0,
    }
}

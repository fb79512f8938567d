//! What follows from a physical dome's status: the fate of a pop, and changes at its sensors.

use std::cmp::Ordering;

use super::{Dome, Event, Flight, Progress, Reading, Sensors, Status, Tilt, status::roll};

const MOST_NO_ROLLS: u8 = 3;
const UNKNOWN_DICE: [u64; 2] = [0, 0];

impl Dome {
    /// The pop comes before the sensors: dice that were read stand, whatever was done to them later.
    pub(super) fn sense(&self, status: &Status) -> Vec<Event> {
        let mut events = Vec::from_iter(self.is_silent.then_some(Event::LinkRestored));
        if let Some(flight) = self.flight {
            self.follow(flight, status, &mut events);
        }
        self.compare(status.sensors, &mut events);
        events
    }

    /// Software dice take over only once a person has agreed to it.
    pub(super) fn detach(&self) -> Vec<Event> {
        let mut events = Vec::new();
        if let Some(flight) = self.flight {
            self.lose(flight, &mut events);
        }
        if self.sensors.is_some() || self.is_silent {
            events.push(Event::Detached);
            self.raise(Tilt::DiceChanged, &mut events);
        }
        events
    }

    fn follow(&self, flight: Flight, status: &Status, events: &mut Vec<Event>) {
        let remembers = self.sensors.is_some_and(|before| before.boot == status.sensors.boot);
        let is_wanted = self.pending(flight.round).is_some() && self.tilts.is_empty();
        match (status.pop.cmp(&flight.number), status.progress) {
            _ if !remembers => self.lose(flight, events),
            (Ordering::Less, _) if is_wanted => {}
            (Ordering::Less, _) => events.push(Event::Recalled { flight }),
            (Ordering::Equal, Progress::Throwing) => {}
            (Ordering::Equal, Progress::Read { readings }) => self.read(flight, readings, events),
            (Ordering::Equal, Progress::Idle) | (Ordering::Greater, _) => self.lose(flight, events),
        }
    }

    fn lose(&self, flight: Flight, events: &mut Vec<Event>) {
        events.push(Event::Lost { flight });
        if self.pending(flight.round).is_some() {
            self.raise(Tilt::Lost, events);
        }
        self.watch(None, events);
    }

    fn read(&self, flight: Flight, readings: [Reading; 2], events: &mut Vec<Event>) {
        match (self.pending(flight.round), roll(readings, self.serials())) {
            (Some(close), Ok(dice)) => return events.extend(self.land(close, dice, true)),
            (Some(_), Err(why)) => {
                events.push(Event::NoRolled { flight, why });
                if self.no_rolls >= MOST_NO_ROLLS - 1 {
                    self.raise(Tilt::NoRolls, events);
                }
            }
            (None, _) => events.push(Event::Discarded { flight }),
        }
        self.watch(None, events);
    }

    fn serials(&self) -> [u64; 2] {
        self.sensors.map_or(UNKNOWN_DICE, |sensors| sensors.serials)
    }

    fn compare(&self, mut sensors: Sensors, events: &mut Vec<Event>) {
        sensors.serials.sort_unstable();
        if sensors.serials[0] == 0 || sensors.serials[0] == sensors.serials[1] {
            sensors.serials = self.serials();
        }
        if self.sensors == Some(sensors) {
            return;
        }
        events.push(Event::Sensed { sensors });
        if sensors.is_open || self.sensors.is_some_and(|before| before.openings != sensors.openings)
        {
            self.raise(Tilt::Door, events);
        }
        if sensors.fault != 0 {
            self.raise(Tilt::Fault { code: sensors.fault }, events);
        }
        if sensors.serials != self.serials() {
            events.push(Event::DiceChanged { serials: sensors.serials });
            if self.serials() != UNKNOWN_DICE {
                self.raise(Tilt::DiceChanged, events);
            }
        }
    }
}

//! The polls that read meters.

use serde::{Deserialize, Serialize};

use super::{Answer, Machine, about::payback};
use crate::{
    Condition, Event, Meters, Tally, assumed, fields::Fields, meters::width, poll::Reading,
    setup::GAME,
};

const SINCE_POWER_ON: u8 = 0x25;
const SINCE_DOOR_SHUT: u8 = 0x26;
/// The size that polls 6F and B4 give every meter.
const LONG: u8 = 9;

/// The meters that no table keeps.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Counts {
    doors_opened: u64,
    power_resets: u64,
    games_since_power_on: u64,
    games_since_door_shut: u64,
}

impl Counts {
    pub fn take(&mut self, event: Event) {
        match event {
            Event::Plain(Condition::DoorOpened) => self.doors_opened += 1,
            Event::Plain(Condition::DoorShut) => self.games_since_door_shut = 0,
            Event::Plain(Condition::PowerOn) => {
                (self.power_resets, self.games_since_power_on) = (self.power_resets + 1, 0);
            }
            Event::GameEnded { .. } => {
                self.games_since_power_on += 1;
                self.games_since_door_shut += 1;
            }
            _ => {}
        }
    }
}

impl Machine {
    pub(super) fn read_meters(&self, reading: &Reading) -> Answer {
        let game = match *reading {
            Reading::Fixed(game, _) => game,
            Reading::Chosen { game, .. }
            | Reading::ChosenLong { game, .. }
            | Reading::Category { game, .. } => Some(game),
            _ => None,
        };
        let named = game.map_or_else(Fields::new, |game| Fields::new().bcd(game, 2));
        match &self.seat {
            _ if game.is_some_and(|game| game > GAME) => Answer::Silence,
            Some(seat) => Answer::Data(self.reading(named, reading, &seat.meters)),
            None => Answer::Busy,
        }
    }

    fn reading(&self, fields: Fields, reading: &Reading, meters: &Meters) -> Fields {
        let counts = &self.memory.counts;
        let read = |code| match code {
            SINCE_POWER_ON => Some(counts.games_since_power_on),
            SINCE_DOOR_SHUT => Some(counts.games_since_door_shut),
            _ => meters.read(code),
        };
        let fixed = |fields: Fields, code: &u8| fields.bcd(read(*code).unwrap_or(0), 4);
        match reading {
            Reading::Fixed(_, codes) => codes.iter().fold(fields, fixed),
            Reading::WithDoorsAndPower => [0x00, 0x01, 0x24, 0x02, 0x05, 0x06]
                .iter()
                .fold(fields, fixed)
                .bcd(counts.doors_opened, 4)
                .bcd(counts.power_resets, 4),
            Reading::RecentGames => {
                fields.bcd(counts.games_since_power_on, 2).bcd(counts.games_since_door_shut, 2)
            }
            Reading::BillsInDollars => fields.bcd(meters.bills_in() / 100, 4),
            Reading::LastBill => match meters.last_bill {
                Some(bill) => bill.accepted(meters.bills[bill as usize]),
                None => fields.zeros(6),
            },
            Reading::Chosen { codes, .. } => {
                let known = codes.iter().filter_map(|&code| Some((code, read(code)?)));
                known
                    .fold(fields, |it, (code, value)| it.byte(code).bcd(value, width(code)))
                    .counted()
            }
            Reading::ChosenLong { codes, .. } => {
                let long = |it: Fields, &code: &u32| match u8::try_from(code).ok().and_then(read) {
                    Some(value) => it.binary(code, 2).byte(LONG).bcd(value, LONG.into()),
                    None if assumed::LISTS_UNKNOWN_METERS => it.binary(code, 2).byte(0),
                    None => it,
                };
                codes.iter().fold(fields, long).counted()
            }
            Reading::Category { number, .. } => {
                let found = match usize::try_from(*number) {
                    Ok(0) => Some((self.setup.payback, meters.coin_in)),
                    place => place
                        .ok()
                        .and_then(|place| meters.categories.get(place - 1))
                        .map(|category| (category.payback, category.coin_in)),
                };
                let fields = fields.bcd(*number, 2);
                match found {
                    Some((share, coin_in)) => {
                        fields.then(payback(share)).byte(LONG).bcd(coin_in, LONG.into()).counted()
                    }
                    None => fields.zeros(5).counted(),
                }
            }
            Reading::Validations { kind } => {
                // The other kinds are handpays, and none of those is validated.
                let tally = match kind {
                    0x00 => meters.tickets_out,
                    0x80 => meters.tickets_in,
                    _ => Tally::default(),
                };
                fields.byte(*kind).bcd(tally.count, 4).bcd(tally.cents, 5)
            }
        }
    }
}

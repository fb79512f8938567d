//! What a machine says of itself and its game.

use super::{Answer, Machine};
use crate::{
    Setup, Validation,
    assumed::{self, feature},
    fields::Fields,
    poll::Question,
    setup::GAME,
};

const MAKER_AND_MODEL: &str = "BXCRP";
const ONE_CENT: u8 = 0x01;

/// In four digits, so a bet with no edge reads as 99.99%.
pub(super) fn payback(hundredths: u64) -> Fields {
    Fields::new().text(&format!("{:04}", hundredths.min(9999)), 4)
}

impl Machine {
    pub(super) fn describe(&self, question: Question, game: Option<u64>) -> Answer {
        let (setup, fields) = (&self.setup, Fields::new());
        let named = match game {
            Some(game @ (0 | GAME)) => Fields::new().bcd(game, 2),
            Some(_) => return Answer::Silence,
            None => Fields::new(),
        };
        Answer::Data(match question {
            Question::Identity => named
                .text(MAKER_AND_MODEL, 5)
                .byte(ONE_CENT)
                .byte(setup.max_bet.try_into().unwrap_or(assumed::LARGE_MAX_BET))
                .zeros(3)
                .text(&setup.paytable, 6)
                .then(payback(setup.payback)),
            Question::Version => fields.text("602", 3).text_up_to(&setup.serial, 40).counted(),
            Question::HowManyGames | Question::SelectedGame => fields.bcd(GAME, 2),
            Question::EnabledGames => match self.memory.settings.switches.is_game_on {
                true => fields.byte(1).bcd(GAME, 2).counted(),
                false => fields.byte(0).counted(),
            },
            Question::GameDetails => {
                let Some(seat) = &self.seat else { return Answer::Busy };
                named
                    .capped_bcd(setup.max_bet, 2)
                    .zeros(5)
                    .then(Fields::new().text_up_to(&setup.game, 20).counted())
                    .then(Fields::new().text_up_to(&setup.paytable, 6).counted())
                    .bcd(seat.meters.categories.len() as u64, 2)
                    .counted()
            }
            Question::Features => named.bytes(&features(setup)),
            Question::Time => fields.time(self.stamp().time()),
        })
    }
}

fn features(setup: &Setup) -> [u8; 6] {
    use feature::*;
    let offered = [
        (TICKET_OPTIONS, setup.tickets.is_some()),
        (TAKES_TICKETS, setup.tickets.is_some()),
        (SYSTEM_VALIDATION, setup.tickets == Some(Validation::System)),
        (SECURE_VALIDATION, setup.tickets == Some(Validation::SecureEnhanced)),
        (TRANSFERS, setup.transfer_limit.is_some()),
        (METERS_WINS_WHEN_WON, true),
        (TICKETS_COUNT_IN_DROP, true),
        (LONG_METERS, true),
        (FAST_POLLS, true),
    ];
    let mut bytes = [0; 6];
    for ((place, bit), _) in offered.into_iter().filter(|&(_, is_on)| is_on) {
        bytes[place] |= bit;
    }
    bytes
}

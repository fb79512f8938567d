//! Dice that fall differently each time that they are asked for, so a second throw would show.

use async_trait::async_trait;
use boxman_dice::{Driver, DriverError};
use boxman_engine::{Dice, LogName, Round, dome::Source};

use super::Machine;
use crate::Seen;

pub(crate) struct Thrower(pub Machine);

#[async_trait]
impl Driver for Thrower {
    fn source(&self) -> Source {
        Source::Software
    }

    async fn pop(&self, dome: &LogName, round: Round) -> Result<Dice, DriverError> {
        let Machine { world, process } = &self.0;
        // A deposed owner can neither record its faces nor show them.
        if !process.is_deposed() {
            world.check(|model| model.may_throw(dome, round));
        }
        world.pause(1..30).await;
        let dice = world.pick(Dice::all()).filter(|_| !world.strikes(Seen::Jam, dome));
        dice.ok_or_else(|| DriverError("the dice are jammed".into()))
    }
}

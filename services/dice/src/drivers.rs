//! Where faces come from.

use async_trait::async_trait;
use boxman_engine::{Dice, Face, LogName, Round, dome::Source};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;

use crate::PhysicalDome;

/// Why there are no faces to be had. A round that wanted them stays closed, and asks again.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct DriverError(pub String);

#[async_trait]
pub trait Driver: Send + Sync + 'static {
    fn source(&self) -> Source;

    /// Throws the dice for a round whose request is already in the dome's log.
    ///
    /// A crash before the result is durable makes the service ask for the same round again. So a
    /// driver must either show its faces to nobody else, or give the same faces the second time.
    async fn pop(&self, dome: &LogName, round: Round) -> Result<Dice, DriverError>;

    /// The domes that throw real dice. [`pop`](Self::pop) is never called for these.
    fn physical(&self) -> &[PhysicalDome] {
        &[]
    }
}

/// Dice from the operating system's cryptographic generator.
pub struct Software;

impl Software {
    /// The bytes that faces are made from.
    pub fn fill(bytes: &mut [u8]) -> Result<(), DriverError> {
        getrandom::fill(bytes)
            .map_err(|error| DriverError(format!("the system gave no random bytes: {error}")))
    }

    pub fn throw() -> Result<Dice, DriverError> {
        loop {
            let mut bytes = [0; 8];
            Self::fill(&mut bytes)?;
            if let Some(dice) = dice_from(&bytes) {
                return Ok(dice);
            }
        }
    }
}

#[async_trait]
impl Driver for Software {
    fn source(&self) -> Source {
        Source::Software
    }

    async fn pop(&self, _: &LogName, _: Round) -> Result<Dice, DriverError> {
        Self::throw()
    }
}

/// Dice that the same seed repeats, for demos.
pub struct Seeded(pub u64);

#[async_trait]
impl Driver for Seeded {
    fn source(&self) -> Source {
        Source::Seeded
    }

    async fn pop(&self, dome: &LogName, round: Round) -> Result<Dice, DriverError> {
        let mut bytes = Sha256::digest(format!("{}/{dome}/{round}", self.0));
        loop {
            match dice_from(&bytes) {
                Some(dice) => return Ok(dice),
                None => bytes = Sha256::digest(bytes),
            }
        }
    }
}

/// Dice that a script sets before each roll.
#[derive(Default)]
pub struct Scripted(Mutex<Option<Dice>>);

impl Scripted {
    pub async fn set(&self, dice: Dice) {
        *self.0.lock().await = Some(dice);
    }
}

#[async_trait]
impl Driver for Scripted {
    fn source(&self) -> Source {
        Source::Scripted
    }

    async fn pop(&self, _: &LogName, _: Round) -> Result<Dice, DriverError> {
        self.0.lock().await.take().ok_or_else(|| DriverError("the script has set no dice".into()))
    }
}

/// 256 is not a multiple of 6, so the top four values of a byte are passed over and not folded in.
fn dice_from(bytes: &[u8]) -> Option<Dice> {
    let mut faces = bytes.iter().filter_map(|byte| Face::new(byte / 42 + 1));
    Some(Dice { first: faces.next()?, second: faces.next()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_throw_comes_from_equally_many_bytes() {
        let pairs = (0..=u16::MAX).filter_map(|bytes| dice_from(&bytes.to_be_bytes()));
        let thrown: Vec<_> = pairs.collect();
        for dice in Dice::all() {
            assert_eq!(thrown.iter().filter(|&&other| other == dice).count(), 42 * 42, "{dice}");
        }
    }
}

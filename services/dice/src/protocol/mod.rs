//! The wire between the dice service and a dome, as docs/dome.md defines it. No I/O happens here.

mod frame;
mod message;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use frame::{Deframer, Frame};
use hmac::{Hmac, KeyInit, Mac};
pub use message::Message;
use sha2::Sha256;

use crate::{DriverError, Software};

pub(crate) const VERSION: u8 = 1;

type Nonce = [u8; 16];

/// The secret that a dome shares with the service, or the key of one session that derives from it.
#[derive(Clone, PartialEq, Eq)]
pub struct Key(pub [u8; 32]);

impl Key {
    pub fn read(path: &Path) -> Result<Self, DriverError> {
        let text = boxman_text::read(path).map_err(|error| DriverError(error.to_string()))?;
        let mut key = [0; 32];
        hex::decode_to_slice(String::from_iter(text.split_whitespace()), &mut key).map_err(
            |_| {
                let why = "a key is 64 hexadecimal digits; `openssl rand -hex 32` makes one";
                DriverError(format!("{}: {why}", path.display()))
            },
        )?;
        Ok(Self(key))
    }

    /// Each end contributes a nonce, so that neither can be sent a recording of an earlier session.
    pub(crate) fn for_session(&self, host: Nonce, dome: Nonce) -> Self {
        let message = [b"boxman dome 1".as_slice(), &host, &dome].concat();
        Self(self.mac(&message).finalize().into_bytes().into())
    }

    fn mac(&self, message: &[u8]) -> Hmac<Sha256> {
        // HMAC pads a short key with zeros to its block; doing so here cannot fail.
        let block: [u8; 64] = std::array::from_fn(|at| self.0.get(at).copied().unwrap_or(0));
        Hmac::new(&block.into()).chain_update(message)
    }
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N], DriverError> {
    let mut bytes = [0; N];
    Software::fill(&mut bytes).map(|()| bytes)
}

//! Session tokens. A token proves itself, so any terminal can check one and a restart loses none.

use boxman_engine::{LogName, Seat, Session};
use boxman_ledger::Secret;
use tonic::Status;

use crate::links::Place;

/// The session that a caller has shown to be theirs.
pub(crate) struct Holder {
    pub table: LogName,
    pub seat: Seat,
    pub session: Session,
}

impl Holder {
    pub fn place(&self) -> Place {
        Place { table: self.table.clone(), seat: self.seat }
    }
}

#[derive(Clone)]
pub(crate) struct Tokens(pub Secret);

impl Tokens {
    /// Stands in the ledger for a caller's key, and does not give the key away.
    pub fn occupant(&self, key: &str) -> Result<u64, Status> {
        if !(8..=128).contains(&key.len()) {
            return Err(Status::invalid_argument("key: choose a secret of 8 to 128 bytes"));
        }
        let tag = self.0.tag(&format!("occupant/{key}"));
        Ok(tag.0[..8].iter().fold(0, |number, &byte| (number << 8) | u64::from(byte)))
    }

    pub fn issue(&self, Holder { table, seat, session }: &Holder) -> String {
        let claim = format!("{table}.{seat}.{session}");
        format!("{claim}.{}", hex::encode(&self.0.tag(&format!("token/{claim}")).0[..16]))
    }

    pub fn check(&self, token: &str) -> Result<Holder, Status> {
        self.holder(token)
            .ok_or_else(|| Status::unauthenticated("this is not a token from Sit on this floor"))
    }

    fn holder(&self, token: &str) -> Option<Holder> {
        let (claim, proof) = token.rsplit_once('.')?;
        let mut prefix = [0; 16];
        hex::decode_to_slice(proof, &mut prefix).ok()?;
        let (table, rest) = claim
            .split_once('.')
            .filter(|_| self.0.vouches_for(&format!("token/{claim}"), &prefix))?;
        let (seat, session) = rest.split_once('.')?;
        Some(Holder {
            table: table.parse().ok()?,
            seat: seat.parse().ok()?,
            session: Session(session.parse().ok()?),
        })
    }
}

//! What two logs must both say, and a fixed-size summary for comparing them.

use std::{collections::VecDeque, hash::Hash as _};

use boxman_engine::{
    Cents, Dice, Hash, LogName, Position, Round, Session, TransferNumber,
    cage::{self, Cage, Payout},
    dome::{self, Dome},
    floor::Floor,
    table::{self, Refusal, Table},
};
use boxman_proto::Logged;
use sha2::{Digest, Sha256};

/// Something that one log records first and another repeats, in the same order.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Outcome { round: Round, dice: Option<Dice>, close: Hash, dome: LogName, entry: Position },
    Reservation { number: TransferNumber, session: Session, amount: Cents },
    Decision { number: TransferNumber, amount: Cents, rejected: Option<Refusal> },
    Payout(Payout),
}

/// The four conversations that each table has with its peers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Outcomes,
    Reservations,
    Decisions,
    Payouts,
}

impl Fact {
    pub fn topic(&self) -> Topic {
        match self {
            Self::Outcome { .. } => Topic::Outcomes,
            Self::Reservation { .. } => Topic::Reservations,
            Self::Decision { .. } => Topic::Decisions,
            Self::Payout(_) => Topic::Payouts,
        }
    }

    fn money_moved(&self) -> Cents {
        match self {
            Self::Decision { amount, rejected: None, .. } => *amount,
            Self::Payout(payout) => payout.amount,
            _ => Cents::ZERO,
        }
    }
}

/// A fact, the table that it concerns, and the entry that states it.
pub(crate) struct Said {
    pub table: LogName,
    pub index: u64,
    pub fact: Fact,
}

/// A machine whose entries state facts.
pub(crate) trait Witness: Logged {
    /// Called with the state before the entry.
    fn facts(
        &self,
        log: &LogName,
        command: &Self::Command,
        events: &[Self::Event],
        at: Position,
    ) -> Vec<(LogName, Fact)>;
}

impl Witness for Floor {
    fn facts(
        &self,
        _: &LogName,
        _: &Self::Command,
        _: &[Self::Event],
        _: Position,
    ) -> Vec<(LogName, Fact)> {
        Vec::new()
    }
}

impl Witness for Dome {
    fn facts(
        &self,
        log: &LogName,
        _: &dome::Command,
        events: &[dome::Event],
        entry: Position,
    ) -> Vec<(LogName, Fact)> {
        let outcome = |round, close, dice| {
            Some((
                self.table.clone(),
                Fact::Outcome { round, dice, close, dome: log.clone(), entry },
            ))
        };
        let facts = events.iter().filter_map(|event| match *event {
            dome::Event::Landed { round, close, dice } => outcome(round, close, Some(dice)),
            dome::Event::Voided { round, close } => outcome(round, close, None),
            _ => None,
        });
        facts.collect()
    }
}

impl Witness for Table {
    fn facts(
        &self,
        log: &LogName,
        command: &table::Command,
        events: &[table::Event],
        _: Position,
    ) -> Vec<(LogName, Fact)> {
        let mut facts = Vec::new();
        if let table::Command::Settle { round, outcome } = *command {
            let close = self.close.unwrap_or_default().hash;
            facts.push(Fact::Outcome {
                round,
                dice: outcome.dice,
                close,
                dome: self.dome.clone(),
                entry: outcome.entry,
            });
        }
        let transfer_in = |number, session, amount, rejected| {
            [
                Fact::Reservation { number, session, amount },
                Fact::Decision { number, amount, rejected },
            ]
        };
        for event in events {
            match *event {
                table::Event::TransferApplied { number, session, amount } => {
                    facts.extend(transfer_in(number, session, amount, None))
                }
                table::Event::TransferRejected { number, session, amount, reason } => {
                    facts.extend(transfer_in(number, session, amount, Some(reason)));
                }
                table::Event::TransferredOut { number, session, seat, purpose, amount } => {
                    facts.push(Fact::Payout(Payout {
                        table: log.clone(),
                        number,
                        session,
                        seat,
                        purpose,
                        amount,
                    }));
                }
                _ => {}
            }
        }
        facts.into_iter().map(|fact| (log.clone(), fact)).collect()
    }
}

impl Witness for Cage {
    fn facts(
        &self,
        _: &LogName,
        _: &cage::Command,
        events: &[cage::Event],
        _: Position,
    ) -> Vec<(LogName, Fact)> {
        let decision = |cage::Redemption { insertion, number, amount, .. }: &cage::Redemption,
                        rejected| {
            Some((
                insertion.table.clone(),
                Fact::Decision { number: *number, amount: *amount, rejected },
            ))
        };
        let facts = events.iter().filter_map(|event| match event {
            cage::Event::Issued { voucher } => {
                Some((voucher.payout.table.clone(), Fact::Payout(voucher.payout.clone())))
            }
            cage::Event::Reserved {
                redemption: cage::Redemption { insertion, number, amount, .. },
            } => Some((
                insertion.table.clone(),
                Fact::Reservation { number: *number, session: insertion.session, amount: *amount },
            )),
            cage::Event::Paid { redemption } => decision(redemption, None),
            cage::Event::Released { redemption, reason } => decision(redemption, Some(*reason)),
            cage::Event::Objected { .. } => None,
        });
        facts.collect()
    }
}

/// All that one log has said on one topic: the latest facts themselves, and a digest of the rest.
#[derive(Clone, Default)]
pub(crate) struct Trail {
    pub count: u64,
    /// How many of them are early enough that the other log must have their causes.
    pub settled: u64,
    pub money_moved: Cents,
    pub latest: VecDeque<Fact>,
    earlier: Digester,
}

impl Trail {
    /// More than is ever in flight between two healthy logs.
    const LATEST: usize = 16;

    pub fn push(&mut self, fact: Fact, is_settled: bool) {
        self.count += 1;
        self.settled += u64::from(is_settled);
        self.money_moved += fact.money_moved();
        self.latest.push_back(fact);
        if self.latest.len() > Self::LATEST {
            self.latest.pop_front().into_iter().for_each(|oldest| oldest.hash(&mut self.earlier));
        }
    }

    /// True only if this trail certainly repeats `original`, as far as both go and at least as far as it is settled.
    pub fn repeats(&self, original: &Self) -> bool {
        let common = self.count.min(original.count);
        self.settled <= common
            && self
                .digest_of_first(common)
                .is_some_and(|digest| Some(digest) == original.digest_of_first(common))
    }

    fn digest_of_first(&self, count: u64) -> Option<Hash> {
        let left_out = usize::try_from(self.count.checked_sub(count)?).ok()?;
        let mut digest = self.earlier.clone();
        self.latest
            .iter()
            .take(self.latest.len().checked_sub(left_out)?)
            .for_each(|fact| fact.hash(&mut digest));
        Some(Hash(digest.0.finalize().into()))
    }
}

/// Feeds a value's derived `Hash` into SHA-256. The result never leaves this process.
#[derive(Clone, Default)]
struct Digester(Sha256);

impl std::hash::Hasher for Digester {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.clone().finalize().iter().fold(0, |sum, &byte| (sum << 8) | u64::from(byte))
    }
}

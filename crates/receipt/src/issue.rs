//! Making a receipt from a table's log.

use std::collections::BTreeSet;

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use boxman_engine::{
    PublicKey, Session,
    dome::{self, Outcome},
    table::{Command, Event, Table},
};
use boxman_ledger::{
    Frontier, Key, LedgerError, Log, Stored,
    checkpoint::{Checkpoint, Verifier, write_hash},
    proof::Prover,
    verify,
};
use boxman_proto::{Malformed, Record};

use crate::{Decided, MOST_ENTRIES, Proven, Receipt, Unexplained};

/// How many entries before the roll are read, each in turn until its bets are all found.
const LOOKS_BACK: [u64; 3] = [256, 4096, 32_768];

#[derive(Debug, thiserror::Error)]
pub enum Unissued {
    #[error("entry {0} is not a roll in which this session had a bet decided or made a choice")]
    NoSuchRoll(u64),
    #[error("the dome has changed its key since this roll; ask staff for a recall of it")]
    OldDomeKey,
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    #[error("the table's log cannot be read back: {0}")]
    Unreadable(#[from] Malformed),
}

impl From<Unissued> for tonic::Status {
    fn from(error: Unissued) -> Self {
        match error {
            Unissued::NoSuchRoll(_) => Self::not_found(error.to_string()),
            Unissued::OldDomeKey => Self::failed_precondition(error.to_string()),
            Unissued::Ledger(error) => error.into(),
            Unissued::Unreadable(_) => Self::data_loss(error.to_string()),
        }
    }
}

/// What the entries read so far give.
struct Choice {
    indexes: BTreeSet<u64>,
    /// Whether reading further back would add nothing.
    is_final: bool,
    /// The outcome, and what the dome signed for it.
    signed: Option<(Outcome, Vec<u8>)>,
}

/// The receipt for the roll that entry `index` settled. `key` is the table's.
pub async fn issue(
    log: &Log<Table>,
    key: &Key,
    session: Session,
    index: u64,
) -> Result<Receipt, Unissued> {
    let (size, dome_key) = log.read(|table, size| (size, table.dome_key)).await?;
    if index >= size {
        return Err(Unissued::NoSuchRoll(index));
    }
    for (look, back) in (1..).zip(LOOKS_BACK) {
        let (before, entries) = log.excerpt(index.saturating_sub(back)..index + 1).await?;
        let choice = choose(&entries, session)?.ok_or(Unissued::NoSuchRoll(index))?;
        if !choice.is_final && before.size() > 0 && look < LOOKS_BACK.len() {
            continue;
        }
        let (outcome, statement) = choice.signed.ok_or(Unissued::NoSuchRoll(index))?;
        if !verify(dome_key, &statement, outcome.signature) {
            return Err(Unissued::OldDomeKey);
        }
        return Ok(prove(log, key, (session, dome_key), (before, &entries), &choice.indexes));
    }
    Err(Unissued::NoSuchRoll(index))
}

/// Walks back from the last entry: the roll, its close, the session's choices in that round, and
/// whatever earlier entries built the stacks that it decided.
fn choose(entries: &[Stored], session: Session) -> Result<Option<Choice>, Malformed> {
    let Some((roll, earlier)) = entries.split_last() else { return Ok(None) };
    let Some(roll) = Decided::of(roll)? else { return Ok(None) };
    let Command::Settle { outcome, .. } = roll.command else { return Ok(None) };
    let mut unexplained = Unexplained::of(&roll, session);
    let (mut indexes, mut signed) = (BTreeSet::from([roll.at.index]), None);
    let (mut is_this_round, mut took_part) = (true, roll.own(session).next().is_some());
    for entry in earlier.iter().rev().filter_map(|stored| Decided::of(stored).transpose()) {
        let entry = entry?;
        is_this_round &= !matches!(entry.command, Command::Settle { .. });
        if !is_this_round && unexplained.0.is_empty() {
            break;
        }
        let is_choice = is_this_round
            && matches!(entry.command, Command::Play { request } if request.session == session);
        let is_bet = !unexplained.step_back(&entry, session).is_empty();
        took_part |= is_choice;
        if is_this_round && entry.events.iter().any(|it| matches!(it, Event::BetsClosed { .. })) {
            signed = Some((outcome, dome::statement(outcome.entry, entry.at.hash, outcome.dice)));
            indexes.insert(entry.at.index);
        } else if (is_choice || is_bet) && indexes.len() < MOST_ENTRIES - 1 {
            indexes.insert(entry.at.index);
        }
    }
    let is_final = !is_this_round && unexplained.0.is_empty();
    Ok((took_part || !is_final).then_some(Choice {
        indexes,
        is_final,
        signed: signed.filter(|_| took_part),
    }))
}

fn prove(
    log: &Log<Table>,
    key: &Key,
    (session, dome_key): (Session, PublicKey),
    (mut tree, entries): (Frontier, &[Stored]),
    indexes: &BTreeSet<u64>,
) -> Receipt {
    let mut provers = Vec::<(&Stored, Prover)>::new();
    for stored in entries {
        provers.iter_mut().for_each(|(_, prover)| prover.push(stored.hash));
        if indexes.contains(&stored.entry.index) {
            provers.push((stored, Prover::inclusion(&tree)));
        }
        tree.push(stored.hash);
    }
    let proven = |(stored, prover): (&Stored, Prover)| Proven {
        entry: BASE64.encode(&stored.bytes),
        proof: prover.proof().iter().map(write_hash).collect(),
    };
    let charter = log.charter();
    Receipt {
        boxman_receipt: log.version_at(tree.size().saturating_sub(1)).get(),
        session: session.0,
        checkpoint: Checkpoint::sign(charter.floor, log.name(), &tree, key).note().to_owned(),
        key: Verifier::of(&charter, log.name()).to_string(),
        handovers: key.handovers().iter().map(|handover| hex::encode(handover.encode())).collect(),
        dome_key: hex::encode(dome_key.0),
        entries: provers.into_iter().map(proven).collect(),
    }
}

//! One player's session, hand by hand and roll by roll, as its table's log has it.

use askama::Template;
use boxman_engine::{
    Moment, Number, Session,
    table::{Event, Table},
};
use boxman_ledger::decode_decision;
use boxman_proto::{
    read,
    v1::{
        self,
        entry::Body,
        find_sessions_request::{By, One},
    },
};
use boxman_recall::{Entry, Hand, History, Recall, Roll};

use super::{disputes, felt};
use crate::{
    failure::{Failure, Reply},
    fields::Fields,
    frame::Frame,
    show::{Figure, Words, spot_name},
    visit::Visit,
};

const MOST_HANDS: usize = 5000;
const MOST_MOVEMENTS: usize = 200;

#[derive(Template)]
#[template(path = "session.html")]
struct Page<'a> {
    frame: Frame,
    record: v1::SessionRecord,
    history: &'a History,
    hand: Option<&'a Hand>,
    /// The roll to show first, counted from 1.
    step: usize,
}

/// When a roll ended, or else the last that was heard of it.
fn time_of(roll: &Roll) -> i64 {
    let stamps = roll.choices.iter().map(|it| it.at).chain(roll.close.iter().map(|it| it.at));
    stamps.chain(roll.outcome.iter().map(|it| it.at)).last().map_or(0, |at| at.time.0)
}

fn has_refusal(roll: &Roll) -> bool {
    roll.choices.iter().chain(&roll.late).any(|choice| choice.refusal.is_some())
}

async fn recall(visit: &Visit, record: &v1::SessionRecord) -> Reply<History> {
    let (table, mut wagering) = visit.table().await?;
    let until_index = record.last_index.map(|last| last + 1);
    let request = v1::ReadEntriesRequest { table, from_index: record.first_index, until_index };
    let mut entries = wagering.read_entries(request).await?.into_inner();
    let mut recall = Recall::new(Session(record.session)).keeping(MOST_HANDS, MOST_MOVEMENTS);
    let mut puck_moved = u64::MAX;
    while let Some(v1::Entry { index, time, actor, body, .. }) = entries.message().await? {
        let Some(Body::Decision(decision)) = body else { continue };
        let (command, events) = decode_decision::<Table>(&decision)?;
        if events.iter().any(|event| matches!(event, Event::Rolled { .. } | Event::PuckReset)) {
            puck_moved = puck_moved.min(index);
        }
        recall.take(Entry {
            index,
            time: Moment(time),
            actor: &actor,
            command: &command,
            events: &events,
        });
    }
    // Until the first roll, only the session's record knows where the puck was.
    let (mut history, point): (_, Option<Number>) =
        (recall.history(), read("point", record.point)?);
    let closes =
        history.hands.iter_mut().flat_map(|hand| &mut hand.rolls).flat_map(|it| &mut it.close);
    closes.take_while(|close| close.at.index < puck_moved).for_each(|close| close.point = point);
    Ok(history)
}

pub async fn page(visit: Visit) -> Reply {
    let (table, session) = (visit.fields.table(), visit.fields.number("session")?);
    let title = format!("{}, session {session}", table.title());
    let record = disputes::sessions(&visit, By::One(One { table, session })).await?.pop();
    let record = record.ok_or_else(|| Failure::missing("The table has had no such session."))?;
    let history = recall(&visit, &record).await?;

    let (hands, at) = (&history.hands, visit.fields.given::<i64>("at", Fields::number)?);
    let is_past = |roll: &Roll| at.is_none_or(|at| time_of(roll) <= at);
    let hand = match visit.fields.given::<u64>("hand", Fields::number)? {
        Some(number) => {
            let hand = hands.iter().find(|hand| hand.number == number);
            Some(hand.ok_or_else(|| Failure::missing("The session has no such hand."))?)
        }
        None => {
            let is_thrown = |roll: &Roll| roll.outcome.is_some() && is_past(roll);
            hands.iter().rfind(|hand| hand.rolls.iter().any(is_thrown)).or(hands.front())
        }
    };
    let step = at.and(hand).and_then(|hand| hand.rolls.iter().rposition(is_past)).unwrap_or(0) + 1;
    let frame = Frame::new(&visit, title).await?;
    visit.show(&Page { frame, record, history: &history, hand, step })
}

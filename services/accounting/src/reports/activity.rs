//! What is going on now, and whose session was where.

use std::cmp::Reverse;

use boxman_engine::{Account, Moment, settings::Settings};
use boxman_proto::v1::{self, activity, find_sessions_request::By};

use crate::{books::Books, projections::Projections};

const MINUTE: i64 = 60_000_000;
const MOST_FOUND: usize = 100;

pub(super) fn tables(books: &Books, now: Moment, settings: &Settings) -> Vec<activity::Table> {
    let idle_before = now.0 - i64::from(settings.idle_minutes) * MINUTE;
    let tables = books.tables.values().map(|book| {
        let idle = book.sessions.values().filter_map(|open| {
            let &v1::SessionRecord { seat, session, .. } = open.record.as_ref()?;
            let is_idle = !open.has_left && open.credit > 0 && open.acted <= idle_before;
            is_idle.then_some(activity::IdleSeat {
                seat,
                session,
                credit: open.credit,
                since: open.acted,
            })
        });
        activity::Table {
            table: book.table.clone(),
            rolls_last_hour: book
                .recent_rolls
                .range(now.0 / MINUTE - 59..)
                .map(|(_, rolls)| rolls)
                .sum(),
            idle: idle.collect(),
        }
    });
    tables.collect()
}

pub(super) fn sessions(
    books: &Books,
    projections: &Projections,
    by: &By,
) -> Vec<v1::SessionRecord> {
    let open = books.tables.values().flat_map(|book| book.sessions.values());
    let open = open.filter_map(|open| open.record.as_ref()).filter(|open| match by {
        By::Seat(at) => (&open.table, open.seat) == (&at.table, at.seat),
        By::Account(account) => open.account == Some(*account),
        By::One(one) => (&open.table, open.session) == (&one.table, one.session),
    });
    let mut found: Vec<_> = open.cloned().collect();
    match by {
        By::Seat(at) => {
            let wanted = (at.later as usize).min(MOST_FOUND / 2);
            let mut later = Vec::from_iter(found.extract_if(.., |open| open.started > at.time));
            later.extend(projections.sessions_after(&at.table, at.seat, at.time).take(wanted));
            later.sort_by_key(|record| (record.started, record.session));
            found.extend(later.into_iter().take(wanted));
            found.extend(projections.sessions_at(&at.table, at.seat, at.time).take(MOST_FOUND))
        }
        By::Account(account) => {
            found.extend(projections.sessions_of(Account(*account)).take(MOST_FOUND))
        }
        By::One(one) => found.extend(projections.session(&one.table, one.session)),
    }
    found.sort_by_key(|record| Reverse((record.started, record.session)));
    found.truncate(MOST_FOUND);
    found
}

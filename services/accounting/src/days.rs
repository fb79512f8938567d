//! The work that the passing of time calls for, and how the gaming days stand.

use std::time::Duration;

use boxman_engine::{
    Day,
    cage::{Cage, Command},
};
use boxman_ledger::{LedgerError, Transaction};
use boxman_proto::{Wire, v1};

use crate::{AccountingService, date::days_ahead};

const LOOK_PERIOD: Duration = Duration::from_secs(2);
const LOOKS_PER_SWEEP: u64 = 30;
const LOOKS_PER_WARNING: u64 = 300;

impl AccountingService {
    /// Sweeps up expired vouchers, passes on each new day's limits, moves on any table that was
    /// added on a day closed early, and finishes what two people have ordered about the days.
    pub(crate) async fn keep_days(&self) -> Result<(), LedgerError> {
        let mut swept_on = None;
        for look in 0_u64.. {
            match self.look_at_days(look, &mut swept_on).await {
                Ok(()) | Err(LedgerError::Overloaded) => {}
                Err(error) => return Err(error),
            }
            tokio::time::sleep(LOOK_PERIOD).await;
        }
        Ok(())
    }

    async fn look_at_days(&self, look: u64, swept_on: &mut Option<Day>) -> Result<(), LedgerError> {
        let seen = self.keeper.cage.write(|cage| {
            let is_new_day = swept_on.replace(cage.day) != Some(cage.day);
            let is_due = is_new_day || look.is_multiple_of(LOOKS_PER_SWEEP);
            let sweeps = is_due && cage.clock().doubted.is_none();
            while sweeps && cage.execute("accounting", &Command::Expire { now: cage.now() }).is_ok()
            {
            }
            let excused = cage.counts.values().filter_map(|counts| counts.excused_through).max();
            let excused = excused.filter(|&last| cage.open_from <= last);
            (self.days(cage), cage.open_from, excused, cage.last_turn_back)
        });
        let (days, open_from, excused, turn_back) = seen.await?;
        metrics::gauge!("boxman_gaming_days_ahead").set(days.days_ahead);
        metrics::gauge!("boxman_tables_outstanding").set(days.outstanding.len() as f64);
        let warns = look.is_multiple_of(LOOKS_PER_WARNING);
        if days.days_ahead > 0 && warns {
            tracing::warn!(
                "the gaming day is {} days ahead of the clock, so a wrong date was believed. Two people can go back from it on the console's Date page",
                days.days_ahead
            );
        }
        // An order that fails is tried again at the next look.
        let mut outcome = self.finish_turn_back().await;
        self.refresh_limits().await?;
        match excused {
            Some(last) => outcome = outcome.and(self.close("accounting", last, false).await),
            None => drop(self.turn_tables(open_from, turn_back).await),
        }
        if let (Err(status), true) = (outcome, look.is_multiple_of(LOOKS_PER_SWEEP)) {
            tracing::warn!("what two people ordered has to wait: {}", status.message());
        }
        Ok(())
    }

    /// All of the activity but the tables' play.
    pub(crate) fn days(&self, cage: &Transaction<'_, Cage>) -> v1::Activity {
        let books = self.keeper.books.borrow();
        let is_behind = |day| cage.open_from < cage.day && day <= cage.open_from.get();
        let behind =
            books.figures().filter(|(table, it)| is_behind(it.day) || books.is_disputed(table));
        let outstanding = cage.counts.iter().filter_map(|(table, counts)| {
            Some((table.to_wire(), counts.outstanding_since?.to_wire()))
        });
        v1::Activity {
            day: cage.day.to_wire(),
            open_from: cage.open_from.to_wire(),
            is_date_in_doubt: cage.clock().doubted.is_some(),
            days_ahead: days_ahead(cage, &books),
            behind: behind.map(|(table, _)| table.to_wire()).collect(),
            outstanding: outstanding.collect(),
            tables: Vec::new(),
        }
    }
}

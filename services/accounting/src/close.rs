//! Closing gaming days, and the other work that the passing of time calls for.

use std::time::Duration;

use boxman_engine::{
    Day, LogName,
    cage::{Command, DayClose, Ending, Rejection, TableEnd},
};
use boxman_ledger::LedgerError;
use boxman_proto::{Wire, cache::Figures, read, traced, v1};
use futures_util::{StreamExt, TryStreamExt, stream};
use tonic::{Code, Status};

use crate::{
    AccountingService,
    books::{balances, standing},
    projections::Projections,
    service::refused,
};

const LOOK_PERIOD: Duration = Duration::from_secs(2);
const LOOKS_PER_SWEEP: u64 = 30;

impl AccountingService {
    /// Sweeps up expired vouchers, passes on each new day's limits, and moves on any table that was
    /// added on a day closed early.
    pub(crate) async fn keep_days(&self) -> Result<(), LedgerError> {
        for look in 0_u64.. {
            let open_from = self.keeper.cage.write(|cage| {
                let now = cage.now();
                while look % LOOKS_PER_SWEEP == 0
                    && cage.execute("accounting", &Command::Expire { now }).is_ok()
                {
                }
                cage.open_from
            });
            let looked = async {
                let open_from = open_from.await?;
                self.refresh_limits().await.map(|()| open_from)
            };
            match looked.await {
                // A table that cannot be reached is tried again at the next look.
                Ok(open_from) => drop(self.turn_tables(open_from).await),
                Err(LedgerError::Overloaded) => {}
                Err(error) => return Err(error),
            }
            tokio::time::sleep(LOOK_PERIOD).await;
        }
        Ok(())
    }

    async fn turn_tables(&self, day: Day) -> Result<(), Status> {
        let behind: Vec<_> = {
            let books = self.keeper.books.borrow();
            let behind = books.figures().filter(|(_, figures)| figures.day < day.get());
            behind.map(|(table, _)| table.to_string()).collect()
        };
        let turns = behind.into_iter().map(|table| async move {
            let request = traced(v1::TurnDayRequest { table: table.clone(), day: day.to_wire() });
            let turned = async { self.tables.table(&table).await?.turn_day(request).await };
            match turned.await {
                // A table that the floor does not list yet has had no play.
                Err(status) if status.code() != Code::NotFound => Err(Status::new(
                    status.code(),
                    format!("{table} cannot end its day: {}", status.message()),
                )),
                _ => Ok(()),
            }
        });
        stream::iter(Vec::from_iter(turns)).buffer_unordered(64).try_collect().await
    }

    /// Every step can be repeated, so a failure is put right by asking again.
    pub(crate) async fn close(&self, actor: &str, last: Day, is_early: bool) -> Result<(), Status> {
        let turned = self.keeper.cage.write(|cage| {
            let today = self.calendar.day_of(cage.now());
            if last > today {
                return Err(refused(format!(
                    "{last} has not begun by the clock, so it cannot be closed."
                )));
            } else if last == today && cage.day <= today && !is_early {
                return Err(refused(format!(
                    "{last} has not ended. Wait for it to, or close it early."
                )));
            }
            // The only rejection is that the day has turned, which is what is wanted.
            let _ = cage.execute(actor, &Command::TurnDay { day: last.next() });
            Ok(cage.open_from)
        });
        let open_from = turned.await??;
        self.keeper.money_caught_up().await?;
        self.turn_tables(last.next()).await?;
        self.keeper.money_caught_up().await?;
        for day in open_from.until(last.next()) {
            let projections = self.keeper.projections();
            let close = projections.vouch(self.gather(&projections, day).await)??;
            match self.keeper.cage.execute(actor, &Command::CloseDay { close }).await? {
                Ok(_) | Err(Rejection::AlreadyDone) => {}
                Err(rejection) => {
                    return Err(refused(format!("{day} cannot be closed: {rejection}.")));
                }
            }
        }
        Ok(())
    }

    fn ending(
        projections: &Projections,
        log: &LogName,
        day: Day,
    ) -> Result<(Figures, boxman_proto::cache::figures::End), Status> {
        let figures = projections.day_end(log.as_str(), day).unwrap_or_default();
        let end = figures.end.clone().filter(|end| end.next_day > day.get());
        Ok((
            figures,
            end.ok_or_else(|| {
                Status::data_loss(format!("the books lack the end of {day} in {log}"))
            })?,
        ))
    }

    async fn gather(&self, projections: &Projections, day: Day) -> Result<DayClose, Status> {
        let counts = self.keeper.cage.read(|cage, _| cage.counts.clone()).await?;
        let firsts: Vec<_> = {
            let books = self.keeper.books.borrow();
            let ended = books.figures().filter(|(_, figures)| figures.day > day.get());
            ended.map(|(table, _)| (table.clone(), books.tables[table].first_day)).collect()
        };
        let mut tables = Vec::new();
        for (table, first_day) in firsts {
            let is_known = counts.get(&table).is_some_and(|counts| counts.first_close.is_some());
            let first = Day::new(first_day).filter(|_| !is_known).unwrap_or(day);
            for day in first.until(day.next()) {
                let (figures, end) = Self::ending(projections, &table, day)?;
                tables.push(TableEnd {
                    table: table.clone(),
                    day,
                    at: read("at", end.at)?,
                    standing: standing(&figures),
                });
            }
        }
        let (figures, end) = Self::ending(projections, &LogName::accounting(), day)?;
        let next_day = Day::new(end.next_day).unwrap_or(Day::LAST);
        let cage = Ending { at: read("at", end.at)?, next_day, balances: balances(&figures) };
        Ok(DayClose { day, cage, settings: self.keeper.registry.settings(), tables })
    }
}

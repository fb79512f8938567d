//! Two people's word on the date, when the ledger does not believe the clock or believed a wrong one.

use boxman_engine::{
    Day, LogName,
    floor::{Change, Command, Permission, Rejection},
};
use boxman_proto::{Wire, v1};

use crate::{Result, StaffService, actor, logins::Held};

/// People only vouch for the host's clock. They cannot give the floor a date of their own.
pub(crate) fn check(floor: &Held<'_>, change: &Change) -> Result<(), Rejection> {
    let &Change::Date { day, turns_back } = change else { return Ok(()) };
    let today = floor.day_of(floor.clock().host());
    if !turns_back && floor.clock().doubted.is_none() {
        Err(Rejection::Unusable("the date is not in doubt, so there is nothing to confirm".into()))
    } else if day != today {
        Err(Rejection::Unusable(format!(
            "by the floor's clock it is gaming day {today}, not {day}; set the clock right if it is wrong, and propose the date again"
        )))
    } else {
        Ok(())
    }
}

impl StaffService {
    pub(crate) fn date(&self, floor: &Held<'_>) -> v1::FloorDate {
        let doubted = floor.clock().doubted.map(|host| floor.day_of(host));
        let mut asked = self.date_asked.lock();
        asked.take_if(|(by, day)| {
            Some(*day) != doubted || floor.allow(by, Permission::Propose).is_err()
        });
        let asked_by = asked.as_ref().map(|(by, _)| by.to_wire());
        v1::FloorDate { clock: Some(floor.clock().into()), asked_by }
    }

    /// Version 1 has no entry for this, so each person's word is a step of the clock under their
    /// own login. The first waits only in memory, since a restart may bring another clock.
    pub(crate) fn confirm(
        &self,
        floor: &mut Held<'_>,
        by: LogName,
        day: Day,
    ) -> Result<v1::FloorDate, Rejection> {
        floor.allow(&by, Permission::Propose)?;
        if floor.version.has_date_proposals() {
            return Err(Rejection::Unusable("on this floor the date takes a proposal".into()));
        }
        check(floor, &Change::Date { day, turns_back: false })?;
        match self.date(floor).asked_by {
            None => {
                let (from, to) = (floor.now(), floor.clock().host());
                floor.execute(&actor(&by), &Command::StepClock { from, to })?;
                *self.date_asked.lock() = Some((by, day));
            }
            Some(first) if first == by.as_str() => {}
            Some(_) => {
                floor.allow(&by, Permission::Approve)?;
                floor.believe_clock(&actor(&by));
            }
        }
        Ok(self.date(floor))
    }
}

//! Keeps a table tilted for as long as its dome is.
//!
//! No throw depends on this, since a tilted dome refuses to pop. It stops the betting too.

use std::time::Duration;

use boxman_engine::{
    dome::Dome,
    table::{Command, Table},
};
use boxman_ledger::{LedgerError, Log, Transaction};
use boxman_proto::{Wire, v1, v1::dice_client::DiceClient};
use tokio::time::{Instant, timeout};
use tonic::transport::Channel;

use crate::dome::Pending;

/// For a dome that has a door, or is tilted.
const OFTEN: Duration = Duration::from_millis(250);
/// For software dice, which only their own throws can tilt.
const SELDOM: Duration = Duration::from_secs(2);

/// Starts the reason of a tilt that is the dome's, so that no other is ever lifted here.
const MARK: &str = "the dome has tilted: ";

pub(super) struct Lookout {
    pub due: Instant,
}

impl Lookout {
    pub fn new() -> Self {
        Self { due: Instant::now() }
    }

    /// Gives the table's closed round if its outcome is ready: a tilt holds up no settlement.
    pub async fn look_if_due(
        &mut self,
        log: &Log<Table>,
        dice: &Channel,
    ) -> Result<Option<Pending>, LedgerError> {
        if Instant::now() < self.due {
            return Ok(None);
        }
        let request =
            log.read(|table, _| v1::GetDomeRequest { dome: table.dome.to_wire() }).await?;
        let answer = timeout(SELDOM, DiceClient::new(dice.clone()).get_dome(request)).await;
        let dome = answer.ok().and_then(|answer| Dome::from_wire(answer.ok()?.into_inner()).ok());
        let is_lively = |dome: &Dome| dome.sensors.is_some() || !dome.tilts.is_empty();
        self.due =
            Instant::now() + if dome.as_ref().is_some_and(is_lively) { OFTEN } else { SELDOM };
        // A dice service that does not answer is reported when its dice are next wanted.
        let Some(dome) = dome else { return Ok(None) };
        log.write(|table| {
            mirror(table, dome.tilt().as_deref());
            let is_ours = table.tilt.as_ref().is_some_and(|reason| reason.starts_with(MARK));
            Pending::of(log.name(), table).filter(|it| is_ours && dome.ended(&it.close).is_some())
        })
        .await
    }

    /// For a pop that the dome has refused.
    pub async fn tilt(&mut self, log: &Log<Table>, why: &str) -> Result<(), LedgerError> {
        self.due = Instant::now() + OFTEN;
        log.write(|table| mirror(table, Some(why))).await
    }
}

fn mirror(table: &mut Transaction<'_, Table>, domes: Option<&str>) {
    let command = match (domes, &table.tilt) {
        (Some(why), None) => Command::Tilt { reason: format!("{MARK}{why:.200}") },
        (None, Some(reason)) if reason.starts_with(MARK) => Command::ClearTilt,
        _ => return,
    };
    if let Err(rejection) = table.execute("dice", &command) {
        tracing::error!("the table of {} would not take {command:?}: {rejection}", table.dome);
    }
}

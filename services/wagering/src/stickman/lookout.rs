//! Keeps a table tilted for as long as its dome is.
//!
//! No throw depends on this, since a tilted dome refuses to pop. It stops the betting too.

use boxman_engine::{
    dome::Dome,
    table::{Command, Table},
};
use boxman_ledger::{LedgerError, Log, Transaction};
use boxman_proto::{Wire, v1, v1::dice_client::DiceClient};
use tokio::{
    sync::watch,
    time::{Instant, timeout},
};
use tonic::transport::Channel;

use crate::{
    dice_watch::{News, PATIENCE, PERIOD},
    dome::Pending,
};

/// Starts the reason of a tilt that is the dome's, so that no other is ever lifted here.
const MARK: &str = "the dome has tilted: ";

pub(super) struct Lookout {
    pub news: watch::Receiver<News>,
    /// Set for as long as the dome, or the table on its account, is tilted.
    pub due: Option<Instant>,
}

impl Lookout {
    pub fn heed(&mut self, table: &Table) {
        let is_listed =
            self.news.borrow_and_update().tilted.iter().any(|it| it == table.dome.as_str());
        let is_in_doubt = is_listed || is_for_its_dome(table);
        self.due = is_in_doubt.then(|| self.due.unwrap_or_else(Instant::now));
    }

    /// Gives the table's closed round if its outcome is ready: a tilt holds up no settlement.
    pub async fn look_if_due(
        &mut self,
        log: &Log<Table>,
        dice: &Channel,
    ) -> Result<Option<Pending>, LedgerError> {
        if self.due.is_none_or(|due| Instant::now() < due) {
            return Ok(None);
        }
        let request =
            log.read(|table, _| v1::GetDomeRequest { dome: table.dome.to_wire() }).await?;
        let answer = timeout(PATIENCE, DiceClient::new(dice.clone()).get_dome(request)).await;
        let dome = answer.ok().and_then(|answer| Dome::from_wire(answer.ok()?.into_inner()).ok());
        self.due = Some(Instant::now() + PERIOD);
        let Some(dome) = dome else { return Ok(None) };
        log.write(|table| {
            mirror(table, dome.tilt().as_deref());
            let is_ours = is_for_its_dome(table);
            Pending::of(log.name(), table).filter(|it| is_ours && dome.ended(&it.close).is_some())
        })
        .await
    }

    /// For a pop that the dome has refused.
    pub async fn tilt(&mut self, log: &Log<Table>, why: &str) -> Result<(), LedgerError> {
        self.due = Some(Instant::now() + PERIOD);
        log.write(|table| mirror(table, Some(why))).await
    }
}

fn is_for_its_dome(table: &Table) -> bool {
    table.tilt.as_ref().is_some_and(|reason| reason.starts_with(MARK))
}

fn mirror(table: &mut Transaction<'_, Table>, domes: Option<&str>) {
    let command = match (domes, &table.tilt) {
        (Some(why), None) => Command::Tilt { reason: format!("{MARK}{why:.200}") },
        (None, _) if is_for_its_dome(table) => Command::ClearTilt,
        _ => return,
    };
    if let Err(rejection) = table.execute("dice", &command) {
        tracing::error!("the table of {} would not take {command:?}: {rejection}", table.dome);
    }
}

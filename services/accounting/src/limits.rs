//! Tells a seat when a new gaming day has loosened the limits of the account that is playing there.

use boxman_engine::{
    Account, Cents,
    cage::{Cage, Command, Task},
};
use boxman_ledger::{LedgerError, leaf_hash};
use boxman_proto::v1;

use crate::AccountingService;

impl AccountingService {
    /// Setting a limit to what it is already changes nothing, and sends the table the day's limits.
    pub(crate) async fn refresh_limits(&self) -> Result<(), LedgerError> {
        let restricted: Vec<_> = {
            let books = self.keeper.books.borrow();
            let seated = books.open_sessions().filter(|(_, open)| !open.has_left);
            let patrons = seated.filter_map(|(_, open)| open.patron);
            patrons.filter(|patron| patron.is_excluded || patron.loss_limit.is_some()).collect()
        };
        if restricted.is_empty() {
            return Ok(());
        }
        let refreshed = self.keeper.cage.write(|cage| {
            for patron in restricted {
                let Some(task) = refresh(cage, patron) else { continue };
                let key = format!("limits/{}/{}", patron.account, cage.day);
                let request = leaf_hash(key.as_bytes())
                    .0
                    .first_chunk()
                    .copied()
                    .map_or(0, u64::from_le_bytes);
                // It is rejected if the news is on its way already.
                let _ = cage.execute(
                    "accounting",
                    &Command::Serve { request, task, pin: None, now: cage.now() },
                );
            }
        });
        refreshed.await
    }
}

/// `None` unless the table is stricter than the cage.
fn refresh(cage: &Cage, told: v1::Patron) -> Option<Task> {
    let account = Account(told.account);
    let limits = cage.accounts.get(&account)?.limits;
    let today = limits.loss_today.map(Cents::get);
    let is_raised = told.loss_limit.is_some_and(|told| today.is_none_or(|today| today > told));
    let is_stale = is_raised || (told.is_excluded && !cage.is_excluded(limits));
    is_stale.then_some(Task::LimitLoss { account, limit: limits.loss_from_tomorrow })
}

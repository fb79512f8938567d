//! Tells a seat when a new gaming day has loosened the limits of the account that is playing there.

use boxman_engine::{
    Account, Cents,
    cage::{Cage, Command, Task},
};
use boxman_ledger::{LedgerError, Transaction, leaf_hash};
use boxman_proto::v1;

use crate::{AccountingService, date::is_still_excluded};

impl AccountingService {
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
                let account = Account(patron.account);
                if is_stricter(cage, patron) && !is_still_excluded(cage, account) {
                    tell_seat(cage, account, &format!("limits/{account}/{}", cage.day));
                }
            }
        });
        refreshed.await
    }
}

/// Setting a limit to what it is already changes nothing, and sends the table the day's limits.
/// It is done once for each `key`.
pub(crate) fn tell_seat(cage: &mut Transaction<'_, Cage>, account: Account, key: &str) {
    let Some(holding) = cage.accounts.get(&account) else { return };
    let task = Task::LimitLoss { account, limit: holding.limits.loss_from_tomorrow };
    let request = leaf_hash(key.as_bytes()).0.first_chunk().copied().map_or(0, u64::from_le_bytes);
    // It is rejected if the news is on its way already.
    let _ =
        cage.execute("accounting", &Command::Serve { request, task, pin: None, now: cage.now() });
}

/// Whether the table is stricter than the cage.
fn is_stricter(cage: &Cage, told: v1::Patron) -> bool {
    let Some(holding) = cage.accounts.get(&Account(told.account)) else { return false };
    let today = holding.limits.loss_today.map(Cents::get);
    let is_raised = told.loss_limit.is_some_and(|told| today.is_none_or(|today| today > told));
    is_raised || (told.is_excluded && !cage.is_excluded(holding.limits))
}

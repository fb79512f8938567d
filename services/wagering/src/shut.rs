//! The tilt of a table that accounting disputes. No money leaves it, and only accounting lifts it.

use boxman_engine::table::{Command, Table};
use boxman_ledger::Transaction;
use tonic::Status;

const MARK: &str = "accounting has shut this table: ";

pub(crate) fn is_shut(table: &Table) -> bool {
    table.tilt.as_ref().is_some_and(|reason| reason.starts_with(MARK))
}

pub(crate) fn check_not_shut(table: &Table) -> Result<(), Status> {
    match is_shut(table) {
        true => Err(Status::failed_precondition(
            "Accounting has shut this table, and only accounting can open it again.",
        )),
        false => Ok(()),
    }
}

/// It takes the place of any other tilt, whose cause will tilt the table again if it lasts.
pub(crate) fn set_shut(table: &mut Transaction<'_, Table>, reason: Option<String>) {
    if is_shut(table) == reason.is_some() {
        return;
    }
    // The only rejection is that there is no tilt.
    let _ = table.execute("accounting", &Command::ClearTilt);
    if let Some(why) = reason {
        let _ = table.execute("accounting", &Command::Tilt { reason: format!("{MARK}{why:.200}") });
    }
}

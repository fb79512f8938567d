//! The service's own entries in a dome's log, and a word to the operator about the grave ones.

use boxman_engine::{
    LogName,
    dome::{Command, Dome, Event},
};
use boxman_ledger::Transaction;

/// `None` if the machine had no use for the command, and so recorded nothing.
pub(crate) fn record(
    name: &LogName,
    dome: &mut Transaction<'_, Dome>,
    command: &Command,
) -> Option<()> {
    for event in dome.execute("dice", command).ok()? {
        match event {
            Event::Warned { subject } => tracing::warn!("{name}: bias warning on {subject}"),
            Event::Tilted { tilt } => tracing::error!("{name} has tilted: {tilt}"),
            _ => {}
        }
    }
    Some(())
}

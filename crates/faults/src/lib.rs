//! Keeps a fault where it began, and shows it: in the log, on `/ready` and in a metric.

mod list;
mod panics;
mod supervise;

pub use list::{Fault, Kind, current, serve_metrics};
pub use panics::{Panic, TRIPWIRE, catch, caught, trip};
pub use supervise::{Task, count_failure, on_thread};

//! Scripts: lines of play with the dice given, and what should come of them.

mod cabinet;
mod parse;
mod recorded;
mod run;
mod transcript;

pub use parse::Script;
pub use recorded::Recorded;
pub use run::run;
pub use transcript::Format;

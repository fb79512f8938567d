//! Names that release 1 had, which keep working.

use super::{Gap, KeptLog};
use crate::LogName;

#[deprecated(note = "use `KeptLog`")]
pub type Stump = KeptLog;

impl Gap {
    #[deprecated(note = "use `kept_log`")]
    pub fn stump(&self, log: &LogName) -> Option<&KeptLog> {
        self.kept_log(log)
    }
}

//! A floor's move to a newer version. Its own log goes first, and the others follow.

use std::fmt;

use super::{Floor, Rejection};
use crate::{LogName, Machine, Moment, Version};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Upgrade {
    pub to: Version,
    pub at: Moment,
    /// A demo floor needs nobody.
    pub by: Option<Approvers>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Approvers {
    pub asked_by: LogName,
    pub approved_by: LogName,
}

impl fmt::Display for Upgrade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.by {
            Some(Approvers { asked_by, approved_by }) => write!(f, "{asked_by} and {approved_by}")?,
            None => f.write_str("The installer")?,
        }
        write!(f, " upgraded the floor to version {}", self.to)
    }
}

impl Floor {
    /// The floor as the state entry that records this upgrade has it.
    pub fn upgraded(&self, upgrade: Upgrade, is_live: bool) -> Result<Self, Rejection> {
        let unusable = |why: String| Err(Rejection::Unusable(why));
        match &upgrade.by {
            _ if upgrade.to <= self.version => {
                return unusable(format!("the floor is at version {} already", self.version));
            }
            Some(by) => self.allow_pair(&by.asked_by, &by.approved_by)?,
            None if is_live => {
                return unusable("it takes two people to upgrade a live floor".into());
            }
            None => {}
        }
        let mut floor = self.clone();
        floor.adopt(upgrade.to, is_live);
        floor.upgrades.push(upgrade);
        Ok(floor)
    }
}

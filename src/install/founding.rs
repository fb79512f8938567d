//! The `[floor]` section of a configuration.

use anyhow::{Context, Result};
use boxman_engine::{
    Hash, LogName,
    floor::{self, GamingDay},
};
use serde::Deserialize;

/// What the floor role founds a floor with.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", default)]
pub struct FloorSettings {
    /// Cabinets 1 to this are added if they are missing.
    pub cabinets: usize,
    /// Their games, by turns.
    pub rules: Vec<String>,
    pub time_zone: String,
    pub starting_hour: u8,
    /// They are invited if the floor has never had a login.
    #[serde(rename = "login")]
    pub logins: Vec<FirstLogin>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct FirstLogin {
    pub name: String,
    pub role: String,
    pub link_hash: String,
}

impl Default for FloorSettings {
    fn default() -> Self {
        Self {
            cabinets: 0,
            rules: vec!["bubble".into()],
            time_zone: "UTC".into(),
            starting_hour: 6,
            logins: Vec::new(),
        }
    }
}

impl FloorSettings {
    pub fn gaming_day(&self) -> GamingDay {
        GamingDay { time_zone: self.time_zone.clone(), starting_hour: self.starting_hour }
    }

    pub fn first_logins(&self) -> Result<Vec<(LogName, floor::Role, Hash)>> {
        self.logins.iter().map(FirstLogin::read).collect::<Result<_>>().context("floor.login")
    }
}

impl FirstLogin {
    pub(super) fn read(&self) -> Result<(LogName, floor::Role, Hash)> {
        let (Self { name, role, link_hash }, mut link) = (self, Hash::default());
        hex::decode_to_slice(link_hash, &mut link.0).context("link-hash")?;
        let known = floor::Role::ALL.into_iter().find(|known| known.to_string() == *role);
        let role = known.with_context(|| format!("{role:?} is not a role of the staff"))?;
        Ok((name.parse()?, role, link))
    }
}

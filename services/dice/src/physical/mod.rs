//! Physical domes: which there are, and how to reach them.

mod link;
mod task;

use std::{path::PathBuf, sync::Arc, time::Duration};

use async_trait::async_trait;
use boxman_engine::{Dice, LogName, Round, dome::Source};
use boxman_port::{Route, Wiring};
use serde::Deserialize;
pub(crate) use task::run_dome;

use crate::{Driver, DriverError, Software, protocol::Key};

const WIRING: Wiring =
    Wiring { baud: 115_200, has_seven_bits: false, has_even_parity: false, has_xon_xoff: false };

/// One physical dome in a floor's configuration. It has either `serial` or `tcp`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct DomeSettings {
    /// The dome's log, such as `dome-1`.
    pub name: String,
    pub serial: Option<PathBuf>,
    /// 115,200 if not given.
    pub baud: Option<u32>,
    /// A host and port.
    pub tcp: Option<String>,
    /// Holds the secret that this dome shares, as 64 hexadecimal digits.
    pub key_file: PathBuf,
    /// How long the dome may go unheard before it tilts; 5 if not given.
    pub silence_seconds: Option<u16>,
    /// How long one throw may take before it tilts; 30 if not given.
    pub throw_seconds: Option<u16>,
}

/// Settings that have been checked, with their key.
#[derive(Clone)]
pub struct PhysicalDome {
    name: LogName,
    route: Route,
    key: Key,
    most_silence: Duration,
    longest_throw: Duration,
}

impl PhysicalDome {
    fn new(settings: &DomeSettings) -> Result<Self, String> {
        let route =
            Route::new(settings.serial.as_deref(), settings.baud, settings.tcp.as_deref(), WIRING)?;
        let seconds = |setting: &str, given: Option<u16>, usual| match given.unwrap_or(usual) {
            0 => Err(format!("`{setting}` must be at least 1")),
            seconds => Ok(Duration::from_secs(seconds.into())),
        };
        Ok(Self {
            name: settings.name.parse::<LogName>().map_err(|error| error.0)?,
            route,
            key: Key::read(&settings.key_file).map_err(|error| error.0)?,
            most_silence: seconds("silence-seconds", settings.silence_seconds, 5)?,
            longest_throw: seconds("throw-seconds", settings.throw_seconds, 30)?,
        })
    }

    pub(crate) fn name(&self) -> &LogName {
        &self.name
    }

    /// With a shared key, two crossed cables would settle each table by the other's dice.
    fn shares(&self, other: &Self) -> Option<&'static str> {
        let same = [self.name == other.name, self.route == other.route, self.key == other.key];
        same.into_iter().zip(["name", "port", "key"]).find_map(|(same, what)| same.then_some(what))
    }
}

/// A floor's dice: these domes, and software for any other. No port is opened yet.
pub fn driver(settings: &[DomeSettings]) -> Result<Arc<dyn Driver>, DriverError> {
    let mut domes = Vec::<PhysicalDome>::new();
    for settings in settings {
        let problem = |why| DriverError(format!("dome {:?}: {why}", settings.name));
        let dome = PhysicalDome::new(settings).map_err(problem)?;
        if let Some((what, other)) = domes.iter().find_map(|it| Some((dome.shares(it)?, &it.name)))
        {
            return Err(problem(format!("it has the same {what} as {other}; each needs its own")));
        }
        domes.push(dome);
    }
    Ok(Arc::new(Mixed(domes)))
}

struct Mixed(Vec<PhysicalDome>);

#[async_trait]
impl Driver for Mixed {
    fn source(&self) -> Source {
        Software.source()
    }

    async fn pop(&self, dome: &LogName, round: Round) -> Result<Dice, DriverError> {
        Software.pop(dome, round).await
    }

    fn physical(&self) -> &[PhysicalDome] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_setting_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let key_file = |name: &str, text: &str| {
            std::fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name)
        };
        let first = DomeSettings {
            name: "dome-1".into(),
            tcp: Some("127.0.0.1:4001".into()),
            key_file: key_file("first", &"ab".repeat(32)),
            ..Default::default()
        };
        let second = DomeSettings {
            name: "dome-2".into(),
            tcp: Some("127.0.0.1:4002".into()),
            key_file: key_file("second", &format!("{}\r\n", "CD".repeat(32))),
            ..Default::default()
        };
        assert_eq!(driver(&[first.clone(), second.clone()]).unwrap().physical().len(), 2);

        let (it, wide) = (|| second.clone(), format!("\u{feff}{}\r\0\n\0", "a\0b\0".repeat(32)));
        for (wrong, message) in [
            (DomeSettings { name: first.name.clone(), ..it() }, "same name as dome-1"),
            (DomeSettings { tcp: first.tcp.clone(), ..it() }, "same port as dome-1"),
            (DomeSettings { key_file: first.key_file.clone(), ..it() }, "same key as dome-1"),
            (DomeSettings { key_file: key_file("wide", &wide), ..it() }, "same key as dome-1"),
            (DomeSettings { key_file: key_file("short", "abcd"), ..it() }, "64 hexadecimal"),
            (DomeSettings { name: "Dome 2".into(), ..it() }, "is not a name"),
            (DomeSettings { tcp: None, ..it() }, "either `serial` or `tcp`"),
            (DomeSettings { serial: Some("port".into()), ..it() }, "either `serial` or `tcp`"),
            (DomeSettings { tcp: Some("127.0.0.1".into()), ..it() }, "not HOST:PORT"),
            (DomeSettings { baud: Some(9600), ..it() }, "goes with `serial`"),
            (DomeSettings { silence_seconds: Some(0), ..it() }, "at least 1"),
        ] {
            let error = driver(&[first.clone(), wrong]).err().unwrap();
            assert!(error.0.contains(message), "{error}");
        }
    }
}

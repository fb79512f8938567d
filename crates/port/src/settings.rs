//! A validator or a printer in a configuration file.

use std::path::{Path, PathBuf};

use boxman_devices::{PrinterProtocol, Spooler, ValidatorProtocol};
use serde::Deserialize;

use crate::Route;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ValidatorSettings {
    pub protocol: ValidatorProtocol,
    #[serde(alias = "port")]
    pub serial: Option<PathBuf>,
    pub baud: Option<u32>,
    pub tcp: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PrinterSettings {
    pub protocol: PrinterProtocol,
    #[serde(alias = "port")]
    pub serial: Option<PathBuf>,
    pub baud: Option<u32>,
    pub tcp: Option<String>,
    /// TCL's cash-out ticket.
    pub template: Option<String>,
}

impl ValidatorSettings {
    pub fn route(&self) -> Result<Route, String> {
        Route::new(self.serial.as_deref(), self.baud, self.tcp.as_deref(), self.protocol.wiring())
    }
}

impl PrinterSettings {
    pub fn route(&self) -> Result<Route, String> {
        match (self.template.as_deref().map(str::as_bytes), self.protocol) {
            (None, _) | (Some([b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z']), PrinterProtocol::Tcl) => {
            }
            (_, PrinterProtocol::Tcl) => return Err("`template` is one digit or letter".into()),
            _ => return Err("only TCL has a `template`".into()),
        }
        Route::new(self.serial.as_deref(), self.baud, self.tcp.as_deref(), self.protocol.wiring())
    }

    pub fn spooler(&self) -> Spooler {
        Spooler::new(self.protocol.start(self.template.as_ref().and_then(|it| it.chars().next())))
    }

    /// With its path taken from this folder.
    pub fn within(&self, folder: &Path) -> Self {
        Self { serial: self.serial.as_ref().map(|path| folder.join(path)), ..self.clone() }
    }
}

//! The `link.toml` in the bundle of a seat's devices.

use std::str::FromStr;

use boxman_devices::{PrinterProtocol, ValidatorProtocol};
use serde::de::{DeserializeOwned, value::StrDeserializer};

pub const LINK_FILE: &str = "link.toml";

/// A device as it is typed: `PROTOCOL=PORT`.
#[derive(Debug, Clone)]
pub struct Plugged<P> {
    _protocol: P,
    name: String,
    port: String,
}

impl<P: DeserializeOwned> FromStr for Plugged<P> {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let is_port = |port: &str| {
            port.starts_with('/') && !port.contains('\'') && !port.contains(char::is_control)
        };
        let parts = typed.split_once('=').filter(|(_, port)| is_port(port));
        let (name, port) = parts.ok_or("write a protocol, = and the port's whole path")?;
        let protocol = P::deserialize(StrDeserializer::<serde::de::value::Error>::new(name));
        Ok(Self {
            _protocol: protocol.map_err(|why| why.to_string())?,
            name: name.into(),
            port: port.into(),
        })
    }
}

#[derive(Debug, Clone, Default)]
pub struct LinkFile {
    pub validator: Option<Plugged<ValidatorProtocol>>,
    pub printer: Option<Plugged<PrinterProtocol>>,
}

impl LinkFile {
    /// With neither device named, it has both, on ports that are to be filled in.
    pub fn text(&self) -> String {
        let validator = self.validator.as_ref().map(|it| [it.name.as_str(), &it.port]);
        let printer = self.printer.as_ref().map(|it| [it.name.as_str(), &it.port]);
        let devices = match [validator, printer] {
            [None, None] => [
                Some(["ebds", "/dev/serial/by-id/THE-VALIDATORS-PORT"]),
                Some(["tcl", "/dev/serial/by-id/THE-PRINTERS-PORT"]),
            ],
            named => named,
        };
        let mut text = String::from(
            "# For `boxman link`. Boxman's docs/peripherals.md explains every key.\n[[seat]]\nbundle = \".\"\n",
        );
        let tables = [("validator", "ebds or id-003"), ("printer", "tcl or esc-pos")];
        for ((table, choices), device) in tables.into_iter().zip(devices) {
            let Some([protocol, port]) = device else { continue };
            text += &format!(
                "\n[seat.{table}]\nprotocol = \"{protocol}\" # {choices}\nserial = '{port}'\n"
            );
        }
        text
    }
}

//! A link's configuration file.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use boxman_port::{PrinterSettings, Route, ValidatorSettings};
use boxman_sas::{Framing, Validation};
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The folder for what it has to remember. That includes tickets' numbers.
    #[serde(default = "usual_data")]
    pub data: PathBuf,
    /// Logs each SAS message, decoded, with tickets' numbers masked.
    #[serde(default)]
    pub log_frames: bool,
    #[serde(rename = "seat")]
    pub seats: Vec<SeatSettings>,
}

fn usual_data() -> PathBuf {
    "link-data".into()
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SeatSettings {
    /// The folder that `boxman seat enrol --bills` made. Its certificate says which seat this is.
    pub bundle: Option<PathBuf>,
    /// Or a demo's terminal, with a table and a seat there.
    pub demo: Option<SocketAddr>,
    pub table: Option<String>,
    pub seat: Option<u8>,
    pub sas: Option<SasSettings>,
    pub validator: Option<ValidatorSettings>,
    pub printer: Option<PrinterSettings>,
}

/// Seats that name the same `port`, `pty` or `listen` share that line.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SasSettings {
    pub port: Option<PathBuf>,
    /// Where to put a link to a new pty, for a host on this machine.
    pub pty: Option<PathBuf>,
    pub listen: Option<SocketAddr>,
    pub framing: Option<Framing>,
    pub address: u8,
    pub validation: Validation,
    /// The most dollars that one transfer may bring in. The game's credit limit holds too.
    pub transfer_limit: Option<u32>,
    pub chirp: Option<bool>,
    pub repeat_handpays: bool,
}

impl Default for SasSettings {
    fn default() -> Self {
        let (port, pty, listen, framing, validation, transfer_limit, chirp) = Default::default();
        let (address, repeat_handpays) = (1, true);
        Self {
            port,
            pty,
            listen,
            framing,
            address,
            validation,
            transfer_limit,
            chirp,
            repeat_handpays,
        }
    }
}

/// A key, and what is wrong with its value.
type Fault = (String, String);

fn require(is_right: bool, key: &str, why: &'static str) -> Result<(), Fault> {
    if is_right { Ok(()) } else { Err((key.into(), why.into())) }
}

impl Settings {
    pub fn check(&self) -> Result<(), Fault> {
        require(!self.seats.is_empty(), "seat", "name at least one")?;
        self.seats.iter().enumerate().try_for_each(|(place, seat)| {
            let within = |(key, why): Fault| (format!("seat.{place}{key}"), why);
            seat.check(&self.seats[..place]).map_err(within)
        })
    }

    /// Paths are relative to the file's own folder.
    pub fn locate(&mut self, folder: &Path) {
        let seats = self.seats.iter_mut().flat_map(|seat| {
            let line = seat.sas.iter_mut().flat_map(|sas| sas.port.iter_mut().chain(&mut sas.pty));
            let validator = seat.validator.iter_mut().flat_map(|it| &mut it.serial);
            let printer = seat.printer.iter_mut().flat_map(|it| &mut it.serial);
            seat.bundle.iter_mut().chain(line).chain(validator).chain(printer)
        });
        seats.chain([&mut self.data]).for_each(|path| *path = folder.join(&path));
    }
}

impl SeatSettings {
    pub(crate) fn has_devices(&self) -> bool {
        self.validator.is_some() || self.printer.is_some()
    }

    /// Each device's key, and the way to it.
    fn routes(&self) -> impl Iterator<Item = (&'static str, Result<Route, String>)> {
        let validator = self.validator.as_ref().map(|it| (".validator", it.route()));
        validator.into_iter().chain(self.printer.as_ref().map(|it| (".printer", it.route())))
    }

    fn check(&self, earlier: &[Self]) -> Result<(), Fault> {
        let of_demo = [self.demo.is_some(), self.table.is_some(), self.seat.is_some()];
        let is_named = of_demo == [self.bundle.is_none(); 3];
        require(is_named, "", "give a bundle, or else demo, table and seat")?;
        let lines = earlier.iter().chain([self]).flat_map(|seat| seat.sas.as_ref()?.port.as_ref());
        let routes = earlier.iter().flat_map(Self::routes).flat_map(|(_, route)| route);
        let mut taken = Vec::from_iter(routes.map(|route| route.to_string()));
        taken.extend(lines.map(|port| port.display().to_string()));
        for (key, route) in self.routes() {
            let port = route.map_err(|why| (key.to_owned(), why))?.to_string();
            require(!taken.contains(&port), key, "another device has this port")?;
            taken.push(port);
        }
        let Some(sas) = &self.sas else {
            return require(
                self.has_devices(),
                "",
                "give it something to do: a validator, a printer or sas",
            );
        };
        sas.check(earlier.iter().filter_map(|seat| seat.sas.as_ref()))
    }
}

impl SasSettings {
    pub fn framing(&self) -> Framing {
        self.framing.unwrap_or(if self.port.is_some() { Framing::Serial } else { Framing::Plain })
    }

    /// On a plain line a chirp looks like an acknowledgement.
    pub(crate) fn chirps(&self) -> bool {
        self.chirp.unwrap_or(self.framing() != Framing::Plain)
    }

    /// On a wire, a late reply would run into the next poll. A socket or a pty has no such trouble.
    pub(crate) fn reply_within(&self) -> Duration {
        Duration::from_millis(if self.port.is_some() { 20 } else { 2000 })
    }

    pub(crate) fn shares_line_with(&self, other: &Self) -> bool {
        (&self.port, &self.pty, self.listen) == (&other.port, &other.pty, other.listen)
    }

    fn check<'a>(&self, earlier: impl Iterator<Item = &'a Self>) -> Result<(), Fault> {
        let lines = [self.port.is_some(), self.pty.is_some(), self.listen.is_some()];
        let has_one_line = lines.into_iter().filter(|&is_given| is_given).count() == 1;
        require(has_one_line, ".sas", "give one of port, pty and listen")?;
        let is_local = self.listen.is_none_or(|address| address.ip().is_loopback());
        require(is_local, ".sas.listen", "SAS has no password, so listen only on 127.0.0.1")?;
        let has_bit = self.framing() != Framing::Serial || self.port.is_some();
        require(has_bit, ".sas.framing", "only a port can be serial; use marked or plain")?;
        require((1..=127).contains(&self.address), ".sas.address", "give 1 to 127")?;
        let is_sum = self.transfer_limit != Some(0);
        require(is_sum, ".sas.transfer-limit", "give more than nothing")?;
        earlier.filter(|other| other.shares_line_with(self)).try_for_each(|other| {
            require(
                other.address != self.address,
                ".sas",
                "another seat has this address on this line",
            )?;
            require(other.framing() == self.framing(), ".sas", "one line has one framing")
        })
    }
}

//! A demo floor in this process, and a link at seat 1 of its table with emulated devices.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use boxman::{host::Standalone, tools::seat::SeatClient};
use boxman_engine::Version;
use boxman_proto::v1;
use tempfile::TempDir;

pub use crate::peripherals::rig::{Device, until};
use crate::{
    console::{Browser, managers},
    support::{
        Casino, TABLE,
        process::{Running, command},
        sit,
    },
};

pub fn emulate(protocol: &str, pty: &Path) -> Device {
    Device::of(
        command(&[&"device-emulator", &protocol, &"--pty", &pty, &"--step-ms", &"100"]),
        "listening",
    )
}

/// All that it logs goes into `log` beside its file.
pub fn link(config: &Path) -> Running {
    let log = File::options().create(true).append(true).open(config.with_file_name("log")).unwrap();
    Running::of(command(&[&"link", &"--config", &config]).env("BOXMAN_LOG", "trace").stderr(log))
}

/// Each device is its table's name and its protocol, and is on a pty of that name.
pub fn configure(
    folder: &Path,
    terminal: impl std::fmt::Display,
    devices: &[(&str, &str)],
) -> PathBuf {
    let mut text = format!("[[seat]]\ndemo = \"{terminal}\"\ntable = \"{TABLE}\"\nseat = 1\n");
    for (device, protocol) in devices {
        text += &format!("[seat.{device}]\nprotocol = \"{protocol}\"\nserial = \"{device}\"\n");
    }
    fs::write(folder.join("link.toml"), text).unwrap();
    folder.join("link.toml")
}

pub struct Cabinet {
    pub casino: Casino,
    pub floor: Standalone,
    pub folder: TempDir,
    pub staff: Browser,
    pub player: SeatClient,
    pub link: Option<Running>,
}

impl Cabinet {
    /// Also gives the device.
    pub async fn with(device: &str, protocol: &str) -> (Self, Device) {
        let (mut casino, folder) = (Casino::new(), TempDir::new().unwrap());
        // Nothing here needs an upgrade. The live floor's test has the newest version.
        casino.ledger.version = Version::FIRST;
        let floor = casino.open().await;
        let emulator = emulate(protocol, &folder.path().join(device));
        configure(folder.path(), floor.addresses.terminal, &[(device, protocol)]);
        let (player, [staff, _]) = (sit(&floor, TABLE, 1, 0).await, managers(&floor).await);
        let mut cabinet = Self { casino, floor, folder, staff, player, link: None };
        cabinet.restart();
        (cabinet, emulator)
    }

    /// Kills the link, if it is running.
    pub fn restart(&mut self) {
        self.link = None;
        self.link = Some(link(&self.folder.path().join("link.toml")));
    }

    pub async fn station(&self) -> v1::Station {
        let request = v1::GetTableRequest { table: TABLE.into(), session: None };
        self.floor
            .wagering
            .clone()
            .get_table(request)
            .await
            .unwrap()
            .into_inner()
            .stations
            .remove(0)
    }

    pub async fn meters(&self, dollars: i64) {
        until("the meter", async || (self.station().await.in_box == dollars * 100).then_some(()))
            .await;
    }

    /// Waits for the table's page in the console to have these words, and gives all its text.
    pub async fn shows(&self, words: &str) -> String {
        let text = async || self.staff.get("/tables/table-1").await.text();
        until(words, async || Some(text().await).filter(|text| text.contains(words))).await
    }

    /// A fault that is on its way to the table tilts the seat once more.
    pub async fn clear(&self) {
        until("the tilt to stay cleared", async || {
            self.staff.post("/tables/table-1/clear-seat", &[("seat", "1")]).await;
            tokio::time::sleep(std::time::Duration::from_millis(1300)).await;
            self.station().await.tilt.is_none().then_some(())
        })
        .await;
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub async fn audit(mut self) {
        self.link = None;
        self.casino.close(self.floor).await;
    }
}

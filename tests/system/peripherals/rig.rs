//! A demo floor and the emulator at seat 1 of its table, and a player there.

use std::{
    ffi::OsStr,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc,
    time::Duration,
};

use boxman_proto::v1::{
    self, attend_request::Deed, table_command, terminal_client::TerminalClient,
    wagering_client::WageringClient,
};
use rustix::process::Signal;
use tempfile::TempDir;
use tonic::{Status, transport::Channel};

pub use crate::support::until;
use crate::support::{
    TABLE,
    process::{Running, boxman, command, quiet_demo},
};

const PATIENCE: Duration = Duration::from_secs(60);

/// It is killed when dropped.
pub struct Device {
    child: Child,
    lines: mpsc::Receiver<String>,
}

impl Device {
    pub fn start(options: &[&dyn AsRef<OsStr>]) -> Self {
        let mut emulator = command(&[&"peripheral-emulator"]);
        emulator.args(options);
        Self::of(emulator, "online")
    }

    /// Any program that takes an order a line, once it has said that it is ready.
    pub fn of(mut program: Command, ready: &str) -> Self {
        let mut child = program.stderr(Stdio::inherit()).spawn().unwrap();
        let (out, (sender, lines)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            out.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let mut device = Self { child, lines };
        device.says(ready);
        device
    }

    pub fn order(&mut self, order: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{order}").unwrap();
    }

    /// Reads on to a line that starts so, and gives it.
    pub fn says(&mut self, start: &str) -> String {
        let mut heard = Vec::new();
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            if line.starts_with(start) {
                return line;
            }
            heard.push(line);
        }
        panic!("the emulator never said {start:?}, only {heard:?}");
    }

    /// The same, among what it has said by now.
    pub fn has_said(&mut self, start: &str) -> bool {
        self.lines.try_iter().any(|line| line.starts_with(start))
    }

    pub fn does(&mut self, orders: &[&str], start: &str) -> String {
        orders.iter().for_each(|order| self.order(order));
        self.says(start)
    }

    /// Gives whether it then ended well.
    pub fn end_input(mut self) -> bool {
        self.child.stdin = None;
        self.child.wait().unwrap().success()
    }

    pub fn sign_off(self) {
        assert!(self.end_input());
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Rig {
    floor: Option<Running>,
    pub folder: TempDir,
    pub address: String,
    pub terminal: TerminalClient<Channel>,
    pub wagering: WageringClient<Channel>,
}

fn start(folder: &TempDir, port: &str) -> (Running, String, Channel, Channel) {
    let mut floor = Running::logged(&mut quiet_demo(&folder.path().join("floor"), port));
    let address = floor.announced("terminal");
    let terminal = Channel::from_shared(format!("http://{address}")).unwrap().connect_lazy();
    let wagering = floor.connect("wagering");
    (floor, address, terminal, wagering)
}

impl Rig {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let (floor, address, terminal, wagering) = start(&folder, "0");
        let (terminal, wagering) = (TerminalClient::new(terminal), WageringClient::new(wagering));
        Self { floor: Some(floor), folder, address, terminal, wagering }
    }

    pub fn signal(&self, signal: Signal) {
        self.floor.as_ref().unwrap().signal(signal);
    }

    /// Kills the floor, does something while it is down, and starts it again at the same address.
    pub fn crash(&mut self, meanwhile: impl FnOnce()) {
        self.floor = None;
        meanwhile();
        let (floor, _, terminal, wagering) =
            start(&self.folder, self.address.split_once(':').unwrap().1);
        self.floor = Some(floor);
        (self.terminal, self.wagering) =
            (TerminalClient::new(terminal), WageringClient::new(wagering));
    }

    pub fn device(&self, seat: u32) -> Device {
        let (state, seat) =
            (self.folder.path().join(format!("seat-{seat}.json")), seat.to_string());
        Device::start(&[&"--demo", &self.address, &"--seat", &seat, &"--state", &state])
    }

    /// Gives the token.
    pub async fn sit(&self, seat: u32) -> String {
        let request = v1::SitRequest { table: TABLE.into(), seat, key: "a player's key".into() };
        let sat = self.terminal.clone().sit(request).await.unwrap().into_inner();
        assert_eq!(sat.refusal, None);
        sat.token
    }

    pub async fn look(&self, token: &str) -> v1::SeatView {
        let request = v1::LookRequest { token: token.into() };
        self.terminal.clone().look(request).await.unwrap().into_inner()
    }

    pub async fn credit(&self, token: &str) -> i64 {
        self.look(token).await.player.unwrap().credit
    }

    pub async fn cash_out(&self, token: &str) -> v1::CashOutResponse {
        let view = self.look(token).await;
        let (sequence, round) = (view.player.unwrap().next_sequence, view.table.unwrap().round);
        let request = v1::CashOutRequest { token: token.into(), sequence, round };
        self.terminal.clone().cash_out(request).await.unwrap().into_inner()
    }

    async fn stations(&self) -> Vec<v1::Station> {
        let request = v1::GetTableRequest { table: TABLE.into(), session: None };
        self.wagering.clone().get_table(request).await.unwrap().into_inner().stations
    }

    /// Each tilted seat, with its reason.
    pub async fn tilts(&self) -> Vec<String> {
        let stations = (1..).zip(self.stations().await);
        stations.filter_map(|(seat, station)| Some(format!("{seat}: {}", station.tilt?))).collect()
    }

    async fn attend(&self, deed: Deed) -> Result<(), Status> {
        let request =
            v1::AttendRequest { table: TABLE.into(), actor: "pit".into(), deed: Some(deed) };
        self.wagering.clone().attend(request).await.map(drop)
    }

    pub async fn clear(&self) -> Result<(), Status> {
        self.attend(Deed::ClearSeatTilt(table_command::ClearSeatTilt { seat: 1 })).await
    }

    pub async fn say_where(&self, number: u64, stacked: bool) {
        self.attend(Deed::EndBill(table_command::EndBill { seat: 1, number, stacked }))
            .await
            .unwrap();
    }

    /// What is really in seat 1's box, and what its meter says is.
    pub async fn box_and_meter(&self) -> (i64, i64) {
        let state = std::fs::read(self.folder.path().join("seat-1.json")).unwrap();
        let state: serde_json::Value = serde_json::from_slice(&state).unwrap();
        (state["in_box"].as_i64().unwrap(), self.stations().await[0].in_box)
    }

    pub fn audit(mut self) -> TempDir {
        assert_eq!(self.floor.take().unwrap().stop(Signal::TERM), Some(0));
        let report = boxman(&[&"audit", &self.folder.path().join("floor"), &"--json"]).json();
        assert_eq!(report["findings"], serde_json::json!([]));
        self.folder
    }
}

//! A floor whose first dome is the real emulator, in a process of its own.

use std::{
    fs,
    io::{BufRead, BufReader, Lines, Write},
    path::Path,
    process::{Child, ChildStdout, Stdio},
};

use boxman::host::{Options, Standalone};
use boxman_dice::DomeSettings;
use boxman_engine::{
    dome::{Dome, Event, Tilt},
    table::Action,
};
use boxman_proto::{Wire, v1, v1::dice_client::DiceClient};
use tempfile::TempDir;
use tonic::{Status, transport::Channel};

pub use crate::support::until;
use crate::support::*;

const DOME: &str = "dome-1";

pub fn settings(bench: &Path) -> DomeSettings {
    DomeSettings {
        name: DOME.into(),
        serial: Some(bench.join("port")),
        key_file: bench.join("key"),
        silence_seconds: Some(60),
        ..Default::default()
    }
}

pub async fn start(casino: &Casino, settings: &DomeSettings) -> Standalone {
    let driver = boxman_dice::driver(std::slice::from_ref(settings)).unwrap();
    Standalone::start(Options { driver, ..casino.options() }).await.unwrap()
}

pub struct Emulator {
    child: Child,
    out: Lines<BufReader<ChildStdout>>,
    pub settings: DomeSettings,
    /// Holds the key and the link to the pty.
    pub bench: TempDir,
    throws: Vec<String>,
}

impl Emulator {
    pub fn on_pty() -> Self {
        Self::start(false)
    }

    pub fn start(is_tcp: bool) -> Self {
        let bench = TempDir::new().unwrap();
        let mut settings = settings(bench.path());
        fs::write(&settings.key_file, "5a".repeat(32)).unwrap();
        let mut command = process::command(&[&"dome-emulator", &"--key", &settings.key_file]);
        command.args(["--throw-ms", "0", "--seed", "1"]).stderr(Stdio::inherit());
        match is_tcp {
            true => command.args(["--tcp", "127.0.0.1:0"]),
            false => command.arg("--pty").args(&settings.serial),
        };
        let mut child = command.spawn().unwrap();
        let mut out = BufReader::new(child.stdout.take().unwrap()).lines();
        let place = out.next().unwrap().unwrap().strip_prefix("listening ").unwrap().to_owned();
        if is_tcp {
            (settings.serial, settings.tcp) = (None, Some(place));
        }
        Self { child, out, settings, bench, throws: Vec::new() }
    }

    /// Returns once each has been obeyed.
    pub fn order(&mut self, orders: &[&str]) {
        for order in orders {
            writeln!(self.child.stdin.as_ref().unwrap(), "{order}").unwrap();
            while let Some(threw) = self.out.next().unwrap().unwrap().strip_prefix("threw ") {
                self.throws.push(threw[..3].to_owned());
            }
        }
    }

    /// Every throw that the dice have made, whatever the service knows of it.
    pub fn throws(&mut self) -> &[String] {
        self.order(&["fault 0"]);
        &self.throws
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        // First, so that no floor can follow the link to a pty that has passed to another test.
        let _ = fs::remove_file(self.bench.path().join("port"));
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Rig {
    pub floor: Standalone,
    pub casino: Casino,
    pub dome: Emulator,
}

impl Rig {
    pub async fn new() -> Self {
        Self::with(Emulator::on_pty()).await
    }

    /// With one player, who has $10 in the field and $90 of credit.
    pub async fn with(dome: Emulator) -> Self {
        let rig = Self::open(Casino::new(), dome).await;
        rig.until("first contact", |dome| dome.sensors.is_some()).await;
        assert_eq!(act(&mut sit(&rig.floor, TABLE, 1, 100).await, bet("field", 10)).await, None);
        rig
    }

    pub async fn open(casino: Casino, dome: Emulator) -> Self {
        Self { floor: start(&casino, &dome.settings).await, casino, dome }
    }

    pub async fn restart(self, meanwhile: impl FnOnce(&mut Emulator)) -> Self {
        let Self { floor, casino, mut dome } = self;
        casino.close(floor).await;
        meanwhile(&mut dome);
        Self::open(casino, dome).await
    }

    async fn dice(&self) -> DiceClient<Channel> {
        DiceClient::connect(format!("http://{}", self.floor.addresses.dice)).await.unwrap()
    }

    pub async fn state(&self) -> Dome {
        let state = self.dice().await.get_dome(v1::GetDomeRequest { dome: DOME.into() }).await;
        Dome::from_wire(state.unwrap().into_inner()).unwrap()
    }

    pub async fn until(&self, what: &str, is_so: impl Fn(&Dome) -> bool) {
        until(what, async || is_so(&self.state().await).then_some(())).await;
    }

    /// Closes the bets, and waits for the round to end or the table to tilt.
    pub async fn roll(&self) {
        call_roll(&self.floor).await;
    }

    /// Waits for these tilts at the dome, and for the table to have followed.
    pub async fn tilted(&self, tilts: &[Tilt]) {
        self.until(&format!("{tilts:?}"), |dome| dome.tilts == tilts).await;
        let reason = until("the table's tilt", async || view(&self.floor).await.tilt).await;
        assert!(reason.contains(&tilts[0].to_string()), "{reason}");
    }

    /// Waits for betting to be open in this round.
    pub async fn open_in(&self, round: u64) {
        let is_open = |view: v1::TableView| view.round == round && view.tilt.is_none();
        until("open betting", async || is_open(view(&self.floor).await).then_some(())).await;
    }

    pub async fn clear(&self) -> Result<(), Status> {
        let (dome, actor, reason) = (DOME.into(), "pit".into(), "looked".into());
        let request = v1::ClearDomeTiltRequest { dome, actor, reason };
        self.dice().await.clear_tilt(request).await.map(drop)
    }

    pub async fn void(&self) -> Result<(), Status> {
        let (table, actor, reason) = (TABLE.into(), "pit".into(), "no result".into());
        let request = v1::VoidRoundRequest { table, round: 1, actor, reason };
        self.floor.wagering.clone().void_round(request).await.map(drop)
    }

    /// Stops the floor and audits it.
    pub async fn finish(self) -> Finished {
        let Self { floor, casino, mut dome } = self;
        let report = casino.close(floor).await;
        let decisions = ledger::Partition::of(casino.folder.path(), DOME).decisions::<Dome>(DOME);
        let events = decisions.into_iter().flat_map(|(_, _, events)| events);
        let story: Vec<_> = events.filter_map(tell).collect();
        Finished { story: story.join(", "), throws: dome.throws().join(" "), report, casino }
    }
}

pub async fn call_roll(floor: &Standalone) {
    let round = view(floor).await.round;
    let call = v1::CallRollRequest { table: TABLE.into(), round, actor: "test".into() };
    floor.wagering.clone().call_roll(call).await.unwrap();
}

/// Whether a second player can sit down and bet.
pub async fn try_to_bet(floor: &Standalone) -> bool {
    let seat = boxman_engine::Seat::new(2).unwrap();
    let Ok(mut player) =
        boxman::tools::seat::SeatClient::sit(&floor.terminal, TABLE, seat).await.unwrap()
    else {
        return false;
    };
    let amount = boxman_engine::Cents::dollars(10);
    act(&mut player, Action::BuyIn { amount }).await.is_none()
        && act(&mut player, bet("field", 10)).await.is_none()
}

pub struct Finished {
    /// The dome's log, in short.
    pub story: String,
    /// What the emulator really threw.
    pub throws: String,
    pub report: boxman_audit::Report,
    pub casino: Casino,
}

fn tell(event: Event) -> Option<String> {
    Some(match event {
        Event::Requested { .. } | Event::Sensed { .. } => return None,
        Event::DiceChanged { serials: [1, 2] } => return None,
        Event::Landed { dice, .. } => dice.to_string(),
        Event::NoRolled { why, .. } => format!("{why:?}"),
        Event::Tilted { .. } => "TILT".into(),
        other => format!("{other:?}").split(' ').next()?.to_lowercase(),
    })
}

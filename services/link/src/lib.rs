//! The program in a cabinet. It gives each seat a line to the casino's host, and works its devices.

mod devices;
mod lines;
pub mod sas;
mod settings;

use std::{
    convert::Infallible, fs::File, io, net::SocketAddr, path::Path, sync::Arc, time::Duration,
};

use boxman_engine::{LogName, Seat};
use boxman_ledger::{Access, create_folder};
use boxman_proto::v1::terminal_client::TerminalClient;
use boxman_terminals::Terminals;
pub use devices::{Finding, check};
use futures_util::future::join_all;
pub use settings::{SasSettings, SeatSettings, Settings};
use tokio::{task::JoinSet, time::timeout};
use tonic::{Response, Status, transport::Channel};

use self::{
    devices::{Cabinet, Devices},
    lines::Socket,
    sas::{HostSide, MemoryFile},
};

/// One seat, and the way to its table.
#[derive(Clone)]
pub struct Place {
    pub terminals: Terminals,
    pub table: LogName,
    pub seat: Seat,
}

impl Place {
    /// One attempt. After a terminal has kept it waiting, the next goes to another.
    async fn call<T, Call: Future<Output = Result<Response<T>, Status>>>(
        &self,
        patience: Duration,
        call: impl FnOnce(TerminalClient<Channel>) -> Call,
    ) -> Result<T, Status> {
        let silent = |_| Err(Status::unavailable("the terminal does not answer"));
        let in_time = async |client| timeout(patience, call(client)).await.unwrap_or_else(silent);
        self.terminals.call(in_time).await.map(Response::into_inner)
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "seat {} of {}", self.seat, self.table)
    }
}

/// Why a link cannot start or go on, as a sentence.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn at(path: &Path, why: impl std::fmt::Display) -> Self {
        Self(format!("{}: {why}", path.display()))
    }
}

/// Dropping it is as a crash would be, and no less safe.
pub struct Link {
    /// Where it listens for a host, if anywhere.
    pub addresses: Vec<SocketAddr>,
    sides: Vec<HostSide>,
    cabinets: Vec<Cabinet>,
    tasks: JoinSet<Infallible>,
    _lock: File,
}

impl Link {
    /// `places` has one for each of the settings' seats.
    pub async fn start(settings: Settings, places: Vec<Place>) -> Result<Self, Error> {
        let _lock = lock(&settings.data).map_err(|why| Error::at(&settings.data, why))?;
        let (mut tasks, mut addresses, mut cabinets) = (JoinSet::new(), Vec::new(), Vec::new());
        let mut lines = Vec::<(&SasSettings, Vec<HostSide>)>::new();
        for (seat, place) in settings.seats.iter().zip(places) {
            let file = settings.data.join(format!("{}-{}-sas.json", place.table, place.seat));
            let open = |sas| HostSide::open(place.clone(), sas, Arc::new(MemoryFile(file)));
            let side = seat.sas.clone().map(open).transpose()?;
            if seat.has_devices() {
                let devices = Devices::open(seat, place, side.clone(), &settings.data)?;
                cabinets.push(devices.cabinet.clone());
                tasks.spawn(devices.run());
            } else if let Some(side) = &side {
                tasks.spawn(side.clone().stand_in_for_devices());
            }
            let Some((sas, side)) = seat.sas.as_ref().zip(side) else { continue };
            tasks.spawn(side.clone().run());
            match lines.iter_mut().find(|(other, _)| other.shares_line_with(sas)) {
                Some((_, sides)) => sides.push(side),
                None => lines.push((sas, vec![side])),
            }
        }
        let sides = lines.iter().flat_map(|(_, sides)| sides.clone()).collect();
        for (sas, sides) in lines {
            let socket = Socket::open(sas).await?;
            addresses.extend(socket.address());
            tasks.spawn(socket.serve(sides, settings.log_frames));
        }
        Ok(Self { addresses, sides, cabinets, tasks, _lock })
    }

    /// Ends once each seat would answer a host.
    pub async fn ready(&self) {
        for side in &self.sides {
            side.ready().await;
        }
    }

    /// Stops on purpose, so that its seats do not tilt for want of their devices.
    pub async fn stop(mut self) {
        self.tasks.shutdown().await;
        join_all(self.cabinets.iter().map(Cabinet::sign_off)).await;
    }

    /// A task that has panicked may have left a seat's memory half changed, so the whole link stops.
    pub async fn failure(&mut self) -> Error {
        match self.tasks.join_next().await {
            Some(Err(panic)) => Error(format!("the link has failed: {panic}")),
            None => Error("the link has nothing to do".into()),
        }
    }
}

fn lock(folder: &Path) -> io::Result<File> {
    create_folder(folder, Access::OwnerOnly).map_err(io::Error::other)?;
    let file = File::create(folder.join("lock"))?;
    file.try_lock()
        .map_err(|_| io::Error::other("another link is using this folder; stop it first"))?;
    Ok(file)
}

//! Finding which version a floor is under, and moving it to the newest, stopped or running.

use std::{collections::BTreeMap, ops::ControlFlow, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use boxman_engine::{LogName, Version, cage::Cage, dome::Dome, table::Table};
use boxman_ledger::{Charter, Folder, Ledger, Mode, Newer, Options, all_partitions};
use boxman_proto::{
    Wire, is_transient, read,
    v1::{
        self, entry::Body, installer_client::InstallerClient, keeper_client::KeeperClient,
        upgrade_request::Person,
    },
};
use boxman_staff::Logins;
use tonic::Code;

use super::{
    installer::{PATIENTLY, patiently},
    net::Peers,
    roll_call,
};
use crate::install::{Config, Role};

/// Where a floor's logs stand.
pub struct Versions {
    pub mode: Mode,
    /// That of the floor's own log. Once it has risen, no older binary opens the floor.
    pub version: Version,
    /// The logs that have not followed it yet.
    pub waiting: Vec<LogName>,
}

impl Versions {
    fn new(mode: Mode, logs: BTreeMap<LogName, Version>) -> Self {
        let version = logs.get(&LogName::floor()).copied().unwrap_or(Version::NEWEST);
        let waiting = logs.into_iter().filter(|&(_, own)| own < version).map(|(log, _)| log);
        Self { mode, version, waiting: waiting.collect() }
    }

    pub fn are_newest(&self) -> bool {
        self.version == Version::NEWEST && self.waiting.is_empty()
    }
}

/// How a floor is reached.
pub enum Target {
    /// Installed, and never started.
    Unfounded(Mode),
    Folder(Box<Path>),
    Running(Box<Config>, Peers),
}

impl Target {
    /// A data folder or a `boxman.toml`.
    pub async fn of(path: &Path) -> Result<Self> {
        if !path.is_file() {
            return Ok(Self::Folder(path.into()));
        }
        let config = Config::load(path)?;
        if config.nats.is_none() && config.roles.contains(&Role::Floor) {
            match Folder::existing(&config.data()) {
                Err(_) if config.keys().0.is_dir() => return Ok(Self::Unfounded(config.mode())),
                Ok(folder) if folder.is_in_use() => {}
                _ => return Ok(Self::Folder(config.data().into())),
            }
        }
        let role = [Role::Admin, Role::Floor, Role::Observer]
            .into_iter()
            .find(|it| config.roles.contains(it));
        let role = role.context("this bundle cannot ask; use the administrator's")?;
        let peers = config.peers(role).await?;
        Ok(Self::Running(config.into(), peers))
    }

    /// Changes nothing.
    pub async fn versions(&self) -> Result<Versions> {
        match self {
            Self::Unfounded(mode) => Ok(Versions::new(*mode, BTreeMap::new())),
            Self::Folder(path) => read_versions(path),
            Self::Running(config, peers) => ask_versions(config.mode(), peers).await,
        }
    }

    /// `None` unless this is a cluster, seen with the administrator's bundle.
    pub async fn older_hosts(&self) -> Result<Option<Vec<String>>> {
        match self {
            Self::Running(config, _)
                if config.nats.is_some() && config.roles.contains(&Role::Admin) =>
            {
                roll_call::older_hosts(config).await.map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Refuses while anything else could be writing the floor with an older binary.
    pub async fn check_ready(&self) -> Result<()> {
        match self {
            Self::Unfounded(_) => {}
            Self::Folder(path) => ensure!(
                !Folder::existing(path)?.is_in_use(),
                "{} is in use; stop its floor, or give the floor's boxman.toml",
                path.display()
            ),
            Self::Running(config, _) if config.nats.is_some() => {
                config.require(Role::Admin)?;
                let older = roll_call::older_hosts(config).await?;
                ensure!(
                    older.is_empty(),
                    "nothing was changed, because these run an older Boxman or do not answer: {}. Install this one on each, restart it, and try again",
                    older.join(", ")
                );
            }
            Self::Running(_, peers) => ensure!(
                ask_post(peers, &LogName::floor()).await?.is_some(),
                "nothing was changed, because the floor is running an older Boxman; restart it with this one"
            ),
        }
        Ok(())
    }

    /// Every step can be repeated, so after any failure it is enough to run it again.
    pub async fn upgrade(&self, mode: Mode, people: Option<[Person; 2]>) -> Result<Versions> {
        let (asked_by, approved_by) = people.map(<(_, _)>::from).unzip();
        let request = v1::UpgradeRequest { to: Version::NEWEST.get(), asked_by, approved_by };
        match self {
            Self::Unfounded(_) => self.versions().await,
            Self::Folder(path) => {
                let ledger = Ledger::open(Options::new(&**path, mode)).await?;
                let upgraded = upgrade_logs(&ledger, request).await;
                ledger.close().await?;
                upgraded
            }
            Self::Running(_, peers) => {
                let floor = || InstallerClient::new(peers.role(Role::Floor));
                patiently(|| async { floor().upgrade(request.clone()).await }).await?;
                let followed = || async {
                    let versions = self.versions().await;
                    if versions.as_ref().is_ok_and(Versions::are_newest) {
                        Ok(versions)
                    } else {
                        Err(versions)
                    }
                };
                PATIENTLY.run(followed, Result::is_ok).await.unwrap_or_else(|last| last)
            }
        }
    }
}

fn read_versions(path: &Path) -> Result<Versions> {
    let mut charters = BTreeMap::new();
    boxman_evidence::open(path)?.entries(&[], &mut |log, stored| {
        if let Some(Body::State(state)) = &stored.entry.body {
            let charter =
                Charter::of(state).map_err(|why| boxman_audit::unreadable(stored, why))?;
            charters.insert(log.clone(), charter);
        }
        Ok(ControlFlow::Continue(()))
    })?;
    let floor = charters.get(&LogName::floor());
    let mode = floor.with_context(|| format!("{} holds no floor yet", path.display()))?.mode;
    Ok(Versions::new(mode, charters.into_iter().map(|(log, it)| (log, it.version)).collect()))
}

async fn ask_versions(mode: Mode, peers: &Peers) -> Result<Versions> {
    let mut logs = BTreeMap::new();
    for post in all_partitions() {
        let Some(answer) = ask_post(peers, &post).await? else {
            logs.insert(post, Version::FIRST);
            continue;
        };
        for (log, version) in answer.logs {
            Newer::check(version, || log.clone())?;
            logs.insert(read("log", log)?, Version::from_wire(version)?);
        }
    }
    Ok(Versions::new(mode, logs))
}

/// `None` from release 1, which has no such call and serves only version 1.
async fn ask_post(peers: &Peers, post: &LogName) -> Result<Option<v1::Versions>> {
    let ask = || async {
        KeeperClient::new(peers.post(post)).get_versions(v1::GetVersionsRequest {}).await
    };
    match PATIENTLY.run(ask, is_transient).await {
        Ok(answer) => Ok(Some(answer.into_inner())),
        Err(status) if matches!(status.code(), Code::PermissionDenied | Code::Unimplemented) => {
            Ok(None)
        }
        Err(status) => bail!("{post} has to be running: {}", status.message()),
    }
}

/// Taking a log over moves it to the floor's version, if it is between rounds.
async fn upgrade_logs(ledger: &Ledger, request: v1::UpgradeRequest) -> Result<Versions> {
    let floor = ledger.floor().context("the ledger has no floor")?;
    let logins = Logins::open(floor.clone(), ledger.private(&LogName::floor())).await?;
    logins.upgrade(request).await.map_err(|status| anyhow!("{}", status.message()))?;
    let mut logs = BTreeMap::from([(LogName::floor(), floor.charter().version)]);
    logs.extend(ledger.take_over::<Dome>().await?.versions());
    logs.extend(ledger.take_over::<Table>().await?.versions());
    logs.extend(ledger.take_over::<Cage>().await?.versions());
    Ok(Versions::new(ledger.mode(), logs))
}

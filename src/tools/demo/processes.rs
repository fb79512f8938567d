//! `demo --nats`: a nats-server and a process for each service, all children of the demo.
//!
//! The demo's folder is the archive's, so it audits like any other. The bundles are in `cluster/`.

use std::{
    env,
    ffi::OsStr,
    fs::File,
    net::{Ipv4Addr, SocketAddr, TcpListener},
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use boxman_engine::LogName;
use boxman_ledger::{Access, Keys, Registry, all_partitions, create_folder};
use boxman_proto::v1::{
    self, accounting_client::AccountingClient, terminal_client::TerminalClient,
};
use boxman_retry::Retry;
use futures_util::future::select_all;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, ChildStdin, Command},
    time::sleep,
};

use super::venue::{Services, Venue};
use crate::{
    host::net::Tables,
    install::{CONFIG_FILE, Config, FloorSettings, Host, Plan, Role},
};

/// In the order that they stop in: the archive has to see the others' last words, and all need NATS.
const HOSTS: [&str; 6] = [
    "terminal=127.0.0.1:terminal",
    "console=127.0.0.1:console",
    "wagering=127.0.0.1:wagering",
    "dice=127.0.0.1:dice",
    "office=127.0.0.1:floor,accounting",
    "archive=127.0.0.1:archive",
];
const PATIENCE: Duration = Duration::from_secs(90);

/// Runs a program until this shell's input closes, so that not even a killed demo leaves it behind.
const TETHER: &str = r#"exec 3<&0; "$@" & child=$!; { read -r _ <&3; kill $child; } >/dev/null & tether=$!
wait $child; status=$?; kill $tether 2>/dev/null; exit $status"#;

pub(super) struct Processes {
    running: Vec<Process>,
    _claim: File,
}

struct Process {
    bundle: PathBuf,
    child: Child,
    tether: Option<ChildStdin>,
}

impl Venue {
    /// `cabinets` is the least that the floor is to have. They take the `games` by turns.
    pub async fn on_nats(
        folder: &Path,
        cabinets: usize,
        games: &[&str],
        port: u16,
        is_driven: bool,
        replicas: usize,
    ) -> Result<Self> {
        let nats_server = find_nats_server()?;
        let rules = games.iter().map(ToString::to_string).collect();
        let floor = FloorSettings { cabinets, rules, ..FloorSettings::default() };
        let (bundles, _claim) = write_bundles(folder, floor, port, replicas)?;
        let nats = [nats_server.as_os_str(), "-c".as_ref(), "nats.conf".as_ref()];
        let running = nats_hosts(replicas).map(|name| Process::start(bundles.join(name), &nats));
        let mut processes = Processes { running: running.collect::<Result<_>>()?, _claim };
        let config = |name: &str| Config::load(&bundles.join(name).join(CONFIG_FILE));
        let (admin, console) = (config("admin")?, config("console")?);
        let cluster = processes.await_that(async || admin.cluster(Role::Admin).await).await?;
        // Several servers take a moment to elect a leader.
        processes
            .await_that(async || {
                cluster.create_streams(&all_partitions(), replicas).await?;
                Ok(cluster.check(&all_partitions(), replicas).await?)
            })
            .await?;

        let boxman = env::current_exe()?;
        let serve = [
            boxman.as_os_str(),
            "serve".as_ref(),
            "--config".as_ref(),
            CONFIG_FILE.as_ref(),
            "--driven".as_ref(),
        ];
        for host in HOSTS.iter().rev().map(|host| host.parse::<Host>()) {
            processes.running.insert(
                0,
                Process::start(bundles.join(host?.name), &serve[..4 + usize::from(is_driven)])?,
            );
        }
        let address = processes.address(Role::Terminal).await?;
        let terminal = TerminalClient::connect(format!("http://{address}")).await?;
        let views = processes
            .await_that(async || {
                let views = terminal
                    .clone()
                    .list_tables(v1::ListTablesRequest {})
                    .await?
                    .into_inner()
                    .tables;
                ensure!(
                    views.len() >= cabinets.max(1) && views.iter().all(|view| view.round > 0),
                    "the tables have not all opened"
                );
                Ok(views)
            })
            .await?;

        // The simulated attendant needs what the console may do.
        let cluster = console.cluster(Role::Console).await?;
        let peers = console.peers_on(&cluster, Role::Console);
        let accounting = AccountingClient::new(peers.role(Role::Accounting));
        processes
            .await_that(async || {
                Ok(accounting.clone().get_trial_balance(v1::GetTrialBalanceRequest {}).await?)
            })
            .await?;
        Ok(Self {
            addresses: vec![
                ("terminal", address),
                ("console", processes.address(Role::Console).await?),
            ],
            installers: [
                admin.peers(Role::Admin).await?,
                config("office")?.peers(Role::Floor).await?,
            ],
            terminal,
            accounting,
            directory: Arc::new(Tables {
                registry: Registry::follow(cluster.journal(&LogName::floor())),
                peers,
            }),
            tables: views
                .into_iter()
                .map(|view| Ok((view.table.parse()?, view.rolls)))
                .collect::<Result<_>>()?,
            services: Services::Apart(processes),
        })
    }
}

/// The copy that `tests/nats-server` puts beside a checkout's builds, or else the one on PATH.
fn find_nats_server() -> Result<PathBuf> {
    let fetched =
        env::current_exe()?.ancestors().nth(2).map(|target| target.join("nats-server/usr/sbin"));
    let path = env::var_os("PATH").unwrap_or_default();
    let found = fetched
        .into_iter()
        .chain(env::split_paths(&path))
        .map(|folder| folder.join("nats-server"))
        .find(|file| file.is_file());
    Ok(std::path::absolute(found.context("--nats needs nats-server 2.10.23 or newer on PATH; in a checkout, tests/nats-server fetches one")?)?)
}

fn nats_hosts(replicas: usize) -> impl Iterator<Item = String> {
    (1..=replicas).map(|number| if number == 1 { "nats".into() } else { format!("nats-{number}") })
}

/// A port for NATS's clients, with the next free for its routes.
fn free_pair() -> Result<u16> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    loop {
        let port = bind(0)?.local_addr()?.port();
        if port.checked_add(1).is_some_and(|next| bind(next).is_ok()) {
            return Ok(port);
        }
    }
}

/// Written anew at each start, for the ports. The keys stay.
fn write_bundles(
    folder: &Path,
    floor: FloorSettings,
    port: u16,
    replicas: usize,
) -> Result<(PathBuf, File)> {
    let bundles = folder.join("cluster");
    let is_empty = folder.read_dir().map_or(true, |mut files| files.next().is_none());
    ensure!(
        is_empty || bundles.is_dir(),
        "{} is neither empty nor from an earlier `demo --nats`",
        folder.display()
    );
    create_folder(&bundles, Access::OwnerOnly)?;
    let claim = File::open(&bundles)?;
    claim.try_lock().map_err(|_| anyhow!("{} is in use by another demo", folder.display()))?;

    let mut hosts = HOSTS.iter().map(|host| host.parse()).collect::<Result<Vec<Host>>>()?;
    hosts[0].port = port;
    for name in nats_hosts(replicas) {
        let mut host: Host = format!("{name}=127.0.0.1:nats").parse()?;
        host.put_nats_on(free_pair()?);
        hosts.push(host);
    }
    let keys = Keys(bundles.join("keys"));
    keys.create()?;
    Plan { hosts, floor, is_demo: true }.write(&bundles, &keys)?;
    Ok((bundles, claim))
}

impl Process {
    fn start(bundle: PathBuf, program: &[&OsStr]) -> Result<Self> {
        let log = File::create(bundle.join("log"))?;
        let mut command = Command::new("sh");
        // A group of its own keeps Ctrl-C from stopping it out of turn.
        command.args(["-c", TETHER, "sh"]).args(program).current_dir(&bundle).process_group(0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn()?;
        Ok(Self { bundle, tether: child.stdin.take(), child })
    }

    fn complaint(&self) -> anyhow::Error {
        let log = std::fs::read_to_string(self.bundle.join("log")).unwrap_or_default();
        anyhow!(
            "the process in {} has failed: {}",
            self.bundle.display(),
            log.lines().last().unwrap_or("its log is empty")
        )
    }
}

impl Processes {
    pub async fn failure(&mut self) -> anyhow::Error {
        let (_, ended, _) =
            select_all(self.running.iter_mut().map(|process| Box::pin(process.child.wait()))).await;
        self.running[ended].complaint()
    }

    async fn await_that<T>(&mut self, attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
        let retry = Retry::every(Duration::from_millis(100)).up_to(PATIENCE);
        tokio::select! {
            result = retry.run(|| attempt(), |_| true) => result,
            error = self.failure() => Err(error),
        }
    }

    /// What the host that is named after a role announces.
    async fn address(&mut self, role: Role) -> Result<SocketAddr> {
        let host =
            self.running.iter_mut().find(|process| process.bundle.ends_with(role.to_string()));
        let output = host.and_then(|host| host.child.stdout.take());
        let mut lines =
            BufReader::new(output.with_context(|| format!("the {role} has no output"))?).lines();
        loop {
            let line = tokio::select! {
                error = self.failure() => return Err(error),
                Ok(Some(line)) = lines.next_line() => line,
                () = sleep(PATIENCE) => anyhow::bail!("the floor did not open; see the logs beside {}", self.running[0].bundle.display()),
            };
            if let Some(address) = line.strip_prefix(&format!("{role} ")) {
                return Ok(address.parse()?);
            }
        }
    }

    pub async fn stop(self) -> Result<()> {
        let mut result = Ok(());
        for mut process in self.running {
            process.tether.take();
            // nats-server reports SIGTERM as a failure.
            if !process.child.wait().await?.success() && !process.bundle.join("nats.conf").exists()
            {
                result = result.and(Err(process.complaint()));
            }
        }
        result
    }
}

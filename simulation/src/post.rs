//! A partition, and the processes that take turns at serving it from two hosts.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::Relaxed},
    },
};

use boxman_engine::{
    LogName,
    floor::{Floor, Kind},
};
use boxman_ledger::{LedgerError, Log, checkpoint::Checkpoints};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tonic::{service::Routes, transport::Channel};

use crate::{
    Check, Seen, chaos, roles,
    surroundings::{Commits, Life, Machine, MemoryCache, Secrets},
    world::{World, note},
};

pub(crate) struct Post {
    pub name: LogName,
    pub kind: Kind,
    pub commits: Commits,
    pub checkpoints: Mutex<Checkpoints>,
    pub secrets: Mutex<Secrets>,
    pub caches: [Arc<MemoryCache>; 2],
    pub channel: Mutex<Option<Channel>>,
    /// The process that wrote the latest commit.
    pub writer: AtomicU64,
    /// How many calls deposed owners have taken.
    pub stale_calls: AtomicU64,
    /// No process starts for as long as anything keeps it down.
    kept_down: AtomicU64,
    /// Its journal is an old copy, so what is written to it now is no part of the floor's history.
    pub is_forked: AtomicBool,
    /// Those alive. Only the last has the lease.
    processes: Mutex<Vec<Arc<Process>>>,
}

pub(crate) struct Process {
    pub number: u64,
    pub post: Arc<Post>,
    pub host: usize,
    pub life: Arc<Life>,
    pub clock_error: AtomicI64,
    pub has_written: AtomicBool,
    pub served: Mutex<Option<Served>>,
    pub stop: Notify,
}

#[derive(Clone)]
pub(crate) struct Served {
    pub routes: Routes,
    pub floor: Option<Log<Floor>>,
}

impl Post {
    pub fn new(name: LogName, kind: Kind) -> Arc<Self> {
        let (commits, checkpoints, secrets, caches, channel, writer, stale_calls, processes) =
            Default::default();
        Arc::new(Self {
            name,
            kind,
            commits,
            checkpoints,
            secrets,
            caches,
            channel,
            writer,
            stale_calls,
            kept_down: AtomicU64::new(0),
            is_forked: AtomicBool::new(false),
            processes,
        })
    }

    pub fn processes(&self) -> Vec<Arc<Process>> {
        self.processes.lock().clone()
    }

    /// Any process that is serving, since a caller can be wrong about who has the lease.
    pub fn server(&self, world: &World) -> Option<(Arc<Process>, Served)> {
        let serving =
            |process: &Arc<Process>| Some((process.clone(), process.served.lock().clone()?));
        world.pick(self.processes.lock().iter().filter_map(serving))
    }

    /// A process on a host that has none, with whatever is left of that host's cache.
    pub fn prepare(self: &Arc<Self>, world: &Arc<World>) -> Option<Machine> {
        if self.kept_down.load(Relaxed) > 0 {
            return None;
        }
        let living = self.processes();
        let host = world.pick((0..2).filter(|&host| living.iter().all(|it| it.host != host)))?;
        let (clock_error, has_written, served, stop) = Default::default();
        let (number, post, life) =
            (world.number(), self.clone(), Life::new(world.scheduler.clone()));
        let process = Process { number, post, host, life, clock_error, has_written, served, stop };
        let cache = &self.caches[host];
        if cache.batches() > 0 && world.strikes(Seen::LostCache, &process) {
            cache.keep_only(0);
        } else if cache.batches() > 1 && world.strikes(Seen::OldCache, &process) {
            cache.keep_only(world.random(|random| random.usize(1..cache.batches())));
        }
        let process = Arc::new(process);
        self.processes.lock().push(process.clone());
        Some(Machine { world: world.clone(), process })
    }

    /// Gives the lease to a new process, whether or not the last holder has ended.
    pub fn start(self: &Arc<Self>, world: &Arc<World>) {
        let Some(machine) = self.prepare(world) else { return };
        note!(world, "{}: starts", machine.process);
        chaos::at_start(&machine);
        let stale_calls = world.dice.stale_calls.load(Relaxed);
        machine.process.life.clone().spawn(async move {
            if let Err(error) = roles::serve(&machine).await {
                let is_misled = machine.world.dice.stale_calls.load(Relaxed) > stale_calls;
                machine.judge_exit(&error, is_misled);
            }
            machine.end();
        });
    }

    /// Kills every process, and lets none start until `meanwhile` is over.
    pub async fn down<T>(
        self: &Arc<Self>,
        world: &Arc<World>,
        meanwhile: impl Future<Output = T>,
    ) -> T {
        self.kept_down.fetch_add(1, Relaxed);
        for process in self.processes() {
            Machine { world: world.clone(), process }.end();
        }
        let outcome = meanwhile.await;
        self.kept_down.fetch_sub(1, Relaxed);
        self.start(world);
        outcome
    }

    /// Ends every process for good.
    pub fn retire(&self) {
        for process in std::mem::take(&mut *self.processes.lock()) {
            process.life.end();
            process.served.lock().take();
        }
        self.channel.lock().take();
    }
}

impl Process {
    /// Whether it has taken its partition over, and another has since.
    pub fn is_deposed(&self) -> bool {
        self.has_written.load(Relaxed) && self.post.writer.load(Relaxed) != self.number
    }
}

impl fmt::Display for Process {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.post.name, self.number)
    }
}

impl Machine {
    /// No fault here loses history, so only an owner with old news may think that some is missing.
    pub fn judge_exit(&self, error: &LedgerError, is_misled_by_dice: bool) {
        let Self { world, process } = self;
        note!(world, "{process}: exits: {error}");
        let is_expected = match error {
            LedgerError::Fenced(_) | LedgerError::Unavailable(_) | LedgerError::Closed => true,
            LedgerError::Behind { .. } => {
                process.is_deposed() || (is_misled_by_dice && process.post.kind == Kind::Table)
            }
            other => chaos::is_planted(other),
        };
        if !is_expected {
            world.judge(Err(Check::Alarm.failed(format_args!("{process}: {error}"))));
        }
    }

    /// A post that is left with no process gets a new one soon.
    pub fn end(&self) {
        let (world, process, post) = (self.world.clone(), &self.process, self.process.post.clone());
        if !process.life.end() {
            return;
        }
        process.served.lock().take();
        post.processes.lock().retain(|other| other.number != process.number);
        tokio::spawn(async move {
            world.pause(1..250).await;
            if post.processes.lock().is_empty() {
                post.start(&world);
            }
        });
    }
}

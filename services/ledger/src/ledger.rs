//! A floor's whole ledger: opening it, adding logs, and closing it cleanly.

use std::{collections::BTreeMap, fs::File, path::PathBuf, sync::Arc};

use boxman_engine::{
    ENGINE_VERSION, LogName,
    floor::{self, Floor, GamingDay, Registration},
};
use boxman_proto::Logged;
use parking_lot::{Mutex, RwLock};
use tokio::{sync::watch, task::JoinHandle};

use crate::{
    Cache, Charter, Clock, FORMAT_VERSION, FloorId, Folder, Key, LedgerError, Log, Mode, Result,
    STATE_INTERVAL, SystemClock, checkpoint,
    clock::Calendar,
    disk,
    journal::{FileJournal, Journal},
    keys,
    partition::{Partition, Save, Saved, Site},
    partitions_of,
    recovery::{Recovered, recover},
    writer::Writer,
};

/// Where the journals are. Keys, checkpoints and the cache are always in the data folder.
#[derive(Clone)]
pub enum Backend {
    Files,
    Other(Arc<OpenJournal>),
}

/// Gives a partition's journal by its name.
type OpenJournal = dyn Fn(&LogName) -> Arc<dyn Journal> + Send + Sync;

#[derive(Clone)]
pub struct Options {
    pub folder: PathBuf,
    pub mode: Mode,
    /// For a new floor. An old one keeps its own.
    pub gaming_day: GamingDay,
    pub backend: Backend,
    pub clock: Arc<dyn Clock>,
    /// At most [`STATE_INTERVAL`].
    pub state_interval: u64,
}

impl Options {
    pub fn new(folder: impl Into<PathBuf>, mode: Mode) -> Self {
        Self {
            folder: folder.into(),
            mode,
            gaming_day: GamingDay { time_zone: "UTC".into(), starting_hour: 6 },
            backend: Backend::Files,
            clock: Arc::new(SystemClock),
            state_interval: STATE_INTERVAL,
        }
    }
}

/// Everything that has halted a log or stopped a partition.
#[derive(Clone, Default)]
pub(crate) struct Alarms(watch::Sender<Vec<LedgerError>>);

impl Alarms {
    pub fn raise(&self, error: &LedgerError) {
        tracing::error!("ALARM: {error}");
        self.0.send_modify(|alarms| alarms.push(error.clone()));
    }
}

pub struct Ledger {
    store: Store,
    floor: Log<Floor>,
    calendar: Calendar,
}

/// The part of a ledger that exists before the floor's own log has been read.
struct Store {
    options: Options,
    folder: Folder,
    cache: Cache,
    alarms: Alarms,
    journals: tokio::sync::Mutex<BTreeMap<LogName, Arc<dyn Journal>>>,
    running: Mutex<Vec<Running>>,
    _claim: File,
}

struct Running {
    writer: Arc<Writer>,
    task: JoinHandle<Result<()>>,
}

impl Ledger {
    /// Opens a data folder, founding a floor in it if it is empty.
    pub async fn open(options: Options) -> Result<Self> {
        let path = options.folder.clone();
        let (folder, _claim) = disk::blocking(move || Folder::claim(&path)).await?;
        let (alarms, journals, running) = Default::default();
        let store = Store {
            cache: Cache::open(&folder.cache()),
            options,
            folder,
            alarms,
            journals,
            running,
            _claim,
        };

        let (name, mode) = (LogName::floor(), store.options.mode);
        let recovered = store.recover::<Floor>(name.clone()).await?;
        let (floor, id) = match recovered.logs.get(&name) {
            Some(log) => (log.machine.clone(), log.charter.floor),
            None => {
                store.folder.create_keys()?;
                let floor =
                    Floor { gaming_day: store.options.gaming_day.clone(), logs: BTreeMap::new() };
                (floor, FloorId(keys::random()?))
            }
        };
        let calendar = Calendar::new(&floor.gaming_day)?;
        let key = store.folder.key(Floor::KIND)?;
        let charter = new_charter::<Floor>(id, mode, &key);
        store.check_charters(&recovered, charter)?;
        let partition = store.start(recovered, key, &calendar).await?;
        let floor = partition.create(&name, charter, floor);
        partition.save(Save::Checkpoints).await?;
        Ok(Self { store, floor, calendar })
    }

    /// Recovers every log of one kind and becomes its writer. Call it once for each kind.
    pub async fn take_over<M: Logged>(&self) -> Result<Logs<M>> {
        let (store, key) = (&self.store, self.store.folder.key(M::KIND)?);
        let charter = new_charter::<M>(self.floor.charter().floor, self.mode(), &key);
        let registered =
            self.floor.read(|floor, _| floor.logs_of(M::KIND).cloned().collect::<Vec<_>>()).await?;

        let mut recovered = BTreeMap::new();
        for name in self.partitions(M::KIND).await? {
            let partition = store.recover::<M>(name.clone()).await?;
            store.check_charters(&partition, charter)?;
            recovered.insert(name, partition);
        }
        for Registration { log, partition, opening, .. } in registered {
            let found = recovered.get(&partition).and_then(|partition| partition.logs.get(&log));
            if found.is_none_or(|found| found.opening != opening) {
                return Err(LedgerError::Behind {
                    log,
                    why: format!("the floor lists it, but {partition} does not hold it"),
                });
            }
        }
        let mut partitions = Vec::new();
        for recovered in recovered.into_values() {
            partitions.push(store.start(recovered, key.clone(), &self.calendar).await?);
        }

        let logs = Logs { partitions: partitions.into(), floor: self.floor.clone(), charter, key };
        // A crash can come between creating a log and listing it.
        logs.register().await?;
        Ok(logs)
    }

    /// The partitions that hold, or may come to hold, logs of one kind.
    pub async fn partitions(&self, kind: floor::Kind) -> Result<Vec<LogName>> {
        let mut names = partitions_of(kind);
        self.floor
            .read(|floor, _| names.extend(floor.logs_of(kind).map(|log| log.partition.clone())))
            .await?;
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// A partition's journal, for following it.
    pub async fn journal(&self, partition: &LogName) -> Result<Arc<dyn Journal>> {
        self.store.journal(partition).await
    }

    pub fn floor(&self) -> &Log<Floor> {
        &self.floor
    }

    pub fn mode(&self) -> Mode {
        self.store.options.mode
    }

    pub fn folder(&self) -> &Folder {
        &self.store.folder
    }

    pub fn cache(&self) -> &Cache {
        &self.store.cache
    }

    /// Everything that has halted a log or stopped a partition, as it happens.
    pub fn alarms(&self) -> watch::Receiver<Vec<LedgerError>> {
        self.store.alarms.0.subscribe()
    }

    /// Takes no more commands, writes what is queued, and signs a checkpoint of every log.
    pub async fn close(self) -> Result<()> {
        let running = std::mem::take(&mut *self.store.running.lock());
        running.iter().for_each(|partition| partition.writer.close());
        let mut result = Ok(());
        for partition in running {
            result = result.and(partition.task.await.unwrap_or(Err(LedgerError::Closed)));
        }
        result
    }
}

fn new_charter<M: Logged>(floor: FloorId, mode: Mode, key: &Key) -> Charter {
    Charter {
        format_version: FORMAT_VERSION,
        engine_version: ENGINE_VERSION,
        floor,
        mode,
        kind: M::KIND,
        key: key.public(),
    }
}

impl Store {
    async fn journal(&self, partition: &LogName) -> Result<Arc<dyn Journal>> {
        let mut journals = self.journals.lock().await;
        if let Some(journal) = journals.get(partition) {
            return Ok(Arc::clone(journal));
        }
        let journal = match &self.options.backend {
            Backend::Files => {
                let folder = self.folder.journal(partition);
                Arc::new(disk::blocking(move || FileJournal::open(&folder)).await?)
            }
            Backend::Other(open) => open(partition),
        };
        journals.insert(partition.clone(), Arc::clone(&journal));
        Ok(journal)
    }

    async fn recover<M: Logged>(&self, partition: LogName) -> Result<Recovered<M>> {
        let checkpoints = checkpoint::load(&self.folder.checkpoints(&partition))?;
        let journal = self.journal(&partition).await?;
        recover(partition, journal, &self.cache, checkpoints).await
    }

    fn check_charters<M>(&self, recovered: &Recovered<M>, ours: Charter) -> Result<()> {
        for (name, log) in &recovered.logs {
            let (found, folder) = (log.charter, self.folder.path().display());
            let problem = if found.mode != ours.mode {
                format!(
                    "{folder} holds a {} floor, which cannot be opened in {} mode",
                    found.mode, ours.mode
                )
            } else if (found.floor, found.kind) != (ours.floor, ours.kind) {
                format!("{name} in {folder} belongs to another floor or role")
            } else if found.key != ours.key {
                format!(
                    "{folder}/keys does not have the key that signs {name}; restore it from a backup"
                )
            } else {
                continue;
            };
            return Err(LedgerError::Setup(problem));
        }
        Ok(())
    }

    async fn start<M: Logged>(
        &self,
        recovered: Recovered<M>,
        key: Key,
        calendar: &Calendar,
    ) -> Result<Arc<Partition<M>>> {
        let Recovered { name, journal, checkpoints, logs, commits, epoch } = recovered;
        let clock = Arc::clone(&self.options.clock);
        let writer =
            Writer::take_over(journal, commits, epoch.saturating_add(1), clock.now()).await?;
        let site = Arc::new(Site {
            writer: Arc::clone(&writer),
            cache: self.cache.clone(),
            clock,
            calendar: calendar.clone(),
            state_interval: self.options.state_interval.min(STATE_INTERVAL),
            alarms: self.alarms.clone(),
        });
        let logs = logs
            .into_iter()
            .map(|(name, log)| (name.clone(), Log::resume(name, Arc::clone(&site), log)));
        let partition = Arc::new(Partition {
            logs: RwLock::new(logs.collect()),
            checkpoint_file: self.folder.checkpoints(&name),
            saved: Saved { checkpoints, snapshots: BTreeMap::new() }.into(),
            name,
            site,
            key,
        });
        let runner = Arc::clone(&partition);
        let task = tokio::spawn(async move {
            runner.run().await.inspect_err(|error| runner.site.alarms.raise(error))
        });
        self.running.lock().push(Running { writer, task });
        Ok(partition)
    }
}

/// Dropping a ledger without closing it is as a crash would be.
impl Drop for Store {
    fn drop(&mut self) {
        for partition in self.running.get_mut() {
            partition.writer.close();
            partition.task.abort();
        }
        self.cache.close();
    }
}

/// A cheap handle to all the logs of one kind.
#[derive(Clone)]
pub struct Logs<M> {
    partitions: Arc<[Arc<Partition<M>>]>,
    floor: Log<Floor>,
    charter: Charter,
    key: Key,
}

impl<M: Logged> Logs<M> {
    pub fn get(&self, name: &str) -> Option<Log<M>> {
        self.partitions.iter().find_map(|partition| partition.logs.read().get(name).cloned())
    }

    /// In the order that people count: `table-2` comes before `table-10`.
    pub fn all(&self) -> Vec<Log<M>> {
        let mut all: Vec<_> =
            self.partitions.iter().flat_map(|partition| partition.all()).collect();
        all.sort_by_key(|log| (log.name().as_str().len(), log.name().clone()));
        all
    }

    /// The key of the role that writes these logs.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// Starts each of these logs that does not exist yet, and lists it in the floor's log.
    pub async fn create(&self, logs: impl IntoIterator<Item = (LogName, M)>) -> Result<()> {
        for (name, machine) in logs {
            let emptiest =
                self.partitions.iter().min_by_key(|partition| partition.logs.read().len());
            if let (None, Some(partition)) = (self.get(name.as_str()), emptiest) {
                partition.create(&name, self.charter, machine);
            }
        }
        self.register().await
    }

    async fn register(&self) -> Result<()> {
        for partition in self.partitions.iter() {
            partition.save(Save::Checkpoints).await?;
            let logs = partition.all();
            let register = |floor: &mut crate::Transaction<'_, Floor>| {
                for log in logs {
                    let opening = log.0.tip.lock().now.opening;
                    let registration = Registration {
                        log: log.name().clone(),
                        kind: M::KIND,
                        partition: partition.name.clone(),
                        opening,
                    };
                    // The only rejection is that the log is listed already.
                    let _ = floor.execute("ledger", &floor::Command::Register { registration });
                }
            };
            self.floor.write(register).await?;
        }
        Ok(())
    }
}

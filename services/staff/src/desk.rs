//! The service's life: its start and stop, and what it watches in between.

use std::{convert::Infallible, sync::Arc, time::Duration};

use boxman_engine::{
    Day, Hash, LogName, Moment, Seat,
    floor::{Command, Enrolment, Role},
    rules::Rules,
};
use boxman_faults::Task;
use boxman_ledger::{Ledger, LedgerError};
use boxman_proto::v1;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};
use tonic::transport::Channel;

use crate::{FLOOR, INSTALLER, Logins, Result, courier, logins::Held};

const TICK: Duration = Duration::from_secs(1);
/// Far more than NTP slews a clock by in a tick.
const LEAST_STEP_MICROS: u64 = 5_000_000;
const HOUSEKEEPING: Duration = Duration::from_secs(30);
/// Strangers get at most one entry in this long, however hard they try.
const STRANGERS_PAUSE: Duration = Duration::from_secs(600);

/// What the service needs of the installation around it.
#[tonic::async_trait]
pub trait Premises: Send + Sync + 'static {
    /// Reaches whoever serves a partition.
    fn post(&self, partition: &LogName) -> Channel;

    /// Starts a cabinet's logs and lists them.
    async fn add_cabinet(&self, number: usize, last_seat: Seat, rules: Arc<Rules>) -> Result<()>;

    /// A device's files, with a new certificate that is good once the enrolment is recorded.
    fn bundle(&self, enrolment: &Enrolment) -> Result<v1::SeatBundle>;
}

/// A cheap handle. It serves `Staff` and `Installer`.
#[derive(Clone)]
pub struct StaffService {
    pub(crate) logins: Arc<Logins>,
    pub(crate) premises: Arc<dyn Premises>,
    /// On a version 1 floor: who has asked for which day to be confirmed.
    pub(crate) date_asked: Arc<Mutex<Option<(LogName, Day)>>>,
}

impl StaffService {
    /// Records the floor's start. If it has never had a login, it invites `first`, each by its link's hash.
    pub async fn open(
        ledger: &Ledger,
        premises: Arc<dyn Premises>,
        first: &[(LogName, Role, Hash)],
    ) -> Result<Self, LedgerError> {
        let floor = ledger.floor().ok_or_else(|| {
            LedgerError::Setup("this ledger does not write the floor's log".into())
        })?;
        let logins = Logins::open(floor.clone(), ledger.private(&LogName::floor())).await?;
        // Neither command is ever rejected.
        let start = |floor: &mut Held<'_>| {
            let (_, now) = (floor.execute(FLOOR, &Command::Start {}), floor.now());
            for (login, role, link) in
                if floor.logins.is_empty() { first.to_vec() } else { Vec::new() }
            {
                let _ = floor.execute(INSTALLER, &Command::Install { login, role, link, now });
            }
        };
        floor.write(start).await?;
        Ok(Self { logins: Arc::new(logins), premises, date_asked: Arc::default() })
    }

    /// Ends only if the ledger does.
    pub async fn run(self) -> Result<Infallible, LedgerError> {
        let Self { logins, premises, .. } = &self;
        let housekeeping = Task::new("logins").run(|| async {
            loop {
                logins.keep_house().await?;
                sleep(HOUSEKEEPING).await;
            }
        });
        let strangers = Task::new("strangers").run(|| async {
            loop {
                sleep(if logins.record_strangers().await? { STRANGERS_PAUSE } else { TICK }).await;
            }
        });
        tokio::select! {
            biased;
            ended = courier::run(&logins.floor, &**premises) => ended,
            ended = self.watch_clock() => ended,
            ended = housekeeping => ended,
            ended = strangers => ended,
        }
    }

    /// Records a clean stop.
    pub async fn stop(self) -> Result<(), LedgerError> {
        self.logins.record_strangers().await?;
        self.logins.keep_house().await?;
        self.logins.floor.execute(FLOOR, &Command::Stop {}).await.map(drop)
    }

    /// Holds the ledger's clock against one that never steps, and records the start of each doubt.
    async fn watch_clock(&self) -> Result<Infallible, LedgerError> {
        let mut last: Option<(Moment, Instant)> = None;
        let mut was_doubted = false;
        loop {
            let compare = |floor: &mut Held<'_>| {
                let (to, steady, doubted) = (floor.now(), Instant::now(), floor.clock().doubted);
                if std::mem::replace(&mut was_doubted, doubted.is_some()) != was_doubted {
                    last = None;
                    return Some(
                        floor.execute(FLOOR, &Command::StepClock { from: to, to: doubted? }),
                    );
                }
                let (then, earlier) = last.replace((to, steady))?;
                let from =
                    Moment(then.0.checked_add((steady - earlier).as_micros().try_into().ok()?)?);
                (from.0.abs_diff(to.0) >= LEAST_STEP_MICROS)
                    .then(|| floor.execute(FLOOR, &Command::StepClock { from, to }))
            };
            self.logins.floor.write(compare).await?;
            sleep(TICK).await;
        }
    }
}

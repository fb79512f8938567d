//! A floor's ledger with no service running, so that a story can give each machine any command.

use std::{
    cell::{Cell, RefCell},
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
};

use boxman::install::Config;
use boxman_engine::{
    Day, LogName, Moment,
    cage::{self, Cage, Pin, Task},
    dome::Dome,
    floor::{self, Change, Floor},
    orders::{Approval, CageOrder},
    table::{self, Table},
};
use boxman_ledger::{Clock, Ledger, Log, Logs, Mode, Options, SystemClock};
use boxman_proto::{Logged, Record};

use crate::{
    cabinet::Cabinet,
    rejections::{Named, Rejections},
    wait,
};

pub const DAY: i64 = 86_400_000_000;

pub fn name(text: &str) -> LogName {
    text.parse().unwrap()
}

/// Starts at noon on 2026-01-05, so that each recording has the same gaming days.
struct StoryClock(AtomicI64);

impl Clock for StoryClock {
    fn now(&self) -> Moment {
        Moment(SystemClock.now().0 + self.0.load(Ordering::Relaxed))
    }
}

/// What it takes to open one floor again and again.
pub struct Venue {
    pub options: Options,
    pub config: Option<Config>,
    clock: Arc<StoryClock>,
    requests: Cell<u64>,
}

impl Venue {
    pub fn new(options: Options, config: Option<Config>) -> Self {
        let noon = i64::from("2026-01-05".parse::<Day>().unwrap().get()) * DAY + DAY / 2;
        let clock = Arc::new(StoryClock(AtomicI64::new(noon - SystemClock.now().0)));
        // An audit compares each state entry with its replay, so many fall in the middle of things.
        let state_interval = if options.mode == Mode::Live { 16 } else { 60 };
        let options = Options { clock: clock.clone(), state_interval, ..options };
        Self { options, config, clock, requests: Cell::new(0) }
    }

    pub fn next_day(&self) {
        self.clock.0.fetch_add(DAY, Ordering::Relaxed);
    }

    /// A number that no request or attempt has had.
    pub fn request(&self) -> u64 {
        self.requests.replace(self.requests.get() + 1) + 1
    }
}

pub struct Stage<'a> {
    pub venue: &'a Venue,
    pub ledger: Ledger,
    pub floor: Log<Floor>,
    pub cage: Log<Cage>,
    pub domes: Logs<Dome>,
    pub tables: Logs<Table>,
    pub rejections: RefCell<Rejections>,
}

impl<'a> Stage<'a> {
    pub fn open(venue: &'a Venue) -> Self {
        let ledger = wait(Ledger::open(venue.options.clone())).unwrap();
        let (domes, tables) =
            (wait(ledger.take_over()).unwrap(), wait(ledger.take_over()).unwrap());
        let cages = wait(ledger.take_over()).unwrap();
        wait(cages.create([(LogName::accounting(), Cage::default())])).unwrap();
        let (floor, cage) = (ledger.floor().unwrap().clone(), cages.get("accounting").unwrap());
        Self { venue, ledger, floor, cage, domes, tables, rejections: RefCell::default() }
    }

    /// One spell of the floor's life, from a start to a clean stop.
    pub fn perform<T>(self, spell: impl FnOnce(&Self) -> T) -> T {
        self.staff("floor", floor::Command::Start {});
        let result = spell(&self);
        self.staff("floor", floor::Command::Stop {});
        wait(self.ledger.close()).unwrap();
        result
    }

    pub fn now(&self) -> Moment {
        self.venue.options.clock.now()
    }

    pub fn cabinet(&self, number: usize) -> Cabinet<'_> {
        let table = self.tables.get(LogName::table(number).as_str()).unwrap();
        let dome = self.domes.get(LogName::dome(number).as_str()).unwrap();
        Cabinet { stage: self, table, dome }
    }

    /// Notes why a command would leave no entry, which has to be `expected`.
    pub fn rejects<M: Logged<Rejection: Named>>(
        &self,
        log: &Log<M>,
        command: M::Command,
        expected: &str,
    ) {
        let (decided, size) = wait(log.read(|it, size| (it.decide(&command), size))).unwrap();
        let rejection = decided.expect_err(expected);
        assert!(format!("{rejection:?}").starts_with(expected), "{rejection:?}, not {expected}");
        self.rejections.borrow_mut().add((log.name(), size), &command.encode(), &rejection);
    }

    pub fn staff(&self, actor: &str, command: floor::Command) -> Vec<floor::Event> {
        record(&self.floor, actor, &command)
    }

    /// Gives the proposal's number.
    pub fn propose(&self, by: &str, change: Change) -> u64 {
        let command = floor::Command::Propose { by: name(by), change, now: self.now() };
        let events = self.staff(&format!("staff:{by}"), command);
        let floor::Event::Proposed { proposal, .. } = events[0] else { panic!("{events:?}") };
        proposal
    }

    /// One manager asks, and the other approves.
    pub fn agree(&self, change: Change) -> (u64, Approval) {
        let (proposal, code) = (self.propose("ada", change), crate::story::hash("code"));
        let command = floor::Command::Approve { by: name("ben"), proposal, code, now: self.now() };
        let floor::Event::Approved { approval, .. } = self.staff("staff:ben", command).remove(0)
        else {
            panic!("proposal {proposal} was not approved")
        };
        (proposal, approval)
    }

    /// Records a command in the cage, and carries any money that it reserves to its table.
    pub fn account(&self, actor: &str, command: cage::Command) -> Vec<cage::Event> {
        let events = record(&self.cage, actor, &command);
        for event in &events {
            let cage::Event::Reserved { transfer } = event else { continue };
            let cage::Transfer { ref attempt, number, amount, .. } = *transfer;
            let (session, patron) = (attempt.session, transfer.patron());
            let cabinet = attempt.table.as_str().strip_prefix("table-").unwrap().parse().unwrap();
            let command = table::Command::TransferIn { number, session, amount, patron };
            self.cabinet(cabinet).does("accounting", command);
        }
        events
    }

    pub fn serve(&self, task: Task) -> Vec<cage::Event> {
        let (request, pin) = (self.venue.request(), Some(Pin { is_right: true, tries: 3 }));
        self.account("staff:cashier", cage::Command::Serve { request, task, pin, now: self.now() })
    }

    /// Has the cage obey, and gives the command that will tell the floor how that went.
    pub fn order_cage(&self, order: CageOrder) -> floor::Command {
        let (proposal, approval) = self.agree(Change::Cage { order: order.clone() });
        let events = self.account("floor", cage::Command::Obey { approval, order });
        let declined = cage::Event::objection(&events).map(|why| why.to_string());
        floor::Command::Deliver { proposal, declined }
    }
}

pub fn record<M: Logged>(log: &Log<M>, actor: &str, command: &M::Command) -> Vec<M::Event> {
    let decided = wait(log.execute(actor, command)).unwrap();
    decided.unwrap_or_else(|why| panic!("{} would not take {command:?}: {why}", log.name()))
}

pub fn state<M: Logged>(log: &Log<M>) -> M {
    wait(log.read(|machine, _| machine.clone())).unwrap()
}

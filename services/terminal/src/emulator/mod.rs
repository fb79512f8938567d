//! A stand-in for a seat's bill acceptor and ticket printer, which fails to order.
//!
//! It uses only the public calls, and saves each step before it tells anyone, as a real one must.

mod acceptor;
mod memory;
mod printer;

use std::{path::PathBuf, time::Duration};

use boxman_engine::Cents;
use boxman_ledger::LedgerError;
use boxman_proto::{Malformed, is_transient, v1};
use futures_util::future::join_all;
use memory::{Fault, Memory};
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{sleep, timeout},
};
use tonic::{Code, Status, Streaming};

use boxman_terminals::Terminals;

const POLL: Duration = Duration::from_secs(1);
/// With a terminal that is not the one in use.
const GREETING_PATIENCE: Duration = Duration::from_secs(2);
const STEPS: [&str; 5] = ["escrow", "held", "moved", "ended", "printing"];

pub const ORDERS: &str = "\
Orders, one a line on standard input:
  bill AMOUNT   Put in a bill, in dollars
  reject        The next bill is held, and then given back
  jam           The next bill is held, and then jams
  full          The bill box is full
  tear          The printer fails part-way through its next job
  mend          Put right a jam, a full box or the printer
  pause STEP    Stop at escrow, held, moved, ended or printing, until the next line
The end of input signs off.";

/// Why the emulator cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("{}", .0.message())]
    Call(#[from] Status),
    #[error("{0}")]
    Memory(String),
    #[error(transparent)]
    Disk(#[from] LedgerError),
}

impl From<Malformed> for Stop {
    fn from(error: Malformed) -> Self {
        Self::Call(error.into())
    }
}

/// What has been ordered to go wrong. None of it outlasts a restart.
#[derive(Default)]
struct Mishaps {
    reject: bool,
    jam: bool,
    tear: bool,
    pause: Option<&'static str>,
}

pub struct Emulator {
    terminals: Terminals,
    /// The poll that is on its way to the other terminals.
    greeting: JoinSet<()>,
    file: PathBuf,
    memory: Memory,
    orders: mpsc::Receiver<String>,
    say: fn(&str),
    mishaps: Mishaps,
    jobs: Option<Streaming<v1::PrintJob>>,
    /// The answer to the latest poll, while the terminal can be reached.
    polled: Option<v1::PollResponse>,
    is_offline: bool,
}

impl Emulator {
    pub fn open(
        terminals: Terminals,
        (table, seat): (&str, u32),
        file: PathBuf,
        orders: mpsc::Receiver<String>,
        say: fn(&str),
    ) -> Result<Self, Stop> {
        let (memory, mishaps) = (Memory::load(&file, table, seat)?, Mishaps::default());
        Ok(Self {
            terminals,
            greeting: JoinSet::new(),
            file,
            memory,
            orders,
            say,
            mishaps,
            jobs: None,
            polled: None,
            is_offline: false,
        })
    }

    /// Runs until the orders end.
    pub async fn run(mut self) -> Result<(), Stop> {
        loop {
            let worked = self.work().await;
            self.ride_out(worked)?;
            // A bill that is on its way fills the slot.
            let is_free = self.polled.is_some() && !self.is_moving_a_bill();
            tokio::select! {
                biased;
                job = printer::next(&mut self.jobs) => match job {
                    Some(job) => self.print(job).await?,
                    None => {
                        self.jobs = None;
                        sleep(POLL).await;
                    }
                },
                order = self.orders.recv(), if is_free => match order {
                    Some(order) => self.obey(&order)?,
                    None => return self.poll(true).await.map(drop),
                },
                () = sleep(POLL) => {}
            }
        }
    }

    async fn work(&mut self) -> Result<(), Stop> {
        let polled = self.poll(false).await?;
        if self.memory.from_index.is_none() {
            self.remember(|memory| memory.from_index = Some(polled.next_index))?;
        }
        let before = self.polled.replace(polled.clone());
        if before.is_none() {
            self.is_offline = false;
            (self.say)("online");
        }
        if before.and_then(|before| before.tilt) != polled.tilt {
            (self.say)(&polled.tilt.map_or("cleared".into(), |reason| format!("tilted: {reason}")));
        }
        self.move_bill().await?;
        self.watch_jobs().await
    }

    /// A table that has halted will be put right, and then has to hear of any bill.
    fn ride_out(&mut self, worked: Result<(), Stop>) -> Result<(), Stop> {
        match worked {
            Err(Stop::Call(status))
                if is_transient(&status) || status.code() == Code::FailedPrecondition =>
            {
                // The print jobs may be coming from a terminal that has just been left.
                (self.polled, self.jobs) = (None, None);
                if !std::mem::replace(&mut self.is_offline, true) {
                    (self.say)(&format!("offline: {}", status.message()));
                }
                Ok(())
            }
            other => other,
        }
    }

    async fn poll(&mut self, signing_off: bool) -> Result<v1::PollResponse, Stop> {
        let fault = self.memory.fault.map(|fault| match fault {
            Fault::Jam => v1::Fault::BillJam.into(),
            Fault::Full => v1::Fault::StackerFull.into(),
            Fault::Printer => v1::Fault::Printer.into(),
        });
        let (table, seat) = self.place();
        let request = v1::PollRequest { table, seat, fault, signing_off, ..Default::default() };
        self.greet_others(v1::PollRequest { fault: None, ..request.clone() }).await;
        Ok(self.terminals.call(async |mut it| it.poll(request).await).await?.into_inner())
    }

    /// The seat's screen may be at any terminal, and that one has to know that the device is there.
    async fn greet_others(&mut self, request: v1::PollRequest) {
        let (others, signing_off) = (self.terminals.others(), request.signing_off);
        let greeting = async move {
            let greet = |mut terminal: v1::terminal_client::TerminalClient<_>| {
                let request = request.clone();
                timeout(GREETING_PATIENCE, async move { terminal.poll(request).await })
            };
            join_all(others.into_iter().map(greet)).await;
        };
        self.greeting.try_join_next();
        if signing_off {
            self.greeting.join_next().await;
            greeting.await;
        } else if self.greeting.is_empty() {
            self.greeting.spawn(greeting);
        }
    }

    fn obey(&mut self, order: &str) -> Result<(), Stop> {
        let step = |name| STEPS.into_iter().find(|&step| step == name);
        match order.split_whitespace().collect::<Vec<_>>()[..] {
            [] => return Ok(()),
            ["bill", amount] => match amount.parse::<Cents>() {
                Ok(amount) if amount.is_positive() => return self.take_bill(amount.get()),
                _ => return self.refuse(order),
            },
            ["reject"] => self.mishaps.reject = true,
            ["jam"] => self.mishaps.jam = true,
            ["tear"] => self.mishaps.tear = true,
            ["full"] => {
                self.remember(|memory| memory.fault = memory.fault.or(Some(Fault::Full)))?
            }
            ["mend"] => self.remember(|memory| memory.fault = None)?,
            ["pause", name] if step(name).is_some() => self.mishaps.pause = step(name),
            _ => return self.refuse(order),
        }
        (self.say)(&format!("ok {}", order.trim()));
        Ok(())
    }

    fn refuse(&self, order: &str) -> Result<(), Stop> {
        (self.say)(&format!("cannot read {order:.40}; --help lists the orders"));
        Ok(())
    }

    /// Says that a step is done, and stops there if it was told to, so that it can be killed there.
    async fn reach(&mut self, step: &str, line: &str) {
        (self.say)(line);
        if self.mishaps.pause.take_if(|pause| *pause == step).is_some() {
            (self.say)("paused");
            self.orders.recv().await;
        }
    }

    fn remember(&mut self, change: impl FnOnce(&mut Memory)) -> Result<(), Stop> {
        change(&mut self.memory);
        self.memory.save(&self.file)
    }

    fn place(&self) -> (String, u32) {
        (self.memory.table.clone(), self.memory.seat)
    }
}

fn dollars(cents: i64) -> String {
    format!("${}.{:02}", cents / 100, cents % 100)
}

//! All four services in one process. They call each other by gRPC, as they would across machines.

mod endpoint;

use std::{net::SocketAddr, sync::Arc};

use anyhow::{Result, anyhow};
use axum::Router;
use boxman_accounting::AccountingService;
use boxman_dice::{DiceService, Driver};
use boxman_engine::{LogName, Seat, dome::Dome, rules::Rules, table::Table};
use boxman_ledger::{Ledger, SecretName};
use boxman_proto::v1::{
    accounting_client::AccountingClient, accounting_server::AccountingServer,
    dice_server::DiceServer, terminal_client::TerminalClient, terminal_server::TerminalServer,
    wagering_client::WageringClient, wagering_server::WageringServer,
};
use boxman_terminal::TerminalService;
use boxman_wagering::{Pace, WageringService};
use endpoint::{Endpoint, channel};
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::transport::Channel;

pub struct Options {
    pub ledger: boxman_ledger::Options,
    /// The game of cabinet 1, 2 and so on. One that the ledger has already stays as it is.
    pub cabinets: Vec<Arc<Rules>>,
    /// Whether a floor that has fewer cabinets than that, but not none, gets the rest.
    pub adds_cabinets: bool,
    pub driver: Arc<dyn Driver>,
    pub pace: Pace,
    /// The terminal's. The other services take any free port.
    pub port: u16,
}

#[derive(Debug, Clone, Copy)]
pub struct Addresses {
    pub terminal: SocketAddr,
    pub wagering: SocketAddr,
    pub accounting: SocketAddr,
    pub dice: SocketAddr,
}

/// A running floor. Dropping it without a [`stop`](Self::stop) is as a crash would be.
pub struct Floor {
    pub addresses: Addresses,
    pub terminal: TerminalClient<Channel>,
    pub wagering: WageringClient<Channel>,
    pub accounting: AccountingClient<Channel>,
    /// Each table, with the rolls that its log held before any of this run's.
    pub tables: Vec<(LogName, u64)>,
    ledger: Ledger,
    books: AccountingService,
    tasks: JoinSet<Result<()>>,
    _serving: DropGuard,
}

impl Floor {
    /// No table takes a bet or a roll until every log has been checked against its peers.
    pub async fn start(options: Options) -> Result<Self> {
        let terminal = Endpoint::bind(options.port).await?;
        let (wagering, accounting, dice) =
            (Endpoint::bind(0).await?, Endpoint::bind(0).await?, Endpoint::bind(0).await?);
        let addresses = Addresses {
            terminal: terminal.address,
            wagering: wagering.address,
            accounting: accounting.address,
            dice: dice.address,
        };
        let (to_wagering, to_accounting) =
            (channel(wagering.address)?, channel(accounting.address)?);

        let ledger = Ledger::open(options.ledger).await?;
        let (mut tasks, stop) = (JoinSet::new(), CancellationToken::new());
        let _serving = stop.clone().drop_guard();

        let domes = DiceService::open(&ledger, options.driver).await?;
        let tables = ledger.take_over::<Table>().await?;
        let wanted = if options.adds_cabinets || tables.all().is_empty() {
            options.cabinets
        } else {
            Vec::new()
        };
        let (cabinets, dome_key) = ((1..).zip(wanted), domes.domes().key().public());
        let new_dome = |(number, _)| (LogName::dome(number), Dome::new(LogName::table(number)));
        let new_table = |(number, rules)| {
            (LogName::table(number), Table::new(rules, Seat::LAST, LogName::dome(number), dome_key))
        };
        domes.domes().create(cabinets.clone().map(new_dome)).await?;
        tables.create(cabinets.map(new_table)).await?;
        tasks.spawn(dice.serve(
            DiceServer::new(domes),
            Router::new(),
            ledger.alarms(),
            stop.clone(),
        ));

        let mut rolls = Vec::new();
        for log in tables.all() {
            rolls.push((log.name().clone(), log.read(|table, _| table.rolls).await?));
        }
        let tables = WageringService::open(&ledger, tables, channel(addresses.dice)?).await?;
        let books = AccountingService::open(&ledger, to_wagering.clone()).await?;
        let secret = ledger.folder().secret(SecretName::Sessions)?;
        let seats =
            TerminalService::new(ledger.mode(), secret, to_wagering.clone(), to_accounting.clone());

        tasks.spawn(wagering.serve(
            WageringServer::new(tables.clone()),
            Router::new(),
            ledger.alarms(),
            stop.clone(),
        ));
        tasks.spawn(accounting.serve(
            AccountingServer::new(books.clone()),
            Router::new(),
            ledger.alarms(),
            stop.clone(),
        ));
        tasks.spawn(terminal.serve(
            TerminalServer::new(seats.clone()),
            boxman_terminal::pages(seats),
            ledger.alarms(),
            stop,
        ));
        let keeper = books.clone();
        tasks.spawn(async move { Ok(keeper.run().await?) });
        tasks.spawn(async move {
            tables.run(options.pace).await;
            Ok(())
        });
        Ok(Self {
            addresses,
            terminal: TerminalClient::new(channel(addresses.terminal)?),
            wagering: WageringClient::new(to_wagering),
            accounting: AccountingClient::new(to_accounting),
            tables: rolls,
            ledger,
            books,
            tasks,
            _serving,
        })
    }

    /// Waits for the first alarm, or for a service to fail.
    pub async fn failure(&mut self) -> anyhow::Error {
        let mut alarms = self.ledger.alarms();
        loop {
            tokio::select! {
                biased;
                Ok(alarm) = async { alarms.wait_for(|alarms| !alarms.is_empty()).await.map(|alarms| alarms[0].clone()) } => return alarm.into(),
                ended = self.tasks.join_next() => match ended {
                    Some(Ok(Ok(()))) => {}
                    Some(Ok(Err(error))) => return error,
                    Some(Err(panic)) => return panic.into(),
                    None => return anyhow!("every service has stopped"),
                },
            }
        }
    }

    /// Stops cleanly: all that was recorded is durable and under a checkpoint. A round or a
    /// transfer that is half way goes on at the next start.
    pub async fn stop(mut self) -> Result<()> {
        self.tasks.shutdown().await;
        self.books.save();
        Ok(self.ledger.close().await?)
    }
}

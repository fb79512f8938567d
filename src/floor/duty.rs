//! Each role, made ready to run: the same code in one process and on a cluster.

use std::{future::pending, sync::Arc};

use anyhow::Result;
use boxman_accounting::AccountingService;
use boxman_dice::DiceService;
use boxman_engine::table::Table;
use boxman_ledger::{Keys, Ledger, LedgerError, Logs, Mode, Registry, SecretName};
use boxman_proto::v1::{
    accounting_server::AccountingServer, dice_server::DiceServer, keeper_server::KeeperServer,
    registry_server::RegistryServer, terminal_server::TerminalServer,
    wagering_server::WageringServer,
};
use boxman_terminal::TerminalService;
use boxman_wagering::{Pace, WageringService};
use futures_util::{FutureExt, future::BoxFuture};
use tokio::sync::watch;

use super::Registrar;
use crate::net::{Endpoint, Peers, Role, Services, Tables};

/// What a role serves, and what it does in the background. Neither has started yet.
pub struct Duty {
    services: Services,
    work: BoxFuture<'static, Result<()>>,
}

impl Duty {
    pub fn new(
        services: Services,
        work: impl Future<Output = Result<()>> + Send + 'static,
    ) -> Self {
        Self { services, work: work.boxed() }
    }

    /// Ends only with an error.
    pub async fn run(
        self,
        endpoint: Endpoint,
        alarms: watch::Receiver<Vec<LedgerError>>,
    ) -> Result<()> {
        tokio::try_join!(endpoint.serve(self.services, alarms), self.work).map(drop)
    }

    pub fn floor(
        registrar: Registrar,
        work: impl Future<Output = Result<()>> + Send + 'static,
    ) -> Self {
        Self::new(Services::default().with(RegistryServer::new(registrar)), work)
    }

    pub fn dice(service: DiceService) -> Self {
        let keeper = KeeperServer::new(service.domes().clone());
        Self::new(Services::default().with(DiceServer::new(service)).with(keeper), pending())
    }

    pub async fn wagering(
        ledger: &Ledger,
        tables: Logs<Table>,
        peers: &Peers,
        pace: Pace,
        nats: Option<async_nats::Client>,
    ) -> Result<Self> {
        let service = WageringService::open(ledger, tables.clone(), peers.role(Role::Dice)).await?;
        let services = Services::default()
            .with(WageringServer::new(service.clone()))
            .with(KeeperServer::new(tables));
        Ok(Self::new(services, service.run(pace, nats).map(Ok)))
    }

    pub async fn accounting(ledger: &Ledger, peers: Peers) -> Result<Self> {
        let service = AccountingService::open(
            ledger,
            Arc::new(Tables { registry: ledger.registry().clone(), peers }),
        )
        .await?;
        let services = Services::default()
            .with(AccountingServer::new(service.clone()))
            .with(KeeperServer::new(service.logs().clone()));
        Ok(Self::new(services, async { Ok(service.run().await?) }))
    }

    pub fn terminal(mode: Mode, keys: &Keys, registry: Registry, peers: Peers) -> Result<Self> {
        let accounting = peers.role(Role::Accounting);
        let service = TerminalService::new(
            mode,
            keys.secret(SecretName::Sessions)?,
            Arc::new(Tables { registry, peers }),
            accounting,
        );
        let services = Services::pages(boxman_terminal::pages(service.clone()))
            .with(TerminalServer::new(service));
        Ok(Self::new(services, pending()))
    }
}

//! Where a demo runs: in this process, or as separate ones on NATS.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Result;
use boxman_engine::{LogName, floor::Role};
use boxman_proto::{
    Directory, is_transient,
    v1::{self, accounting_client::AccountingClient, terminal_client::TerminalClient},
};
use boxman_retry::Retry;
use tonic::transport::Channel;

use crate::{
    host::{FIRST_LOGINS, Standalone, net::Peers, recover},
    tools::processes::Processes,
};

pub struct Venue {
    pub addresses: Vec<(&'static str, SocketAddr)>,
    pub terminal: TerminalClient<Channel>,
    pub accounting: AccountingClient<Channel>,
    pub directory: Arc<dyn Directory>,
    /// Each table, with its rolls so far.
    pub tables: Vec<(LogName, u64)>,
    /// The callers that may invite an administrator, and a manager.
    pub(super) installers: [Peers; 2],
    /// The caller that may log staff in, and act for them.
    pub(super) console: Peers,
    pub(super) services: Services,
}

pub(super) enum Services {
    Here(Box<Standalone>),
    Apart(Processes),
}

impl From<Standalone> for Venue {
    fn from(floor: Standalone) -> Self {
        let at = floor.addresses;
        Self {
            addresses: vec![
                ("terminal", at.terminal),
                ("console", at.console),
                ("floor", at.floor),
                ("wagering", at.wagering),
                ("accounting", at.accounting),
                ("dice", at.dice),
            ],
            terminal: floor.terminal.clone(),
            accounting: floor.accounting.clone(),
            directory: Arc::new(floor.directory()),
            tables: floor.tables.clone(),
            installers: [floor.peers().clone(), floor.peers().clone()],
            console: floor.peers().clone(),
            services: Services::Here(Box::new(floor)),
        }
    }
}

impl Venue {
    /// Invites the demo's logins anew, and gives each with its link.
    pub async fn invite(&self) -> Result<Vec<(&'static str, String)>> {
        let mut links = Vec::new();
        for (login, role) in FIRST_LOGINS {
            let caller = &self.installers[usize::from(role == Role::Manager)];
            links.push((login, recover(caller, login, role).await?));
        }
        Ok(links)
    }

    /// Ask before the floor's address is given out, so that whoever is seated is from an earlier demo.
    pub async fn as_found(&self) -> Result<Vec<v1::TableView>> {
        let list = || async { self.terminal.clone().list_tables(v1::ListTablesRequest {}).await };
        let retry = Retry::every(Duration::from_secs(1)).up_to(Duration::from_secs(30));
        Ok(retry.run(list, is_transient).await?.into_inner().tables)
    }

    pub async fn failure(&mut self) -> anyhow::Error {
        match &mut self.services {
            Services::Here(floor) => floor.failure().await,
            Services::Apart(processes) => processes.failure().await,
        }
    }

    pub async fn stop(self) -> Result<()> {
        match self.services {
            Services::Here(floor) => floor.stop().await,
            Services::Apart(processes) => processes.stop().await,
        }
    }
}

//! Which nats-server each node runs.

use anyhow::Result;
use futures_util::future::join_all;

use super::{Config, Role};

pub const OUTDATED_NATS: &str = "before 2.12, a node that was wiped can vote for one that lags, and the two lose acknowledged commits; move to 2.12 or newer";

pub struct NatsVersion {
    pub version: String,
    pub is_outdated: bool,
}

impl Config {
    /// A connection tells only of its own node, so each is dialled.
    pub async fn nats_versions(&self, role: Role) -> Vec<(String, Result<NatsVersion>)> {
        let servers = self.nats.iter().flat_map(|nats| nats.servers.clone());
        let asking = servers.map(|server| async move {
            let version = self.nats_version(role, &server).await;
            (server, version)
        });
        join_all(asking.collect::<Vec<_>>()).await
    }

    async fn nats_version(&self, role: Role, server: &str) -> Result<NatsVersion> {
        let mut only = self.clone();
        if let Some(nats) = &mut only.nats {
            nats.servers = vec![server.to_owned()];
        }
        let client = only.cluster(role).await?.client();
        let is_outdated = !client.is_server_compatible(2, 12, 0);
        Ok(NatsVersion { version: client.server_info().version, is_outdated })
    }
}

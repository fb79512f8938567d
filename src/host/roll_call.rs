//! Which release every running host of a cluster has, standbys included.
//!
//! Release 1's standbys announce nothing, and no file lists them. But each role of every host asks
//! for a lease once a second, and the subject on which it wants the answer tells who is asking. So
//! this listens in each role's NATS account, which needs no change to `nats.conf`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    time::Duration,
};

use anyhow::Result;
use boxman_engine::Version;
use futures_util::{StreamExt, future::try_join_all};
use tokio::time::sleep;

use crate::install::{Config, Role, nats::API};

/// Long enough for every host to ask twice, even if one request has timed out.
const LISTENING: Duration = Duration::from_secs(4);

/// What a host's reply subjects start with. Release 1's have only `_INBOX`, and a random name.
pub(super) fn inbox_prefix(host: &str) -> String {
    format!("_INBOX.{}.{host}", Version::NEWEST)
}

/// Each host that is too old for the newest version, or serves a post without having been heard.
pub(super) async fn older_hosts(admin: &Config) -> Result<Vec<String>> {
    let scratch = tempfile::tempdir()?;
    let roles = Role::SERVICES.map(|role| older_of(admin, role, scratch.path()));
    Ok(try_join_all(roles).await?.concat())
}

async fn older_of(admin: &Config, role: Role, scratch: &Path) -> Result<Vec<String>> {
    let cluster = admin.cluster_as(role, scratch).await?;
    let requests = cluster.client().subscribe(format!("{API}.STREAM.MSG.GET.>")).await?;
    let replies = requests.take_until(sleep(LISTENING)).filter_map(async |request| request.reply);
    let mut replies = std::pin::pin!(replies);
    let (mut named, mut nameless) = (BTreeMap::<String, u32>::new(), BTreeSet::new());
    while let Some(reply) = replies.next().await {
        match Vec::from_iter(reply.split('.'))[..] {
            ["_INBOX", version, host, _, _] => {
                let version = version.parse().unwrap_or_default();
                let lowest = named.entry(host.to_owned()).or_insert(version);
                *lowest = version.min(*lowest);
            }
            ["_INBOX", connection, _] => _ = nameless.insert(connection.to_owned()),
            _ => {}
        }
    }
    let too_old = named.iter().filter(|&(_, &version)| version < Version::NEWEST.get());
    let mut older = BTreeSet::from_iter(too_old.map(|(host, _)| host.clone()));
    let mut unnamed = nameless.len();
    for post in role.posts() {
        let holder = cluster.lease(&post).await?.holder.filter(|it| !named.contains_key(&it.host));
        if holder.is_some_and(|holder| older.insert(holder.host)) {
            unnamed = unnamed.saturating_sub(1);
        }
    }
    let others =
        std::iter::repeat_n(format!("a host that does not give its name ({role})"), unnamed);
    Ok(older.iter().map(|host| format!("{host} ({role})")).chain(others).collect())
}

//! Prints every roll of one table from its first, without a gap.
//!
//!     cargo run --example subscriber -- floor/observer/boxman.toml table-1
//!
//! NATS brings each roll as it happens, but at most once. Whenever a message shows that something
//! was missed, the missing part is fetched from the table's log.

use std::{env, path::Path};

use anyhow::{Context, Result};
use boxman::{
    host::net::Tables,
    install::{Config, Role},
};
use boxman_engine::LogName;
use boxman_ledger::Registry;
use boxman_proto::{Directory, v1};
use futures_util::StreamExt;
use prost::Message;

#[tokio::main]
async fn main() -> Result<()> {
    let usage = "give the observer's boxman.toml and a table";
    let (config, table) = (env::args().nth(1).context(usage)?, env::args().nth(2).context(usage)?);
    let config = Config::load(Path::new(&config))?;
    let cluster = config.cluster(Role::Observer).await?;
    let tables = Tables {
        registry: Registry::follow(cluster.journal(&LogName::floor())),
        peers: config.peers_on(&cluster, Role::Observer),
    };

    let mut messages = cluster.client().subscribe(format!("boxman.events.{table}.rolls")).await?;
    let mut next_index = 0;
    while let Some(message) = messages.next().await {
        let v1::Published { since, update, .. } = v1::Published::decode(message.payload)?;
        let update = update.context("a message has no update")?;
        if since > next_index {
            let request = v1::FollowRequest { table: table.clone(), from_index: next_index };
            let mut log = tables.table(&table).await?.follow(request).await?.into_inner();
            while let Some(missed) =
                log.message().await?.filter(|missed| missed.index < update.index)
            {
                print_rolls(&missed, "log");
            }
        }
        if update.index >= next_index {
            print_rolls(&update, "NATS");
            next_index = update.index + 1;
        }
    }
    Ok(())
}

fn print_rolls(update: &v1::Update, source: &str) {
    for event in &update.events {
        if let Some(v1::table_event::Kind::Rolled(v1::table_event::Rolled {
            round,
            dice: Some(dice),
            ..
        })) = &event.kind
        {
            println!(
                "round {round}: {}-{} (entry {}, from {source})",
                dice.first, dice.second, update.index
            );
        }
    }
}

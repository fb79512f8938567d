//! The demo's simulated players, and its summary of the floor.

mod crew;
mod player;
mod strategy;
mod summary;

use anyhow::{Context, Result};
use boxman_engine::LogName;
use boxman_proto::v1::terminal_client::TerminalClient;
pub use summary::Summary;
use tokio::task::JoinSet;
use tonic::transport::Channel;

/// Plays every table through the seat API: at a human pace without end, or flat out for `rolls` more.
pub async fn play(
    terminal: TerminalClient<Channel>,
    tables: Vec<(LogName, u64)>,
    rolls: Option<u64>,
    seed: Option<u64>,
) -> Result<()> {
    let mut luck = seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
    let mut crews = JoinSet::new();
    for (place, (table, rolled)) in tables.into_iter().enumerate() {
        let (terminal, luck, goal) =
            (terminal.clone(), luck.fork(), rolls.map(|more| rolled.saturating_add(more)));
        crews.spawn(async move {
            let played =
                async { crew::Crew::gather(terminal, &table, place, luck).await?.play(goal).await };
            played.await.with_context(|| format!("the players at {table} cannot go on"))
        });
    }
    while let Some(played) = crews.join_next().await {
        played??;
    }
    Ok(())
}

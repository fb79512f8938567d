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

/// Where the simulated players sit.
#[derive(Debug, Clone, Copy)]
pub struct Crowd {
    players: usize,
    /// The cabinets after this many are left to people.
    cabinets: usize,
}

impl Crowd {
    /// The games alternate, so sparing the last two cabinets leaves one of each self-paced.
    pub fn new(players: u8, cabinets: usize, spares_two: bool) -> Self {
        let spared = if spares_two { 2 } else { 0 };
        Self { players: players.into(), cabinets: cabinets.saturating_sub(spared) }
    }

    fn at(self, place: usize) -> usize {
        if place < self.cabinets { self.players } else { 0 }
    }
}

/// Plays the crowd's tables through the seat API: at a human pace without end, or flat out for
/// `rolls` more.
pub async fn play(
    terminal: TerminalClient<Channel>,
    tables: Vec<(LogName, u64)>,
    crowd: Crowd,
    rolls: Option<u64>,
    seed: Option<u64>,
) -> Result<()> {
    let mut luck = seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
    let mut crews = JoinSet::new();
    for (place, (table, rolled)) in
        tables.into_iter().enumerate().filter(|&(place, _)| crowd.at(place) > 0)
    {
        let (terminal, luck, goal) =
            (terminal.clone(), luck.fork(), rolls.map(|more| rolled.saturating_add(more)));
        crews.spawn(async move {
            let played = async {
                crew::Crew::gather(terminal, &table, place, crowd.at(place), luck)
                    .await?
                    .play(goal)
                    .await
            };
            played.await.with_context(|| format!("the players at {table} cannot go on"))
        });
    }
    while let Some(played) = crews.join_next().await {
        played??;
    }
    if rolls.is_none() {
        // Nobody is simulated, and the floor stays open for people.
        std::future::pending::<()>().await;
    }
    Ok(())
}

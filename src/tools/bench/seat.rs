//! A benchmark's seats, each with a stream of commands, and the stickman who calls their rolls.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use boxman_engine::{Cents, HornNumber, LogName, Seat, Spot, table::Action};
use boxman_proto::{
    Wire,
    v1::{self, terminal_client::TerminalClient, wagering_client::WageringClient},
};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until},
};
use tonic::{
    Streaming,
    transport::{Channel, Endpoint},
};

use crate::tools::seat::SeatClient;

pub(super) const STAKE: Cents = Cents::dollars(1);
pub(super) const SEATS: usize = 8;

/// A table, and the round that its seats believe it to be in.
#[derive(Clone)]
pub(super) struct Cabinet {
    pub table: LogName,
    round: Arc<AtomicU64>,
}

impl Cabinet {
    /// Calls a roll at each tick before `until`, and gives how many there were.
    pub async fn roll(
        self,
        mut wagering: WageringClient<Channel>,
        first: Instant,
        period: Duration,
        until: Instant,
    ) -> Result<u64> {
        let (mut due, mut rolls) = (first, 0);
        while due < until {
            sleep_until(due).await;
            let (table, round) = (self.table.to_string(), self.round.load(Ordering::Relaxed));
            let called = wagering
                .call_roll(v1::CallRollRequest { table, round, actor: "bench".into() })
                .await?;
            if called.into_inner().refusal.is_none() {
                self.round.store(round + 1, Ordering::Relaxed);
                rolls += 1;
            }
            due += period;
        }
        Ok(rolls)
    }
}

pub(super) struct Bettor {
    cabinet: Cabinet,
    token: String,
    sequence: u64,
    spots: Vec<Spot>,
    requests: mpsc::Sender<v1::PlayRequest>,
    replies: Streaming<v1::Reply>,
}

impl Bettor {
    async fn sit(
        mut terminal: TerminalClient<Channel>,
        cabinet: Cabinet,
        seat: Seat,
    ) -> Result<Self> {
        let sat = SeatClient::sit(&terminal, cabinet.table.as_str(), seat).await?;
        let mut client = sat.map_err(|refusal| anyhow!("{}", refusal.sentence()))?;
        let bought = client.act(Action::BuyIn { amount: Cents::dollars(1_000_000) }).await?;
        ensure!(bought.refusal.is_none(), "{}", bought.message);
        client.look().await?;
        cabinet.round.store(client.table.round, Ordering::Relaxed);

        let (requests, mut queue) = mpsc::channel(1);
        let replies = terminal
            .play_on(stream::poll_fn(move |task| queue.poll_recv(task)))
            .await?
            .into_inner();
        // One-roll bets, and enough of them that no stack reaches its maximum between rolls.
        let spots = [Spot::AnySeven, Spot::AnyCraps, Spot::C, Spot::E, Spot::Horn, Spot::CAndE];
        let spots = spots.into_iter().chain(HornNumber::all().map(Spot::Single)).collect();
        Ok(Self {
            cabinet,
            token: client.token,
            sequence: client.player.next_sequence,
            spots,
            requests,
            replies,
        })
    }

    /// Says whether the bet was accepted. One that meets a roll is refused, and durably so.
    pub async fn bet(&mut self) -> Result<bool> {
        self.spots.rotate_left(1);
        let request = v1::PlayRequest {
            token: self.token.clone(),
            sequence: self.sequence,
            round: self.cabinet.round.load(Ordering::Relaxed),
            action: Action::Bet { spot: self.spots[0], amount: STAKE }.to_wire(),
        };
        self.sequence += 1;
        self.requests.send(request).await?;
        Ok(self.replies.message().await?.context("the terminal has hung up")?.refusal.is_none())
    }
}

pub(super) fn cabinets_for(seats: usize) -> usize {
    seats.div_ceil(SEATS)
}

/// Fills the first cabinets, with so many seats on each connection.
pub(super) async fn seat_all(
    terminal: &Endpoint,
    seats: usize,
    per_connection: usize,
) -> Result<(Vec<Cabinet>, Vec<Bettor>)> {
    let cabinet = |number| Cabinet { table: LogName::table(number), round: Arc::default() };
    let cabinets: Vec<_> = (1..=cabinets_for(seats)).map(cabinet).collect();
    let links =
        (0..seats.div_ceil(per_connection)).map(|_| TerminalClient::new(terminal.connect_lazy()));
    let places = cabinets
        .iter()
        .flat_map(|cabinet| Seat::LAST.and_before().map(move |seat| (cabinet.clone(), seat)));
    let links = links.flat_map(|link| std::iter::repeat_n(link, per_connection));
    let sitting: Vec<_> = places
        .zip(links)
        .take(seats)
        .map(|((cabinet, seat), link)| Bettor::sit(link, cabinet, seat))
        .collect();
    let bettors = stream::iter(sitting).buffered(128).try_collect().await?;
    Ok((cabinets, bettors))
}

/// How a crowd's commands went.
#[derive(Default)]
pub(super) struct Tally {
    pub accepted: u64,
    pub refused: u64,
    pub times: Vec<Duration>,
    pub elapsed: Duration,
}

impl Tally {
    pub fn count(&mut self, is_accepted: bool, since: Instant) {
        self.times.push(since.elapsed());
        *(if is_accepted { &mut self.accepted } else { &mut self.refused }) += 1;
    }

    pub async fn gather(mut tasks: tokio::task::JoinSet<Result<Self>>) -> Result<Self> {
        let mut all = Self::default();
        while let Some(tally) = tasks.join_next().await {
            let tally = tally??;
            all.accepted += tally.accepted;
            all.refused += tally.refused;
            all.times.extend(tally.times);
        }
        Ok(all)
    }
}

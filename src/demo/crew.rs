//! The simulated players of one table, round after round.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use boxman_engine::{LogName, Seat, rules::Rules};
use boxman_proto::v1::{
    self, table_event::Kind, terminal_client::TerminalClient, watch_request::Watcher,
};
use futures_util::future::try_join_all;
use tokio::time::{Instant, sleep};
use tonic::{Streaming, transport::Channel};

use super::{player::Player, strategy::Strategy};

/// How long the crew keeps its hands off Roll for a person who has not pressed it.
const COURTESY: Duration = Duration::from_secs(12);
const GLANCE: Duration = Duration::from_millis(250);
/// How long to leave a table that cannot be played before looking again.
const PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Crew {
    terminal: TerminalClient<Channel>,
    table: String,
    players: Vec<Player>,
    updates: Option<Streaming<v1::Update>>,
}

impl Crew {
    pub async fn gather(
        mut terminal: TerminalClient<Channel>,
        table: &LogName,
        place: usize,
        size: usize,
        mut luck: fastrand::Rng,
    ) -> Result<Self> {
        let table = table.to_string();
        let file =
            terminal.get_rules(v1::GetRulesRequest { table: table.clone() }).await?.into_inner();
        let rules = Arc::new(Rules::recorded(&file.toml)?);
        let seats = Seat::LAST.and_before().take(size).zip(Strategy::line_up(place));
        let players = seats
            .map(|(seat, strategy)| Player::new(seat, strategy, rules.clone(), luck.fork()))
            .collect();
        Ok(Self { terminal, table, players, updates: None })
    }

    /// With a goal, plays flat out until the table has had that many rolls.
    pub async fn play(mut self, goal: Option<u64>) -> Result<()> {
        loop {
            let (terminal, table) = (&self.terminal, &self.table);
            let views =
                try_join_all(self.players.iter_mut().map(|player| player.look(terminal, table)))
                    .await?;
            let view = views.into_iter().flatten().max_by_key(|view| view.next_index);
            let obstacle = match view {
                Some(view) if goal.is_some_and(|goal| view.rolls >= goal) => return Ok(()),
                Some(v1::TableView { tilt: Some(why), .. }) => format!("it has tilted: {why}"),
                Some(view)
                    if view.bets_closed || self.play_round(view.round, goal.is_none()).await? =>
                {
                    self.await_round_end(&view).await?;
                    continue;
                }
                Some(_) => "they can make no working bet".to_owned(),
                None => "their seats are taken, or it has tilted".to_owned(),
            };
            if goal.is_some() {
                bail!(obstacle);
            }
            sleep(PAUSE).await;
        }
    }

    /// Says whether the round will now end, or has.
    async fn play_round(&mut self, round: u64, is_leisurely: bool) -> Result<bool> {
        try_join_all(self.players.iter_mut().map(|player| player.bet(round, is_leisurely))).await?;
        if is_leisurely {
            self.wait_for_people(round).await?;
        }
        let pressed = try_join_all(
            self.players.iter_mut().map(|player| player.press_roll(round, is_leisurely)),
        )
        .await?;
        if pressed.contains(&true) {
            return Ok(true);
        }
        // Everyone's system sits this roll out, or they have all just left. Somebody has to shoot.
        for player in &mut self.players {
            if player.look(&self.terminal, &self.table).await?.is_some()
                && player.start_the_dice(round).await?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Left to itself the crew rolls every few seconds, which is too fast for a person to bet.
    async fn wait_for_people(&mut self, round: u64) -> Result<()> {
        let own: Vec<_> = self.players.iter().filter_map(Player::seat_held).collect();
        let Some(lookout) = self.players.iter_mut().find(|player| player.seat_held().is_some())
        else {
            return Ok(());
        };
        let is_thinking =
            |seat: &v1::table_view::Seat| seat.taken && !seat.pressed && !own.contains(&seat.seat);
        let until = Instant::now() + COURTESY;
        while Instant::now() < until
            && let Some(view) = lookout.look(&self.terminal, &self.table).await?
            && view.round == round
            && view.seats.iter().any(is_thinking)
        {
            sleep(GLANCE).await;
        }
        Ok(())
    }

    async fn await_round_end(&mut self, view: &v1::TableView) -> Result<()> {
        let updates = match &mut self.updates {
            Some(updates) => updates,
            none => {
                let request = v1::WatchRequest {
                    watcher: Some(Watcher::Table(self.table.clone())),
                    from_index: view.next_index,
                };
                none.insert(self.terminal.watch(request).await?.into_inner())
            }
        };
        loop {
            let update = updates.message().await?.context("the table's events have ended")?;
            let mut kinds = update.events.iter().filter_map(|event| event.kind.as_ref());
            if update.index >= view.next_index
                && kinds.any(|kind| matches!(kind, Kind::BettingOpened(_) | Kind::Tilted(_)))
            {
                return Ok(());
            }
        }
    }
}

//! One simulated player. They buy in, follow their system, and now and then cash out and come back.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use anyhow::Result;
use boxman_engine::{Cents, Seat, Spot, rules::Rules, table::Action};
use boxman_proto::v1::{self, terminal_client::TerminalClient};
use tonic::transport::Channel;

use super::strategy::{Layout, Strategy};
use crate::tools::seat::SeatClient;

/// On average, a player stays for this many rounds.
const STAY: u32 = 60;
/// Bankrolls, in minimum pass bets.
const SHORT: i64 = 15;
const BUY_IN: i64 = 30;
const BILL: Cents = Cents::dollars(100);
/// More than this goes in as one sum.
const MOST_BILLS: i64 = 10;
/// About how long closed bets take to open again.
const ROLL: Duration = Duration::from_millis(250);

pub(super) struct Player {
    seat: Seat,
    strategy: Strategy,
    pub rules: Arc<Rules>,
    luck: fastrand::Rng,
    client: Option<SeatClient>,
    /// Validation numbers of vouchers and claim tickets, oldest first.
    pocket: VecDeque<String>,
}

impl Player {
    pub fn new(seat: Seat, strategy: Strategy, rules: Arc<Rules>, luck: fastrand::Rng) -> Self {
        Self { seat, strategy, rules, luck, client: None, pocket: VecDeque::new() }
    }

    pub fn seat_held(&self) -> Option<u32> {
        self.client.as_ref().map(|client| client.player.seat)
    }

    pub fn handpay(&self) -> Option<u64> {
        Some(self.client.as_ref()?.player.handpays.first()?.number)
    }

    /// Sits down if need be, and gives the table as it stands. `None` if the seat is not to be had.
    pub async fn look(
        &mut self,
        terminal: &TerminalClient<Channel>,
        table: &str,
    ) -> Result<Option<v1::TableView>> {
        if let Some(client) = &mut self.client {
            client.look().await?;
        }
        // Staff may have cashed the seat out.
        if self.client.as_ref().is_none_or(|client| !client.player.seated) {
            self.client = SeatClient::sit(terminal, table, self.seat).await?.ok();
        }
        Ok(self.client.as_ref().map(|client| client.table.clone()))
    }

    pub async fn bet(&mut self, round: u64, is_leisurely: bool) -> Result<()> {
        self.think(is_leisurely).await;
        if self.handpay().is_some() {
            return Ok(());
        } else if self.luck.u32(..STAY) == 0 {
            return self.cash_out().await;
        }
        self.top_up().await?;
        let Some(client) = self.client.as_mut().filter(|client| client.table.round == round) else {
            return Ok(());
        };
        for action in self
            .strategy
            .bets(Layout::new(&self.rules, &client.table, &client.player)?, &mut self.luck)
        {
            client.act(action).await?;
        }
        Ok(())
    }

    /// Says whether the round is sure to end: the press counted, or came too late to.
    pub async fn press_roll(&mut self, round: u64, is_leisurely: bool) -> Result<bool> {
        self.think(is_leisurely).await;
        let Some(client) = &mut self.client else { return Ok(false) };
        client.look().await?;
        if client.table.round != round || client.table.bets_closed {
            return Ok(true);
        }
        if !client.table.seats.iter().any(|seat| seat.seat == client.player.seat && seat.has_action)
        {
            return Ok(false);
        }
        use v1::Refusal::{BetsClosed, Unspecified, WrongRound};
        Ok(matches!(
            client.act(Action::Roll).await?.refusal(),
            Unspecified | BetsClosed | WrongRound
        ))
    }

    /// Makes the one bet that is always open and always works, and presses Roll.
    pub async fn start_the_dice(&mut self, round: u64) -> Result<bool> {
        self.top_up().await?;
        let amount = self.line_minimum();
        if let Some(client) = self.client.as_mut().filter(|client| client.table.round == round) {
            let spot = if client.table.point.is_some() { Spot::Come } else { Spot::Pass };
            client.act(Action::Bet { spot, amount }).await?;
        }
        self.press_roll(round, false).await
    }

    async fn top_up(&mut self) -> Result<()> {
        let minimum = self.line_minimum();
        let Some(client) = &mut self.client else { return Ok(()) };
        while client.player.credit < minimum.times(SHORT).get() {
            match self.pocket.pop_front() {
                Some(number) => {
                    client.player.credit += client.insert_voucher(&number).await?.amount
                }
                None => {
                    let wanted = minimum.times(BUY_IN);
                    let bills = 1 + (wanted.get() - 1) / BILL.get();
                    let (bills, amount) =
                        if bills > MOST_BILLS { (1, wanted) } else { (bills, BILL) };
                    for _ in 0..bills {
                        client.act(Action::BuyIn { amount }).await?;
                    }
                    return Ok(client.look().await?);
                }
            }
        }
        Ok(())
    }

    async fn cash_out(&mut self) -> Result<()> {
        // A host's ticket would be of no use to them.
        let is_hosted =
            |client: &&mut SeatClient| client.table.seats.iter().any(|seat| seat.host.is_some());
        let Some(client) = self.client.as_mut().filter(|client| !is_hosted(client)) else {
            return Ok(());
        };
        if client.act(Action::CashOut).await?.refusal.is_none() {
            let tickets = self.client.take().and_then(|client| client.tickets).unwrap_or_default();
            self.pocket.extend(tickets.voucher.map(|voucher| voucher.validation_number));
            self.pocket.extend(tickets.claim_number);
        }
        Ok(())
    }

    fn line_minimum(&self) -> Cents {
        self.rules.offer(Spot::Pass).map_or(Cents::ZERO, |offer| offer.min)
    }

    async fn think(&mut self, is_leisurely: bool) {
        if is_leisurely {
            tokio::time::sleep(Duration::from_millis(self.luck.u64(300..1500))).await;
        }
    }
}

/// Cashes out a simulated player whom an earlier demo left in `seat`. Their bets would otherwise
/// hold every roll to the timer. A person in that seat is left alone.
pub(super) async fn send_home(
    terminal: &TerminalClient<Channel>,
    table: &str,
    seat: Seat,
) -> Result<()> {
    let Ok(mut client) = SeatClient::sit(terminal, table, seat).await? else { return Ok(()) };
    loop {
        let has_nothing = client.player.credit == 0 && client.player.stacks.is_empty();
        let action = if has_nothing { Action::Leave } else { Action::CashOut };
        match client.act(action).await?.refusal() {
            v1::Refusal::BetsClosed | v1::Refusal::WrongRound => tokio::time::sleep(ROLL).await,
            _ => return Ok(()),
        }
        client.look().await?;
    }
}

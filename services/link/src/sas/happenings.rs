//! Ordinary exceptions, from how a seat differs from when it was last seen.
//!
//! So the link needs no history, however long it was down. Games that it missed are told as one.

use boxman_ledger::digest;
use boxman_sas::{Bill, Condition, Event, Setup};
use serde::{Deserialize, Serialize};

use super::translate::{View, cents};

/// The host's queue holds no more than this anyway.
const MOST_BILLS: u64 = 64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Seen {
    pub next_index: u64,
    /// Of what the machine says of itself, once it has been set up.
    options: Option<u64>,
    bills: [u64; 7],
    games: u64,
    coin_in: u64,
    won: u64,
    cash_outs: u64,
    drops: u64,
    is_tilted: bool,
    is_closed: bool,
    is_dome_open: bool,
    is_calling: bool,
}

impl Seen {
    pub fn of(view: &View, setup: Option<&Setup>) -> Self {
        let (seat, meters) = (&view.seat, &view.station.meters);
        Self {
            next_index: view.next_index,
            options: setup.map(|setup| digest(format!("{setup:?}").as_bytes())),
            bills: view.bills(),
            games: meters.games_played,
            coin_in: cents(meters.money.coin_in),
            won: cents(meters.money.coin_out + meters.money.jackpots),
            cash_outs: view.station.host.as_ref().map_or(0, |host| host.last_cash_out),
            drops: seat.drops,
            is_tilted: seat.is_tilted,
            is_closed: !seat.is_open,
            is_dome_open: seat.is_dome_open,
            is_calling: seat.is_calling,
        }
    }

    pub fn until(&self, now: &Self) -> Vec<Event> {
        use Condition::*;
        let mut events = Vec::new();
        for (bill, (before, after)) in
            Bill::ALL.into_iter().zip(self.bills.into_iter().zip(now.bills))
        {
            let first = before.max(after.saturating_sub(MOST_BILLS)) + 1;
            events.extend((first..=after).map(|count| Event::Bill { bill, count }));
        }
        if now.games > self.games {
            let wager = now.coin_in.saturating_sub(self.coin_in);
            events.push(Event::GameStarted { wager, coin_in: now.coin_in });
            events.push(Event::GameEnded { win: now.won.saturating_sub(self.won) });
        }
        let conditions = [
            (DoorOpened, now.is_dome_open && !self.is_dome_open),
            (DoorShut, self.is_dome_open && !now.is_dome_open),
            (Tilt, now.is_tilted && !self.is_tilted && !now.is_dome_open),
            (OutOfService, now.is_closed && !self.is_closed),
            (OptionsChanged, self.options.is_some() && self.options != now.options),
            (BoxTotalsReset, now.drops > self.drops),
            (CashOutPressed, now.cash_outs > self.cash_outs),
            (ServiceLampOn, now.is_calling && !self.is_calling),
            (ServiceLampOff, self.is_calling && !now.is_calling),
        ];
        events.extend(conditions.into_iter().filter(|it| it.1).map(|it| Event::Plain(it.0)));
        events
    }
}

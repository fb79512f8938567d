//! A seat's meters, and the code by which a host asks for each. A credit is one cent.

use serde::{Deserialize, Serialize};

use crate::{assumed, fields::Fields};

const UNITED_STATES: u64 = 37;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bill {
    One,
    Two,
    Five,
    Ten,
    Twenty,
    Fifty,
    Hundred,
}

impl Bill {
    pub const ALL: [Self; 7] =
        [Self::One, Self::Two, Self::Five, Self::Ten, Self::Twenty, Self::Fifty, Self::Hundred];

    pub fn worth(cents: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|bill| bill.cents() == cents)
    }

    pub fn cents(self) -> u64 {
        [1, 2, 5, 10, 20, 50, 100][self as usize] * 100
    }

    /// Its place in SAS's lists of bills, which have a $25 one.
    pub(crate) fn code(self) -> u8 {
        [0, 1, 2, 3, 4, 6, 7][self as usize]
    }

    pub(crate) fn exception(self) -> u8 {
        [0x47, 0x4D, 0x48, 0x49, 0x4A, 0x4B, 0x4C][self as usize]
    }

    pub(crate) fn accepted(self, count: u64) -> Fields {
        Fields::new().bcd(UNITED_STATES, 1).byte(self.code()).bcd(count, 4)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub count: u64,
    pub cents: u64,
}

/// A kind of bet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Category {
    /// In hundredths of a percent.
    pub payback: u64,
    pub coin_in: u64,
}

/// As they stand between two entries of the table's log.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Meters {
    pub coin_in: u64,
    /// With the handpays that were keyed to credit.
    pub coin_out: u64,
    /// Handpays of wins, once they are paid in cash.
    pub jackpots: u64,
    pub cancelled_by_hand: u64,
    pub games_played: u64,
    pub games_won: u64,
    /// How many of each of [`Bill::ALL`].
    pub bills: [u64; 7],
    /// What a demo has taken in other sums.
    pub other_bills: u64,
    pub last_bill: Option<Bill>,
    pub in_box: Tally,
    pub tickets_in: Tally,
    pub tickets_out: Tally,
    pub cashless_in: Tally,
    pub cashless_out: Tally,
    /// With the bets on the layout, and any cash-out that has not been paid yet.
    pub credits: u64,
    /// What the house expects to have won of the coin in.
    pub theoretical_win: u64,
    /// From number 1.
    pub categories: Vec<Category>,
}

impl Meters {
    pub fn bills_in(&self) -> u64 {
        let each = Bill::ALL.iter().zip(self.bills).map(|(bill, count)| bill.cents() * count);
        each.sum::<u64>() + self.other_bills
    }

    pub fn drop(&self) -> u64 {
        self.bills_in() + self.tickets_in.cents + self.cashless_in.cents
    }

    fn payback(&self) -> u64 {
        let returned = u128::from(self.coin_in.saturating_sub(self.theoretical_win));
        let payback = (returned * 10_000).checked_div(self.coin_in.into()).unwrap_or(0);
        u64::try_from(payback).unwrap_or(0)
    }

    /// `None` for a code that is no meter of the table's.
    pub(crate) fn read(&self, code: u8) -> Option<u64> {
        Some(match code {
            0x00 => self.coin_in,
            0x01 | 0x1C => self.coin_out,
            0x02 | 0x1F => self.jackpots,
            0x03 => self.cancelled_by_hand,
            0x04 => assumed::all_cancelled(self),
            0x05 => self.games_played,
            0x06 => self.games_won,
            0x07 => self.games_played.saturating_sub(self.games_won),
            0x0B => self.bills_in(),
            0x0C => self.credits,
            0x22 => self.coin_out + self.jackpots,
            0x23 => self.jackpots + self.cancelled_by_hand,
            0x24 => self.drop(),
            0x0D | 0x15 | 0x28 | 0x29 | 0x80 => self.tickets_in.cents,
            0x11 | 0x35 | 0x81 => self.tickets_in.count,
            0x0E | 0x16 | 0x2C | 0x86 => self.tickets_out.cents,
            0x12 | 0x38 | 0x87 => self.tickets_out.count,
            0x17 | 0x2E | 0xA0 => self.cashless_in.cents,
            0xA1 => self.cashless_in.count,
            0x18 | 0x32 | 0xB8 => self.cashless_out.cents,
            0xB9 => self.cashless_out.count,
            0x3E => self.in_box.count,
            0x3F => self.in_box.cents,
            0x40..=0x47 => {
                self.bills[Bill::ALL.into_iter().position(|bill| bill.code() == code - 0x40)?]
            }
            0x7F => self.payback(),
            // Coins, promotions, progressives and bonuses.
            0x08..=0x0A | 0x0F | 0x10 | 0x19..=0x1B | 0x1D | 0x1E | 0x20 | 0x21 => 0,
            0x82 | 0x84 | 0x88 | 0xA2 | 0xA4 | 0xBA | 0xBC => 0,
            _ => return None,
        })
    }
}

/// In bytes, as poll 2F gives it.
pub(crate) fn width(code: u8) -> u32 {
    match code {
        0x0D..=0x10 | 0x80 | 0x82 | 0x84 | 0x86 | 0x88 => 5,
        0xA0 | 0xA2 | 0xA4 | 0xB8 | 0xBA | 0xBC => 5,
        _ => 4,
    }
}

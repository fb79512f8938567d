//! Double-entry books. Money moves only from one account to another, so they always sum to zero.

use std::collections::BTreeMap;

use boxman_engine::{
    Cents, LogName,
    cage::{self, Counts},
    table::{self, Table},
};
use boxman_proto::{
    Wire,
    cache::{Bookmark, BooksSnapshot, books_snapshot::Transfers},
    v1::{self, Account},
};

#[derive(Default)]
pub(crate) struct Books {
    /// Debits are positive. Vouchers belong to the floor, and every other account to a table.
    balances: BTreeMap<Option<LogName>, BTreeMap<Account, Cents>>,
    /// The latest transfer that each table's own log shows, in each direction.
    pub transfers: BTreeMap<LogName, Counts>,
    /// How far each partition has been booked.
    pub bookmarks: BTreeMap<String, Bookmark>,
}

impl Books {
    fn post(&mut self, table: &LogName, debit: Account, credit: Account, amount: Cents) {
        for (account, amount) in [(debit, amount), (credit, -amount)] {
            let owner = (account != Account::Vouchers).then(|| table.clone());
            *self.balances.entry(owner).or_default().entry(account).or_default() += amount;
        }
    }

    pub fn book_table_event(&mut self, name: &LogName, event: &table::Event) {
        use Account::{Credits, Drop, HouseWin, InTransit, Stakes};
        use table::Event::*;
        match *event {
            BoughtIn { amount, .. } => self.post(name, Drop, Credits, amount),
            TransferApplied { number, amount, .. } => {
                self.transfers.entry(name.clone()).or_default().to_table = number;
                self.post(name, InTransit, Credits, amount);
            }
            TransferRejected { number, .. } => {
                self.transfers.entry(name.clone()).or_default().to_table = number
            }
            TransferredOut { number, amount, .. } => {
                self.transfers.entry(name.clone()).or_default().from_table = number;
                self.post(name, Credits, InTransit, amount);
            }
            Placed { amount, commission, .. } => {
                self.post(name, Credits, Stakes, amount + commission)
            }
            Taken { amount: stake, commission, .. } | Returned { stake, commission, .. } => {
                self.post(name, Stakes, Credits, stake + commission);
            }
            Lost { stake, commission, .. } => self.post(name, Stakes, HouseWin, stake + commission),
            Won { stake, commission, win, .. } => {
                self.post(name, Stakes, HouseWin, commission);
                self.post(name, Stakes, Credits, stake);
                self.post(name, HouseWin, Credits, win.winnings);
                if win.stays_up {
                    self.post(name, Credits, Stakes, stake + commission);
                }
            }
            // No other event moves money, and each state entry checks that none was missed.
            _ => {}
        }
    }

    pub fn book_cage_event(&mut self, event: &cage::Event) {
        use Account::{InTransit, Vouchers};
        use cage::Event::*;
        match event {
            Issued { voucher } => {
                self.post(&voucher.payout.table, InTransit, Vouchers, voucher.payout.amount)
            }
            Reserved { redemption } => {
                self.post(&redemption.insertion.table, Vouchers, InTransit, redemption.amount)
            }
            Released { redemption, .. } => {
                self.post(&redemption.insertion.table, InTransit, Vouchers, redemption.amount)
            }
            // The table's own entry took a paid voucher out of transit.
            Paid { .. } | Objected { .. } => {}
        }
    }

    /// Compares the books with a state that the table recorded at the same point in its log.
    pub fn reconcile(&self, name: &LogName, table: &Table) -> Result<(), String> {
        let accounts = self.balances.get(&Some(name.clone()));
        for (account, recorded) in [
            (Account::Credits, table.credits()),
            (Account::Stakes, table.stakes()),
            (Account::HouseWin, table.bank.house_win),
        ] {
            let booked =
                -accounts.and_then(|accounts| accounts.get(&account)).copied().unwrap_or_default();
            if booked != recorded {
                return Err(format!(
                    "the books have {booked} in {account:?}, but the table has {recorded}"
                ));
            }
        }
        Ok(())
    }

    pub fn commits_booked(&self, partition: &LogName) -> u64 {
        self.bookmarks.get(partition.as_str()).map_or(0, |bookmark| bookmark.commits)
    }

    pub fn trial_balance(&self) -> Vec<v1::Balance> {
        let rows = self.balances.iter().flat_map(|(table, accounts)| {
            accounts.iter().map(move |(&account, amount)| v1::Balance {
                account: account.into(),
                table: table.as_ref().map(LogName::to_string).unwrap_or_default(),
                amount: amount.get(),
            })
        });
        rows.collect()
    }

    pub fn snapshot(&self) -> BooksSnapshot {
        let transfers = self.transfers.iter().map(|(table, counts)| {
            (
                table.to_string(),
                Transfers { to_table: counts.to_table.0, from_table: counts.from_table.0 },
            )
        });
        BooksSnapshot {
            bookmarks: self.bookmarks.clone(),
            balances: self.trial_balance(),
            transfers: transfers.collect(),
        }
    }

    pub fn from_snapshot(snapshot: BooksSnapshot) -> Option<Self> {
        let mut books = Self { bookmarks: snapshot.bookmarks, ..Self::default() };
        for row in snapshot.balances {
            books
                .balances
                .entry(row.table.parse().ok())
                .or_default()
                .insert(row.account(), Cents::new(row.amount)?);
        }
        for (table, Transfers { to_table, from_table }) in snapshot.transfers {
            let counts = Counts {
                to_table: Wire::from_wire(to_table).ok()?,
                from_table: Wire::from_wire(from_table).ok()?,
            };
            books.transfers.insert(table.parse().ok()?, counts);
        }
        Some(books)
    }
}

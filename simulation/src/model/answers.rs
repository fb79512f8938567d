//! Holds what people were told against what is durable at the moment that they hear it.

use boxman_engine::{
    Seat, Session,
    table::{Answer, Purpose, Request},
};
use boxman_proto::v1;

use super::{Fate, Model};
use crate::failure::{Checked, require};

/// A redemption, a draw or a task at the counter, by a number that no other has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Errand(pub u64);

impl Model {
    pub fn seated(&self, cabinet: usize, session: Session, occupant: u64) -> Checked {
        let known = self.cabinets[cabinet].occupants.get(&session);
        require!(known == Some(&occupant), Acknowledged, "session {session} is not {occupant}'s");
        Ok(())
    }

    pub fn answered(&self, cabinet: usize, request: Request, answer: &Answer) -> Checked {
        let durable = self.cabinets[cabinet].commands.get(&(request.session, request.sequence));
        let told = (request, answer.index, answer.refusal());
        require!(durable == Some(&told), Acknowledged, "told {told:?}, with {durable:?} durable");
        Ok(())
    }

    pub fn bill_ended(&self, cabinet: usize, seat: Seat, number: u64, in_box: i64) -> Checked {
        let credited = self.cabinets[cabinet].bills.get(&(seat, number));
        require!(
            credited == Some(&in_box),
            Acknowledged,
            "bill {number} put {in_box} in the box, and {credited:?} to credit"
        );
        Ok(())
    }

    pub fn voided(&self, cabinet: usize, round: u64) -> Checked {
        let is_void = self.cabinets[cabinet].voided.contains(&round);
        require!(is_void, Acknowledged, "round {round} was not voided");
        Ok(())
    }

    pub fn handpaid(&self, cabinet: usize, number: u64) -> Checked {
        let is_unpaid = self.cabinets[cabinet].handpays.contains_key(&number);
        require!(!is_unpaid, Acknowledged, "handpay {number} is still owed");
        Ok(())
    }

    pub fn drop_pulled(&self, cabinet: usize, number: u64, is_pulled: bool) -> Checked {
        let drops = self.cabinets[cabinet].drops;
        require!(drops <= number, Once, "drop {number} was asked for, and there have been {drops}");
        require!(drops == number || !is_pulled, Acknowledged, "drop {number} was not pulled");
        Ok(())
    }

    pub fn day_closed(&self, day: u32) -> Checked {
        require!(self.dates.ever_closed >= Some(day), Acknowledged, "day {day} is not closed");
        Ok(())
    }

    /// With no amount, the answer was a refusal, which has to stand for good.
    pub fn errand_ended(&mut self, errand: Errand, amount: Option<i64>) -> Checked {
        let durable = self.errands.get(&errand).copied().flatten();
        require!(durable == amount, Acknowledged, "{errand:?}: told {amount:?}, but {durable:?}");
        self.refused.extend(amount.is_none().then_some(errand));
        Ok(())
    }

    pub fn printed(&self, cabinet: usize, session: Session, tickets: &v1::Tickets) -> Checked {
        let is_unreceived = self.cabinets[cabinet].cashing_out.contains(&session);
        require!(!is_unreceived, Acknowledged, "session {session}'s ticket came before its money");
        let source = (cabinet, session, Purpose::CashOut);
        let issued = self.vouchers.iter().find(|(_, voucher)| voucher.source == source);
        let is_right = match (&tickets.voucher, issued) {
            (Some(paper), Some((&serial, it))) => {
                (paper.serial, paper.amount) == (serial, it.amount)
            }
            (Some(_), None) => false,
            (None, issued) => issued.is_none_or(|(_, voucher)| voucher.fate == Fate::Gone),
        };
        require!(is_right, Acknowledged, "session {session} was given {:?}", tickets.voucher);
        Ok(())
    }

    /// False if the table has moved on, so that there is nothing to compare the view with.
    pub fn compare_table(&self, cabinet: usize, detail: &v1::TableDetail) -> Checked<bool> {
        let cabinet = &self.cabinets[cabinet];
        let (shown, size) = (
            detail.table.as_ref().map_or(0, |view| view.next_index),
            self.sizes.get(cabinet.table.as_str()).copied().unwrap_or_default(),
        );
        require!(shown <= size, Acknowledged, "a view shows {shown} entries, with {size} durable");
        let theirs = Vec::from_iter(detail.players.iter().map(|it| {
            let stakes = it.stacks.iter().map(|stack| stack.stake + stack.commission).sum::<i64>();
            (it.session, it.credit, stakes)
        }));
        let ours =
            Vec::from_iter(cabinet.players.iter().map(|(id, it)| (id.0, it.credit, it.stakes())));
        require!(shown < size || theirs == ours, Agreement, "players are {ours:?}, not {theirs:?}");
        Ok(shown == size)
    }

    pub fn compare_books(&self, books: &v1::TrialBalance) -> Checked {
        for (account, ours) in self.balances() {
            let lines = books.balances.iter().filter(|line| line.account() == account);
            let theirs: i64 = lines.map(|line| line.amount).sum();
            require!(
                theirs == ours,
                Agreement,
                "{account:?} is {ours}, but the books say {theirs}"
            );
        }
        Ok(())
    }

    pub fn compare_accounts(&self, found: &v1::FindAccountsResponse) -> Checked {
        let balance = |it: &v1::AccountRecord| Some((it.account, it.holding.as_ref()?.balance));
        let (ours, theirs) = (&self.accounts, found.accounts.iter().filter_map(balance).collect());
        require!(*ours == theirs, Agreement, "the accounts are {ours:?}, not {theirs:?}");
        for record in &found.accounts {
            let riding = record.holding.as_ref().map_or(0, |holding| holding.riding);
            let is_awaited = riding == 0 || record.bets_up > 0;
            require!(is_awaited, Agreement, "{record:?} waits for bets that are decided");
        }
        Ok(())
    }
}

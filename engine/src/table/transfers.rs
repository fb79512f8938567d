//! Money into a seat and out of it.

use super::{
    Breakdown, Event, HostSeat, Patron, Player, Purpose, Refusal, Rejection, Table, host::Way,
    seats::Turn,
};
use crate::{Cents, Session, TransferNumber};

impl Table {
    /// Transfers are decided strictly in order, so one number says which have been decided.
    pub(super) fn transfer_in(
        &self,
        number: TransferNumber,
        session: Session,
        amount: Cents,
        patron: Option<Patron>,
    ) -> Result<Vec<Event>, Rejection> {
        let next = self.transfers_in.next();
        if number < next {
            return Err(Rejection::AlreadyDone);
        } else if number > next {
            return Err(Rejection::TransferOutOfOrder { got: number, next });
        }
        Ok(match self.admit(session, amount, patron) {
            Ok(patron) => {
                let account = patron.map(|patron| patron.account);
                let identified = patron.map(|patron| Event::Identified { session, patron });
                let applied = Event::TransferApplied { number, session, amount, account };
                identified.into_iter().chain([applied]).collect()
            }
            Err(reason) => vec![Event::TransferRejected { number, session, amount, reason }],
        })
    }

    /// Gives the patron as the table will have it. The table knows best what this session has lost.
    fn admit(
        &self,
        session: Session,
        amount: Cents,
        patron: Option<Patron>,
    ) -> Result<Option<Patron>, Refusal> {
        let player = self.seated_player(session).ok_or(Refusal::NotSeated)?;
        let has_host_wallet = self.host(player.seat).is_some_and(HostSeat::has_wallet);
        Refusal::HostWalletOnly
            .when(has_host_wallet && patron.is_some() && player.patron.is_none())?;
        // A new limit or exclusion has to get through, whatever state the table is in.
        if amount != Cents::ZERO || patron.is_none() {
            self.check_money_in(player, amount, patron.map_or(Way::Voucher, |_| Way::Account))?;
        }
        let Some(new) = patron else { return Ok(None) };
        let anew = Some(Breakdown { elsewhere: new.lost, riding: Cents::ZERO });
        let (lost, breakdown) = match player.patron {
            Some(known) if new.account != known.account => return Err(Refusal::OtherAccount),
            Some(Patron { lost, breakdown: Some(old), .. }) => {
                (lost - old.elsewhere + new.lost, anew)
            }
            Some(known) => (known.lost, None),
            None => (new.lost, anew.filter(|_| self.version.settles_losses_left_behind())),
        };
        Ok(Some(Patron { lost, breakdown, ..new }))
    }

    pub(super) fn check_money_in(
        &self,
        player: &Player,
        amount: Cents,
        way: Way,
    ) -> Result<(), Refusal> {
        self.check_working(player.seat)?;
        self.check_open()?;
        Refusal::Excluded.when(player.is_excluded())?;
        self.host(player.seat).map_or(Ok(()), |host| host.check_money_in(way))?;
        self.check_credit_fits(player, amount)
    }

    pub(super) fn check_credit_fits(&self, player: &Player, amount: Cents) -> Result<(), Refusal> {
        Refusal::BadAmount.when(!amount.is_positive() || amount > self.room(player))
    }

    pub(super) fn cash_out_for(
        &self,
        session: Session,
        by_hand: bool,
    ) -> Result<Vec<Event>, Refusal> {
        let player = self.seated_player(session).ok_or(Refusal::NotSeated)?;
        self.check_may_leave()?;
        let mut turn = Turn { table: self, session, player, events: Vec::new() };
        turn.cash_out(by_hand).map(|()| turn.events)
    }
}

impl Turn<'_> {
    pub(super) fn buy_in(&mut self, amount: Cents) -> Result<(), Refusal> {
        Refusal::DemoOnly.when(self.table.is_live)?;
        self.table.check_money_in(self.player, amount, Way::Bill)?;
        self.events.push(Event::BoughtIn { session: self.session, amount });
        Ok(())
    }

    pub(super) fn take_down_if_open(&mut self) -> Cents {
        if self.table.close.is_some() { Cents::ZERO } else { self.take_down_unlocked() }
    }

    pub(super) fn cash_out(&mut self, by_hand: bool) -> Result<(), Refusal> {
        let (table, session, player, seat) =
            (self.table, self.session, self.player, self.player.seat);
        Refusal::BillInEscrow.when(table.stations[seat].holds_paper())?;
        let taken_down = self.take_down_if_open();
        let mut amount = player.credit + taken_down;
        if by_hand && amount.is_positive() {
            let (account, amount) = (player.account(), std::mem::take(&mut amount));
            self.events.push(Event::CreditCancelled { session, seat, account, amount });
        } else if table.has_no_vouchers(player) && amount.is_positive() {
            let (amount, number) =
                (std::mem::take(&mut amount), table.last_handpay.saturating_add(1));
            self.events.push(table.cancelled_credit(session, seat, amount, number));
        }
        // Even with nothing to send, the cage has to hear that the account has left, and what it
        // lost. Bets left behind count as lost, so that no second seat can risk the same allowance.
        let riding = player.on_layout() - taken_down;
        let patron = player.patron.map(|patron| Patron {
            lost: patron.lost + riding,
            breakdown: patron.breakdown.map(|parts| Breakdown { riding, ..parts }),
            ..patron
        });
        if amount.is_positive() || patron.is_some() {
            let (number, purpose) = (table.transfers_out.next(), Purpose::CashOut);
            self.events.push(Event::TransferredOut {
                number,
                session,
                seat,
                purpose,
                amount,
                patron,
            });
        }
        self.leave();
        Ok(())
    }
}
